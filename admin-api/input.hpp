#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "admin-api/outcome.hpp"
#include "base/currency.hpp"
#include "base/id.hpp"
#include "base/time.hpp"

namespace admin_api {

class Input;

/// One place in a JSON body or a query. It points into its Input.
///
/// Reading never fails. A bad value is noted as a fault and, like an absent or null one, reads as
/// zero or empty, so a route reads all its fields in a row and the caller hears of every fault.
class Field {
 public:
  /// A member of this object. A member that nobody asks for is a fault.
  [[nodiscard]] Field required(std::string_view name) const;
  [[nodiscard]] Field optional(std::string_view name) const;
  /// Whether this object has the member, even as null, which in a PATCH clears a setting.
  [[nodiscard]] bool mentions(std::string_view name) const;
  [[nodiscard]] std::vector<Field> items(std::size_t max_items) const;

  /// Whether it was given.
  explicit operator bool() const { return value_ != nullptr; }
  /// Whether it is absent, or text with nothing in it, as a form sends a field left empty.
  [[nodiscard]] bool is_blank() const;
  [[nodiscard]] bool is_text() const { return value_ != nullptr && value_->is_string(); }

  /// At least one byte, and no control character.
  [[nodiscard]] std::string text(std::size_t max_bytes) const;
  /// As it is, with any line endings.
  [[nodiscard]] std::string lines(std::size_t max_bytes) const;
  /// Text that is stored in the clear, so it must not look like a card number.
  [[nodiscard]] std::string label(std::size_t max_bytes) const;
  /// The bytes that at most `max_bytes` of base64 stand for.
  [[nodiscard]] std::string base64(std::size_t max_bytes) const;
  /// Passes the text to `parser`, and notes its error here.
  [[nodiscard]] std::string parsed(
      std::size_t max_bytes,
      const std::function<base::Result<std::string>(std::string_view)>& parser) const;
  /// See base::is_slug.
  [[nodiscard]] std::string slug() const;
  [[nodiscard]] std::int64_t integer(std::int64_t least, std::int64_t most) const;
  /// Minor units, from 1 to base::max_amount.
  [[nodiscard]] std::int64_t amount() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] base::Currency currency() const;
  [[nodiscard]] base::Instant instant() const;
  /// Such as 2026-03-14, with no time. Empty if it is absent or bad.
  [[nodiscard]] std::optional<base::Date> date() const;

  template <class IdType>
  [[nodiscard]] IdType id() const {
    return {id_number(prefix_of(IdType{}))};
  }

  /// One of `choices`, by its `name_of`.
  template <class Enum>
  [[nodiscard]] std::optional<Enum> one_of(std::initializer_list<Enum> choices) const {
    std::vector<std::string_view> names;
    for (const Enum choice : choices) names.push_back(name_of(choice));
    const auto place = place_among(names);
    return place ? std::optional(choices.begin()[*place]) : std::nullopt;
  }

  /// For an enum whose zero is "not stated", and whose next two values have these names.
  template <class Enum>
  [[nodiscard]] Enum either(std::string_view first, std::string_view second) const {
    return static_cast<Enum>(number_among(first, second));
  }

  /// Notes a fault here, unless there is one already.
  void refuse(std::string message, std::string_view code = "INVALID_VALUE") const;

 private:
  friend class Input;
  Field(Input& input, const Json* value, std::string place)
      : input_(&input), value_(value), place_(std::move(place)) {}

  template <class Tag>
  static std::string_view prefix_of(base::Id<Tag> /*id*/) {
    return Tag::prefix;
  }
  [[nodiscard]] std::uint64_t id_number(std::string_view prefix) const;
  [[nodiscard]] std::optional<std::size_t> place_among(
      const std::vector<std::string_view>& names) const;
  [[nodiscard]] int number_among(std::string_view first, std::string_view second) const;
  [[nodiscard]] std::optional<std::string_view> string() const;

  Input* input_;
  const Json* value_;
  std::string place_;
};

/// A body or a query, with what has been read of it and what was wrong. One thread at a time.
class Input {
 public:
  static constexpr std::size_t max_faults = 100;

  enum class Source {
    body,
    query,  ///< Numbers and booleans come as text.
  };

  Input(Json document, Source source, base::PublicIds ids);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  [[nodiscard]] Field root() { return {*this, &document_, ""}; }
  /// Keeps the first fault of each field.
  void add(Fault fault);
  /// Call it once all fields are read. It adds the members that nobody asked for.
  [[nodiscard]] std::vector<Fault> finish();

 private:
  friend class Field;

  Json document_;
  Source source_;
  base::PublicIds ids_;
  std::map<std::string, const JsonObject*> opened_;  ///< By place.
  std::vector<const Json*> asked_for_;
  std::vector<Fault> faults_;
};

}  // namespace admin_api
