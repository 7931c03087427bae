#pragma once

#include "issuing/presentment.hpp"

// What a clearing file's record means, whatever its format. The enums' numbers are stored.
namespace clearing {

enum class Network : std::uint8_t { none = 0, mastercard = 1, visa = 2, processor = 3 };

enum class Kind : std::uint8_t {
  none = 0,
  presentment = 1,  ///< A purchase, cash or a refund, as its operation says.
  chargeback = 2,
  second_presentment = 3,
  fee = 4,
  position = 5,  ///< The network's own figure for a day's net. It never posts.
  other = 6,     ///< A retrieval request, an addendum, a text. It never posts.
};

[[nodiscard]] std::string_view name_of(Network network);
[[nodiscard]] std::string_view name_of(Kind kind);
[[nodiscard]] std::optional<Network> parse_network(std::string_view name);

/// The part of a record that the books and a dispute need. Texts have no padding.
struct Facts {
  std::uint64_t number = 0;  ///< Its place in its logical file, from 1.
  Network network{};
  Kind kind{};
  issuing::Operation operation{};  ///< Of the sale that it is about.
  issuing::Part part{};
  bool is_reversal = false;
  /// The network pays us, with its kind, its operation and any reversal all counted.
  bool is_credit = false;
  /// Never negative. If the file lacks one it is the other, or else the merchant's amount.
  base::Money billing;
  base::Money settlement;
  /// In the settlement currency, and positive if we earn it. A reversal's is already turned round.
  std::int64_t interchange = 0;
  base::Date settlement_date;          ///< The record's own, or else its file's.
  std::chrono::sys_seconds purchased;  ///< By the merchant's clock; zero if it is not given.
  base::InlineString<23> arn;
  base::InlineString<4> designator;  ///< Of the interchange rate.
  base::InlineString<4> product;     ///< The network's code for the card's product.
  base::InlineString<4> reason_code;
  base::InlineString<10> chargeback_reference;
  base::InlineString<11> acquirer;
  base::InlineString<11> originator;
  base::InlineString<12> point_of_service;  ///< IPM's field 22, which a chargeback repeats.
  base::InlineString<8> code;  ///< Its type as its format names it, such as "1240/200" or "TC05".

  /// 1 if we pay the network, and -1 if it pays us.
  [[nodiscard]] std::int64_t sign() const { return is_credit ? -1 : 1; }
  [[nodiscard]] bool moves_money() const { return kind >= Kind::presentment && kind <= Kind::fee; }

  static auto fields(auto& self) {
    return std::tie(self.number, self.network, self.kind, self.operation, self.billing,
                    self.settlement, self.interchange, self.settlement_date, self.purchased,
                    self.arn, self.designator, self.product, self.acquirer, self.originator,
                    self.point_of_service, self.code, self.part, self.is_reversal, self.is_credit,
                    self.reason_code, self.chargeback_reference);
  }
};

/// A record with its card number hashed, so with nothing secret in it.
struct Item {
  Facts facts;
  /// A reader fills `sale` and `link_id`; see `complete`. Its `card` has no key if there is none.
  issuing::Presentment presentment;

  /// Gives the presentment what it shares with the facts.
  void complete();

  static auto fields(auto& self) {
    auto& presented = self.presentment;
    return std::tie(self.facts, presented.card, presented.last_digits, presented.sale,
                    presented.link_id);
  }
};

}  // namespace clearing
