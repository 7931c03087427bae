#include <fmt/core.h>

#include "risk/judge.hpp"

namespace risk {
namespace {

std::string place_name(base::Country country) {
  return country == base::Country::none ? "an unknown country" : base::country_code(country);
}

std::string describe_skip(Skip skip, const Facts& facts) {
  const auto other = [](std::string_view what) {
    return fmt::format("The rule is not about {}.", what);
  };
  const auto sort = [&](std::uint8_t bit, std::string_view what) {
    return fmt::format("The rule is {} about {}.", facts.has(bit) ? "not" : "only", what);
  };
  switch (skip) {
    case Skip::off: return "The rule was off.";
    case Skip::cash: return sort(trait::cash, "cash");
    case Skip::online: return sort(trait::online, "online payments");
    case Skip::contactless: return sort(trait::contactless, "contactless payments");
    case Skip::device_token: return sort(trait::device_token, "payments by a device token");
    case Skip::operation: return other("this operation");
    case Skip::entry_mode: return other("this entry mode");
    case Skip::category: return other(fmt::format("merchant category {:04}", facts.category));
    case Skip::country: return other("payments in " + place_name(facts.country));
    case Skip::currency: return other("payments in " + currency_code(facts.merchant_currency));
    case Skip::wallet_currency: return other("wallets in " + currency_code(facts.currency));
    case Skip::merchant: return other("this merchant");
    case Skip::no_money: return "The request adds nothing to what the rule limits.";
    case Skip::no_terminal: return "No PIN can be given online.";
    case Skip::not_a_tap: return "The payment is not contactless.";
    case Skip::verified: return facts.pin_passed ? "The PIN was right." : "A device token paid.";
    case Skip::follow_up: return "The request adds to an earlier payment.";
    case Skip::not_small: return "The amount is not a small one.";
    case Skip::no_merchant: return "The message names no merchant.";
    case Skip::card_not_read: return "No terminal read the card.";
    case Skip::no_country: return "The message names no country.";
    case Skip::none: break;
  }
  return {};
}

std::string against(base::Money limit, std::int64_t amount) {
  return fmt::format("{}, {} the limit of {}", base::format_money({amount, limit.currency}),
                     amount > limit.minor_units ? "over" : "within", base::format_money(limit));
}

std::string describe_span(const Test& test) {
  if (test.kind == Kind::pin_after_taps) return "since the last PIN";
  if (test.window.period == Period::day) return "today";
  return (test.window.seconds != 0 ? "in the last " : "this ") + format_window(test.window);
}

std::string describe_totals(const Rule& rule, const Facts& facts, Reading reading) {
  const Test& test = rule.test;
  const std::int64_t before = measure(rule, facts, facts.before);
  const std::int64_t more = measure(rule, facts, facts.total) - before;
  const std::string_view noun = test.kind == Kind::pin_after_taps ? "tap" : "payment";
  std::string text;
  if (reads_amount(test)) {
    text = fmt::format("{} {} and {} now make {}.",
                       base::format_money({reading.amount, facts.currency}), describe_span(test),
                       base::format_money({more, facts.currency}),
                       against(test.max_amount, reading.amount + more));
  }
  if (!reads_count(test)) return text;
  if (!text.empty()) text += ' ';
  if (before != 0) return text + fmt::format("An increase is not another {}.", noun);
  return text + fmt::format("This is {} {} {}, {} the limit of {}.", noun, reading.count + 1,
                            describe_span(test),
                            reading.count >= test.max_count ? "over" : "within", test.max_count);
}

std::string describe_countries(const Test& test, const Facts& facts, Reading reading) {
  if (reading.count == 0) {
    return fmt::format("The card had not come from another country {}.", describe_span(test));
  }
  return fmt::format("The card was used in {} {} s before this use in {}, and {} must pass.",
                     place_name(static_cast<base::Country>(reading.count)), reading.amount,
                     place_name(facts.country), format_window(test.window));
}

}  // namespace

std::string describe(const Rule& rule, const Facts& facts, const Finding& finding) {
  const Test& test = rule.test;
  if (finding.skip != Skip::none) return describe_skip(finding.skip, facts);
  if (test.max_amount.minor_units != 0 && test.max_amount.currency != facts.currency) {
    return fmt::format("The wallet is in {}, so the payment counts as over the limit of {}.",
                       currency_code(facts.currency), base::format_money(test.max_amount));
  }
  const std::int64_t amount = measure(rule, facts, facts.total);
  switch (test.kind) {
    case Kind::amount_limit:
      return fmt::format("The {} is {}.", amount == facts.total ? "amount" : "cash",
                         against(test.max_amount, amount));
    case Kind::pin_above:
      return fmt::format("The amount with no PIN is {}.", against(test.max_amount, amount));
    case Kind::velocity:
    case Kind::pin_after_taps: return describe_totals(rule, facts, finding.reading);
    case Kind::card_testing:
      return fmt::format("Small or failed attempts by this {} {}: {}. The rule declines from {}.",
                         name_of(test.per), describe_span(test), finding.reading.count,
                         test.max_count);
    case Kind::two_countries: return describe_countries(test, facts, finding.reading);
    case Kind::block: break;
  }
  return "The rule blocks every payment of this sort.";
}

}  // namespace risk
