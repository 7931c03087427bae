#include "chain/funding/card_funding.hpp"

#include "chain/funding/books.hpp"
#include "chain/funding/claims.hpp"
#include "chain/funding/orders.hpp"
#include "chain/funding/purse.hpp"

namespace chain {
namespace {

using issuing::CardEvent;
using issuing::Position;
using issuing::Reason;

Reason reason_for(Cause cause) {
  switch (cause) {
    case Cause::no_funds: return Reason::insufficient_funds;
    case Cause::no_allowance:
    case Cause::over_cap: return Reason::over_funding_cap;
    case Cause::refused: return Reason::funding_stopped;
    default: return Reason::funding_unavailable;
  }
}

class CardFunding final : public issuing::Funding {
 public:
  explicit CardFunding(Tables& tables) : tables_(tables) {}

  Cover cover(const ledger::Account& wallet, const CardEvent& event, tables::Step& step) override {
    if (tables_.purses.at({wallet.id}).debt() > 0) return {Reason::debt_unpaid};
    const Claim claim = claim_for(tables_, wallet.id, event, {}, step);
    if (!claim.source) return {Reason::funding_stopped};
    const Source& source = tables_.sources.at(claim.source);
    const std::int64_t balance =
        claim.rate.fiat_for(std::max<std::int64_t>(source.unpromised(), 0));
    const bool is_stale =
        !event.follows && tables_.rates.at(wallet.currency).valid_until <= step.now();
    return {is_stale ? Reason::rate_stale : check_source(source, step.now()),
            is_guarded(source.strategy) ? balance : base::max_amount, balance};
  }

  void fall_short(const ledger::Account& wallet, const CardEvent& event, std::int64_t needed,
                  tables::Step& step) override {
    const Claim claim = claim_for(tables_, wallet.id, event, {}, step);
    note_shortfall(event, claim,
                   claim.rate.tokens_for(needed) - tables_.sources.at(claim.source).unpromised(),
                   step);
  }

  Secured secure(const CardEvent& event, const Position& before, issuing::PledgeId returned,
                 tables::Step& step) override {
    const Position& after = event.position;
    const Claim claim = claim_for(tables_, after.account, event, {returned.number}, step);
    const Source source = tables_.sources.at(claim.source);
    // A tip is covered if it can be, but another party holds all that it is asked for or nothing.
    const std::int64_t held =
        is_guarded(source.strategy) ? after.held() : padded(claim, after.held());
    const std::int64_t more = claim.tokens_to_cover(held + posted_in(after) - posted_in(before)) -
                              cover_of(tables_, claim, step);
    if (more <= 0) return {};
    if (returned) return {check_pledge(event, claim, {returned.number}, more, step)};
    if (const Reason refusal = check_limits(source, claim, after, more, step.now());
        refusal != Reason::none) {
      return {refusal};
    }
    if (!is_guarded(source.strategy)) return {.awaited = ask_for_hold(claim, more, step)};
    if (more <= source.unpromised()) return {};
    note_shortfall(event, claim, more - source.unpromised(), step);
    return {Reason::insufficient_funds};
  }

  void end_pledge(issuing::PledgeId pledge, tables::Step& step) override {
    end_wait(tables_, {pledge.number}, {}, step);
  }

  void withhold(ledger::AccountId wallet, std::int64_t amount, tables::Step& step) override {
    chain::withhold(tables_, wallet, amount, step);
  }

  void load(std::span<const issuing::TransactionId> transactions, tables::Step& step) override {
    std::vector<tables::KeyOf<Claim>> keys;
    keys.reserve(transactions.size());
    for (const issuing::TransactionId transaction : transactions) keys.push_back({transaction});
    step.load(tables_.claims, std::span<const tables::KeyOf<Claim>>(keys));
    std::vector<OrderId> holds;
    for (const tables::KeyOf<Claim>& key : keys) {
      const Claim* claim = step.find(tables_.claims, key);
      if (claim != nullptr) holds.insert(holds.end(), claim->holds.begin(), claim->holds.end());
    }
    step.load(tables_.orders, std::span<const OrderId>(holds));
  }

  void follow(const CardEvent& event, const Position& before, issuing::PledgeId pledge,
              tables::Step& step) override {
    const bool uses_pledge = is_approval(event.answer.reason) && pledge &&
                             step.at(tables_.orders, OrderId{pledge.number}).has_landed;
    follow_event(tables_, event, before, uses_pledge ? OrderId{pledge.number} : OrderId{}, step);
  }

 private:
  [[nodiscard]] Reason check_source(const Source& source, base::Instant now) const {
    const Chain& chain = tables_.chains.at(source.chain);
    if (tables_.status(chain, now) != ChainStatus::ready) return Reason::funding_unavailable;
    if (source.status(chain) != SourceStatus::active) return Reason::funding_stopped;
    if (source.strategy != Strategy::escrow) return Reason::none;
    const LaneState* lane = tables_.lanes.find({chain.id, Lane::hold});
    return lane != nullptr && lane->is_stuck ? Reason::funding_unavailable : Reason::none;
  }

  /// `check_source` has passed, so its chain has a policy.
  [[nodiscard]] Reason check_limits(const Source& source, const Claim& claim, const Position& after,
                                    std::int64_t more, base::Instant now) const {
    const Policy& policy = tables_.policies.at(source.chain);
    const bool is_escrow = source.strategy == Strategy::escrow;
    // An exit could start now, and an escrow hold's delay has run since the first was made.
    const std::chrono::seconds delay(tables_.chains.at(source.chain).blueprint.delay_seconds);
    const base::Instant may_leave = (is_escrow ? base::Instant(claim.opened) : now) + delay;
    if (after.expires + policy.clearing_margin > may_leave ||
        claim.holds.size() == Claim::max_holds) {
      return Reason::funding_stopped;
    }
    if (is_escrow) {
      const bool fits = tables_.exposures.at({source.chain}).unfinal + more <= policy.max_unfinal;
      return fits ? Reason::none : Reason::funding_unavailable;
    }
    const bool fits = source.strategy == Strategy::prepaid || more <= source.room_under_cap(now);
    return fits ? Reason::none : Reason::over_funding_cap;
  }

  issuing::PledgeId ask_for_hold(const Claim& claim, std::int64_t amount, tables::Step& step) {
    const Order hold{.source = claim.source,
                     .kind = OrderKind::hold,
                     .amount = amount,
                     .rate = claim.rate,
                     .left = amount,
                     .is_pledge = true};
    return {place_order(tables_, hold, step).number};
  }

  Reason check_pledge(const CardEvent& event, const Claim& claim, OrderId pledge,
                      std::int64_t needed, tables::Step& step) {
    const Order hold = step.at(tables_.orders, pledge);
    if (hold.has_landed && hold.left >= needed && hold.source == claim.source) return Reason::none;
    if (hold.cause == Cause::no_funds) note_shortfall(event, claim, hold.shortfall, step);
    return reason_for(hold.cause);
  }

  void note_shortfall(const CardEvent& event, const Claim& claim, std::int64_t tokens,
                      tables::Step& step) {
    give_notice(tables_,
                {.source = claim.source,
                 .type = NoticeType::shortfall,
                 .tokens = std::max<std::int64_t>(tokens, 1),
                 .transaction = event.transaction()},
                step);
  }

  Tables& tables_;
};

}  // namespace

std::unique_ptr<issuing::Funding> make_card_funding(Tables& tables) {
  return std::make_unique<CardFunding>(tables);
}

}  // namespace chain
