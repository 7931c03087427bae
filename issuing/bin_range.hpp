#pragma once

#include <span>
#include <vector>

#include "base/pan.hpp"
#include "base/result.hpp"
#include "tables/row.hpp"

// Which card numbers are whose.
namespace issuing {

struct ProgramTag;
using ProgramId = base::Id<ProgramTag>;

/// The numbers of `length` digits that start with anything from `low` to `high`.
struct BinRange {
  static constexpr std::size_t min_digits = 6;
  static constexpr std::size_t max_digits = 11;
  static constexpr std::size_t min_length = 13;
  static constexpr std::size_t max_per_program = 100;

  std::string low;
  std::string high;
  std::uint8_t length = 16;

  static auto fields(auto& self) { return std::tie(self.low, self.high, self.length); }
  friend bool operator==(const BinRange&, const BinRange&) = default;
};

/// A number's first BinRange::max_digits digits, and its length: enough to tell whose it is. It is
/// never stored.
struct BinPlace {
  std::uint64_t start = 0;
  std::uint8_t length = 0;
};
[[nodiscard]] BinPlace bin_place_of(const base::Pan& pan);

/// Every program's ranges, in order, for a binary search. Its one row has the key zero.
struct BinDirectory {
  static constexpr tables::Spec spec{102, "bin_directory"};
  static constexpr std::size_t max_entries = 8192;  ///< So that one step can write it.

  struct Entry {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    std::uint8_t length = 0;
    ProgramId program;

    static auto fields(auto& self) {
      return std::tie(self.first, self.last, self.length, self.program);
    }
    friend bool operator==(const Entry&, const Entry&) = default;
  };

  std::uint8_t id = 0;
  std::vector<Entry> entries;

  /// The range that starts as this number does, whatever its length; or null.
  [[nodiscard]] const Entry* find(BinPlace place) const;
  /// Whether a program may have a card with this number. An error is for the field `pan`.
  [[nodiscard]] base::Result<> admits(ProgramId program, bool has_ranges, BinPlace place) const;
  /// With these as all of the program's ranges. It refuses a bad one, and any overlap.
  [[nodiscard]] base::Result<BinDirectory> with(ProgramId program,
                                                std::span<const BinRange> ranges) const;

  static auto fields(auto& self) { return std::tie(self.entries); }
};

/// Uniformly from zero to just below `bound`, and fit for a secret. Call it off the writer.
[[nodiscard]] std::uint64_t draw_below(std::uint64_t bound);
/// Any number of these ranges, each as likely as any other. There must be at least one range, and
/// BinDirectory must have taken them.
[[nodiscard]] std::string draw_card_number(std::span<const BinRange> ranges);

}  // namespace issuing
