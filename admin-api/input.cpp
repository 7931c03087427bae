#include "admin-api/input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "admin-api/json_text.hpp"
#include "base/money.hpp"
#include "base/text.hpp"
#include "net/base64.hpp"
#include "wallets/wallets.hpp"

namespace admin_api {
namespace {

constexpr std::string_view invalid_format = "INVALID_FORMAT";

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace

Field Field::optional(std::string_view name) const {
  const JsonObject* members = value_ != nullptr ? value_->if_object() : nullptr;
  if (value_ != nullptr && members == nullptr) refuse("must be an object", invalid_format);
  const Json* member = members != nullptr ? members->if_contains(name) : nullptr;
  if (members != nullptr) input_->opened_.try_emplace(place_, members);
  if (member != nullptr) input_->asked_for_.push_back(member);
  return {*input_, member != nullptr && !member->is_null() ? member : nullptr,
          place_.empty() ? std::string(name) : fmt::format("{}.{}", place_, name)};
}

Field Field::required(std::string_view name) const {
  Field member = optional(name);
  if (!member && value_ != nullptr && value_->is_object()) member.refuse("is required", "REQUIRED");
  return member;
}

bool Field::mentions(std::string_view name) const {
  return value_ != nullptr && value_->is_object() && value_->get_object().contains(name);
}

std::vector<Field> Field::items(std::size_t max_items) const {
  std::vector<Field> fields;
  if (value_ == nullptr) return fields;
  if (!value_->is_array()) {
    refuse("must be a list", invalid_format);
  } else if (value_->get_array().size() > max_items) {
    refuse(fmt::format("has more than {} items", max_items), "LIMIT_EXCEEDED");
  } else {
    for (const Json& item : value_->get_array()) {
      fields.push_back({*input_, &item, fmt::format("{}[{}]", place_, fields.size())});
    }
  }
  return fields;
}

std::optional<std::string_view> Field::string() const {
  if (value_ == nullptr) return std::nullopt;
  if (value_->is_string()) return std::string_view(value_->get_string());
  refuse("must be a string", invalid_format);
  return std::nullopt;
}

std::string Field::text(std::size_t max_bytes) const {
  const auto given = string();
  if (!given) return {};
  if (given->empty()) {
    refuse("must not be empty");
  } else if (given->size() > max_bytes) {
    refuse(fmt::format("is longer than {} bytes", max_bytes), "LIMIT_EXCEEDED");
  } else if (base::printable(*given) != *given) {
    refuse("must have no control character", invalid_format);
  } else {
    return std::string(*given);
  }
  return {};
}

std::string Field::lines(std::size_t max_bytes) const {
  const std::string_view given = string().value_or("");
  return given.size() > max_bytes ? text(max_bytes) : std::string(given);
}

std::string Field::label(std::size_t max_bytes) const {
  std::string given = text(max_bytes);
  const auto safe = wallets::check_label(place_, given, max_bytes);
  if (safe) return given;
  input_->add(to_fault(safe.error()));
  return {};
}

std::string Field::base64(std::size_t max_bytes) const {
  auto bytes = net::from_base64(text(max_bytes));
  if (!bytes) refuse("must be base64", invalid_format);
  return std::move(bytes).value_or("");
}

std::string Field::parsed(
    std::size_t max_bytes,
    const std::function<base::Result<std::string>(std::string_view)>& parser) const {
  // What is pasted often brings a tab or a line's end along.
  const auto given = string();
  if (!given) return {};
  const Json trimmed(base::trim(*given));
  const std::string typed = Field(*input_, &trimmed, place_).text(max_bytes);
  auto value = typed.empty() ? typed : parser(typed);
  if (!value) refuse(value.error().message, to_fault(value.error()).code);
  return std::move(value).value_or("");
}

bool Field::is_blank() const {
  return value_ == nullptr || (is_text() && base::trim(value_->get_string()).empty());
}

std::string Field::slug() const {
  const auto given = string();
  if (!given) return {};
  if (base::is_slug(*given)) return label(given->size());
  refuse(std::string(base::slug_rule), invalid_format);
  return {};
}

std::int64_t Field::integer(std::int64_t least, std::int64_t most) const {
  if (value_ == nullptr) return 0;
  std::optional<std::int64_t> number;
  if (value_->is_int64()) number = value_->get_int64();
  if (input_->source_ == Input::Source::query) number = parse_integer(string().value_or(""));
  if (number && *number >= least && *number <= most) return *number;
  refuse(fmt::format("must be a whole number from {} to {}, with no decimal point", least, most),
         number || value_->is_uint64() ? "INVALID_VALUE" : invalid_format);
  return 0;
}

std::int64_t Field::amount() const {
  if (value_ != nullptr && value_->is_double()) {
    refuse("must be a whole number of minor units, such as 1050 for 10.50", invalid_format);
  }
  return integer(1, base::max_amount);
}

bool Field::boolean() const {
  if (value_ == nullptr) return false;
  if (value_->is_bool()) return value_->get_bool();
  const bool is_query = input_->source_ == Input::Source::query;
  const std::string_view word = is_query ? string().value_or("") : "";
  if (word != "true" && word != "false") refuse("must be true or false", invalid_format);
  return word == "true";
}

base::Currency Field::currency() const {
  const auto given = string();
  const auto known = given ? base::parse_currency(*given) : std::nullopt;
  if (known && base::is_known(*known)) return *known;
  if (given) refuse("must be an ISO 4217 currency, such as MZN");
  return {};
}

base::Instant Field::instant() const {
  const auto given = string();
  const auto parsed = given ? base::parse_instant(*given) : std::nullopt;
  if (given && !parsed) refuse("must be a time such as 2030-01-31T18:00:00Z", invalid_format);
  return parsed.value_or(base::Instant{});
}

std::optional<base::Date> Field::date() const {
  const auto given = string();
  if (!given) return std::nullopt;
  const auto instant = given->size() <= 10 ? base::parse_instant(*given) : std::nullopt;
  if (instant && *instant > base::Instant{}) return std::chrono::floor<std::chrono::days>(*instant);
  refuse("must be a date such as 2026-03-14", invalid_format);
  return std::nullopt;
}

std::uint64_t Field::id_number(std::string_view prefix) const {
  const auto given = string();
  const auto number = given ? input_->ids_.parse(prefix, *given) : std::nullopt;
  if (given && !number) {
    refuse(fmt::format("must be an id from this server that starts with {}_", prefix),
           invalid_format);
  }
  return number.value_or(0);
}

std::optional<std::size_t> Field::place_among(const std::vector<std::string_view>& names) const {
  const auto given = string();
  if (!given) return std::nullopt;
  const auto found = std::ranges::find(names, *given);
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  refuse(fmt::format("must be one of: {}", fmt::join(names, ", ")));
  return std::nullopt;
}

int Field::number_among(std::string_view first, std::string_view second) const {
  const std::string given = text(16);
  if (given == first) return 1;
  if (given == second) return 2;
  if (value_ != nullptr) refuse(fmt::format("must be {} or {}", first, second));
  return 0;
}

void Field::refuse(std::string message, std::string_view code) const {
  input_->add({place_, std::move(message), code});
}

Input::Input(Json document, Source source, base::PublicIds ids)
    : document_(std::move(document)), source_(source), ids_(ids) {
  if (const JsonObject* members = document_.if_object()) opened_.emplace("", members);
}

void Input::add(Fault fault) {
  if (faults_.size() < max_faults &&
      std::ranges::find(faults_, fault.field, &Fault::field) == faults_.end()) {
    faults_.push_back(std::move(fault));
  }
}

std::vector<Fault> Input::finish() {
  std::ranges::sort(asked_for_);
  const char* const kind = source_ == Source::query ? "parameter" : "field";
  for (const auto& [place, members] : opened_) {
    for (const auto& member : *members) {
      if (std::ranges::binary_search(asked_for_, &member.value())) continue;
      add({member_place(place, member.key()), fmt::format("this route has no such {}", kind),
           "UNKNOWN_FIELD"});
    }
  }
  return std::move(faults_);
}

}  // namespace admin_api
