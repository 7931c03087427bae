#include "issuing/totals.hpp"

#include <algorithm>

#include "issuing/tables.hpp"

namespace issuing {
namespace {

/// The fields on the wire wrap long before this, at a power of ten too.
constexpr std::int64_t wrap = 1'000'000'000'000'000'000;

void add(Tally& tally, Tally more) {
  tally.count += more.count;
  tally.amount = (tally.amount + more.amount) % wrap;
}

void add(Totals& totals, const Totals& more) {
  add(totals.credits, more.credits);
  add(totals.reversed_debits, more.reversed_debits);
  add(totals.debits, more.debits);
  add(totals.reversed_credits, more.reversed_credits);
  totals.inquiries += more.inquiries;
  totals.authorizations += more.authorizations;
}

Totals sum_of(const TotalsByCurrency& period, base::Currency currency) {
  Totals sum{.currency = currency};
  for (const Totals& totals : period) {
    if (currency == base::Currency::none || totals.currency == currency) add(sum, totals);
  }
  return sum;
}

std::optional<Totals> effect_of(const CardEvent& event, const Position& before) {
  if (is_decline(event.answer.reason)) return std::nullopt;
  const Position& after = event.position;
  if (after.posted == before.posted) {
    Totals counted{.currency = event.message.amount.currency};
    if (event.message.operation == Operation::balance_inquiry) {
      counted.inquiries = 1;
    } else if (!is_financial(event.message.name.kind) && event.type != EventType::reversal) {
      counted.authorizations = 1;
    } else {
      return std::nullopt;
    }
    return counted;
  }
  const auto at_merchant = [](const Position& position) {
    return position.posted > 0 ? position.merchant_amount.minor_units : 0;
  };
  const std::int64_t more = at_merchant(after) - at_merchant(before);
  Totals moved{.currency = after.merchant_amount.currency};
  if (event.type == EventType::reversal || more < 0) {
    (after.credit ? moved.reversed_credits : moved.reversed_debits) = {
        event.type == EventType::reversal ? 1 : 0, -more};
  } else {
    (after.credit ? moved.credits : moved.debits) = {before.posted == 0 ? 1 : 0, more};
  }
  return moved;
}

void close_period(Tables& tables, SourceId id, const MessageName& message, bool agreed,
                  tables::Step& step) {
  Source source = tables.sources.at(id);
  source.closed_by = message;
  source.closed_at = step.now();
  source.closed = tables.open_totals.at(id).totals;
  source.awaits_reconciliation = !agreed;
  step.put(tables.sources, source);
  step.put(tables.open_totals, OpenTotals{id});
}

bool closed_last_period(const Source& source, const MessageName& message, base::Instant now) {
  // Tomorrow's cutover may come with the same trace number and no time.
  constexpr std::chrono::hours repeats_within{12};
  return source.closed_by == message && now - source.closed_at < repeats_within;
}

}  // namespace

SourceId register_source(Tables& tables, std::string_view name, tables::Step& step) {
  if (const SourceByName* known = tables.sources_by_name.find(name)) return known->source;
  const SourceId id = step.next_id(tables.sources);
  step.put(tables.sources, Source{.id = id, .name = std::string(name)});
  step.put(tables.sources_by_name, SourceByName{name, id});
  step.put(tables.open_totals, OpenTotals{id});
  return id;
}

void cut_over(Tables& tables, SourceId source, const MessageName& message, tables::Step& step) {
  if (closed_last_period(tables.sources.at(source), message, step.now())) return;
  close_period(tables, source, message, false, step);
}

Reconciliation reconcile(Tables& tables, SourceId source, const MessageName& message,
                         base::Currency currency, bool closes_period,
                         base::FunctionRef<bool(const Totals&)> agrees, tables::Step& step) {
  Source link = tables.sources.at(source);
  const Totals closed = sum_of(link.closed, currency);
  const Totals open = sum_of(tables.open_totals.at(source).totals, currency);
  const bool has_closed = link.closed_at != base::Instant{};
  const bool closed_first =
      link.awaits_reconciliation || closed_last_period(link, message, step.now());
  if (!(closed_first && agrees(closed)) && agrees(open)) {
    if (closes_period) close_period(tables, source, message, true, step);
    return {true, open};
  }
  if (!has_closed || !agrees(closed)) return {false, link.awaits_reconciliation ? closed : open};
  if (std::exchange(link.awaits_reconciliation, false)) step.put(tables.sources, link);
  return {true, closed};
}

void add_to_totals(Tables& tables, SourceId source, const Totals& more, tables::Step& step) {
  OpenTotals open = tables.open_totals.at(source);
  auto totals = std::ranges::find(open.totals, more.currency, &Totals::currency);
  if (totals == open.totals.end()) totals = open.totals.insert(totals, Totals{more.currency});
  add(*totals, more);
  step.put(tables.open_totals, open);
}

void count_in_totals(Tables& tables, const CardEvent& event, const Position& before,
                     tables::Step& step) {
  if (const auto effect = effect_of(event, before))
    add_to_totals(tables, event.source, *effect, step);
}

}  // namespace issuing
