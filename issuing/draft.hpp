#pragma once

#include "issuing/tables.hpp"

// Inside issuing/: every event is drafted, given its transaction's new position, and recorded.
// Only `record` moves money, by the difference between the two positions.
namespace issuing {

/// The card that a step is about.
struct Case {
  Tables& tables;
  tables::Step& step;
  const Card* card = nullptr;  ///< Null for an unknown card, as are the next two.
  const Program* program = nullptr;
  const ledger::Account* wallet = nullptr;
  std::uint32_t stranger = 0;
  CardActivity activity;
  std::optional<std::int64_t> referred;  ///< What its program was asked about: it takes no more.
  PledgeId pledge;                       ///< That it has waited for.
  std::span<const ledger::Movement> other_side;  ///< Of an on-us posting.

  [[nodiscard]] bool is_mirrored() const { return wallet != nullptr && wallet->is_mirror; }
  /// For a known card.
  [[nodiscard]] bool is_wallet_stopped() const {
    return wallet->state != ledger::AccountState::open ||
           (card->customer && tables.wallets.blocked_customers.find({card->customer}) != nullptr);
  }
};

/// For a request. A mirror has no balance of its own to refuse by.
[[nodiscard]] inline ledger::Overdraft overdraft_of(const Case& on) {
  return on.is_mirrored() ? ledger::Overdraft::allow : ledger::Overdraft::refuse;
}

[[nodiscard]] std::uint32_t stranger_of(const hsm::Fingerprint& card);
/// `stranger` counts only if `card` is null.
[[nodiscard]] Case open_case(Tables& tables, const Card* card, std::uint32_t stranger,
                             tables::Step& step);

struct Draft {
  CardEvent event;
  Position before;
  risk::Failures failed_rules;
};

/// For a new transaction.
[[nodiscard]] Draft begin_draft(const Case& on, EventType type);

/// Moves the draft into the transaction of `original`, whose newest event is `latest`.
void join(Draft& draft, const CardEvent& original, const CardEvent& latest);

/// Leaves the transaction as it was or, if it is new, with no money involved.
void answer_without_effect(Draft& draft, Reason reason);

/// The message's amount in `currency`: its billing amount first, then the merchant's.
[[nodiscard]] std::optional<std::int64_t> amount_in(base::Currency currency,
                                                    const Message& message);

/// These set the draft's position. `merchant` is the same amount in the merchant's currency.
void set_pending(Draft& draft, const ledger::Account& account, std::int64_t amount,
                 base::Money merchant);
void add_pending(Draft& draft, const ledger::Account& account, std::int64_t amount,
                 base::Money merchant);
void set_posted(Draft& draft, const ledger::Account& account, std::int64_t amount,
                base::Money merchant);

/// Starts the expiry clock, unless the transaction already has longer to run.
void start_clock(Draft& draft, int days);

/// Moves the money and appends the event. If the ledger refuses, the event says so instead.
void record(Case& on, Draft& draft);

}  // namespace issuing
