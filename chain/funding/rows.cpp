#include <algorithm>

#include "base/names.hpp"
#include "chain/funding/order_rows.hpp"

namespace chain {

std::string_view name_of(Lane lane) {
  return base::name_among({"hold", "settlement", "maker"}, lane);
}

std::string_view name_of(ChainStatus status) {
  return base::name_among({"undeployed", "ready", "stale", "blocked", "paused", "halted"}, status);
}

std::string_view name_of(Strategy strategy) {
  return base::name_among({"none", "prepaid", "escrow", "cosigner", "maker"}, strategy);
}

std::string_view name_of(SourceStatus status) {
  return base::name_among({"opening", "active", "exiting", "exited", "frozen"}, status);
}

std::string_view name_of(NoticeType type) {
  return base::name_among({"none", "shortfall", "deposit", "debt", "debt_paid", "opened",
                           "exit_started", "frozen", "refunded", "withdrawn"},
                          type);
}

std::string_view name_of(OrderKind kind) {
  return base::name_among(
      {"none", "deploy", "open", "hold", "capture", "release", "collect", "withdraw", "refund"},
      kind);
}

std::string_view name_of(OrderStatus status) {
  return base::name_among({"waiting", "queued", "sent", "done", "failed"}, status);
}

std::string_view name_of(Cause cause) {
  return base::name_among({"none", "no_funds", "no_allowance", "over_cap", "expired", "refused",
                           "reverted", "reclaimed", "not_needed"},
                          cause);
}

ChainStatus status_of(const Chain& chain, const Watch& watch, const Policy& policy,
                      base::Instant now) {
  if (chain.is_halted) return ChainStatus::halted;
  if (chain.is_paused) return ChainStatus::paused;
  if (!chain.is_deployed()) return ChainStatus::undeployed;
  if (now - watch.seen.time > policy.max_head_age) return ChainStatus::stale;
  return watch.is_blocked ? ChainStatus::blocked : ChainStatus::ready;
}

SourceStatus Source::status(const Chain& its_chain) const {
  if (!is_open) return SourceStatus::opening;
  if (has_exited) return SourceStatus::exited;
  if (is_tampered || is_blacklisted || unfinal_alarms > 0 ||
      (strategy == Strategy::cosigner && epoch != its_chain.epoch)) {
    return SourceStatus::frozen;
  }
  return is_exiting || unfinal_exits > 0 ? SourceStatus::exiting : SourceStatus::active;
}

std::int64_t Source::known_balance() const {
  return is_guarded(strategy) ? balance + unfinal_in - unfinal_out : reported;
}

// What we have ordered or cosigned stays promised until it is final, so it is not counted again
// when it is seen to leave.
std::int64_t Source::unpromised() const {
  if (!is_guarded(strategy)) return reported;
  return balance + unfinal_in - reserved - std::max(outgoing + cosigned, unfinal_out);
}

std::int64_t Source::withdrawable() const {
  return std::max<std::int64_t>(unpromised() - unfinal_in, 0);
}

std::int64_t Source::room_under_cap(base::Instant now) const {
  return cap - (cap_period == cap_period_of(now) ? cap_used : 0) - reserved - outgoing;
}

std::string_view name_of(Origin origin) {
  if (origin == Origin::ordered) return "ordered";
  return origin == Origin::stray ? "stray" : "met_by_stray";
}

Word onchain_id(const Chain& chain, OrderId order) {
  Word id = word_of(order.number);
  std::ranges::copy(chain.salt, id.begin());
  return id;
}

OrderId order_named(const Chain& chain, const Word& id) {
  if (!bytes_of(id).starts_with(bytes_of(chain.salt))) return {};
  Word number = id;
  std::fill_n(number.begin(), chain.salt.size(), '\0');
  return {number_of(number).value_or(0)};
}

}  // namespace chain
