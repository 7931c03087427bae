#include "store/cluster/member.hpp"

#include <pthread.h>

#include "base/file.hpp"
#include "base/log.hpp"
#include "store/cluster/follower.hpp"
#include "store/cluster/trimming.hpp"

namespace store::cluster {
namespace {

using namespace std::chrono_literals;

constexpr auto between_check_ins = 200ms;
constexpr auto between_polls = 25ms;
/// By then another node has taken over if any can, so this one's peers should go there.
constexpr int leases_before_giving_up = 3;
constexpr int leases_of_a_stall = 2;
constexpr auto longest_between_trims = 5s;
/// So that no one erase keeps etcd from its commits.
constexpr std::uint64_t most_batches_trimmed = 5'000;
constexpr std::uint64_t fewest_batches_trimmed = 16;

/// Logs the start and the end of an outage, and not each try.
class Outage {
 public:
  void note(const base::Error* error, std::string_view what) {
    if (error != nullptr && !is_on_) base::log::warning("cluster: {}: {}", what, error->text());
    if (error == nullptr && is_on_) base::log::info("cluster: etcd answers again");
    is_on_ = error != nullptr;
  }

 private:
  bool is_on_ = false;
};

base::Result<> mark_as_member(const std::filesystem::path& folder) {
  if (exists(membership_in(folder))) return {};
  return base::create_private_file(
      membership_in(folder), "This folder is a cluster's node, until `holdfast cluster leave`.\n");
}

}  // namespace

Member::Member(Settings settings, std::string url, Hooks hooks)
    : settings_(std::move(settings)),
      keys_(settings_.prefix),
      url_(std::move(url)),
      hooks_(std::move(hooks)),
      appender_(settings_, [this] { hooks_.on_deposed("another node has taken over"); }),
      reader_(settings_),
      keeper_(settings_),
      thread_(&Member::keep_up, this) {}

Member::~Member() { Member::release(); }

base::Result<Member::Turn> Member::stand_by(Replica& replica, const std::filesystem::path& folder,
                                            base::FunctionRef<bool()> go_on) {
  using enum Follower::Standing;
  Follower follower(reader_, keys_, replica);
  for (Outage outage; go_on();) {
    if (is_name_taken_) {
      return base::fail(base::ErrorCode::conflict, "cluster.node",
                        "another node that is up has the name " + settings_.node);
    }
    is_fit_ = !replica.statistics().disk_full;
    const auto progress = follower.step();
    if (!progress && progress.error().code != base::ErrorCode::unavailable) {
      return base::fail(progress);
    }
    outage.note(progress ? nullptr : &progress.error(), "the log cannot be read");
    if (progress && progress->standing == left_behind) return Turn::left_behind;
    if (progress) {
      if (!progress->view.head && exists(membership_in(folder))) {
        return base::fail(base::ErrorCode::conflict, "cluster",
                          "etcd does not have this folder's cluster. Check `etcd` and `prefix`; if "
                          "it is lost, see `holdfast cluster leave --force`");
      }
      const auto marked = progress->view.head ? mark_as_member(folder) : base::Result<>();
      if (!marked) return base::fail(marked);
      sequence_ = replica.next_header().sequence - 1;
      if (role_.exchange(Role::standby) != Role::standby) wake_.notify_all();
      if (progress->standing == catching_up) continue;
      const auto has_won = try_to_take_over(replica, progress->view, go_on);
      if (!has_won) return base::fail(has_won);
      if (*has_won) return mark_as_member(folder).map([] { return Turn::active; });
    }
    std::this_thread::sleep_for(between_polls);
  }
  return Turn::stopped;
}

base::Result<bool> Member::try_to_take_over(Replica& replica, const View& view,
                                            base::FunctionRef<bool()> go_on) {
  const bool is_anothers_turn = !view.handover.empty() && view.handover != settings_.node;
  if (!view.active.empty() || is_anothers_turn || !has_name_) return false;
  if (!is_fit_ && successor_in(view) != nullptr) return false;
  const BatchHeader header = replica.next_header();
  const auto first = std::make_shared<const Batch>(header, std::span<const std::string_view>());
  if (!appender_.take_over(view, *first, lease_, go_on)) return false;
  // Before its disk is written to, so that it resigns if that hangs.
  last_contact_ = Clock::now();
  led_ = &replica;
  role_ = Role::active;
  if (auto followed = replica.follow(first); !followed) {
    release();
    return base::fail(followed);
  }
  sequence_ = header.sequence;
  replica.lead();
  base::log::info("cluster: {} takes over, at batch {}", settings_.node, header.sequence);
  return true;
}

base::Result<std::string> Member::begin_seeding() {
  const auto view = read_view(reader_, keys_);
  if (!view) return base::fail(view);
  if (!view->head) {
    return base::fail(base::ErrorCode::unavailable, "cluster",
                      "etcd has no cluster yet, and this folder has no data to start one with");
  }
  std::vector<View::Node> sources;
  for (const View::Node& node : view->nodes) {
    if (node.name == settings_.node && node.role != Role::down && !has_name_) {
      return base::fail(base::ErrorCode::unavailable, "cluster.node",
                        "another node that is up has the name " + settings_.node);
    }
    const bool is_whole = node.role >= Role::standby && node.sequence + 1 >= view->trimmed;
    if (is_whole && node.name != settings_.node) sources.push_back(node);
  }
  if (sources.empty()) {
    return base::fail(base::ErrorCode::unavailable, "cluster", "no node is up to copy from");
  }
  // A standby has more time for it. After a failure, it is the next one's turn.
  std::ranges::sort(sources, {}, &View::Node::role);
  const View::Node& source = sources[seedings_++ % sources.size()];
  sequence_ = std::max(source.sequence, view->trimmed - 1);
  role_ = Role::seeding;
  wake_.notify_all();
  return source.url;
}

void Member::announce_serving() {
  is_serving_ = true;
  wake_.notify_all();
}

View Member::view() const {
  const std::scoped_lock lock(mutex_);
  return view_;
}

bool Member::is_in_touch() const { return Clock::now() - last_contact_.load() < settings_.lease; }

void Member::commit(const Batch& batch) {
  // The batch before this one is in the journal by now, and this one is not.
  sequence_ = batch.header().sequence - 1;
  appender_.commit(batch);
  last_contact_ = Clock::now();
}

void Member::release() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  if (thread_.joinable()) thread_.join();
  give_up_lease();
}

// If etcd does not hear of it, the lease runs out.
void Member::give_up_lease() {
  if (const Lease lease = lease_.exchange(0)) {
    std::ignore = keeper_.on_any_member([&] { return keeper_.revoke(lease); });
  }
}

base::Result<View> Member::check_in() {
  const auto life = lease_ != 0 ? keeper_.renew(lease_) : 0s;
  if (!life) return base::fail(life);
  if (*life == 0s) {
    const auto granted = keeper_.grant(settings_.lease);
    if (!granted) return base::fail(granted);
    lease_ = *granted;
    has_name_ = false;
  }
  const std::string record =
      tables::to_bytes(NodeRecord{role_, sequence_, url_, is_fit_, is_serving_});
  const std::string alive = keys_.alive + settings_.node;
  Etcd::Operations operations{Etcd::put(keys_.nodes + settings_.node, record),
                              Etcd::put(alive, appender_.owner(), lease_)};
  std::ranges::move(view_operations(keys_), std::back_inserter(operations));
  const auto holder = has_name_ ? std::optional(appender_.owner()) : std::nullopt;
  const auto outcome = keeper_.transact({{alive, holder}}, operations, view_operations(keys_));
  if (!outcome) return base::fail(outcome);
  // This node's last process may hold the name until its lease runs out, which etcd may have made
  // longer than was asked.
  has_name_ = outcome->value_of(alive) == appender_.owner();
  if (has_name_ || Clock::now() - last_contact_.load() > settings_.lease)
    last_named_ = Clock::now();
  is_name_taken_ =
      Clock::now() - last_named_ > leases_before_giving_up * std::max(*life, settings_.lease);
  return view_of(keys_, *outcome);
}

void Member::keep_up() {
  pthread_setname_np(pthread_self(), "cluster");
  Outage outage;
  for (std::unique_lock lock(mutex_); !stopping_;) {
    // Before the view is read, or one from before the takeover would look like a loss.
    const Role role = role_;
    if (role == Role::down) {
      wake_.wait_for(lock, between_polls);
      continue;
    }
    lock.unlock();
    const auto view = check_in();
    if (view) last_contact_ = Clock::now();
    if (!view || role != Role::active) last_kept_ = Clock::now();  // No fault of the disk's.
    if (role == Role::active) {
      const auto held = view.and_then([&](const View& seen) { return hold_office(seen); });
      outage.note(held ? nullptr : &held.error(), "a call to etcd has failed");
      if (Clock::now() - last_contact_.load() > leases_before_giving_up * settings_.lease) {
        hooks_.on_deposed("etcd has not answered for three leases");
      }
    }
    lock.lock();
    if (view) view_ = *view;
    if (!stopping_) wake_.wait_for(lock, view ? between_check_ins : between_polls);
  }
}

void Member::resign(std::string_view why) {
  hooks_.before_handover();
  give_up_lease();
  hooks_.on_deposed(why);
}

base::Result<> Member::hold_office(const View& view) {
  if (!view.head || view.head->owner != appender_.owner()) {
    hooks_.on_deposed("another node has taken over");
    return {};
  }
  if (!view.handover.empty() && view.handover != settings_.node) {
    resign("it has handed over to " + view.handover);
  }
  const Statistics store = led_->statistics();
  const bool has_moved = std::exchange(kept_sequence_, store.sequence) != store.sequence;
  if (has_moved || store.sequence >= view.head->sequence) last_kept_ = Clock::now();
  is_fit_ = !store.disk_full && Clock::now() - last_kept_ < leases_of_a_stall * settings_.lease;
  if (!is_fit_ && successor_in(view) != nullptr) {
    resign(store.disk_full ? "its disk is full" : "its disk does not answer");
  }
  if (!view.active.empty()) return trim(view);
  // Its lease has run out, and no other node has taken over.
  return keeper_
      .transact({{keys_.owner, appender_.owner()}, {keys_.active}},
                {Etcd::put(keys_.active, settings_.node, lease_)})
      .map([](const Etcd::Outcome& /*outcome*/) {});
}

base::Result<> Member::trim(const View& view) {
  const auto used = keeper_.bytes_in_use();
  if (!used) return base::fail(used);
  const Trim plan = plan_trim(view, sequence_, *used, settings_.quota_bytes);
  const std::uint64_t from =
      std::clamp(plan.keep_from, view.trimmed, view.trimmed + most_batches_trimmed);
  const bool is_due =
      Clock::now() - last_trim_ > longest_between_trims || *used > settings_.quota_bytes / 4;
  if (from < view.trimmed + fewest_batches_trimmed && !is_due) return {};
  last_trim_ = Clock::now();
  for (const std::string& node : plan.left_behind) {
    base::log::error("cluster: etcd is over half full, so {} is left to seed itself again", node);
  }
  const std::string first = std::to_string(from);
  return keeper_
      .transact({{keys_.owner, appender_.owner()}, {keys_.trimmed, std::to_string(view.trimmed)}},
                {Etcd::erase(keys_.log, keys_.log_from(from)), Etcd::put(keys_.trimmed, first)})
      .and_then([&](const Etcd::Outcome& erased) { return keeper_.compact(erased.revision); });
}

}  // namespace store::cluster
