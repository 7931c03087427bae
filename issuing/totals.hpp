#pragma once

#include <boost/container/small_vector.hpp>

#include "issuing/event.hpp"

namespace issuing {

struct Tally {
  std::int64_t count = 0;
  std::int64_t amount = 0;

  static auto fields(auto& self) { return std::tie(self.count, self.amount); }
};

/// What a link's messages posted in one merchant currency, as reconciliation messages count it.
struct Totals {
  base::Currency currency{};
  Tally credits;
  Tally reversed_debits;  ///< They give money back, so they go with the credits.
  Tally debits;
  Tally reversed_credits;
  std::int64_t inquiries = 0;
  std::int64_t authorizations = 0;

  /// Positive when the holders received more than they paid.
  [[nodiscard]] std::int64_t net() const {
    return credits.amount + reversed_debits.amount - debits.amount - reversed_credits.amount;
  }

  static auto fields(auto& self) {
    return std::tie(self.currency, self.credits, self.reversed_debits, self.debits,
                    self.reversed_credits, self.inquiries, self.authorizations);
  }
};

using TotalsByCurrency = boost::container::small_vector<Totals, 1>;

/// A link, by the name in its settings, with its last closed period.
struct Source {
  static constexpr tables::Spec spec{91, "sources"};
  SourceId id;
  std::string name;
  MessageName closed_by;  ///< The message that ended the period.
  base::Instant closed_at;
  TotalsByCurrency closed;
  bool awaits_reconciliation = false;

  static auto fields(auto& self) {
    return std::tie(self.name, self.closed_by, self.closed_at, self.closed,
                    self.awaits_reconciliation);
  }
};

struct SourceByName {
  static constexpr tables::Spec spec{92, "sources_by_name"};
  wallets::Slug id;
  SourceId source;

  static auto fields(auto& self) { return std::tie(self.source); }
};

/// Since the link's last cutover.
struct OpenTotals {
  static constexpr tables::Spec spec{93, "open_totals", tables::Residency::resident, true};
  SourceId id;
  TotalsByCurrency totals;

  static auto fields(auto& self) { return std::tie(self.totals); }
};

/// Finds or makes the source for a link. `name` has at most 40 bytes.
[[nodiscard]] SourceId register_source(Tables& tables, std::string_view name, tables::Step& step);

/// Closes the open period. A repeat, known by `message`, changes nothing.
void cut_over(Tables& tables, SourceId source, const MessageName& message, tables::Step& step);

struct Reconciliation {
  bool in_balance = false;
  Totals ours;
};

/// Holds a peer's totals against ours, for one currency or, given none, for all added together.
/// `agrees` compares the figures that the peer sent. A closed period that is not yet agreed comes
/// first, then the open one. With `closes_period`, agreeing on the open period also closes it.
[[nodiscard]] Reconciliation reconcile(Tables& tables, SourceId source, const MessageName& message,
                                       base::Currency currency, bool closes_period,
                                       base::FunctionRef<bool(const Totals&)> agrees,
                                       tables::Step& step);

void add_to_totals(Tables& tables, SourceId source, const Totals& more, tables::Step& step);
/// Adds an event to its link's totals. `before` is its transaction's position before it.
void count_in_totals(Tables& tables, const CardEvent& event, const Position& before,
                     tables::Step& step);

}  // namespace issuing
