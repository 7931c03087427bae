#include "clearing/exceptions.hpp"

#include "base/names.hpp"
#include "clearing/batch.hpp"
#include "wallets/transfer.hpp"

namespace clearing {
namespace {

auto not_open() {
  return base::fail(base::ErrorCode::conflict, "status", "the record has no open exception");
}

base::Result<> close_with(Tables& tables, ClosedException closed, tables::Step& step) {
  const OpenException* open = tables.open_exceptions.find(closed.id);
  if (open == nullptr) return not_open();
  closed.tenant = open->tenant;
  closed.at = step.now();
  step.erase(tables.open_exceptions, closed.id);
  step.put(tables.closed_exceptions, closed);
  return {};
}

base::Result<> write_off_dispute_suspense(Tables& tables, const Record& record,
                                          std::string_view reason, tables::Step& step) {
  const base::Money amount = record.facts.billing;
  if (amount.minor_units == 0) return {};
  const auto account = [&](ledger::Role role) {
    return system_account(tables.ledger, {record.cleared.tenant, role, amount.currency}, step);
  };
  wallets::Order order{.flow = wallets::Flow::write_off,
                       .from = account(ledger::Role::dispute_losses),
                       .to = account(record.booked_to),
                       .amount = amount.minor_units,
                       .description = std::string(reason)};
  if (record.facts.is_credit) std::swap(order.from, order.to);
  return make_transfer(tables.wallets, order, step).map([](wallets::TransferId /*made*/) {});
}

/// Matching has just read both events.
bool reverses_in_full(Tables& tables, const Record& reversal, tables::Step& step) {
  auto& events = tables.issuing.events;
  const issuing::CardEvent& event = step.at(events, reversal.cleared.event);
  return event.position.cleared == 0 ||
         reversal.facts.billing.minor_units >=
             step.at(events, event.original).message.billing.minor_units;
}

}  // namespace

std::string_view name_of(Remedy remedy) {
  return base::name_among({"open", "accepted", "matched", "written_off", "reversed"}, remedy);
}

void note_exceptions(Tables& tables, const Record& record, tables::Step& step) {
  const issuing::Cleared& cleared = record.cleared;
  if (cleared.reversed_record != 0 && reverses_in_full(tables, record, step)) {
    // Most reversed records had no exception.
    std::ignore = close_with(
        tables,
        {.id = {{cleared.reversed_record}}, .remedy = Remedy::reversed, .successor = record.id},
        step);
  }
  if (cleared.doubt == issuing::Doubt::none || record.replaces) return;
  step.put(tables.open_exceptions,
           OpenException{{record.id}, cleared.tenant, record.business_date, cleared.doubt});
}

base::Result<> close_exception(Tables& tables, RecordId record, Remedy remedy,
                               std::string_view reason, tables::Step& step) {
  return close_with(tables, {.id = {record}, .remedy = remedy, .reason = std::string(reason)},
                    step);
}

base::Result<> resolve_exception(Tables& tables, RecordId record,
                                 const issuing::Destination& destination, std::string_view reason,
                                 tables::Step& step) {
  if (tables.open_exceptions.find({record}) == nullptr) return not_open();
  const Record doubted = step.at(tables.records, record);
  ClosedException closed{
      .id = {record},
      .remedy = destination.is_written_off ? Remedy::written_off : Remedy::matched,
      .reason = std::string(reason)};
  const auto close = [&] { return close_with(tables, closed, step); };
  if (doubted.facts.kind == Kind::presentment) {
    Batch batch(tables, step);
    return batch.move(doubted, destination)
        .and_then([&](const Record& moved) {
          closed.successor = moved.id;
          return batch.finish();
        })
        .and_then(close);
  }
  if (destination.is_written_off) {
    return write_off_dispute_suspense(tables, doubted, reason, step).and_then(close);
  }
  return base::fail(base::ErrorCode::conflict, "kind",
                    "only a presentment is matched to a card; attach this to a dispute");
}

std::uint64_t open_exceptions(const tables::Reader& stored, base::TenantId tenant,
                              base::Date through) {
  std::uint64_t count = 0;
  stored.all<OpenException>([&](const OpenException& open) {
    count += open.tenant == tenant && open.business_date <= through ? 1U : 0U;
  });
  return count;
}

void verify_exceptions(const tables::Reader& stored, tables::Findings& findings) {
  stored.all<OpenException>([&](const OpenException& open) {
    const auto record = stored.find<Record>(open.id.record);
    findings.expect(
        record && record->cleared.doubt == open.doubt && !stored.find<ClosedException>(open.id),
        "the exception of clearing record {} should not be open", open.id.record.number);
  });
}

}  // namespace clearing
