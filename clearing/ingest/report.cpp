#include "clearing/ingest/report.hpp"

#include <algorithm>

namespace clearing::ingest {
namespace {

auto line_of(const Total& total) {
  return std::tuple(total.kind, total.is_refund, total.is_reversal, total.is_credit,
                    total.settlement.currency, total.billing.currency);
}

template <class Outcome>
auto line_of(const Tally<Outcome>& tally) {
  return std::tuple(tally.outcome, tally.billing.currency);
}

/// Lines are kept in order, so that a report does not depend on the order of the records.
template <class Line>
Line& line_like(std::vector<Line>& lines, const Line& empty) {
  const auto place = std::ranges::lower_bound(lines, line_of(empty), {},
                                              [](const Line& line) { return line_of(line); });
  if (place != lines.end() && line_of(*place) == line_of(empty)) return *place;
  return *lines.insert(place, empty);
}

template <class Outcome>
void add_tally(std::vector<Tally<Outcome>>& tallies, const Tally<Outcome>& more) {
  Tally<Outcome>& tally = line_like(tallies, {more.outcome, 0, {0, more.billing.currency}});
  tally.count += more.count;
  tally.billing.minor_units += more.billing.minor_units;
}

}  // namespace

void Report::count_read(const Facts& facts) {
  Total& total = line_like(
      totals, {.kind = facts.kind,
               .is_refund = facts.kind == Kind::presentment && issuing::is_credit(facts.operation),
               .is_reversal = facts.is_reversal,
               .is_credit = facts.is_credit,
               .billing = {0, facts.billing.currency},
               .settlement = {0, facts.settlement.currency}});
  ++total.count;
  total.billing.minor_units += facts.billing.minor_units;
  total.settlement.minor_units += facts.settlement.minor_units;
  total.interchange += facts.interchange;
}

void Report::count_posted(const Record& record) {
  if (record.facts.kind == Kind::presentment) {
    add_tally(rules, {record.cleared.rule, 1, record.facts.billing});
  }
  if (record.cleared.doubt != issuing::Doubt::none) {
    add_tally(doubts, {record.cleared.doubt, 1, record.facts.billing});
  }
}

void Report::add_outcomes(const Report& other) {
  for (const auto& tally : other.rules) add_tally(rules, tally);
  for (const auto& tally : other.doubts) add_tally(doubts, tally);
}

std::vector<base::Money> Report::owed() const {
  std::vector<base::Money> nets;
  for (const Total& total : totals) {
    const Facts like{.kind = total.kind, .is_credit = total.is_credit};
    if (!like.moves_money()) continue;
    auto net = std::ranges::find(nets, total.settlement.currency, &base::Money::currency);
    if (net == nets.end()) net = nets.insert(net, {0, total.settlement.currency});
    net->minor_units += like.sign() * total.settlement.minor_units - total.interchange;
  }
  return nets;
}

std::uint64_t Report::doubtful() const {
  std::uint64_t count = 0;
  for (const auto& tally : doubts) count += tally.count;
  return count;
}

}  // namespace clearing::ingest
