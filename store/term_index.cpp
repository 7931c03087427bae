#include "store/term_index.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/listing.hpp"

namespace store {
namespace {

using TermEntries = std::span<const TermRun::Entry>;

/// A run is merged with those after it once they are this many times its size.
constexpr std::size_t merge_ratio = 7;
/// 512 MiB, which bounds the spare disk that a merge needs.
constexpr std::size_t max_merged_entries = std::size_t{1} << 26U;
constexpr std::size_t merged_piece_entries = std::size_t{1} << 16U;

std::size_t term_runs_to_merge(const TermIndex::Runs& runs) {
  std::size_t best = 0;
  std::size_t later = 0;
  for (std::size_t count = 1; count <= runs.size(); ++count) {
    const TermRun& run = *runs[runs.size() - count];
    // An empty run has a size too, or they would pile up.
    const std::size_t size = run.entries().size() + 1;
    if (later + size > max_merged_entries ||
        runs.back()->range().last - run.range().first > TermRun::max_distance) {
      break;
    }
    if (size * merge_ratio <= later) best = count;
    later += size;
  }
  return best;
}

/// Gives several runs' entries in order, as those of one run.
class TermMerge {
 public:
  explicit TermMerge(std::span<const std::shared_ptr<const TermRun>> runs) {
    for (const auto& run : runs) {
      if (run->entries().empty()) continue;
      heads_.push_back({run->entries(), run->range().first - runs.front()->range().first});
    }
    std::ranges::make_heap(heads_, std::greater(), &Head::value);
  }

  TermEntries next() {
    piece_.clear();
    while (!heads_.empty() && piece_.size() < merged_piece_entries) {
      std::ranges::pop_heap(heads_, std::greater(), &Head::value);
      Head& lowest = heads_.back();
      piece_.push_back(lowest.value());
      lowest.rest = lowest.rest.subspan(1);
      if (lowest.rest.empty()) {
        heads_.pop_back();
      } else {
        std::ranges::push_heap(heads_, std::greater(), &Head::value);
      }
    }
    return piece_;
  }

 private:
  struct Head {
    TermEntries rest;
    std::uint64_t shift = 0;

    [[nodiscard]] TermRun::Entry value() const { return rest.front() + shift; }
  };

  std::vector<Head> heads_;
  std::vector<TermRun::Entry> piece_;
};

TermEntries rarest_of(const TermRun& run, const std::vector<Term>& terms, std::uint64_t most) {
  std::optional<TermEntries> rarest;
  for (const Term term : terms) {
    const TermEntries found = run.entries_of(term, most);
    if (!rarest || found.size() < rarest->size()) rarest = found;
  }
  return rarest.value_or(TermEntries());
}

/// Takes the newest row off every list that has it. Zero once they are empty.
std::uint64_t take_newest(const TermRun& run, std::vector<TermEntries>& lists) {
  const auto last_of = [&](TermEntries list) { return list.empty() ? 0 : run.row_of(list.back()); };
  std::uint64_t newest = 0;
  for (const TermEntries list : lists) newest = std::max(newest, last_of(list));
  for (TermEntries& list : lists) {
    while (!list.empty() && last_of(list) == newest) list = list.first(list.size() - 1);
  }
  return newest;
}

}  // namespace

void TermIndex::Snapshot::each(const Wanted& wanted, std::uint64_t most,
                               base::FunctionRef<bool(std::uint64_t)> visit) const {
  for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
    std::vector<TermEntries> lists;
    lists.reserve(wanted.size());
    for (const std::vector<Term>& terms : wanted) lists.push_back(rarest_of(**run, terms, most));
    while (const std::uint64_t row = take_newest(**run, lists)) {
      if (!visit(row)) return;
    }
  }
}

bool TermIndex::Draft::begin_row(std::uint64_t number, std::uint64_t mark) {
  if (rows_ == 0) range_.first = number;
  if (number - range_.first > TermRun::max_distance) return false;
  range_.last = number;
  range_.mark = mark;
  ++rows_;
  return true;
}

TermIndex::Snapshot TermIndex::snapshot() const {
  const std::scoped_lock lock(mutex_);
  return {runs_};
}

base::Result<> TermIndex::open(base::FunctionRef<bool(const TermRun::Range&)> fits, Pace pace) {
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  if (error) return base::fail(base::ErrorCode::io, folder_, error.message());
  const auto files = base::list_folder(folder_);
  if (!files) return base::fail(files);
  for (const std::filesystem::path& file : *files) {
    auto run = TermRun::open(file, pace);
    if (!run && run.error().code != base::ErrorCode::damaged) return base::fail(run);
    if (run && (*run)->range().after == snapshot().last_row() && fits((*run)->range())) {
      replace_newest(0, *std::move(run));
    } else if (std::ranges::count(snapshot().runs, file, &TermRun::file) == 0) {
      ::unlink(file.c_str());
    }
  }
  return {};
}

base::Result<> TermIndex::append(Draft draft, Pace pace) {
  std::ranges::sort(draft.entries_);
  draft.range_.after = snapshot().last_row();
  TermEntries entries = draft.entries_;
  const auto all_at_once = [&] { return std::exchange(entries, {}); };
  auto run = TermRun::write(folder_, draft.range_, all_at_once, pace);
  if (!run) return base::fail(run);
  replace_newest(0, *std::move(run));
  return merge_newest(pace);
}

base::Result<> TermIndex::merge_newest(Pace pace) {
  const Runs runs = snapshot().runs;
  const auto parts = std::span(runs).last(term_runs_to_merge(runs));
  if (parts.empty()) return {};
  TermRun::Range range = parts.back()->range();
  range.after = parts.front()->range().after;
  range.first = parts.front()->range().first;
  TermMerge merge(parts);
  auto merged = TermRun::write(folder_, range, [&] { return merge.next(); }, pace);
  if (!merged) return base::fail(merged);
  replace_newest(parts.size(), *std::move(merged));
  for (const auto& part : parts) ::unlink(part->file().c_str());
  return {};
}

void TermIndex::replace_newest(std::size_t count, std::shared_ptr<const TermRun> run) {
  const std::scoped_lock lock(mutex_);
  runs_.resize(runs_.size() - count);
  runs_.push_back(std::move(run));
}

}  // namespace store
