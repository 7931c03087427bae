#include "treasury/statements/overlap.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace treasury::statements {
namespace {

/// A swept account is at the same balance again and again. This bounds the work for one, and a
/// statement that would need more is refused.
constexpr std::size_t max_places_tried = 64;

/// A reference that only one of them has proves nothing, as a format may have left it out.
bool are_told_apart(const Facts& a, const Facts& b) {
  const auto differ = [](std::uint64_t x, std::uint64_t y) { return x != 0 && y != 0 && x != y; };
  const std::vector<std::uint64_t>& bills = a.references.bills;
  const bool other_bills = a.format == b.format && !bills.empty() && !b.references.bills.empty() &&
                           std::ranges::find_first_of(bills, b.references.bills) == bills.end();
  return other_bills || differ(a.references.wallet, b.references.wallet) ||
         differ(a.references.payment, b.references.payment) ||
         differ(a.references.credit, b.references.credit) ||
         (a.format == b.format && differ(a.bank_reference, b.bank_reference));
}

/// Pairs lines with entries one to one, the surest pairs first: formats differ in their order
/// within a day, in how much text they keep, and in which of the two dates they give.
class Pairing {
 public:
  Pairing(std::span<const Facts> lines, std::span<const Facts> entries)
      : lines_(lines), entries_(entries), free_(lines.size(), true), new_(entries.size(), true) {
    pair_by([](const Facts& it) {
      return Key{it.amount, it.booked, it.references, it.bank_reference};
    });
    pair_by([](const Facts& it) { return Key{it.amount, it.booked, it.references, 0}; });
    pair_by([](const Facts& it) { return Key{it.amount, it.value, it.references, 0}; });
    pair_by([](const Facts& it) { return Key{it.amount, it.booked, {}, 0}; });
    pair_by([](const Facts& it) { return Key{it.amount, it.value, {}, 0}; });
    pair_batches();
  }

  [[nodiscard]] bool took_every_line() const { return std::ranges::count(free_, true) == 0; }
  [[nodiscard]] bool knew_every_entry() const { return std::ranges::count(new_, true) == 0; }
  [[nodiscard]] const std::vector<bool>& is_new() const { return new_; }

 private:
  using Key = std::tuple<std::int64_t, base::Date, References, std::uint64_t>;

  void pair_by(Key (*key_of)(const Facts&)) {
    std::map<Key, std::vector<std::size_t>> waiting;  // Oldest last.
    for (std::size_t line = lines_.size(); line-- > 0;) {
      if (free_[line]) waiting[key_of(lines_[line])].push_back(line);
    }
    for (std::size_t entry = 0; entry < entries_.size(); ++entry) {
      const auto found = new_[entry] ? waiting.find(key_of(entries_[entry])) : waiting.end();
      if (found == waiting.end() || found->second.empty()) continue;
      const std::size_t line = found->second.back();
      if (are_told_apart(lines_[line], entries_[entry])) continue;
      found->second.pop_back();
      free_[line] = false;
      new_[entry] = false;
    }
  }

  /// One format may show a batch as one entry where another shows its parts.
  void pair_batches() {
    struct Rest {
      std::int64_t sum = 0;
      std::size_t count = 0;
      Format format{};
    };
    const auto by_day = [](std::span<const Facts> all, const std::vector<bool>& unpaired) {
      std::map<base::Date, Rest> days;
      for (std::size_t at = 0; at < all.size(); ++at) {
        if (!unpaired[at]) continue;
        Rest& rest = days[all[at].booked];
        rest = {rest.sum + all[at].amount, rest.count + 1, all[at].format};
      }
      return days;
    };
    auto ours = by_day(lines_, free_);
    auto theirs = by_day(entries_, new_);
    const auto clear = [&](std::span<const Facts> all, std::vector<bool>& unpaired) {
      for (std::size_t at = 0; at < all.size(); ++at) {
        const Rest& a = ours[all[at].booked];
        const Rest& b = theirs[all[at].booked];
        if (a.sum == b.sum && a.sum != 0 && a.count != b.count && a.format != b.format)
          unpaired[at] = false;
      }
    };
    clear(lines_, free_);
    clear(entries_, new_);
  }

  std::span<const Facts> lines_;
  std::span<const Facts> entries_;
  std::vector<bool> free_;
  std::vector<bool> new_;
};

/// Whether it opens where the history ends, and all of it was booked later. Then a value date that
/// it shares with a line means nothing. In another format, that may be the only date the line has.
bool follows(const History& history, std::int64_t opening, std::span<const Facts> entries,
             std::span<const Facts> near) {
  const auto is_later = [&](const Facts& it) { return it.booked > history.closing_day; };
  const auto may_be_an_entry = [&](const Facts& line) {
    return is_later(line) || line.format != entries.front().format;
  };
  return opening == history.balance && !entries.empty() && std::ranges::all_of(entries, is_later) &&
         std::ranges::none_of(near, may_be_an_entry);
}

/// Tries each place where the balance was `opening` and the next line is on a day of the statement.
/// The earliest comes first, so that in doubt an entry is taken for known and never posted twice.
std::optional<std::vector<bool>> place_entries(const History& history, std::int64_t opening,
                                               std::span<const Facts> entries,
                                               base::Date last_day) {
  const std::vector<History::Known> near = history.near(entries);
  std::vector<Facts> lines;
  std::ranges::transform(near, std::back_inserter(lines), &History::Known::facts);
  if (follows(history, opening, entries, lines)) return std::vector<bool>(entries.size(), true);
  for (std::size_t at = 0, tried = 0; at < near.size(); ++at) {
    if (near[at].opening != opening) continue;
    if (++tried > max_places_tried) return std::nullopt;
    const auto since = std::span(lines).subspan(at);
    const bool are_all = std::ssize(since) == history.end() - near[at].place;
    const Pairing pairing(since, entries);
    if (pairing.knew_every_entry() || (are_all && pairing.took_every_line()))
      return pairing.is_new();
  }
  if (entries.empty() && last_day <= history.closing_day) return std::vector<bool>();
  if (opening != history.balance || last_day < history.closing_day) return std::nullopt;
  return std::vector<bool>(entries.size(), true);
}

}  // namespace

void History::add_older(const Facts& line) {
  const std::int64_t after = lines_.empty() ? balance : lines_.front().opening;
  lines_.push_front({line, end_ - std::ssize(lines_) - 1, after - line.amount});
  index(lines_.front());
}

void History::add_newer(const Facts& line) {
  lines_.push_back({line, end_++, balance});
  balance += line.amount;
  index(lines_.back());
}

void History::index(const Known& line) {
  places_by_day_[line.facts.booked].push_back(line.place);
  if (line.facts.value != line.facts.booked) places_by_day_[line.facts.value].push_back(line.place);
}

std::vector<History::Known> History::near(std::span<const Facts> entries) const {
  std::set<base::Date> days;
  for (const Facts& entry : entries) days.insert({entry.booked, entry.value});
  std::set<std::int64_t> places;
  for (const base::Date day : days) {
    const auto found = places_by_day_.find(day);
    if (found != places_by_day_.end()) places.insert(found->second.begin(), found->second.end());
  }
  std::vector<Known> found;
  found.reserve(places.size());
  for (const std::int64_t place : places)
    found.push_back(lines_[static_cast<std::size_t>(place - lines_.front().place)]);
  return found;
}

std::optional<std::vector<bool>> find_new_entries(const History& history, std::int64_t opening,
                                                  std::span<const Facts> entries,
                                                  base::Date closing_day) {
  for (const Facts& entry : entries) closing_day = std::max(closing_day, entry.booked);
  std::size_t early = 0;
  std::int64_t balance = opening;
  for (; early < entries.size() && entries[early].booked < history.first_day; ++early) {
    balance += entries[early].amount;
  }
  // A statement may reach back before the first one, whose opening balance has those entries.
  if (early > 0 && (early < entries.size() || balance != opening)) {
    auto rest = place_entries(history, balance, entries.subspan(early), closing_day);
    if (rest) {
      rest->insert(rest->begin(), early, false);
      return rest;
    }
  }
  return place_entries(history, opening, entries, closing_day);
}

}  // namespace treasury::statements
