#pragma once

#include <span>

#include "issuing/tables.hpp"

// What a network's clearing record does to a card. It cannot be declined: what is doubtful still
// posts, and says why a person should look at it. The enums' numbers are stored.
namespace issuing {

/// Its place among the presentments of one authorization.
enum class Part : std::uint8_t { whole = 0, more_follow = 1, last = 2 };

struct Presentment {
  hsm::Fingerprint card;
  base::InlineString<4> last_digits;  ///< Stored only if the card is unknown.
  /// It has no name. `billing` is what the holder pays or gets, and always has a currency.
  Message sale;
  base::InlineString<31> link_id;  ///< The scheme's newer id, tried before `sale.trace_id`.
  ClearingMark mark;
  Part part{};
  bool is_reversal = false;  ///< Of the presentment with its ARN.
};

/// How a record found its transaction.
enum class MatchRule : std::uint8_t {
  none = 0,
  link_id = 1,
  trace_id = 2,
  approval_code = 3,
  reference = 4,
  arn = 5,
  by_hand = 6,
};

enum class Doubt : std::uint8_t {
  none = 0,
  no_authorization = 1,
  declined = 2,
  reversed = 3,
  several_matches = 4,
  large_excess = 5,
  repeated_arn = 6,
  cleared_before = 7,
  no_original = 8,
  unknown_card = 9,
  other_currency = 10,
  no_dispute = 11,  ///< A chargeback or a second presentment that fits no case.
  refunded_before = 12,
  taken_by_dispute = 13,
  amounts_differ = 14,
};

[[nodiscard]] std::string_view name_of(Part part);
[[nodiscard]] std::string_view name_of(MatchRule rule);
[[nodiscard]] std::string_view name_of(Doubt doubt);
[[nodiscard]] std::string_view explanation_of(Doubt doubt);

/// For `ClearingMark::arn`. It is stored, so it never changes. Zero for an empty one.
[[nodiscard]] std::uint64_t hash_of_arn(std::string_view arn);

struct Cleared {
  base::TenantId tenant;  ///< None for an unknown card, as is the next.
  CardId card;
  TransactionId transaction;
  EventId event;
  std::uint64_t reversed_record = 0;  ///< The record that a reversal has taken back.
  MatchRule rule{};
  Doubt doubt{};
  bool is_late = false;  ///< Its hold had expired.

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.card, self.transaction, self.event, self.rule, self.doubt,
                    self.is_late, self.reversed_record);
  }
};

/// By its number, or by that of one of its device tokens. Null if there is none.
[[nodiscard]] const Card* find_cleared_card(const Tables& tables, const hsm::Fingerprint& number);

/// Asks at once for the events that these will need; see Step::load.
void load_for(Tables& tables, std::span<const Presentment* const> presentments, tables::Step& step);

/// Moves the holder's money against `card_settlement`. It fails only at the ledger's limit.
[[nodiscard]] base::Result<Cleared> clear(Tables& tables, const Presentment& presentment,
                                          tables::Step& step);

/// The purchase on this card whose ARN, trace id or reference a refund has; none if it names none.
[[nodiscard]] TransactionId purchase_named_by(Tables& tables, CardId card, const Message& refund,
                                              std::uint64_t arn, tables::Step& step);

/// Where an operator sends a presentment that has posted. Exactly one is set.
struct Destination {
  TransactionId transaction;
  CardId card;  ///< It is matched afresh there.
  bool is_written_off = false;
};

struct Moved {
  EventId event;
  Part part{};
  std::uint64_t new_record = 0;
};

/// Takes the presentment that made an event off its transaction, and posts it elsewhere. If it
/// fails, the caller must undo the step.
[[nodiscard]] base::Result<Cleared> move_presentment(Tables& tables, const Moved& moved,
                                                     const Destination& destination,
                                                     tables::Step& step);

}  // namespace issuing
