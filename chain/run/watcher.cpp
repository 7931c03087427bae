#include "chain/run/watcher.hpp"

#include <pthread.h>

#include "base/log.hpp"
#include "chain/evm/abi.hpp"
#include "chain/run/events.hpp"
#include "chain/run/second_node.hpp"

namespace chain {
namespace {

/// Its logs tell at once; this is for a token that has other ones.
constexpr std::chrono::seconds blocking_check_every{10};
/// A long stretch of blocks must not keep the watcher from the head, or from stopping.
constexpr std::chrono::milliseconds longest_drain{250};
/// Behind a load balancer, the head steps back for a moment now and then.
constexpr std::chrono::milliseconds longest_step_back{2'000};
constexpr std::size_t recent_blocks = 64;

/// One step after another, since their order matters.
template <class Item, class Function>
base::Result<> in_slices(store::Store& store, std::span<const Item> items, const Function& change) {
  while (!items.empty()) {
    const auto slice = items.first(std::min(items.size(), max_sightings_per_step));
    if (auto ran = store.run([&](tables::Step& step) { change(slice, step); }); !ran) return ran;
    items = items.subspan(slice.size());
  }
  return {};
}

}  // namespace

void Watcher::run() {
  pthread_setname_np(pthread_self(), "chain-watcher");
  Bell idle;
  while (!stop_.stop_requested()) {
    const Clock::time_point began = Clock::now();
    has_more_ = false;
    const auto turned = turn();
    if (stop_.stop_requested()) return;
    hub_.publish_watcher(turned ? "" : turned.error().text(), reorganizations_);
    if (!turned || !has_more_) idle.sleep_until(began + hub_.settings.poll, stop_);
  }
}

base::Result<Watcher::Rows> Watcher::rows() {
  return read_from(hub_.parts.store, [&](const tables::Reader& stored) {
    return Rows{stored.at<Chain>(hub_.id), stored.at<Watch>({hub_.id})};
  });
}

base::Result<> Watcher::turn() {
  if (must_start_over_)
    return rows().and_then([&](const Rows& known) { return start_over(known); });
  const auto head = client_.block("latest");
  if (!head) return base::fail(head);
  suspect_lag(*head);
  // Read after the head: if there are no contracts yet, no block up to it has a log of theirs.
  const auto known = rows();
  if (!known) return base::fail(known);
  if (is_behind(*head)) return {};
  hub_.set_head(*head);
  if (head->number <= seen_.number && head->hash != seen_.hash) return reorganized();
  if (auto followed = follow(*known, *head); !followed || must_start_over_) return followed;
  if (auto confirmed = confirm_due(); !confirmed) return confirmed;
  return Clock::now() < next_chores_ ? base::Result<>() : chores(*known, *head);
}

/// Whether the node only lags. A lower head may also be that of a shorter fork.
bool Watcher::is_behind(const rpc::Block& head) const {
  const auto known = recent_.find(head.number);
  const bool may_be_ours = known == recent_.end() || known->second == head.hash;
  return head.number < seen_.number && head.time <= seen_.time && may_be_ours;
}

base::Result<> Watcher::reorganized() {
  base::log::warning(
      "chain {}: block {} was replaced, so it is read again from its last final block",
      hub_.settings.name, seen_.number);
  ++reorganizations_;
  must_start_over_ = has_more_ = true;
  return {};
}

base::Result<> Watcher::start_over(const Rows& known) {
  if (known.chain.is_halted) {
    has_rewound_ = false;
    return base::fail(base::ErrorCode::conflict, "", "the chain has halted");
  }
  Watch watch = known.watch;
  if (watch.final.hash == Word{}) {
    const auto final = client_.block(hub_.settings.finality);
    if (!final) return base::fail(final);
    watch.final = stored_form(*final);
  }
  // Cards stop first, whether or not a node answers.
  if (!has_rewound_) {
    auto ran = hub_.parts.store.run(
        [&](tables::Step& step) { rewind(hub_.parts.tables, hub_.id, watch.final, step); });
    if (!ran) return ran;
    has_rewound_ = true;
  }
  const auto drained = check_final(watch).and_then([&] { return drain(INT64_MAX, forget); });
  if (!drained) return base::fail(drained);
  has_more_ = true;
  if (!*drained) return {};
  seen_ = {.number = watch.final.number, .hash = watch.final.hash, .time = watch.final.time};
  unconfirmed_.clear();
  recent_.clear();
  next_blocking_check_ = {};
  must_start_over_ = has_rewound_ = has_caught_up_ = is_committed_ = false;
  return {};
}

base::Result<> Watcher::check_final(const Watch& watch) {
  const auto canonical = client_.block(watch.final.number);
  if (!canonical) return base::fail(canonical);
  denials_ = canonical->hash == watch.final.hash ? 0 : denials_ + 1;
  if (denials_ == 0) return {};
  // One node's word is not enough to halt on, where there are others to ask.
  if (denials_ < hub_.settings.rpc.size()) {
    const std::string cause =
        fmt::format("it has another block {} than the final one", watch.final.number);
    client_.distrust(cause);
    return base::fail(base::ErrorCode::unavailable, "", cause);
  }
  denials_ = 0;
  base::log::error(
      "chain {}: the final block {} was replaced, so the books may be wrong; it halts until `chain "
      "resume`",
      hub_.settings.name, watch.final.number);
  return hub_.parts.store.run([&](tables::Step& step) { halt(hub_.parts.tables, hub_.id, step); })
      .and_then([]() -> base::Result<> {
        return base::fail(base::ErrorCode::conflict, "", "a final block was replaced");
      });
}

/// A node that answers, but with no new blocks, gives way to the next before cards must decline.
void Watcher::suspect_lag(const rpc::Block& head) {
  const auto max_age = hub_.settings.policy.max_head_age;
  const bool is_news = head.number > seen_.number && head.time + max_age >= base::wall_clock();
  const auto patience =
      head.number < seen_.number ? std::min(max_age / 2, longest_step_back) : max_age / 2;
  if (!is_news && Clock::now() < last_progress_ + patience) return;
  last_progress_ = Clock::now();
  if (!is_news)
    client_.distrust(fmt::format("its head is still block {}, of {}", head.number,
                                 base::format_instant(head.time)));
}

base::Result<> Watcher::follow(const Rows& known, const rpc::Block& head) {
  bool is_urgent = false;
  if (head.number > seen_.number) {
    const auto scan = client_.scan(filters_of(known.chain), seen_.number + 1, head.number);
    if (!scan) return base::fail(scan);
    if (scan->first.parent != seen_.hash) return reorganized();
    if (auto seconded = ask_second_node(hub_, client_, known.chain, scan->logs); !seconded)
      return seconded;
    const auto taken = take_logs(known.chain, *scan);
    // Some may have been noted, of blocks that could be gone by the next try.
    must_start_over_ = !taken;
    if (!taken) return base::fail(taken);
    is_urgent = *taken;
    seen_ = scan->last;
    recent_[seen_.number] = seen_.hash;
    if (recent_.size() > recent_blocks) recent_.erase(recent_.begin());
    is_committed_ = false;
    has_more_ = seen_.number < head.number;
  }
  if (auto checked = check_blocking(known.chain, head); !checked) return checked;
  const bool catches_up = !has_more_ && !std::exchange(has_caught_up_, true);
  if (!is_urgent && !catches_up && is_blocked_ == known.watch.is_blocked) return {};
  is_committed_ = false;
  return commit_seen();
}

/// True if any was ours.
base::Result<bool> Watcher::take_logs(const Chain& chain, const rpc::Scan& scan) {
  std::array<std::vector<Log>, 2> rounds;  // An order may open the address that the rest name.
  for (const rpc::Log& raw : scan.logs) {
    if (may_change_blocking(chain, raw)) next_blocking_check_ = {};
    if (const auto log = decode_log(chain, raw))
      rounds[log->kind == LogKind::order_done ? 0 : 1].push_back(*log);
  }
  store::Store& store = hub_.parts.store;
  for (std::vector<Log>& logs : rounds) {
    if (logs.empty()) continue;
    const auto noted = store
                           .read([&](const tables::Reader& stored) {
                             for (const Log& log : logs) balances_.touch(stored, log);
                             std::erase_if(logs, [&](const Log& log) {
                               return !concerns_us(stored, hub_.id, log);
                             });
                           })
                           .and_then([&] {
                             return in_slices<Log>(
                                 store, logs, [&](std::span<const Log> slice, tables::Step& step) {
                                   note_logs(hub_.parts.tables, hub_.id, slice, step);
                                 });
                           });
    if (!noted) return base::fail(noted);
  }
  if (!rounds[1].empty()) {
    unconfirmed_.push_back(
        {seen_.number, scan.last.number, Clock::now() + hub_.settings.confirm_after});
  }
  return !rounds[0].empty() || !rounds[1].empty();
}

base::Result<> Watcher::check_blocking(const Chain& chain, const rpc::Block& head) {
  if (!chain.is_deployed() || Clock::now() < next_blocking_check_) return {};
  const auto named = client_.call(
      std::array{rpc::Call{chain.contracts.issuer, abi::call("offramp()")}}, head.hash);
  if (!named) return base::fail(named);
  const auto offramp = abi::word_at(named->front().value_or(""), 0);
  if (!offramp) return {};  // This block is older than the deployment.
  const auto answers = client_.call(
      std::array{
          rpc::Call{chain.token, abi::call("paused()")},
          rpc::Call{chain.token, abi::call("isBlacklisted(address)", {chain.contracts.escrow})},
          rpc::Call{chain.token, abi::call("isBlacklisted(address)", {*offramp})}},
      head.hash);
  if (!answers) return base::fail(answers);
  // A token without these functions has no pause or blacklist.
  is_blocked_ = std::ranges::any_of(*answers, [](const std::optional<std::string>& answer) {
    return abi::word_at(answer.value_or(""), 0).value_or(Word{}) != Word{};
  });
  next_blocking_check_ = Clock::now() + blocking_check_every;
  return {};
}

base::Result<> Watcher::commit_seen() {
  if (is_committed_) return {};
  Block seen = stored_form(seen_);
  // However recent this block is, a later one may have an outflow that has been forgotten.
  if (!has_caught_up_) seen.time = {};
  auto ran = hub_.parts.store.run(
      [&](tables::Step& step) { advance(hub_.parts.tables, hub_.id, seen, is_blocked_, step); });
  is_committed_ = ran.has_value();
  return ran;
}

base::Result<> Watcher::chores(const Rows& known, const rpc::Block& head) {
  next_chores_ =
      Clock::now() + std::min(hub_.settings.chores_every(), hub_.settings.policy.max_head_age / 4);
  auto booked = commit_seen().and_then([&] { return book_final(known.watch); });
  if (!booked || must_start_over_) return booked;
  return balances_.refresh(client_, head.hash);
}

base::Result<> Watcher::confirm_due() {
  store::Store& store = hub_.parts.store;
  while (!unconfirmed_.empty() && unconfirmed_.front().due <= Clock::now()) {
    const Unconfirmed& blocks = unconfirmed_.front();
    const auto deposits = read_from(store, [&](const tables::Reader& stored) {
      std::vector<Sighting> found =
          sightings_in(stored, hub_.id, blocks.after, blocks.through, SIZE_MAX);
      std::erase_if(found, [](const Sighting& sighting) { return !sighting.receiver; });
      // A maker may count a deposit only now, too.
      for (const Sighting& sighting : found) balances_.touch(stored, sighting.log);
      return found;
    });
    if (!deposits) return base::fail(deposits);
    auto confirmed = in_slices<Sighting>(store, *deposits,
                                         [&](std::span<const Sighting> slice, tables::Step& step) {
                                           confirm(hub_.parts.tables, slice, step);
                                         });
    if (!confirmed) return confirmed;
    unconfirmed_.pop_front();
  }
  return {};
}

base::Result<> Watcher::book_final(const Watch& watch) {
  const auto final = client_.block(hub_.settings.finality);
  if (!final) return base::fail(final);
  const rpc::Block target = final->number < seen_.number ? *final : seen_;
  if (target.number <= watch.final.number) return {};
  // From one node at one time, since the two may have come from nodes on different forks.
  const auto both = client_.blocks(std::array{final->number, seen_.number});
  if (!both) return base::fail(both);
  if (both->back().hash != seen_.hash) return reorganized();
  if (both->front().hash != final->hash) {
    return base::fail(base::ErrorCode::unavailable, "", "the nodes disagree on the final block");
  }
  const auto drained = drain(target.number, book);
  if (!drained) return base::fail(drained);
  if (!*drained) {
    next_chores_ = {};
    has_more_ = true;
    return {};
  }
  return hub_.parts.store.run([&](tables::Step& step) {
    finish_booking(hub_.parts.tables, hub_.id, stored_form(target), step);
  });
}

base::Result<bool> Watcher::drain(std::uint64_t through, Change change) {
  store::Store& store = hub_.parts.store;
  std::size_t most = max_sightings_per_step;
  for (const Clock::time_point until = Clock::now() + longest_drain; Clock::now() < until;) {
    const auto slice = read_from(store, [&](const tables::Reader& stored) {
      return sightings_in(stored, hub_.id, 0, through, most);
    });
    if (!slice) return base::fail(slice);
    if (slice->empty()) return true;
    const auto ran =
        store.run([&](tables::Step& step) { change(hub_.parts.tables, *slice, step); });
    const bool is_too_large =
        !ran && ran.error().code == base::ErrorCode::limit_exceeded && most > 1;
    if (!ran && !is_too_large) return base::fail(ran);
    if (is_too_large) most /= 2;
  }
  return false;
}

}  // namespace chain
