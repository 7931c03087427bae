#include "chain/run/sender.hpp"

#include <fmt/core.h>
#include <pthread.h>

#include "base/log.hpp"
#include "chain/evm/abi.hpp"
#include "chain/evm/keccak.hpp"
#include "chain/run/calldata.hpp"
#include "hsm/session_key.hpp"

namespace chain {
namespace {

constexpr std::uint64_t gas_for_nothing = 21'000;
/// By default geth refuses a transaction that could cost more than one coin. Half leaves room to
/// offer more.
constexpr std::uint64_t max_batch_cost_wei = 500'000'000'000'000'000;
/// Beyond this many versions, only a base fee above its offer makes another.
constexpr std::size_t max_versions = 32;

/// A bad one is refused by the module, and sinks no other order.
Signature session_signature(const hsm::Keyring& keyring, const Chain& chain, const Call& call) {
  if (!needs_session_key(call)) return {};
  const Word digest = session_digest(chain, call);
  const SessionKey& key = call.profile.session_key;
  const auto r_and_s = hsm::sign_with_session_key(keyring, key.sealed, bytes_of(digest));
  if (!r_and_s) base::log::error("chain {}: {}", chain.name, r_and_s.error().text());
  return with_parity(digest, r_and_s.value_or(""), key.address).value_or(Signature());
}

auto lane_error(std::string message) {
  return base::fail(base::ErrorCode::unavailable, "", std::move(message));
}

}  // namespace

void Sender::run() {
  const bool holds = lane_.lane == Lane::hold;
  pthread_setname_np(pthread_self(), holds ? "chain-holds" : "chain-settles");
  Bell idle;
  while (!stop_.stop_requested()) {
    const Clock::time_point began = Clock::now();
    turn();
    Clock::time_point wake = began + settings_.poll;
    for (const Clock::time_point due : {next_signing_, next_poll_, next_chores_}) {
      if (due > began) wake = std::min(wake, due);
    }
    (holds ? hub_.hold_bell : idle).sleep_until(wake, stop_);
  }
}

/// What an authorization waits for comes first. One stage's failure stops no other.
void Sender::turn() {
  base::Result<> outcome = read_rows();
  const auto stage = [&](base::Result<> (Sender::*next)()) {
    if (stop_.stop_requested()) return;
    base::Result<> ended = (this->*next)();
    if (outcome) outcome = std::move(ended);
  };
  if (!outcome || head_.block.hash == Word{}) return publish(outcome);
  if (!gas_gwei_) stage(&Sender::look);
  if (!is_loaded_ && outcome) stage(&Sender::load);
  if (!is_loaded_) return publish(outcome);
  stage(&Sender::sign_due);
  stage(&Sender::send_pending);
  stage(&Sender::poll_receipts);
  if (Clock::now() >= next_chores_) {
    next_chores_ = Clock::now() + settings_.chores_every();
    error_.clear();
    for (const auto chore : {&Sender::look, &Sender::notice_reorganization, &Sender::retire_final,
                             &Sender::replace_overdue, &Sender::fill_gap}) {
      stage(chore);
    }
  }
  publish(outcome);
}

base::Result<> Sender::read_rows() {
  head_ = hub_.head().value_or(Hub::Head());
  return hub_.parts.store.read([&](const tables::Reader& stored) {
    chain_ = stored.at<Chain>(hub_.id);
    watch_ = stored.at<Watch>({hub_.id});
    state_ = stored.find<LaneState>(lane_).value_or(LaneState());
    if (keys_.empty() || Clock::now() >= next_chores_)
      keys_ = signing_keys(stored, settings_.name, name_of(lane_.lane));
  });
}

base::Result<> Sender::load() {
  auto open = read_from(hub_.parts.store, [&](const tables::Reader& stored) {
    return open_transactions(stored, lane_);
  });
  if (!open) return base::fail(open);
  pending_.clear();
  landed_.clear();
  for (SentTransaction& sent : *open) {
    const auto count = nonces_.find(sent.id.sender);
    // No more than `max_pending` were without a receipt when the last run ended.
    if (count != nonces_.end() &&
        sent.id.nonce + max_pending < std::min(count->second, state_.next_nonce)) {
      landed_.push_back({.sent = std::move(sent), .block = looked_at_block_});
    } else {
      add_pending(std::move(sent));
    }
  }
  is_loaded_ = true;
  return {};
}

/// The version that the contract obeys, so that a key can be replaced with no pause.
base::Result<> Sender::choose_key(const Word& block) {
  if (chain_.is_deployed()) {
    const rpc::Call getter{chain_.contracts.issuer,
                           abi::call(lane_.lane == Lane::hold ? "holdKey()" : "settlementKey()")};
    const auto named = client_.call({&getter, 1}, block);
    if (!named) return base::fail(named);
    if (const auto word = abi::word_at(named->front().value_or(""), 0))
      named_key_ = address_in(*word);
  }
  const auto found =
      named_key_ ? std::ranges::find(keys_, *named_key_, &SigningKey::address) : keys_.begin();
  const bool is_same = found != keys_.end() && key_ && key_->address == found->address;
  if (!is_same) gas_gwei_.reset();
  key_ = found == keys_.end() ? std::nullopt : std::optional(*found);
  return {};
}

base::Result<> Sender::look() {
  const bool is_calm = gas_gwei_ && obstacle().empty() && error_.empty();
  const bool waits_for_key = !gas_gwei_ && !key_ && named_key_;
  if (keys_.empty() && !chain_.is_deployed()) return {};
  if ((is_calm || waits_for_key) && Clock::now() < next_look_) return {};
  // Not the watcher's head: while that is held up, the node may drop the block or its state.
  const auto latest = client_.block("latest");
  if (!latest) return base::fail(latest);
  if (auto chosen = choose_key(latest->hash); !chosen) return chosen;
  std::map<Address, std::uint64_t> counts;
  if (key_) counts[key_->address] = 0;
  for (const Flight& flight : pending_) counts[flight.sent.id.sender] = 0;
  if (!landed_.empty()) counts[landed_.front().sent.id.sender] = 0;
  for (auto& [sender, count] : counts) {
    const auto nonce = client_.nonce(sender, latest->hash);
    if (!nonce) return base::fail(nonce);
    count = *nonce;
  }
  nonces_ = std::move(counts);
  looked_at_block_ = latest->number;
  if (key_) {
    const auto wei = client_.balance(key_->address, latest->hash);
    if (!wei) return base::fail(wei);
    gas_gwei_ = gwei_of(*wei);
  }
  next_look_ = Clock::now() + 4 * settings_.chores_every();
  return {};
}

std::uint64_t Sender::next_nonce() const {
  if (!key_) return 0;
  const auto count = nonces_.find(key_->address);
  std::uint64_t next = count == nonces_.end() ? 0 : count->second;
  if (state_.sender == key_->address) next = std::max(next, state_.next_nonce);
  for (const Flight& flight : pending_) {
    if (flight.sent.id.sender == key_->address) next = std::max(next, flight.sent.id.nonce + 1);
  }
  return next;
}

std::uint64_t Sender::affordable_gas(Fees fees) const {
  const auto gas = base::scale(gas_gwei_.value_or(0), 1'000'000'000,
                               std::max<std::int64_t>(static_cast<std::int64_t>(fees.max_fee), 1),
                               base::Rounding::down);
  return std::min(static_cast<std::uint64_t>(gas.value_or(INT64_MAX)), max_transaction_gas);
}

base::Result<> Sender::sign_due() {
  if (!key_ || !gas_gwei_ || chain_.is_paused || chain_.is_halted || watch_.is_blocked) return {};
  if (lane_.lane == Lane::settlement && watch_.final.number < chain_.settles_from) return {};
  const SigningKey key = *key_;
  const auto is_ours = [&](const Flight& flight) { return flight.sent.id.sender == key.address; };
  store::Store& store = hub_.parts.store;
  while (Clock::now() >= next_signing_ && !stop_.stop_requested() &&
         std::cmp_less(std::ranges::count_if(pending_, is_ours), max_pending)) {
    auto calls = read_from(store, [&](const tables::Reader& stored) {
      return due_calls(stored, lane_, base::wall_clock(), SentTransaction::max_orders);
    });
    if (!calls || calls->empty()) return calls.map([](const auto&) {});
    if (std::ranges::any_of(*calls, &Call::is_met_by_strays)) {
      return store.run(
          [&](tables::Step& step) { meet_due_from_strays(hub_.parts.tables, *calls, step); });
    }
    const std::size_t due = calls->size();
    const bool deploys = calls->front().order.kind == OrderKind::deploy;
    const Fees fees = market_fees(settings_, head_.block.base_fee_wei);
    SentTransaction sent{.id = {lane_, key.address, next_nonce()}};
    auto recorded =
        (deploys ? make_deployment() : make_batch(*calls, fees)).and_then([&](EvmTransaction made) {
          if (made.gas > affordable_gas(fees)) {
            return base::Result<>(
                lane_error(fmt::format("{} has too little gas", format_address(key.address))));
          }
          made.tip_wei = fees.tip;
          made.max_fee_wei = fees.max_fee;
          for (const Call& call : *calls) sent.orders.push_back(call.order.id);
          return sign(made, key, sent).and_then([&] {
            return store.attempt(
                [&](tables::Step& step) { return record_sent(hub_.parts.tables, sent, step); });
          });
        });
    if (!recorded) {
      const bool was_called_off = recorded.error().code == base::ErrorCode::conflict;
      next_signing_ =
          Clock::now() + (was_called_off ? settings_.poll / 4 : settings_.chores_every());
      return was_called_off ? base::Result<>() : recorded;
    }
    add_pending(std::move(sent));
    // The first order after a lull goes at once, and those behind it share a transaction.
    if (!deploys && due < SentTransaction::max_orders && calls->size() == due) {
      next_signing_ =
          Clock::now() + (lane_.lane == Lane::hold ? settings_.poll / 2 : settings_.settle_every);
    }
  }
  return {};
}

/// Leaves in `calls` those that it took, and at least one.
base::Result<EvmTransaction> Sender::make_batch(std::vector<Call>& calls, Fees fees) {
  // By the chain's clock, since that is what the contract reads.
  const base::Instant valid_until =
      head_.block.time + settings_.hold_valid_for +
      std::chrono::ceil<std::chrono::seconds>(Clock::now() - head_.seen_at);
  EvmTransaction made{.gas = gas_for_batch + settings_.extra_gas, .to = chain_.contracts.issuer};
  const std::uint64_t most_gas =
      std::min(affordable_gas(fees), max_batch_cost_wei / std::max<std::uint64_t>(fees.max_fee, 1));
  std::vector<std::string> items;
  for (const Call& call : calls) {
    if (!items.empty() && made.gas + gas_for(call) > most_gas) break;
    made.gas += gas_for(call);
    items.push_back(order_item(chain_.contracts, call, valid_until,
                               session_signature(hub_.parts.keyring, chain_, call)));
  }
  calls.resize(items.size());
  made.data = batch_calldata(items);
  return made;
}

base::Result<EvmTransaction> Sender::make_deployment() {
  // The order may be newer than this turn's rows.
  if (auto read = read_rows(); !read) return base::fail(read);
  EvmTransaction made{.data = creation_code(chain_.token, chain_.blueprint)};
  const auto gas = client_.estimate_gas(chain_.blueprint.settlement_key, std::nullopt, made.data);
  if (!gas) return base::fail(gas);
  made.gas = std::min(*gas + *gas / 5, max_transaction_gas);
  return made;
}

/// Makes it the newest version of `sent`, whose nonce it takes.
base::Result<> Sender::sign(const EvmTransaction& transaction, const SigningKey& key,
                            SentTransaction& sent) {
  EvmTransaction bound = transaction;
  bound.chain_id = chain_.chain_id;
  bound.nonce = sent.id.nonce;
  const auto signature = sign_digest(hub_.parts.device, key, keccak256(bound.unsigned_bytes()));
  if (!signature) return base::fail(signature);
  sent.raw = bound.signed_bytes(*signature);
  sent.hashes.push_back(keccak256(sent.raw));
  sent.max_fee = bound.max_fee_wei;
  sent.tip = bound.tip_wei;
  sent.gas = bound.gas;
  sent.signed_at = base::wall_clock();
  return {};
}

void Sender::add_pending(SentTransaction sent) {
  const auto place = [](const SentTransaction::Key& id) { return std::pair(id.sender, id.nonce); };
  const auto after = std::ranges::upper_bound(
      pending_, place(sent.id), {}, [&](const Flight& flight) { return place(flight.sent.id); });
  pending_.insert(after, {.sent = std::move(sent)});
}

/// In the order of their nonces, since some nodes keep no gaps.
base::Result<> Sender::send_pending() {
  for (Flight& flight : std::span(pending_).first(std::min(pending_.size(), 2 * max_pending))) {
    if (Clock::now() < flight.next_send) continue;
    flight.outcome = client_.send(flight.sent.raw);
    if (flight.outcome.sent == rpc::Sent::unknown) return lane_error(flight.outcome.cause);
    // A pool may drop it and tell nobody.
    const bool is_taken =
        flight.outcome.sent == rpc::Sent::accepted || flight.outcome.sent == rpc::Sent::nonce_used;
    flight.next_send = Clock::now() + (is_taken ? 10 : 1) * settings_.poll;
    if (flight.outcome.sent != rpc::Sent::accepted) next_look_ = {};
  }
  return {};
}

bool Sender::is_used(const Flight& flight) const {
  const auto count = nonces_.find(flight.sent.id.sender);
  return count != nonces_.end() && flight.sent.id.nonce < count->second;
}

bool Sender::is_overdue(const Flight& flight) const {
  return Clock::now() >= flight.since + settings_.bump_after;
}

const Sender::Flight* Sender::first_waiting() const {
  const auto found = std::ranges::find_if(pending_, [&](const Flight& flight) {
    return key_ && flight.sent.id.sender == key_->address && !is_used(flight);
  });
  return found == pending_.end() ? nullptr : &*found;
}

base::Result<> Sender::replace_overdue() {
  if (chain_.is_paused || chain_.is_halted) return {};
  for (Flight& flight : pending_) {
    const auto key = std::ranges::find(keys_, flight.sent.id.sender, &SigningKey::address);
    if (key == keys_.end() || is_used(flight) || stop_.stop_requested()) continue;
    const bool is_below_base = flight.sent.max_fee < head_.block.base_fee_wei;
    // More money helps only where blocks are being made, and the node has weighed the offer.
    const bool is_passed_over = head_.seen_at > flight.priced_at + settings_.bump_after / 2 &&
                                Clock::now() >= flight.priced_at + settings_.bump_after &&
                                flight.outcome.sent != rpc::Sent::unknown &&
                                flight.outcome.sent != rpc::Sent::no_gas_money;
    const auto count = nonces_.find(key->address);
    const bool is_next = count != nonces_.end() && count->second == flight.sent.id.nonce;
    if (!is_below_base && !(is_passed_over && is_next && flight.sent.hashes.size() < max_versions))
      continue;
    const auto fees =
        raised_fees(settings_, head_.block.base_fee_wei, {flight.sent.max_fee, flight.sent.tip});
    auto transaction = read_transaction(flight.sent.raw);
    if (!fees || !transaction || fees->max_fee < head_.block.base_fee_wei) continue;
    transaction->max_fee_wei = fees->max_fee;
    transaction->tip_wei = fees->tip;
    SentTransaction next = flight.sent;
    auto recorded = sign(*transaction, *key, next).and_then([&] {
      return hub_.parts.store.run(
          [&](tables::Step& step) { record_replacement(hub_.parts.tables, next, step); });
    });
    if (!recorded) return recorded;
    flight = {.sent = std::move(next), .since = flight.since};
  }
  return {};
}

/// A nonce below ours may have been used by a transaction that we no longer have, and that has left
/// the chain. Nothing can pass it, so it is used up by a payment of nothing to ourselves.
base::Result<> Sender::fill_gap() {
  const Flight* first = first_waiting();
  if (!key_ || first == nullptr || !is_overdue(*first) || chain_.is_paused || chain_.is_halted)
    return {};
  const SigningKey key = *key_;
  const auto count = nonces_.find(key.address);
  if (count == nonces_.end() || count->second == first->sent.id.nonce) return {};
  SentTransaction sent{.id = {lane_, key.address, count->second}};
  if (std::ranges::any_of(landed_, [&](const Flight& flight) { return flight.sent.id == sent.id; }))
    return {};
  const Fees fees = market_fees(settings_, head_.block.base_fee_wei);
  const EvmTransaction nothing{.tip_wei = fees.tip,
                               .max_fee_wei = fees.max_fee,
                               .gas = gas_for_nothing + settings_.extra_gas,
                               .to = key.address};
  auto recorded = sign(nothing, key, sent).and_then([&] {
    return hub_.parts.store.run(
        [&](tables::Step& step) { record_replacement(hub_.parts.tables, sent, step); });
  });
  if (recorded) add_pending(std::move(sent));
  return recorded;
}

/// Why a new order would not land soon. Empty if it would, or if that is not yet known.
std::string Sender::obstacle() const {
  if (!key_ && named_key_) {
    return fmt::format("the contract obeys {}, which is no version of the key {}-{} that is in use",
                       format_address(*named_key_), settings_.name, name_of(lane_.lane));
  }
  if (!key_ || !gas_gwei_) return {};
  if (head_.block.base_fee_wei > settings_.max_fee_wei) return "the base fee is above max_fee_gwei";
  const Flight* first = first_waiting();
  const std::uint64_t least_gas = gas_for_batch + settings_.extra_gas + gas_for_order;
  if (affordable_gas(market_fees(settings_, head_.block.base_fee_wei)) < least_gas ||
      (first != nullptr && first->outcome.sent == rpc::Sent::no_gas_money)) {
    return fmt::format("{} has too little gas", format_address(key_->address));
  }
  if (first == nullptr || !is_overdue(*first)) return {};
  const std::string& cause = first->outcome.cause;
  return fmt::format("its transaction with nonce {} is in no block after bump_after{}{}",
                     first->sent.id.nonce, cause.empty() ? "" : ": ", cause);
}

void Sender::publish(const base::Result<>& outcome) {
  if (stop_.stop_requested()) return;
  if (!outcome) error_ = outcome.error().text();
  const std::string why_stuck = obstacle();
  const bool is_known = is_loaded_ && (gas_gwei_ || !why_stuck.empty()) && chain_.is_deployed();
  const bool is_stuck = is_known ? !why_stuck.empty() : state_.is_stuck;
  if (is_stuck != state_.is_stuck) {
    // If this fails, the next turn finds the same difference.
    std::ignore = hub_.parts.store.run(
        [&](tables::Step& step) { set_stuck(hub_.parts.tables, lane_, is_stuck, step); });
  }
  hub_.publish({.lane = lane_.lane,
                .sender = key_ ? std::optional(key_->address) : std::nullopt,
                .gas_gwei = gas_gwei_,
                .is_low_on_gas = gas_gwei_ && *gas_gwei_ < settings_.low_gas_gwei,
                .is_stuck = is_stuck,
                .next_nonce = next_nonce(),
                .pending = pending_.size(),
                .unfinal = landed_.size(),
                .error = why_stuck.empty() ? error_ : why_stuck});
}

}  // namespace chain
