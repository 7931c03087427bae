#include "admin-api/import_routes.hpp"

#include "admin-api/page.hpp"
#include "issuing/import/import.hpp"
#include "store/store.hpp"

namespace admin_api {
namespace {

namespace imports = issuing::imports;
using imports::Subject;
using workflow::Job;

constexpr std::chrono::milliseconds between_progress_lines{100};
constexpr std::size_t row_bytes_sent_together = std::size_t{64} << 10U;

template <class Tag>
Json show(const Lines& lines, base::Id<Tag> id) {
  return id ? Json(lines.services.ids.format(id)) : Json();
}

JsonObject fault_json(std::uint64_t line, std::string_view column, std::string_view cause) {
  return {{"line", line}, {"column", Context::show(column)}, {"cause", cause}};
}

/// Sends a line when the phase changes or ends, and otherwise a few times a second.
class ProgressLines {
 public:
  explicit ProgressLines(Lines& lines) : lines_(lines) {}

  bool send(const imports::Progress& progress) {
    if (progress.job && lines_.target.empty()) note_job(progress.job);
    const auto now = std::chrono::steady_clock::now();
    const bool same_phase = std::exchange(phase_, progress.phase) == progress.phase;
    const bool ends = progress.total > 0 && progress.done == progress.total;
    if (same_phase && !ends && now < next_) return true;
    next_ = now + between_progress_lines;
    const JsonObject line{{"phase", name_of(progress.phase)},
                          {"done", progress.done},
                          {"total", progress.total > 0 ? Json(progress.total) : Json()},
                          {"job_id", show(lines_, progress.job)}};
    return lines_.services.is_serving() && lines_.is_open() && lines_.send({{"progress", line}});
  }

 private:
  void note_job(workflow::JobId id) {
    lines_.target = lines_.services.ids.format(id);
    // If the store has failed, so will the import.
    std::ignore = lines_.services.store.read([&](const tables::Reader& stored) {
      if (const auto job = stored.find<workflow::Job>(id)) lines_.subject = job->tenant;
    });
  }

  Lines& lines_;
  imports::Phase phase_{};
  std::chrono::steady_clock::time_point next_;
};

/// Written by hand, as there may be millions. An id needs no escaping.
void send_rows(Lines& lines, Subject subject, std::span<const workflow::Made> rows) {
  std::string text;
  const auto add = [&](std::string_view key, std::string_view prefix, std::uint64_t number) {
    text += key;
    if (number == 0) return static_cast<void>(text += "null");
    text.append("\"").append(lines.services.ids.format(prefix, number)).append("\"");
  };
  for (const auto& [first, second] : rows) {
    if (subject == Subject::cards) {
      add(R"({"row":{"card_id":)", issuing::CardTag::prefix, first);
      add(R"(,"wallet_id":)", wallets::WalletTag::prefix, second);
    } else {
      add(R"({"row":{"transaction_id":)", issuing::TransactionTag::prefix, first);
    }
    text += "}}\n";
    if (text.size() < row_bytes_sent_together) continue;
    if (!lines.send_text(text)) return;
    text.clear();
  }
  if (!text.empty()) lines.send_text(text);
}

void send_findings(Lines& lines, const imports::Report& report) {
  for (const auto& [place, name] : report.ignored_columns) {
    const JsonObject column{{"place", place}, {"name", Context::show(std::string_view(name))}};
    lines.send({{"ignored_column", column}});
  }
  for (const auto& [line, column, cause] : report.faults) {
    lines.send({{"fault", fault_json(line, column, cause)}});
  }
}

/// A file with faults also ends in a refusal, which is what the audit trail records.
base::Result<void, Refusal> send_summary(Lines& lines, const imports::Report& report) {
  const JsonObject summary{{"status", name_of(report.verdict)},
                           {"job_id", show(lines, report.job)},
                           {"rows", report.rows},
                           {"added", report.added},
                           {"known", report.known},
                           {"repeated", report.repeated},
                           {"faults", report.fault_count}};
  lines.send({{"summary", summary}});
  if (report.verdict == imports::Verdict::refused) {
    return refuse(422, "INVALID_VALUE", "", "the file has faults, so nothing was imported");
  }
  if (report.verdict == imports::Verdict::incomplete) {
    return refuse(409, "CONFLICT", "", "some rows met a change that was made after the check");
  }
  return {};
}

Stream import_file(Call& call, Subject subject) {
  imports::File file{
      .subject = subject,
      .bytes = call.request.body,
      .tenant = call.caller.tenant,
      .now = base::wall_clock(),
      .decimal_mark =
          call.query.optional("decimal_mark").either<base::DecimalMark>("point", "comma"),
      .dry_run = call.query.optional("dry_run").boolean()};
  if (subject == Subject::holds) {
    file.date_order = call.query.optional("date_order").either<base::DateOrder>("dmy", "mdy");
  }
  return [file, quiet = call.query.optional("omit_rows").boolean()](
             Lines& lines) -> base::Result<void, Refusal> {
    const Services& services = lines.services;
    if (services.jobs == nullptr) return not_found("job runner", "");
    ProgressLines progress(lines);
    const auto report =
        imports::import_file(services.store, services.keys, *services.jobs, file,
                             [&](const imports::Progress& now) { return progress.send(now); });
    if (!report) return base::fail(report);
    send_findings(lines, *report);
    if (!quiet) send_rows(lines, file.subject, report->ids);
    return send_summary(lines, *report);
  };
}

JsonObject to_json(const View& view, const Job& job) {
  JsonArray faults;
  for (const auto& [line, column, cause] : job.refusals) {
    faults.push_back(fault_json(line, column, cause));
  }
  const bool paused =
      job.status == workflow::JobStatus::running && view.services.store.statistics().disk_full;
  return {{"id", view.show(job.id)},
          {"kind", job.kind},
          {"tenant_id", view.show(job.tenant)},
          {"status", paused ? "paused" : name_of(job.status)},
          {"rows", job.rows},
          {"rows_done", job.rows_done},
          {"rows_refused", job.rows_refused},
          {"faults", std::move(faults)},
          {"failure", view.show(std::string_view(job.failure))},
          {"created_at", view.show(job.created)},
          {"ended_at", view.show(job.ended)}};
}

Query list_jobs(Call& call) {
  return [paging = Paging::by_tenant(call)](const View& view) {
    return Listing<Job>(view, paging, [&](const Job& job) { return to_json(view, job); }).all();
  };
}

Query get_job(Call& call) {
  return [id = call.path_id<workflow::JobId>()](const View& view) -> Outcome {
    const auto job = view.find<Job>(id);
    if (!job) return not_found("job");
    return ok(to_json(view, *job));
  };
}

void add_import_route(Router& router, std::string_view path, Subject subject) {
  Route& route = router.stream("POST", path, Permission::import_data,
                               [subject](Call& call) { return import_file(call, subject); });
  route.raw_body = true;
  route.max_body_bytes = imports::max_file_bytes;
}

}  // namespace

void add_import_routes(Router& router) {
  add_import_route(router, "/v1/imports/cards", Subject::cards);
  add_import_route(router, "/v1/imports/holds", Subject::holds);
  router.query("GET", "/v1/jobs", Permission::read, list_jobs);
  router.query("GET", "/v1/jobs/{id}", Permission::read, get_job);
}

}  // namespace admin_api
