#include "clearing/ingest/hiding.hpp"

namespace clearing::ingest {
namespace {

/// Some acquirers build a reference from the card's number.
void mask_in_ids(const base::Pan& pan, Item& item) {
  constexpr std::size_t min_digits = 12;  // Fewer could be there by chance.
  const std::string_view digits = pan.reveal();
  if (digits.size() < min_digits) return;
  const auto mask = [&](auto& id) {
    const std::size_t at = id.view().find(digits);
    if (at == std::string_view::npos) return;
    id = std::string_view(std::string(id.view()).replace(at, digits.size(), pan.masked()));
  };
  issuing::Message& sale = item.presentment.sale;
  mask(item.facts.arn);
  mask(sale.trace_id);
  mask(sale.reference);
  mask(sale.merchant_id);
}

}  // namespace

void hide_card(FileRecord& record, hsm::CardHasher& hasher) {
  issuing::Presentment& presentment = record.item.presentment;
  if (!record.processor_id.empty()) {
    presentment.card = hasher.of_processor_id(record.processor_id);
  } else if (record.pan) {
    presentment.card = hasher.of_pan(*record.pan);
  }
  if (!record.pan) return;
  const std::string_view digits = record.pan->reveal();
  presentment.last_digits = digits.substr(digits.size() - 4);
  mask_in_ids(*record.pan, record.item);
}

}  // namespace clearing::ingest
