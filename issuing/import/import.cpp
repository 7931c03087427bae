#include "issuing/import/import.hpp"

#include "issuing/import/card_rows.hpp"
#include "issuing/import/checker.hpp"
#include "issuing/import/hold_rows.hpp"
#include "workflow/submission.hpp"

namespace issuing::imports {
namespace {

constexpr std::uint64_t rows_between_progress = 4096;

workflow::Sealing sealing_with(const hsm::Keyring& keys) {
  return {[keys](std::string_view context, std::string_view clear) {
            return tables::to_bytes(keys.seal(context, clear));
          },
          [keys](std::string_view context, std::string_view sealed) {
            return keys.unseal(context, tables::from_bytes<hsm::Sealed>(sealed));
          }};
}

base::Result<> stage(Plan& plan, workflow::Submission& submission, workflow::JobId job,
                     Watch watch) {
  const tables::Buffer staged = plan.take_staged();
  Progress progress{Phase::staging, 0, plan.new_rows(), job};
  for (tables::Source in(staged.view()); !in.rest().empty(); ++progress.done) {
    if (progress.done % rows_between_progress == 0 && !watch(progress)) return cancelled();
    if (auto added = submission.add(in.take_part()); !added) return added;
  }
  return submission.commit();
}

base::Result<> apply(Plan& plan, workflow::Submission& submission, Report& report, Watch watch) {
  if (auto staged = stage(plan, submission, report.job, watch); !staged) return staged;
  const auto show = [&](std::uint64_t done, bool paused) {
    return watch({paused ? Phase::paused : Phase::applying, done, plan.new_rows(), report.job});
  };
  show(0, false);
  const auto finished = submission.follow(show);
  if (!finished) return base::fail(finished);
  const workflow::Job& job = finished->job;
  if (job.status != workflow::JobStatus::done) {
    return base::fail(base::ErrorCode::damaged, "",
                      fmt::format("the import failed after {} rows, and running it again adds the "
                                  "rest: {}",
                                  job.rows_done, job.failure));
  }
  show(job.rows, false);
  report.ids = plan.take_ids(finished->made);
  report.added -= job.rows_refused;
  report.fault_count = job.rows_refused;
  for (const auto& [line, column, cause] : job.refusals) {
    report.faults.push_back({line, column, cause});
  }
  if (job.rows_refused > 0) report.verdict = Verdict::incomplete;
  return {};
}

}  // namespace

std::string_view name_of(Phase phase) {
  switch (phase) {
    case Phase::waiting: return "waiting";
    case Phase::reading: return "reading";
    case Phase::checking: return "checking";
    case Phase::staging: return "staging";
    case Phase::applying: return "applying";
    case Phase::paused: return "paused";
  }
  return "unknown";
}

std::string_view name_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::imported: return "imported";
    case Verdict::checked: return "checked";
    case Verdict::refused: return "refused";
    case Verdict::incomplete: return "incomplete";
  }
  return "unknown";
}

base::Result<std::unique_ptr<workflow::JobRunner>> start_jobs(
    store::Store& store, workflow::JobTables& jobs, Tables& tables, const hsm::Keyring& keys,
    std::vector<workflow::JobKind> others) {
  others.insert(others.end(), {card_job(tables, keys), hold_job(tables)});
  return workflow::JobRunner::start(store, jobs, sealing_with(keys), std::move(others));
}

base::Result<Report> import_file(store::Store& store, const hsm::Keyring& keys,
                                 workflow::JobRunner& jobs, const File& file, Watch watch) {
  if (file.bytes.size() > max_file_bytes) {
    return base::fail(base::ErrorCode::limit_exceeded, "",
                      fmt::format("the file has more than {} bytes; split it", max_file_bytes));
  }
  const auto turn = workflow::Submission::take_turn(jobs, [&] { return watch({Phase::waiting}); });
  if (!turn) return base::fail(turn);

  const Checking checking{file, keys, base::PublicIds(store.deployment())};
  auto checker =
      file.subject == Subject::cards ? make_card_checker(checking) : make_hold_checker(checking);
  const std::string kind(checker->job_kind());
  Report report{.verdict = Verdict::refused};
  auto plan = check_file(store, file.bytes, *checker, report, watch);
  checker.reset();
  if (!plan) return base::fail(plan);
  if (report.fault_count > 0) return report;

  report.verdict = file.dry_run ? Verdict::checked : Verdict::imported;
  report.added = plan->new_rows();
  report.repeated = plan->copies();
  report.known = report.rows - report.added - report.repeated;
  if (file.dry_run) return report;
  if (report.added == 0) {
    report.ids = plan->take_ids({});
    return report;
  }
  const auto job = (*turn)->begin(kind, file.tenant);
  if (!job) return base::fail(job);
  report.job = *job;
  if (const auto applied = apply(*plan, **turn, report, watch); !applied)
    return base::fail(applied);
  return report;
}

}  // namespace issuing::imports
