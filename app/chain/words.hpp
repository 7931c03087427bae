#pragma once

#include <boost/json/value.hpp>
#include <iosfwd>

// The API's replies about a chain, for a terminal.
namespace app::chain_words {

/// By JSON pointer. Each gives nothing, zero or false if that names no such value.
[[nodiscard]] std::string text(const boost::json::value& reply, std::string_view pointer);
[[nodiscard]] std::int64_t number(const boost::json::value& reply, std::string_view pointer);
[[nodiscard]] bool is_true(const boost::json::value& reply, std::string_view pointer);
[[nodiscard]] boost::json::array items(const boost::json::value& reply, std::string_view pointer);

/// Such as "USDC 12.500000".
[[nodiscard]] std::string usdc(std::int64_t minor_units);

void print_status(const boost::json::value& chain, std::ostream& out);
void print_report(const boost::json::value& report, std::ostream& out);

}  // namespace app::chain_words
