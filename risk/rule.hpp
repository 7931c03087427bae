#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/inline_string.hpp"
#include "base/result.hpp"
#include "base/time.hpp"
#include "risk/assessment.hpp"
#include "risk/facts.hpp"
#include "tables/row.hpp"

// A rule is a filter, which says what payments it is about, and a test. The enums' numbers are
// stored. docs/rules.md has what each kind does.
namespace risk {

inline constexpr std::size_t max_list_items = 1000;
inline constexpr std::uint32_t max_count_limit = 1'000'000'000;
inline constexpr std::uint16_t max_category = 9999;
inline constexpr std::chrono::seconds max_window = std::chrono::days(366);
inline constexpr std::chrono::seconds max_burst_window = std::chrono::days(1);

enum class Level : std::uint8_t { tenant = 0, program = 1, customer = 2, card = 3 };

struct Scope {
  Level level{};
  std::uint64_t number = 0;

  static auto fields(auto& self) { return std::tie(self.level, self.number); }
  friend bool operator==(const Scope&, const Scope&) = default;
};

/// Widest first, which is the order of their rules.
[[nodiscard]] constexpr std::array<Scope, 4> scopes_of(const Parties& parties) {
  return {{{Level::tenant, parties.tenant},
           {Level::program, parties.program},
           {Level::customer, parties.customer},
           {Level::card, parties.card}}};
}

/// A rule counts in every mode, so that it is right as soon as it is made active.
enum class Mode : std::uint8_t { active = 0, shadow = 1, off = 2 };

/// Some of the numbers below 32, or all but them. With none it admits every number.
struct Bits {
  std::uint32_t bits = 0;
  bool negated = false;

  static auto fields(auto& self) { return std::tie(self.bits, self.negated); }
  friend bool operator==(const Bits&, const Bits&) = default;
};

/// The same for a list, which `prepare` sorts.
template <class T>
struct Choice {
  std::vector<T> items;
  bool negated = false;

  static auto fields(auto& self) { return std::tie(self.items, self.negated); }
  friend bool operator==(const Choice&, const Choice&) = default;
};

struct Categories {
  std::uint16_t first = 0;
  std::uint16_t last = 0;

  static auto fields(auto& self) { return std::tie(self.first, self.last); }
  friend bool operator==(const Categories&, const Categories&) = default;
};

using MerchantId = base::InlineString<15>;

/// A payment must fit every part. What a message leaves out is zero, which a list may name too.
struct Filter {
  std::uint8_t with = 0;  ///< Traits.
  std::uint8_t without = 0;
  Bits operations;
  Bits entry_modes;
  Choice<Categories> categories;
  Choice<base::Country> countries;
  Choice<base::Currency> currencies;  ///< The merchant's.
  Choice<base::Currency> wallet_currencies;
  Choice<MerchantId> merchants;

  static auto fields(auto& self) {
    return std::tie(self.with, self.without, self.operations, self.entry_modes, self.categories,
                    self.countries, self.currencies, self.wallet_currencies, self.merchants);
  }
  friend bool operator==(const Filter&, const Filter&) = default;
};

enum class Kind : std::uint8_t {
  block = 0,
  amount_limit = 1,
  velocity = 2,
  pin_above = 3,
  pin_after_taps = 4,
  card_testing = 5,
  two_countries = 6,
};

enum class Period : std::uint8_t { none = 0, day = 1, week = 2, month = 3, year = 4 };

/// A calendar period or a rolling length, never both.
struct Window {
  Period period{};
  std::uint32_t seconds = 0;

  static auto fields(auto& self) { return std::tie(self.period, self.seconds); }
  friend bool operator==(const Window&, const Window&) = default;
};

/// Takes a period's name, or a length such as 90s, 10m, 24h or 7d up to `max_window`.
[[nodiscard]] std::optional<Window> parse_window(std::string_view text);
[[nodiscard]] std::string format_window(Window window);

/// Whose payments are counted together.
enum class Per : std::uint8_t { none = 0, card = 1, customer = 2, merchant = 3 };

/// A part that is zero is not given.
struct Test {
  Kind kind{};
  base::Money max_amount;
  std::uint32_t max_count = 0;
  base::Money small_amount;
  Window window;
  Per per{};

  [[nodiscard]] bool counts() const { return per != Per::none; }

  static auto fields(auto& self) {
    return std::tie(self.kind, self.max_amount, self.max_count, self.small_amount, self.window,
                    self.per);
  }
  friend bool operator==(const Test&, const Test&) = default;
};

struct Rule {
  static constexpr tables::Spec spec{40, "rules"};
  RuleId id;
  Mode mode{};
  bool deleted = false;
  /// The revision at which it began to count what it now counts. That names its buckets, and it has
  /// counted exactly the payments of that version or a later one.
  RevisionId counter;
  Test test;
  Filter filter;
  RevisionId revision;
  base::TenantId tenant;
  Scope scope;
  std::string name;
  base::Instant created;
  base::Instant updated;

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.scope, self.name, self.mode, self.filter, self.test,
                    self.counter, self.revision, self.created, self.updated, self.deleted);
  }
};

[[nodiscard]] std::string_view name_of(Level level);
[[nodiscard]] std::string_view name_of(Mode mode);
[[nodiscard]] std::string_view name_of(Kind kind);
[[nodiscard]] std::string_view name_of(Period period);
[[nodiscard]] std::string_view name_of(Per per);

/// Checks a draft, naming a bad field as the API does. Sorts its lists, and fills in `per`.
[[nodiscard]] base::Result<Rule> prepare(Rule draft);

/// Whether the counts of one are good for the other.
[[nodiscard]] bool count_alike(const Rule& one, const Rule& other);

}  // namespace risk
