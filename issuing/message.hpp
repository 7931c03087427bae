#pragma once

#include <cstdint>
#include <optional>
#include <tuple>

#include "base/country.hpp"
#include "base/inline_string.hpp"
#include "base/money.hpp"

// What a card network's message means, whatever its dialect. The enums' numbers are stored.
namespace issuing {

/// A repeat has the kind of its first copy.
enum class Kind : std::uint8_t {
  none = 0,
  authorization = 1,
  authorization_advice = 2,
  financial = 3,
  financial_advice = 4,
  reversal = 5,
  reversal_advice = 6,
};

[[nodiscard]] constexpr bool is_request(Kind kind) {
  return kind == Kind::authorization || kind == Kind::financial;
}
[[nodiscard]] constexpr bool is_financial(Kind kind) {
  return kind == Kind::financial || kind == Kind::financial_advice;
}
[[nodiscard]] constexpr bool is_reversal(Kind kind) {
  return kind == Kind::reversal || kind == Kind::reversal_advice;
}

enum class Operation : std::uint8_t {
  unknown = 0,
  purchase = 1,  ///< Of nothing, it is a verification.
  cash = 2,
  cashback = 3,  ///< A purchase with cash on top.
  quasi_cash = 4,
  funding = 5,
  refund = 6,
  deposit = 7,  ///< Or any other payment to the card.
  balance_inquiry = 8,
};

[[nodiscard]] constexpr bool is_credit(Operation operation) {
  return operation == Operation::refund || operation == Operation::deposit;
}

enum class EntryMode : std::uint8_t {
  unknown = 0,
  manual = 1,
  stripe = 2,
  chip = 3,
  contactless = 4,
  fallback = 5,  ///< The stripe of a chip card.
  ecommerce = 6,
  on_file = 7,
};

/// How a message changes the authorization that it names.
enum class Amendment : std::uint8_t {
  usual = 0,  ///< A request that names an original adds to it; an advice replaces its amount.
  increment = 1,
  replacement = 2,
};

[[nodiscard]] std::string_view name_of(Kind kind);
[[nodiscard]] std::string_view name_of(Operation operation);
[[nodiscard]] std::string_view name_of(EntryMode mode);

/// The parts by which a later message refers to this one. Zero means "not given".
struct MessageName {
  std::uint64_t sent = 0;  ///< The sender's time, as the number MMDDhhmmss.
  std::uint64_t acquirer = 0;
  std::uint32_t stan = 0;
  Kind kind{};

  static auto fields(auto& self) {
    return std::tie(self.kind, self.stan, self.sent, self.acquirer);
  }
  friend bool operator==(const MessageName&, const MessageName&) = default;
};

/// How much of the original a reversal leaves. All zero is a full reversal.
struct PartialAmounts {
  std::int64_t remaining = 0;          ///< The new total, in the merchant's currency.
  std::int64_t remaining_billing = 0;  ///< The same in the wallet's, if the network gave it.
  std::int64_t reversed = 0;           ///< Or instead: the amount to take off, in the merchant's.

  static auto fields(auto& self) {
    return std::tie(self.remaining, self.remaining_billing, self.reversed);
  }
  friend bool operator==(const PartialAmounts&, const PartialAmounts&) = default;
};

using ApprovalCode = base::InlineString<6>;

/// The part of a message that is stored. It has no card number, expiry, track or PIN.
///
/// Amounts are from 0 to base::max_amount. Texts have no padding, and a reference, an approval code
/// or a trace id that was all zeros or spaces is empty.
struct Message {
  MessageName name;
  /// The original that it names, if it has a field for one: even a kind alone counts.
  std::optional<MessageName> original;
  /// MMDDhhmmss by which to know a repeat, on a link whose repeats get a new `sent`; else zero.
  std::uint64_t repeat_stamp = 0;
  /// The merchant's number for the payment, if one of our own terminals took it; see on_us.hpp.
  std::uint64_t on_us = 0;

  base::Money amount;   ///< In the merchant's currency, with any cashback.
  base::Money billing;  ///< In the holder's currency, if the network converted it.
  std::int64_t cashback = 0;
  PartialAmounts partial;
  std::uint32_t chip_mark = 0;  ///< A request's chip counter, and 16 bits of its cryptogram.
  std::uint16_t merchant_category = 0;
  base::Country merchant_country{};
  Operation operation{};
  EntryMode entry_mode{};
  Amendment amendment{};
  bool takes_partial_approval = false;
  bool preauthorization = false;
  bool declined_by_network = false;  ///< An advice of a decline.
  base::InlineString<8> terminal;
  base::InlineString<12> reference;  ///< The retrieval reference number.
  ApprovalCode approval_code;        ///< The original's, or the one that the network gave.
  base::InlineString<31> trace_id;   ///< The scheme's id, which a transaction's messages share.
  base::InlineString<15> merchant_id;
  base::InlineString<63> merchant_name;  ///< With its place, as the network's bytes.

  /// The time in its repeat key.
  [[nodiscard]] std::uint64_t stamp() const { return repeat_stamp != 0 ? repeat_stamp : name.sent; }
  [[nodiscard]] bool has_original() const { return original && *original != MessageName{}; }
  /// Whether it gives its original's trace number. If not, it may be using that as its own.
  [[nodiscard]] bool spells_out_original() const { return original && original->stan != 0; }
  [[nodiscard]] const MessageName& likely_original() const {
    return original && original->stan != 0 ? *original : name;
  }
  /// A reversal, or the advice of a decline.
  [[nodiscard]] bool undoes() const {
    return is_reversal(name.kind) || (declined_by_network && !is_request(name.kind));
  }

  static auto fields(auto& self) {
    return std::tie(self.name, self.amount, self.operation, self.terminal, self.reference,
                    self.merchant_id, self.merchant_name, self.merchant_category, self.entry_mode,
                    self.trace_id, self.billing, self.takes_partial_approval, self.original,
                    self.approval_code, self.repeat_stamp, self.cashback, self.partial,
                    self.amendment, self.preauthorization, self.declined_by_network,
                    self.merchant_country, self.chip_mark, self.on_us);
  }
};

}  // namespace issuing
