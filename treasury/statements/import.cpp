#include "treasury/statements/import.hpp"

#include "base/text.hpp"
#include "treasury/statements/matching.hpp"
#include "wallets/iban.hpp"
#include "workflow/submission.hpp"

namespace treasury::statements {
namespace {

constexpr std::string_view job_name = "statements_import";
constexpr std::size_t max_text_bytes = 1000;
constexpr std::size_t max_party_bytes = 140;

/// The start of a statement, or one of its lines.
struct StagedRow {
  PoolKey pool;
  std::optional<PostedStatement> statement;
  Facts facts;
  hsm::Sealed narrative;

  static auto fields(auto& self) {
    return std::tie(self.pool, self.statement, self.facts, self.narrative);
  }
};

class StatementSlice final : public workflow::Slice {
 public:
  StatementSlice(Tables& tables, std::span<const std::string_view> rows) : tables_(tables) {
    for (const std::string_view row : rows) rows_.push_back(tables::from_bytes<StagedRow>(row));
  }

  void load(tables::Step& step) override {
    std::vector<Facts> lines;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      lines.push_back(rows_[row].facts);
      if (row + 1 < rows_.size() && rows_[row + 1].pool == rows_[row].pool) continue;
      load_for(tables_, rows_[row].pool, std::exchange(lines, {}), step);
    }
  }

  base::Result<workflow::Made, workflow::RefusedRow> apply(std::size_t row,
                                                           tables::Step& step) override {
    const StagedRow& staged = rows_[row];
    if (staged.statement)
      return workflow::Made{open_statement(tables_, *staged.statement, step).number, 0};
    const auto line = post_line(tables_, staged.pool, staged.facts, staged.narrative, step);
    if (line) return workflow::Made{0, line->number};
    return tl::unexpected(workflow::RefusedRow{.cause = line.error().message});
  }

 private:
  Tables& tables_;
  std::vector<StagedRow> rows_;
};

/// Masked before it is cut, so that no part of a card number is left.
std::string fit_to_store(std::string_view text, std::size_t max_bytes) {
  const std::string masked = base::mask_pans_in(text.substr(0, max_bytes + 64));
  return std::string(base::cut_utf8(masked, max_bytes));
}

Narrative narrative_for(const Entry* entry) {
  if (entry == nullptr) return {};
  return {fit_to_store(entry->text.empty() ? entry->searched : entry->text, max_text_bytes),
          fit_to_store(entry->bank_reference, max_party_bytes),
          fit_to_store(entry->party, max_party_bytes),
          wallets::parse_iban(entry->party_account)
              .value_or(fit_to_store(entry->party_account, max_party_bytes))};
}

base::Result<> stage(std::span<const Planned> plan, const hsm::Keyring& keys,
                     workflow::Submission& submission) {
  for (const auto& [statement, lines, is_known] : plan) {
    if (is_known) continue;
    const PoolKey pool = statement.pool();
    if (auto added = submission.add(tables::to_bytes(StagedRow{pool, statement})); !added)
      return added;
    for (const auto& [facts, entry] : lines) {
      const StagedRow row{pool, std::nullopt, facts, seal(keys, narrative_for(entry))};
      if (auto added = submission.add(tables::to_bytes(row)); !added) return added;
    }
  }
  return submission.commit();
}

base::Result<> read_outcome(store::Store& store, const workflow::Finished& finished,
                            std::span<const Planned> plan, Imported& imported) {
  const workflow::Job& job = finished.job;
  if (job.status != workflow::JobStatus::done || !job.refusals.empty()) {
    return base::fail(
        base::ErrorCode::damaged, "",
        fmt::format("only {} of {} rows were posted: {}", job.rows_done - job.rows_refused,
                    job.rows, job.refusals.empty() ? job.failure : job.refusals.front().cause));
  }
  return store.read([&](const tables::Reader& stored) {
    for (std::size_t at = 0, row = 0; at < plan.size(); ++at) {
      if (plan[at].is_known) continue;
      imported.statements[at] = stored.at<PostedStatement>({finished.made.at(row)[0]});
      row += 1 + plan[at].lines.size();
    }
  });
}

}  // namespace

workflow::JobKind statement_job(Tables& tables) {
  return {std::string(job_name), [&tables](std::span<const std::string_view> rows) {
            return std::make_unique<StatementSlice>(tables, rows);
          }};
}

base::Result<Imported> import_file(store::Store& store, const hsm::Keyring& keys,
                                   workflow::JobRunner& jobs, const File& file, Watch watch) {
  const auto statements = read_statements(file.bytes, file.hints);
  if (!statements) return base::fail(statements);
  // Only a job adds lines, so the plan stays true for as long as this turn lasts.
  const auto turn = workflow::Submission::take_turn(jobs, [&] { return watch(0, 0); });
  if (!turn) return base::fail(turn);
  base::Result<std::vector<Planned>> plan;
  const auto read = store.read([&](const tables::Reader& stored) {
    plan = plan_import(stored, keys, *statements, file.placement);
  });
  if (!read) return base::fail(read);
  if (!plan) return base::fail(plan);

  Imported imported;
  std::uint64_t rows = 0;
  for (const Planned& planned : *plan) {
    imported.statements.push_back(planned.statement);
    if (!planned.is_known) rows += 1 + planned.lines.size();
  }
  if (file.dry_run || rows == 0) return imported;
  workflow::Submission& submission = **turn;
  return submission.begin(job_name, {})
      .and_then([&](workflow::JobId job) {
        imported.job = job;
        return stage(*plan, keys, submission);
      })
      .and_then([&] {
        return submission.follow(
            [&](std::uint64_t done, bool /*paused*/) { return watch(done, rows); });
      })
      .and_then([&](const workflow::Finished& finished) {
        return read_outcome(store, finished, *plan, imported);
      })
      .map([&] { return std::move(imported); });
}

}  // namespace treasury::statements
