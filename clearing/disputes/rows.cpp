#include "clearing/disputes/rows.hpp"

#include "base/names.hpp"

namespace clearing::disputes {

std::string_view name_of(Status status) {
  return base::name_among(
      {"none", "opened", "chargeback_sent", "charged_back", "chargeback_reversed",
       "second_presented", "arbitration", "won", "lost", "written_off", "withdrawn"},
      status);
}

std::string_view name_of(EventType type) {
  return base::name_among({"unknown",
                           "opened",
                           "evidence_added",
                           "credited",
                           "chargeback_sent",
                           "requeued",
                           "charged_back",
                           "chargeback_reversed",
                           "second_presented",
                           "second_presentment_reversed",
                           "escalated",
                           "arbitration_charged_back",
                           "refunded",
                           "refund_undone",
                           "record_waiting",
                           "reopened",
                           "won",
                           "lost",
                           "written_off",
                           "withdrawn",
                           "reversal_sent"},
                          type);
}

std::string_view name_of(Medium medium) {
  return base::name_among({"note", "text", "pdf", "png", "jpeg"}, medium);
}

Tables::Tables(tables::Catalog& catalog)
    : disputes(catalog),
      events(catalog),
      by_card(catalog),
      by_arn(catalog),
      lists(catalog),
      offsets(catalog),
      evidence(catalog),
      files(catalog),
      periods(catalog) {}

Tables::~Tables() = default;

}  // namespace clearing::disputes
