#pragma once

#include "clearing/record.hpp"

// What a presentment should earn or cost in interchange. Pure. The enums' numbers are stored.
namespace clearing::interchange {

inline constexpr std::int64_t whole_bps = 10'000;

using Designator = base::InlineString<4>;
using Product = base::InlineString<4>;

/// The issuer earns on a purchase, and pays on the other two.
enum class Trade : std::uint8_t { purchase = 0, cash = 1, refund = 2 };
[[nodiscard]] std::string_view name_of(Trade trade);
[[nodiscard]] Trade trade_of(issuing::Operation operation);

/// A region's place in its table, from 1. Zero is none.
using RegionNumber = std::uint8_t;

/// Keeps the sign, rounds towards zero, and is never more than the amount.
[[nodiscard]] std::int64_t part_of(std::int64_t amount, std::int64_t part, std::int64_t whole);

[[nodiscard]] bool covers(std::span<const issuing::CategoryRange> ranges, std::uint16_t category);

/// A condition that is empty, or zero, fits anything.
struct Rate {
  static constexpr std::size_t max_list_items = 100;

  Designator designator;
  std::vector<Trade> trades;
  Network network{};
  RegionNumber region = 0;  ///< Of the program's home country.
  RegionNumber merchant_region = 0;
  std::vector<Product> products;
  std::vector<issuing::CategoryRange> categories;
  std::vector<issuing::EntryMode> entry_modes;
  std::optional<bool> cross_border;
  std::optional<std::int64_t> max_days;  ///< From the sale to its settlement.
  base::Currency currency{};             ///< Of settlement, and so of the amounts below.
  std::int64_t bps = 0;
  std::int64_t fixed = 0;
  std::int64_t minimum = 0;
  std::int64_t maximum = 0;  ///< Zero for none.

  /// Never negative.
  [[nodiscard]] std::int64_t fee_on(std::int64_t amount) const;

  static auto fields(auto& self) {
    return std::tie(self.designator, self.trades, self.network, self.region, self.merchant_region,
                    self.products, self.categories, self.entry_modes, self.cross_border,
                    self.max_days, self.currency, self.bps, self.fixed, self.minimum, self.maximum);
  }
};

/// What decides a rate. What is not known is empty, and fits no condition on it.
struct Sale {
  base::Money amount;  ///< As it was settled.
  Trade trade{};
  Network network{};
  base::Country home_country{};
  base::Country merchant_country{};
  Product product;
  std::uint16_t category = 0;
  issuing::EntryMode entry_mode{};
  std::optional<std::int64_t> days;
};

struct Quote {
  std::size_t row = 0;   ///< Its place in `RateTable::rates`.
  std::int64_t fee = 0;  ///< Positive if the issuer earns it.
};

struct RateTableTag {
  static constexpr std::string_view prefix = "irt";
};
using RateTableId = base::Id<RateTableTag>;

/// The platform's, for every tenant. It is never changed.
struct RateTable {
  static constexpr tables::Spec spec{180, "interchange_rate_tables"};
  static constexpr std::size_t max_regions = 250;
  static constexpr std::size_t max_rates = 1'000;
  static constexpr std::size_t country_numbers = 1'000;

  RateTableId id;
  std::string name;
  base::Date effective_from;
  std::vector<std::string> regions;
  std::vector<RegionNumber> region_by_country;  ///< By ISO number.
  std::vector<Rate> rates;
  base::Instant created;

  [[nodiscard]] RegionNumber region_of(base::Country country) const;
  /// By the first row that fits.
  [[nodiscard]] std::optional<Quote> quote(const Sale& sale) const;

  static auto fields(auto& self) {
    return std::tie(self.name, self.effective_from, self.regions, self.region_by_country,
                    self.rates, self.created);
  }
};

/// Its one row has the key zero.
struct RateSchedule {
  static constexpr tables::Spec spec{181, "interchange_rate_schedule"};
  static constexpr std::size_t max_entries = 1'000;

  struct Entry {
    base::Date from;
    RateTableId table;

    static auto fields(auto& self) { return std::tie(self.from, self.table); }
  };

  std::uint8_t id = 0;
  std::vector<Entry> entries;  ///< By date, and then by age.

  /// None before the first.
  [[nodiscard]] RateTableId on(base::Date day) const;

  static auto fields(auto& self) { return std::tie(self.entries); }
};

}  // namespace clearing::interchange
