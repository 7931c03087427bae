#pragma once

#include <deque>
#include <map>

#include "treasury/statements/rows.hpp"

// Which of a statement's entries are new. Equal entries may all be real, so none is dropped for
// looking like another. Instead the statement is placed in the pool's history by its opening
// balance, and each line from there on accounts for one entry. Pure.
namespace treasury::statements {

/// The end of a pool's history: at least every line from the statement's first day on.
class History {
 public:
  struct Known {
    Facts facts;
    std::int64_t place = 0;    ///< One more than that of the line before it.
    std::int64_t opening = 0;  ///< The balance before it.
  };

  void add_older(const Facts& line);
  /// It also moves `balance`.
  void add_newer(const Facts& line);
  /// The lines that share a booking or value day with an entry, oldest first. No other can be one.
  [[nodiscard]] std::vector<Known> near(std::span<const Facts> entries) const;
  /// The place of the next line to come.
  [[nodiscard]] std::int64_t end() const { return end_; }

  std::int64_t balance = 0;  ///< After the last line.
  base::Date first_day;
  base::Date closing_day;

 private:
  void index(const Known& line);

  std::deque<Known> lines_;
  std::int64_t end_ = 0;
  std::map<base::Date, std::vector<std::int64_t>> places_by_day_;
};

/// For each entry, whether it is new. Empty if the statement neither continues the history, nor
/// overlaps its end, nor lies within it.
[[nodiscard]] std::optional<std::vector<bool>> find_new_entries(const History& history,
                                                                std::int64_t opening,
                                                                std::span<const Facts> entries,
                                                                base::Date closing_day);

}  // namespace treasury::statements
