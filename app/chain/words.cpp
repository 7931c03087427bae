#include "app/chain/words.hpp"

#include <fmt/ostream.h>

#include "base/money.hpp"
#include "base/text.hpp"

namespace app::chain_words {
namespace {

using boost::json::value;

const value& at(const value& reply, std::string_view pointer) {
  static const value none;
  boost::json::error_code absent;
  const value* found = reply.find_pointer(pointer, absent);
  return found != nullptr ? *found : none;
}

/// With no currency. The first chain's has the decimal places of them all.
std::string in_major_units(std::int64_t minor_units, std::uint16_t first_currency) {
  return base::format_major_units({minor_units, static_cast<base::Currency>(first_currency + 1)});
}

std::string coins(std::int64_t gwei) { return in_major_units(gwei, base::first_gas_number); }

std::string fiat(const value& line, std::string_view pointer) {
  const auto currency = base::parse_currency(text(line, "/currency"));
  return base::format_money({number(line, pointer), currency.value_or(base::Currency::none)});
}

std::string trouble_of(const value& part) {
  const std::string error = text(part, "/error");
  return error.empty() ? error : "; " + error;
}

void print_lane(std::string_view name, const value& lane, std::ostream& out) {
  if (lane.is_null()) return;
  const std::string gas = at(lane, "/gas_gwei").is_null()
                              ? ""
                              : fmt::format(", gas {}{}", coins(number(lane, "/gas_gwei")),
                                            is_true(lane, "/is_low_on_gas") ? " (LOW)" : "");
  fmt::print(out, "  {} lane: {} pending{}{}{}\n", name, number(lane, "/pending"), gas,
             is_true(lane, "/is_stuck") ? ", STUCK" : "", trouble_of(lane));
}

void print_addresses(const value& addresses, std::string_view suffix, std::ostream& out) {
  if (!addresses.is_object()) return;
  for (const auto& member : addresses.get_object()) {
    if (!member.value().is_string()) continue;
    fmt::print(out, "  {:15} {}\n", base::printable(member.key()).append(suffix),
               text(member.value(), ""));
  }
}

}  // namespace

std::string text(const value& reply, std::string_view pointer) {
  const value& found = at(reply, pointer);
  return found.is_string() ? base::printable(found.get_string()) : "";
}

std::int64_t number(const value& reply, std::string_view pointer) {
  boost::json::error_code unfit;
  return at(reply, pointer).to_number<std::int64_t>(unfit);
}

bool is_true(const value& reply, std::string_view pointer) { return at(reply, pointer) == true; }

boost::json::array items(const value& reply, std::string_view pointer) {
  const value& found = at(reply, pointer);
  return found.is_array() ? found.get_array() : boost::json::array();
}

std::string usdc(std::int64_t minor_units) {
  return "USDC " + in_major_units(minor_units, base::first_token_number);
}

void print_status(const value& chain, std::ostream& out) {
  fmt::print(out, "{} (chain id {}): {}{}\n", text(chain, "/name"), number(chain, "/chain_id"),
             text(chain, "/status"), trouble_of(chain));
  if (!at(chain, "/head").is_null()) {
    fmt::print(out, "  block {} is seen, and {} is final; {} open orders; {} held and not final\n",
               number(chain, "/head"), number(chain, "/final_block"), number(chain, "/open_orders"),
               usdc(number(chain, "/unfinal")));
  }
  if (const std::int64_t strays = number(chain, "/strays"); strays != 0) {
    fmt::print(out, "  {} logs are of sources that these books do not have\n", strays);
  }
  print_addresses(at(chain, "/contracts"), "", out);
  print_addresses(at(chain, "/keys"), " key", out);
  for (const std::string name : {"hold", "settlement", "maker"}) {
    print_lane(name, at(chain, "/lanes/" + name), out);
  }
  for (const value& endpoint : items(chain, "/endpoints")) {
    fmt::print(out, "  node {}: {}{}{}\n", text(endpoint, "/host"),
               is_true(endpoint, "/healthy")        ? "answering"
               : number(endpoint, "/requests") == 0 ? "not asked yet"
                                                    : "failing",
               is_true(endpoint, "/in_use") ? ", in use" : "", trouble_of(endpoint));
  }
}

void print_report(const value& report, std::ostream& out) {
  fmt::print(out, "{} at block {}: the chain and the ledger {}.\n", text(report, "/name"),
             number(report, "/block"), is_true(report, "/agrees") ? "agree" : "DISAGREE");
  constexpr std::string_view row = "  {:15} {:42} {:>17} {:>17}{}\n";
  fmt::print(out, row, "", "", "Ledger", "Chain", "");
  for (const value& line : items(report, "/lines")) {
    fmt::print(out, row, text(line, "/subject"), text(line, "/address"),
               in_major_units(number(line, "/ledger"), base::first_token_number),
               in_major_units(number(line, "/chain"), base::first_token_number),
               is_true(line, "/agrees") ? "" : "  DIFFERS");
  }
  if (const std::int64_t more = number(report, "/lines_left_out"); more != 0) {
    fmt::print(out, "  and {} more lines\n", more);
  }
  for (const value& debt : items(report, "/debts")) {
    fmt::print(out, "  debts: {} on {} wallets\n", fiat(debt, "/amount"), number(debt, "/wallets"));
  }
  for (const value& unsold : items(report, "/at_offramp")) {
    fmt::print(out, "  at the offramp for {}: {}, taken for {}\n", text(unsold, "/tenant_id"),
               usdc(number(unsold, "/token_amount")), fiat(unsold, "/fiat"));
  }
  fmt::print(out, "  left for refunds: {}; gas spent: {}\n", usdc(number(report, "/refund_fund")),
             coins(number(report, "/gas_spent_gwei")));
}

}  // namespace app::chain_words
