#pragma once

#include "issuing/event.hpp"
#include "tables/step.hpp"

namespace issuing {

struct PledgeTag;
/// A hold that another party has been asked for.
using PledgeId = base::Id<PledgeTag>;

/// Where a mirror's money really is; see ledger::Account::is_mirror. Amounts are in the wallet's
/// currency. Only the writer calls it.
class Funding {
 public:
  struct Cover {
    Reason refusal{};            ///< Set if no debit can be approved.
    std::int64_t spendable = 0;  ///< Beyond what is held. Any amount, if only `secure` can tell.
    std::int64_t balance = 0;    ///< The same as it is shown.
  };

  /// Neither is set once the funds are safe.
  struct Secured {
    Reason refusal{};
    PledgeId awaited;  ///< Wait for it, and decide the request again.
  };

  virtual ~Funding() = default;

  /// For a request that would make this event.
  [[nodiscard]] virtual Cover cover(const ledger::Account& wallet, const CardEvent& event,
                                    tables::Step& step) = 0;
  /// The request is declined, since it needs so much more than its transaction holds.
  virtual void fall_short(const ledger::Account& wallet, const CardEvent& event,
                          std::int64_t needed, tables::Step& step) = 0;
  /// For a debit that would be approved. `returned` is the pledge that it has waited for, if any.
  [[nodiscard]] virtual Secured secure(const CardEvent& event, const Position& before,
                                       PledgeId returned, tables::Step& step) = 0;
  /// The request has had its answer. A pledge that it did not use is given back.
  virtual void end_pledge(PledgeId pledge, tables::Step& step) = 0;
  /// So much more of what has been credited may yet be taken back, and must not be paid out. With a
  /// negative amount, so much less.
  virtual void withhold(ledger::AccountId wallet, std::int64_t amount, tables::Step& step) = 0;
  /// Asks at once for what following these transactions will need; see Step::load.
  virtual void load(std::span<const TransactionId> transactions, tables::Step& step) = 0;
  /// After each event whose money is in a mirror: holds, captures, releases and refunds to match.
  virtual void follow(const CardEvent& event, const Position& before, PledgeId returned,
                      tables::Step& step) = 0;
};

}  // namespace issuing
