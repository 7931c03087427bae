#include "clearing/ingest/files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

namespace clearing::ingest {
namespace {

auto series_of(const File& file) { return std::tie(file.network, file.is_test, file.series); }

/// The number that is due in place of `file`'s. Some senders count on for ever and some start again
/// each day, which shows when a number comes a second time.
std::uint32_t number_due(const File& previous, const File& file,
                         const std::set<std::uint32_t>& seen) {
  if (file.sequence > previous.sequence || file.date == previous.date) return previous.sequence + 1;
  return seen.contains(file.sequence) ? *seen.begin() : file.sequence;
}

void add_gaps(std::span<const File> series, std::vector<Gap>& gaps) {
  std::set<std::uint32_t> seen{series.front().sequence};
  for (std::size_t at = 1; at < series.size(); ++at) {
    const File& previous = series[at - 1];
    const File& file = series[at];
    const std::uint32_t due = number_due(previous, file, seen);
    seen.insert(file.sequence);
    if (due >= file.sequence || file.is_gap_accepted) continue;
    const base::Date from = due > previous.sequence ? previous.date : file.date;
    gaps.push_back({file.network, file.series, due, file.sequence - 1, from, file.date, file.id});
  }
}

}  // namespace

std::string Gap::text() const {
  const std::string numbers =
      first == last ? fmt::format("file {}", first) : fmt::format("files {} to {}", first, last);
  return fmt::format("{} {} of series {}", name_of(network), numbers, series);
}

std::vector<Gap> gaps_among(std::vector<File> files) {
  std::erase_if(files, [](const File& file) { return file.series.empty(); });
  std::ranges::sort(files, [](const File& a, const File& b) {
    if (series_of(a) != series_of(b)) return series_of(a) < series_of(b);
    return std::tie(a.date, a.sequence, a.id) < std::tie(b.date, b.sequence, b.id);
  });
  std::vector<Gap> gaps;
  for (auto start = files.begin(); start != files.end();) {
    const auto end = std::find_if(
        start, files.end(), [&](const File& file) { return series_of(file) != series_of(*start); });
    add_gaps({start, end}, gaps);
    start = end;
  }
  return gaps;
}

std::vector<Gap> open_gaps(const tables::Reader& stored) {
  std::vector<File> files;
  stored.all<File>([&](const File& file) { files.push_back(file); });
  return gaps_among(std::move(files));
}

FilesOfDay files_of_day(const tables::Reader& stored, base::Date date) {
  FilesOfDay day{.gaps = open_gaps(stored)};
  std::erase_if(day.gaps, [&](const Gap& gap) { return gap.from > date; });
  stored.all<File>([&](const File& file) {
    if (file.date == date) day.files.push_back(file);
    if (!file.is_finished()) day.unfinished.push_back(file);
  });
  return day;
}

}  // namespace clearing::ingest
