#include "clearing/files/options.hpp"

#include <algorithm>
#include <span>

#include "base/pan.hpp"
#include "base/text.hpp"

namespace clearing {
namespace {

using OptionNames = std::span<const std::string_view>;

constexpr std::string_view format_names[] = {"detect", "ipm", "base2", "csv"};
constexpr std::string_view encoding_names[] = {"detect", "ascii", "ebcdic", "cp037"};
constexpr std::string_view framing_names[] = {"detect",   "vbs", "1014", "rdw",
                                              "rdw-1014", "ctf", "itf"};
constexpr std::string_view counting_names[] = {"any", "trailers", "all", "data"};

std::string_view option_name(OptionNames names, auto value) {
  const auto number = static_cast<std::size_t>(value);
  return number < names.size() ? names[number] : "unknown";
}

template <class Enum>
base::Result<> choose_option(Enum& option, OptionNames names, std::string_view name,
                             std::string_view value) {
  const auto found = std::ranges::find(names, base::to_lower(value));
  if (found != names.end()) {
    option = static_cast<Enum>(found - names.begin());
    return {};
  }
  std::string choices;
  for (const std::string_view choice : names) {
    choices.append(choices.empty() ? "must be one of " : ", ").append(choice);
  }
  return base::fail(base::ErrorCode::invalid_value, std::string(name), choices);
}

}  // namespace

std::string_view name_of(Format format) { return option_name(format_names, format); }
std::string_view name_of(TextEncoding encoding) { return option_name(encoding_names, encoding); }
std::string_view name_of(Framing framing) { return option_name(framing_names, framing); }
std::string_view name_of(Counting counting) { return option_name(counting_names, counting); }

base::Result<> ReadOptions::set(std::string_view name, std::string_view value) {
  const auto refuse = [&](std::string cause) {
    return base::fail(base::ErrorCode::invalid_value, std::string(name), std::move(cause));
  };
  value = base::trim(value);
  if (name == "format") return choose_option(format, format_names, name, value);
  if (name == "encoding") return choose_option(encoding, encoding_names, name, value);
  if (name == "framing") return choose_option(framing, framing_names, name, value);
  if (name == "counting") return choose_option(counting, counting_names, name, value);
  if (name == "file_id") {
    if (value.size() > max_file_id_bytes || base::printable(value) != value ||
        base::has_payment_card_number(value)) {
      return refuse("must be up to " + std::to_string(max_file_id_bytes) +
                    " bytes of text, with no card number");
    }
    file_id = value;
    return {};
  }
  if (name != "date") return refuse("is not an option of a clearing file");
  const auto instant = base::parse_instant(value);
  if (!instant) return refuse("must be a date such as 2026-03-14");
  date = std::chrono::floor<std::chrono::days>(*instant);
  return {};
}

}  // namespace clearing
