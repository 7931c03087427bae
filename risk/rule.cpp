#include "risk/rule.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace risk {
namespace {

using base::ErrorCode;

constexpr std::array<std::pair<char, std::uint32_t>, 4> window_units{
    {{'d', 86'400}, {'h', 3'600}, {'m', 60}, {'s', 1}}};

enum class Need : std::uint8_t { never, may, must };

struct Needs {
  Need max_amount{};
  Need max_count{};
  Need small_amount{};
  Need window{};
  Need per{};
};

Needs needs_of(Kind kind) {
  using enum Need;
  switch (kind) {
    case Kind::amount_limit:
    case Kind::pin_above: return {.max_amount = must};
    case Kind::velocity: return {.max_amount = may, .max_count = may, .window = must, .per = may};
    case Kind::pin_after_taps: return {.max_amount = may, .max_count = may, .per = may};
    case Kind::card_testing:
      return {.max_count = must, .small_amount = must, .window = must, .per = may};
    case Kind::two_countries: return {.window = must, .per = may};
    case Kind::block: break;
  }
  return {};
}

base::Result<> check_parts(const Test& test) {
  const Needs needs = needs_of(test.kind);
  const std::array<std::tuple<const char*, Need, bool>, 5> parts{
      {{"max_amount", needs.max_amount, test.max_amount != base::Money{}},
       {"max_count", needs.max_count, test.max_count != 0},
       {"small_amount", needs.small_amount, test.small_amount != base::Money{}},
       {"window", needs.window, test.window != Window{}},
       {"per", needs.per, test.per != Per::none}}};
  for (const auto& [field, need, given] : parts) {
    if (need == Need::must && !given) {
      return base::fail(ErrorCode::required, field,
                        fmt::format("is required for the kind {}", name_of(test.kind)));
    }
    if (need == Need::never && given) {
      return base::fail(ErrorCode::invalid_value, field,
                        fmt::format("has no meaning for the kind {}", name_of(test.kind)));
    }
  }
  if (needs.max_amount == Need::may && test.max_amount == base::Money{} && test.max_count == 0) {
    return base::fail(ErrorCode::required, "max_amount", "is required, unless max_count is given");
  }
  return {};
}

base::Result<> check_window(const Test& test) {
  if (test.kind != Kind::velocity && test.window.period != Period::none) {
    return base::fail(ErrorCode::invalid_value, "window",
                      "must be a length such as 10m: only velocity has calendar windows");
  }
  if (test.kind == Kind::card_testing && test.window.seconds > max_burst_window.count()) {
    return base::fail(ErrorCode::limit_exceeded, "window", "is at most 1d for card testing");
  }
  return {};
}

base::Result<> check_per(const Rule& rule) {
  const Test& test = rule.test;
  if (test.per == Per::customer &&
      (test.kind != Kind::velocity || rule.scope.level == Level::card)) {
    return base::fail(ErrorCode::invalid_value, "per",
                      "customer is only for the velocity of a tenant, a program or a customer");
  }
  if (test.per == Per::merchant && test.kind != Kind::card_testing) {
    return base::fail(ErrorCode::invalid_value, "per", "merchant is only for card_testing");
  }
  return {};
}

template <class T, class Key = std::identity>
void sort_once_each(std::vector<T>& items, Key key = {}) {
  std::ranges::sort(items, {}, key);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

void merge_overlaps(std::vector<Categories>& ranges) {
  std::ranges::sort(ranges, {}, &Categories::first);
  std::vector<Categories> merged;
  for (const Categories range : ranges) {
    if (merged.empty() || merged.back().last < range.first) merged.push_back(range);
    merged.back().last = std::max(merged.back().last, range.last);
  }
  ranges = std::move(merged);
}

}  // namespace

std::optional<Window> parse_window(std::string_view text) {
  const std::string word = base::to_lower(base::trim(text));
  for (const Period period : {Period::day, Period::week, Period::month, Period::year}) {
    if (word == name_of(period)) return Window{period};
  }
  for (const auto& [letter, seconds] : window_units) {
    if (!word.ends_with(letter)) continue;
    const auto number = base::parse_digits(base::trim({word.data(), word.size() - 1})).value_or(0);
    if (number == 0 || number > static_cast<std::uint64_t>(max_window.count()) / seconds) break;
    return Window{.seconds = static_cast<std::uint32_t>(number) * seconds};
  }
  return std::nullopt;
}

std::string format_window(Window window) {
  if (window.period != Period::none) return std::string(name_of(window.period));
  const auto* unit = std::ranges::find_if(
      window_units, [&](const auto& one) { return window.seconds % one.second == 0; });
  return fmt::format("{}{}", window.seconds / unit->second, unit->first);
}

std::string_view name_of(Level level) {
  switch (level) {
    case Level::program: return "program";
    case Level::customer: return "customer";
    case Level::card: return "card";
    case Level::tenant: break;
  }
  return "tenant";
}

std::string_view name_of(Mode mode) {
  if (mode == Mode::active) return "active";
  return mode == Mode::shadow ? "shadow" : "off";
}

std::string_view name_of(Kind kind) {
  switch (kind) {
    case Kind::amount_limit: return "amount_limit";
    case Kind::velocity: return "velocity";
    case Kind::pin_above: return "pin_above";
    case Kind::pin_after_taps: return "pin_after_taps";
    case Kind::card_testing: return "card_testing";
    case Kind::two_countries: return "two_countries";
    case Kind::block: break;
  }
  return "block";
}

std::string_view name_of(Period period) {
  switch (period) {
    case Period::day: return "day";
    case Period::week: return "week";
    case Period::month: return "month";
    case Period::year: return "year";
    case Period::none: break;
  }
  return "none";
}

std::string_view name_of(Per per) {
  switch (per) {
    case Per::card: return "card";
    case Per::customer: return "customer";
    case Per::merchant: return "merchant";
    case Per::none: break;
  }
  return "none";
}

base::Result<Rule> prepare(Rule draft) {
  Test& test = draft.test;
  Filter& filter = draft.filter;
  const auto valid = check_parts(test).and_then([&] { return check_window(test); }).and_then([&] {
    return check_per(draft);
  });
  if (!valid) return base::fail(valid);
  if (test.kind == Kind::block && filter == Filter{}) {
    return base::fail(ErrorCode::required, "when",
                      "is required for the kind block, which would decline every payment");
  }
  if (test.per == Per::none && needs_of(test.kind).per != Need::never) {
    const bool is_shared = test.kind == Kind::velocity && draft.scope.level == Level::customer;
    test.per = is_shared ? Per::customer : Per::card;
  }
  merge_overlaps(filter.categories.items);
  sort_once_each(filter.countries.items);
  sort_once_each(filter.currencies.items);
  sort_once_each(filter.wallet_currencies.items);
  sort_once_each(filter.merchants.items, &MerchantId::view);
  return draft;
}

bool count_alike(const Rule& one, const Rule& other) {
  const auto counted = [](const Test& test) {
    return std::tie(test.kind, test.max_amount.currency, test.small_amount, test.window, test.per);
  };
  return one.filter == other.filter && counted(one.test) == counted(other.test);
}

}  // namespace risk
