#include "chain/funding/claims.hpp"

#include "chain/funding/orders.hpp"
#include "chain/funding/purse.hpp"

namespace chain {
namespace {

using issuing::CardEvent;
using issuing::Position;

std::uint16_t padding_for(const Tables& tables, SourceId source, std::uint16_t category) {
  const auto policy = tables.policies.find(tables.sources.at(source).chain);
  if (policy == tables.policies.end()) return 0;
  const auto padding = policy->second.padding_bps.find(category);
  return padding != policy->second.padding_bps.end() ? padding->second : 0;
}

/// Never more than is free, so that an advice cannot take what an approved purchase relies on.
void reserve(Tables& tables, Claim& claim, std::int64_t needed, tables::Step& step) {
  Source source = tables.sources.at(claim.source);
  const std::int64_t more = std::min(needed - claim.reserved, spare_in(source, step.now()));
  if (more == 0) return;
  claim.reserved += more;
  source.reserved += more;
  step.put(tables.sources, source);
}

/// A request has had its pledge by now, so only an advice asks for more here.
void adjust_holds(Tables& tables, Claim& claim, std::int64_t needed, bool may_ask,
                  tables::Step& step) {
  std::int64_t spare = cover_of(tables, claim, step) - needed;
  for (auto hold = claim.holds.rbegin(); hold != claim.holds.rend() && spare > 0; ++hold) {
    const std::int64_t amount = std::min(spare, step.at(tables.orders, *hold).left);
    if (amount > 0) release_from(tables, *hold, amount, step);
    spare -= amount;
  }
  std::erase_if(claim.holds, [&](OrderId hold) { return step.at(tables.orders, hold).left == 0; });
  const Source& source = tables.sources.at(claim.source);
  if (source.strategy == Strategy::maker)
    spare = std::max(spare, -source.room_under_cap(step.now()));
  if (spare >= 0 || !may_ask || claim.holds.size() == Claim::max_holds) return;
  claim.holds.push_back(place_order(tables,
                                    {.source = claim.source,
                                     .kind = OrderKind::hold,
                                     .amount = -spare,
                                     .transaction = claim.id.subject,
                                     .rate = claim.rate,
                                     .left = -spare},
                                    step));
}

/// A collection that no lane has taken is called off, so that a quick reversal needs no refund.
void give_back(Tables& tables, ledger::AccountId wallet, Claim& claim, std::int64_t fiat,
               tables::Step& step) {
  if (claim.last_collection) {
    const Order last = step.at(tables.orders, std::exchange(claim.last_collection, {}));
    if (can_call_off(last) && last.fiat <= fiat) {
      fail_order(tables, last.id, Cause::not_needed, step);
      claim.taken -= last.fiat;
      fiat -= last.fiat;
    }
  }
  fiat = std::min(fiat, claim.taken);
  claim.taken -= fiat;
  Purse purse = tables.purses.at({wallet});
  if (fiat == 0 || purse.returns.size() == Purse::max_returns) return;
  purse.returns.push_back({claim.id.subject, fiat, claim.tokens_to_cover(fiat)});
  store_purse(tables, purse, step);
}

/// Less any credit that the wallet has.
void take(Tables& tables, ledger::AccountId wallet, Claim& claim, std::int64_t fiat,
          tables::Step& step) {
  const Purse& purse = tables.purses.at({wallet});
  collect_on(tables, claim, std::min(fiat, unordered_in(tables, purse) - purse.unpaid), false,
             step);
}

void follow_credit(Tables& tables, const Position& after, const Position& before,
                   tables::Step& step) {
  if (after.posted == before.posted && after.cleared == before.cleared) return;
  withhold(tables, after.account, after.posted - after.cleared - (before.posted - before.cleared),
           step);
}

}  // namespace

Claim claim_for(Tables& tables, ledger::AccountId wallet, const CardEvent& event, OrderId pledge,
                tables::Step& step) {
  if (const Claim* known = event.follows ? step.find(tables.claims, {event.follows}) : nullptr) {
    return *known;
  }
  Claim claim{.id = {event.transaction()},
              .source = tables.purses.at({wallet}).source,
              .rate = tables.rates.at(tables.ledger.accounts.at(wallet).currency).rate,
              .opened = std::chrono::floor<std::chrono::days>(step.now())};
  if (pledge) {
    const Order& hold = step.at(tables.orders, pledge);
    claim.source = hold.source;
    claim.rate = hold.rate;
  }
  if (claim.source) {
    claim.padding_bps = padding_for(tables, claim.source, event.message.merchant_category);
    if (is_request(event.message.name.kind)) {
      claim.approved_in = tables.chains.at(tables.sources.at(claim.source).chain).epoch;
    }
  }
  return claim;
}

std::int64_t padded(const Claim& claim, std::int64_t held) {
  constexpr std::int64_t whole_bps = 10'000;
  if (claim.padding_bps == 0 || held > base::max_amount) return held;
  return held + base::scale(held, claim.padding_bps, whole_bps, base::Rounding::up).value_or(0);
}

std::int64_t cover_of(Tables& tables, const Claim& claim, tables::Step& step) {
  step.load(tables.orders, std::span<const OrderId>(claim.holds));
  std::int64_t cover = claim.reserved;
  for (const OrderId hold : claim.holds) cover += step.at(tables.orders, hold).left;
  return cover;
}

void follow_event(Tables& tables, const CardEvent& event, const Position& before, OrderId pledge,
                  tables::Step& step) {
  const Position& after = event.position;
  if (after.credit) return follow_credit(tables, after, before, step);
  const std::int64_t posted = posted_in(after) - posted_in(before);
  if (posted == 0 && after.held() == before.held()) return;
  Claim claim = claim_for(tables, after.account, event, pledge, step);
  if (claim.source) {
    if (pledge && step.at(tables.orders, pledge).source == claim.source) {
      end_wait(tables, pledge, event.transaction(), step);
      claim.holds.push_back(pledge);
    }
    if (posted > 0) take(tables, after.account, claim, posted, step);
    if (posted < 0) give_back(tables, after.account, claim, -posted, step);
    const std::int64_t needed = claim.tokens_to_cover(padded(claim, after.held()));
    is_guarded(tables.sources.at(claim.source).strategy)
        ? reserve(tables, claim, needed, step)
        : adjust_holds(tables, claim, needed, after.held() > before.held(), step);
    step.put(tables.claims, claim);
  }
  // What is posted may have gone uncovered, and what is released may cover a debt.
  const bool frees_funds = after.held() < before.held() && claim.source &&
                           is_guarded(tables.sources.at(claim.source).strategy);
  if (posted != 0 || frees_funds) {
    square(tables, after.account, frees_funds ? Arrears::collect : Arrears::leave, step);
  }
}

}  // namespace chain
