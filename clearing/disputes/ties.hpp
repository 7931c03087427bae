#pragma once

#include "clearing/disputes/rows.hpp"

// Whether a later record on a card is about a presentment. Pure.
namespace clearing::disputes {

/// The greater is the surer.
enum class Tie : std::uint8_t {
  none = 0,
  merchant = 1,  ///< Most refunds name no purchase.
  named = 2,
};

[[nodiscard]] Clues clues_of(const Facts& facts, const issuing::Message& sale);
[[nodiscard]] Tie tie_between(const Clues& purchase, const Clues& later);

/// A cleared refund, and not its reversal.
[[nodiscard]] bool is_refund(const Facts& facts);
/// The reversal of a purchase or of cash.
[[nodiscard]] bool is_sale_reversal(const Facts& facts);
/// A refund, or the reversal of a sale that was not found: only its clues say what it is for.
[[nodiscard]] bool is_loose_credit(const Record& record);
/// Whether a sale's reversal takes back that presentment. One that was matched by no ARN may be of
/// any in its transaction.
[[nodiscard]] bool takes_back(const Record& reversal, RecordId presentment,
                              issuing::TransactionId transaction);

}  // namespace clearing::disputes
