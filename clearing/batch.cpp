#include "clearing/batch.hpp"

#include "clearing/disputes/hooks.hpp"
#include "issuing/decide.hpp"
#include "ledger/ledger.hpp"

namespace clearing {
namespace {

issuing::Cleared owner_of(const issuing::Tables& cards, const Item& item) {
  const issuing::Card* card = find_cleared_card(cards, item.presentment.card);
  if (card == nullptr) return {};
  return {.tenant = cards.programs.at(card->program).tenant, .card = card->id};
}

/// No control total covers these amounts.
bool amounts_differ(const Item& item) {
  const Facts& facts = item.facts;
  return item.presentment.sale.amount.currency == facts.billing.currency &&
         facts.settlement.currency == facts.billing.currency &&
         facts.settlement.minor_units != facts.billing.minor_units;
}

}  // namespace

void Batch::load(std::span<const Item> items) {
  std::vector<const issuing::Presentment*> presentments;
  for (const Item& item : items) {
    if (item.facts.kind == Kind::presentment) presentments.push_back(&item.presentment);
  }
  load_for(tables_.issuing, presentments, step_);
  disputes::load_for(tables_, items, step_);
}

base::Result<> Batch::book(const Item& item, Record& record) {
  if (item.facts.kind == Kind::presentment) {
    issuing::Presentment presentment = item.presentment;
    presentment.mark.record = record.id.number;
    record.booked_to = ledger::Role::card_settlement;
    return clear(tables_.issuing, presentment, step_)
        .and_then([&](const issuing::Cleared& cleared) {
          record.cleared = cleared;
          if (cleared.doubt == issuing::Doubt::none && amounts_differ(item))
            record.cleared.doubt = issuing::Doubt::amounts_differ;
          return disputes::see_presentment(tables_, presentment.sale, record, step_);
        });
  }
  record.cleared = owner_of(tables_.issuing, item);
  if (item.facts.kind == Kind::fee) {
    record.booked_to = ledger::Role::network_fees;
  } else if (item.facts.moves_money()) {
    record.booked_to = ledger::Role::dispute_suspense;
    record.cleared.doubt = issuing::Doubt::no_dispute;
    return disputes::see_chargeback(tables_, item.presentment.sale, record, step_);
  }
  return {};
}

base::Result<Record> Batch::keep(Record record, const issuing::Message& sale) {
  record.at = step_.now();
  record.business_date = ledger::business_date(tables_.ledger, record.cleared.tenant, record.at);
  interchange_.add(record, sale);
  note_exceptions(tables_, record, step_);
  tally_.add(record);
  step_.put(tables_.records, record);
  return record;
}

base::Result<Record> Batch::post(FileId file, const Item& item) {
  Record record{.id = step_.next_id(tables_.records), .file = file, .facts = item.facts};
  return book(item, record).and_then([&] { return keep(record, item.presentment.sale); });
}

base::Result<Record> Batch::move(const Record& record, const issuing::Destination& destination) {
  base::invariant(record.facts.kind == Kind::presentment, "only a presentment is on a card");
  if (auto free = disputes::check_movable(tables_, record, step_); !free) return base::fail(free);
  const issuing::Message sale = step_.at(tables_.issuing.events, record.cleared.event).message;
  Record moved = record;
  moved.id = step_.next_id(tables_.records);
  moved.replaces = record.id;
  return move_presentment(tables_.issuing,
                          {record.cleared.event, record.facts.part, moved.id.number}, destination,
                          step_)
      .and_then([&](const issuing::Cleared& cleared) {
        interchange_.withdraw(record);
        moved.cleared = cleared;
        tally_.add(record, -1);
        moved.dispute = {};
        return destination.is_written_off ? base::Result<>()
                                          : disputes::see_presentment(tables_, sale, moved, step_);
      })
      .and_then([&] { return keep(moved, sale); });
}

base::Result<> Batch::finish() {
  return tally_.book(tables_.settlement, step_).and_then([&] { return interchange_.finish(); });
}

}  // namespace clearing
