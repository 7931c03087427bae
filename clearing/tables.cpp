#include "clearing/tables.hpp"

#include "clearing/disputes/hooks.hpp"
#include "clearing/disputes/rows.hpp"
#include "clearing/interchange/tables.hpp"

namespace clearing {
namespace {

void verify_records(const tables::Reader& stored, tables::Findings& findings) {
  stored.all<Record>([&](const Record& record) {
    if (record.facts.kind != Kind::presentment) return;
    const auto event = stored.find<issuing::CardEvent>(record.cleared.event);
    findings.expect(event && event->clearing.record == record.id.number &&
                        event->message.billing == record.facts.billing,
                    "clearing record {} is not what its card event says", record.id.number);
  });
}

}  // namespace

Tables::Tables(tables::Catalog& catalog, issuing::Tables& cards, treasury::PaymentTables& pools)
    : issuing(cards),
      payments(pools),
      wallets(cards.wallets),
      ledger(cards.ledger),
      settlement(catalog, pools),
      records(catalog),
      open_exceptions(catalog),
      closed_exceptions(catalog),
      ingest(catalog),
      interchange(std::make_unique<interchange::Tables>(catalog)),
      cases(std::make_unique<disputes::Tables>(catalog)) {}

Tables::~Tables() = default;

std::shared_ptr<Tables> open_tables(tables::Catalog& catalog, issuing::Tables& cards,
                                    treasury::PaymentTables& pools) {
  return std::make_shared<Tables>(catalog, cards, pools);
}

void verify(const tables::Reader& stored, tables::Findings& findings) {
  verify_records(stored, findings);
  settlement::verify(stored, findings);
  verify_exceptions(stored, findings);
  ingest::verify(stored, findings);
  interchange::verify(stored, findings);
  disputes::verify(stored, findings);
}

}  // namespace clearing
