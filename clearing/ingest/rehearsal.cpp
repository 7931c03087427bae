#include "clearing/ingest/rehearsal.hpp"

namespace clearing::ingest {

struct Rehearsal::Trial {
  /// About as many as a job's slice has, so that it keeps the writer no longer.
  static constexpr std::size_t max_records = 100;

  explicit Trial(clearing::Tables& tables) : posting(tables) {}

  void run(Tables& own, tables::Step& step) {
    for (const File& file : files) step.put(own.files, file);
    posting.load(step);
    posting.begin(step);
    for (std::size_t row = 0; row < posting.size(); ++row) {
      std::ignore = posting.apply(row, step);  // It reports a failure in `finish`.
    }
    outcome = posting.finish(step);
    after.clear();
    for (const File& file : files) after.push_back(own.files.at(file.id));
    step.undo();
  }

  Posting posting;
  std::vector<File> files;
  std::vector<File> after;
  base::Result<> outcome;
};

base::Result<> Rehearsal::take(const File& file, const Item& item) {
  if (!next_) next_ = std::make_shared<Trial>(tables_);
  if (next_->files.empty() || next_->files.back().id != file.id) {
    next_->files.push_back({.id = file.id, .network = file.network, .date = file.date});
  }
  next_->posting.add(file.id, item);
  if (next_->posting.size() == Trial::max_records) submit();
  return outcome_ ? store::to_result(pipeline_.fate()) : outcome_;
}

void Rehearsal::submit() {
  const std::shared_ptr<Trial> trial = std::exchange(next_, nullptr);
  if (!trial) return;
  pipeline_.push([trial, &own = tables_.ingest](tables::Step& step) { trial->run(own, step); },
                 [this, trial] {
                   if (outcome_) outcome_ = trial->outcome;
                   for (const File& file : trial->after)
                     reports_[file.id].add_outcomes(file.report);
                 });
}

base::Result<> Rehearsal::finish(std::vector<Arrival>& arrivals) {
  submit();
  if (auto drained = store::to_result(pipeline_.drain()); !drained) return drained;
  for (auto& [file, novelty] : arrivals) {
    if (novelty == Novelty::known) continue;
    file.report.add_outcomes(reports_[file.id]);
    file.posted = file.records;
  }
  return outcome_;
}

}  // namespace clearing::ingest
