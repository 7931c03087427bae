#include "issuing/bin_range.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/invariant.hpp"
#include "base/text.hpp"
#include "hsm/keyring.hpp"

namespace issuing {
namespace {

/// The number that `digits` make when they are cut or filled to `width`.
std::uint64_t widened(std::string_view digits, std::size_t width, char fill) {
  std::uint64_t number = 0;
  for (std::size_t at = 0; at < width; ++at) {
    number =
        number * 10 + static_cast<std::uint64_t>((at < digits.size() ? digits[at] : fill) - '0');
  }
  return number;
}

bool is_bin_bound(std::string_view digits) {
  return base::all_digits(digits) && digits.size() >= BinRange::min_digits &&
         digits.size() <= BinRange::max_digits;
}

base::Result<BinDirectory::Entry> bin_entry(ProgramId program, const BinRange& range) {
  const auto refuse = [](std::string why) {
    return base::fail(base::ErrorCode::invalid_value, "bin_ranges", std::move(why));
  };
  if (!is_bin_bound(range.low) || !is_bin_bound(range.high)) {
    return refuse(fmt::format("a range is given by {} to {} digits", BinRange::min_digits,
                              BinRange::max_digits));
  }
  if (range.length < BinRange::min_length || range.length > base::Pan::max_digits) {
    return refuse(
        fmt::format("a length must be from {} to {}", BinRange::min_length, base::Pan::max_digits));
  }
  const BinDirectory::Entry entry{widened(range.low, BinRange::max_digits, '0'),
                                  widened(range.high, BinRange::max_digits, '9'), range.length,
                                  program};
  if (entry.first > entry.last) return refuse("a range must run upwards");
  return entry;
}

std::uint64_t numbers_in(const BinRange& range) {
  return widened(range.high, range.length - 1U, '9') - widened(range.low, range.length - 1U, '0') +
         1;
}

}  // namespace

BinPlace bin_place_of(const base::Pan& pan) {
  return {widened(pan.reveal(), BinRange::max_digits, '0'),
          static_cast<std::uint8_t>(pan.reveal().size())};
}

const BinDirectory::Entry* BinDirectory::find(BinPlace place) const {
  const auto entry = std::ranges::lower_bound(entries, place.start, {}, &Entry::last);
  return entry != entries.end() && entry->first <= place.start ? &*entry : nullptr;
}

base::Result<> BinDirectory::admits(ProgramId program, bool has_ranges, BinPlace place) const {
  const auto refuse = [](std::string why) {
    return base::fail(base::ErrorCode::invalid_value, "pan", std::move(why));
  };
  const Entry* entry = find(place);
  if (entry == nullptr) {
    if (has_ranges) return refuse("this number is outside the program's BIN ranges");
    return {};
  }
  if (entry->program != program) return refuse("this number is in another program's BIN range");
  if (entry->length == place.length) return {};
  return refuse(fmt::format("the numbers of this BIN range have {} digits", entry->length));
}

base::Result<BinDirectory> BinDirectory::with(ProgramId program,
                                              std::span<const BinRange> ranges) const {
  BinDirectory next = *this;
  std::erase_if(next.entries, [&](const Entry& entry) { return entry.program == program; });
  if (ranges.size() > BinRange::max_per_program ||
      next.entries.size() + ranges.size() > max_entries) {
    return base::fail(base::ErrorCode::limit_exceeded, "bin_ranges",
                      fmt::format("a program has at most {} ranges, and all programs {}",
                                  BinRange::max_per_program, max_entries));
  }
  for (std::size_t place = 0; place < ranges.size(); ++place) {
    const std::string field = fmt::format("bin_ranges[{}]", place);
    const auto entry = bin_entry(program, ranges[place]);
    if (!entry) return base::fail(entry.error().code, field, entry.error().message);
    const auto after = std::ranges::lower_bound(next.entries, entry->first, {}, &Entry::last);
    if (after != next.entries.end() && after->first <= entry->last) {
      return base::fail(base::ErrorCode::conflict, field,
                        after->program == program ? "overlaps a range before it in the list"
                                                  : "overlaps a range of another program");
    }
    next.entries.insert(after, *entry);
  }
  return next;
}

std::uint64_t draw_below(std::uint64_t bound) {
  base::invariant(bound > 0, "there is something to draw");
  // Taking the remainder of just any draw would favor the low numbers.
  const std::uint64_t excess = (0 - bound) % bound;
  for (;;) {
    std::uint64_t drawn = 0;
    std::memcpy(&drawn, hsm::random_bytes(sizeof drawn).data(), sizeof drawn);
    if (drawn >= excess) return drawn % bound;
  }
}

std::string draw_card_number(std::span<const BinRange> ranges) {
  std::uint64_t total = 0;  // Ranges do not overlap, so this stays within 18 digits.
  for (const BinRange& range : ranges) total += numbers_in(range);
  std::uint64_t place = draw_below(total);
  auto range = ranges.begin();
  for (; place >= numbers_in(*range); ++range) place -= numbers_in(*range);
  const std::size_t width = range->length - 1U;
  const std::string digits = fmt::format("{:0{}}", widened(range->low, width, '0') + place, width);
  return digits + base::luhn_check_digit(digits);
}

}  // namespace issuing
