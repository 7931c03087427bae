#pragma once

#include "base/money.hpp"
#include "base/result.hpp"
#include "tables/step.hpp"

namespace treasury {

inline constexpr char net_letter = 'S';

struct NetTag {
  static constexpr std::string_view prefix = "stl";
};
/// What a card network is owed for a day, or owes.
using NetId = base::Id<NetTag>;

struct NetLine {
  std::uint64_t number = 0;
  base::Date date;
  base::Money amount;        ///< Positive if it left the account, and never zero.
  bool is_assigned = false;  ///< An operator says that it pays the net.
  /// And, if it is in another currency, for how much of the net. Zero for all that is due.
  std::int64_t covers = 0;
};

/// The nets that a statement's line may pay. Whoever keeps them books that against `card_float`.
/// Only the writer calls it.
class Nets {
 public:
  virtual ~Nets() = default;

  /// The oldest that awaits exactly this amount, if any.
  [[nodiscard]] virtual NetId find(const NetLine& line) const = 0;
  /// A failure has changed nothing: `not_found`, `invalid_value` for another amount, or `conflict`
  /// if nothing is due. Its message has no amount, since a tenant may read it.
  [[nodiscard]] virtual base::Result<> pay(NetId id, const NetLine& line, tables::Step& step) = 0;
};

}  // namespace treasury
