#include "admin-api/clearing/interchange_json.hpp"
#include "admin-api/page.hpp"

// Where the network paid other than was expected.
namespace admin_api::interchange {
namespace {

using domain::DesignatorSums;

/// With no rate there is nothing to hold `paid` against.
JsonObject comparison_json(const DesignatorSums& row) {
  const domain::Comparison& sums = row.sums;
  const bool is_rated = !row.id.expected.empty();
  return {{"designator", code_json(row.id.given)},
          {"expected_designator", code_json(row.id.expected)},
          {"records", sums.records},
          {"differing_records", sums.differing},
          {"amount", sums.amount},
          {"paid", sums.paid},
          {"expected", is_rated ? Json(sums.expected) : Json()},
          {"difference", is_rated ? Json(sums.paid - sums.expected) : Json()}};
}

Query compare_month(Call& call) {
  return [asked = AskedMonth(call.query)](const View& view) -> Outcome {
    const auto key = asked.key(view);
    if (!key) return base::fail(key);
    JsonArray rows;
    domain::Comparison rated;
    std::int64_t unrated = 0;
    view.stored.each<DesignatorSums>(DesignatorSums::Key{*key}, tables::Order::ascending,
                                     [&](const DesignatorSums& row) {
                                       if (row.id.month != *key) return false;
                                       rows.push_back(comparison_json(row));
                                       if (row.id.expected.empty()) {
                                         unrated += row.sums.records;
                                       } else {
                                         rated.paid += row.sums.paid;
                                         rated.expected += row.sums.expected;
                                         rated.differing += row.sums.differing;
                                       }
                                       return true;
                                     });
    return ok({{"tenant_id", view.show(key->tenant)},
               {"currency", Context::show(key->currency)},
               {"month", format_month(key->month)},
               {"paid", rated.paid},
               {"expected", rated.expected},
               {"difference", rated.paid - rated.expected},
               {"differing_records", rated.differing},
               {"unrated_records", unrated},
               {"designators", std::move(rows)}});
  };
}

Json difference_json(const View& view, const domain::Difference& row, std::int64_t least) {
  const auto record = view.stored.at<clearing::Record>(row.id.record);
  const clearing::Facts& facts = record.facts;
  const std::int64_t sign = row.is_withdrawn ? -1 : 1;
  const std::int64_t paid = sign * facts.interchange;
  const std::int64_t expected = sign * record.expected_interchange.value_or(0);
  if (std::abs(paid - expected) < least) return {};
  return JsonObject{{"record_id", view.show(record.id)},
                    {"transaction_id", view.show(record.cleared.transaction)},
                    {"business_date", base::format_date(record.business_date)},
                    {"operation", name_of(domain::trade_of(facts.operation))},
                    {"is_reversal", facts.is_reversal},
                    {"is_withdrawn", row.is_withdrawn},
                    {"designator", code_json(facts.designator)},
                    {"expected_designator", code_json(record.expected_designator)},
                    {"amount", sign * facts.sign() * facts.settlement.minor_units},
                    {"paid", paid},
                    {"expected", expected},
                    {"difference", paid - expected}};
}

Query list_differences(Call& call) {
  return [paging = Paging(call), asked = AskedMonth(call.query),
          least = call.query.optional("min_difference").amount()](const View& view) -> Outcome {
    const auto key = asked.key(view);
    if (!key) return base::fail(key);
    const clearing::RecordId from{paging.from != 0 ? paging.from
                                                   : std::numeric_limits<std::uint64_t>::max()};
    Page page(paging);
    view.stored.each<domain::Difference>(
        domain::Difference::Key{*key, from}, tables::Order::descending, [&](const auto& row) {
          return row.id.month == *key && page.offer(row.id.record.number, [&] {
            return difference_json(view, row, least);
          });
        });
    return page.finish();
  };
}

}  // namespace

void add_report_routes(Router& router) {
  router.query("GET", "/v1/interchange/comparison", Permission::read_books, compare_month);
  router.query("GET", "/v1/interchange/differences", Permission::read_books, list_differences);
}

}  // namespace admin_api::interchange
