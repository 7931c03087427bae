#include "iso8583/field_path.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "iso8583/tlv.hpp"

namespace iso8583 {
namespace {

tl::unexpected<base::Error> bad_path(std::string cause) {
  return base::fail(base::ErrorCode::invalid_value, "", std::move(cause));
}

std::optional<std::string_view> find_subfield(const Layout& layout, std::uint32_t key,
                                              std::string_view value, std::span<char>& scratch) {
  if (layout.kind == LayoutKind::ber_tlv) return find_tag(value, key);
  for (SubfieldReader reader(layout, value, scratch); !reader.done();) {
    const auto subfield = reader.next();
    if (subfield && subfield->key == key) {
      scratch = subfield->spare;
      return subfield->value;
    }
  }
  return std::nullopt;
}

}  // namespace

base::Result<FieldPath> FieldPath::parse(std::string_view text, const Dialect& dialect) {
  text = base::trim(text);
  FieldPath path;
  path.text_ = text;
  const std::size_t bracket = text.find('[');
  auto parsed = path.parse_steps(text.substr(0, bracket), dialect);
  if (parsed && bracket != std::string_view::npos) parsed = path.parse_range(text.substr(bracket));
  if (!parsed) return base::fail(parsed);
  return path;
}

bool FieldPath::overlaps(const FieldPath& other) const {
  const auto [mine, theirs] =
      std::ranges::mismatch(steps_, other.steps_, {}, &Step::key, &Step::key);
  const bool has_more = mine != steps_.end();
  if (field_ != other.field_ || (has_more && theirs != other.steps_.end())) return false;
  if (has_more || theirs != other.steps_.end() || first_ == 0 || other.first_ == 0) return true;
  return first_ <= other.first_ ? other.first_ - first_ < count_
                                : first_ - other.first_ < other.count_;
}

base::Result<> FieldPath::parse_steps(std::string_view text, const Dialect& dialect) {
  std::size_t end = text.find('.');
  const auto number = base::parse_digits(text.substr(0, end)).value_or(0);
  if (number < first_field || number > last_field) {
    return bad_path("a path starts with a field from 2 to 128, as in 48.63, 55.9F26 or 63[1-9]");
  }
  field_ = static_cast<int>(number);
  const FieldSpec* spec = dialect.find(field_);
  if (spec == nullptr) return bad_path(fmt::format("the dialect has no field {}", field_));
  type_ = spec->format.type;

  std::shared_ptr<const Layout> layout = spec->layout;
  while (end != std::string_view::npos) {
    const std::string_view parent = text.substr(0, end);
    if (!layout) return bad_path(fmt::format("the dialect gives {} no subfields", parent));
    end = text.find('.', parent.size() + 1);
    const std::string_view name = text.substr(0, end).substr(parent.size() + 1);
    const auto key = layout->key_of(name);
    spec = key ? layout->find(*key) : nullptr;
    const bool ber = layout->kind == LayoutKind::ber_tlv;
    if (!key || (spec == nullptr && !ber && layout->kind != LayoutKind::tlv)) {
      return bad_path(fmt::format("{} has no subfield \"{}\"", parent, base::printable(name)));
    }
    steps_.push_back({layout, *key});
    if (spec != nullptr) type_ = spec->format.type;
    if (!ber || !is_template(*key)) layout = spec != nullptr ? spec->layout : nullptr;
  }
  return {};
}

base::Result<> FieldPath::parse_range(std::string_view text) {
  const std::string_view inside = text.ends_with(']') ? text.substr(1, text.size() - 2) : "";
  const std::size_t dash = inside.find('-');
  const std::string_view last_text = dash == inside.npos ? inside : inside.substr(dash + 1);
  first_ = base::parse_digits(inside.substr(0, dash)).value_or(0);
  const std::size_t last =
      last_text.empty() ? max_message_bytes : base::parse_digits(last_text).value_or(0);
  if (first_ == 0 || last < first_) {
    return bad_path("a range counts from 1, and looks like [8], [1-9] or [3-]");
  }
  count_ = last - first_ + 1;
  return {};
}

std::optional<std::string_view> FieldPath::find(const Message& message, Scratch& scratch) const {
  if (!message.has(field_)) return std::nullopt;
  std::string_view value = message.get(field_);
  std::span<char> spare = scratch;
  for (const Step& step : steps_) {
    const auto inner = find_subfield(*step.layout, step.key, value, spare);
    if (!inner) return std::nullopt;
    value = *inner;
  }
  if (first_ == 0) return value;
  if (first_ > value.size()) return std::nullopt;
  return value.substr(first_ - 1, count_);
}

}  // namespace iso8583
