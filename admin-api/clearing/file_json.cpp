#include "admin-api/clearing/file_json.hpp"

#include "workflow/job.hpp"

namespace admin_api {
namespace {

JsonObject file_total_json(const clearing::ingest::Total& total) {
  return {{"kind", total.is_refund ? "refund" : name_of(total.kind)},
          {"is_reversal", total.is_reversal},
          {"direction", total.is_credit ? "credit" : "debit"},
          {"count", total.count},
          {"billing", Context::show(total.billing)},
          {"settlement", Context::show(total.settlement)},
          {"interchange", total.interchange}};
}

template <class Outcome>
JsonArray file_tallies_json(std::string_view key,
                            const std::vector<clearing::ingest::Tally<Outcome>>& tallies) {
  JsonArray all;
  for (const auto& [outcome, count, billing] : tallies) {
    all.push_back(
        JsonObject{{key, name_of(outcome)}, {"count", count}, {"billing", Context::show(billing)}});
  }
  return all;
}

void add_file_report(JsonObject& json, const clearing::ingest::Report& report) {
  JsonArray totals;
  for (const auto& total : report.totals) totals.push_back(file_total_json(total));
  JsonArray owed;
  for (const base::Money net : report.owed()) owed.push_back(Context::show(net));
  JsonArray warnings;
  for (const std::string& text : report.warnings) warnings.push_back(Context::show(text));
  json["totals"] = std::move(totals);
  json["owed"] = std::move(owed);
  json["rules"] = file_tallies_json("rule", report.rules);
  json["doubts"] = file_tallies_json("doubt", report.doubts);
  json["exceptions"] = report.doubtful();
  json["warning_count"] = report.warning_count;
  json["warnings"] = std::move(warnings);
}

void add_file_progress(JsonObject& json, const View& view, const clearing::ingest::File& file) {
  const workflow::JobId job{file.job};
  const std::string failure = file.is_finished() ? "" : view.stored.at<workflow::Job>(job).failure;
  json["status"] = file.is_finished() ? "posted" : failure.empty() ? "posting" : "failed";
  json["failure"] = Context::show(failure);
  json["job_id"] = view.show(job);
  json["records"] = file.records;
  json["records_posted"] = file.posted;
  json["received_at"] = Context::show(file.received);
  json["ended_at"] = Context::show(file.ended);
}

}  // namespace

JsonObject gap_json(const Context& context, const clearing::ingest::Gap& gap) {
  return {{"network", name_of(gap.network)},
          {"series", Context::show(gap.series)},
          {"first", gap.first},
          {"last", gap.last},
          {"from", base::format_date(gap.from)},
          {"to", base::format_date(gap.to)},
          {"before_file_id", context.show(gap.before)}};
}

JsonObject file_json(const View& view, const clearing::ingest::File& file,
                     std::span<const clearing::ingest::Gap> gaps) {
  const auto gap = std::ranges::find_if(gaps, [&](const clearing::ingest::Gap& one) {
    return one.before == file.id && one.series == file.series && one.last + 1 == file.sequence;
  });
  JsonObject json{{"id", view.show(file.id)},
                  {"network", name_of(file.network)},
                  {"name", Context::show(file.name)},
                  {"date", base::format_date(file.date)},
                  {"series", Context::show(file.series)},
                  {"sequence", file.series.empty() ? Json() : Json(file.sequence)},
                  {"gap", gap != gaps.end() ? Json(gap_json(view, *gap)) : Json()},
                  {"is_test", file.is_test},
                  {"has_totals", file.has_totals},
                  {"form", Context::show(file.form)}};
  add_file_progress(json, view, file);
  add_file_report(json, file.report);
  return json;
}

}  // namespace admin_api
