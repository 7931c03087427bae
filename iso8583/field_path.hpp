#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "iso8583/dialect.hpp"
#include "iso8583/message.hpp"
#include "iso8583/subfields.hpp"

namespace iso8583 {

/// A place in a message: a field ("63"), a subfield or tag ("48.63", "55.9F26", "127.2"), or some
/// characters of either, counted from 1 ("63[1-9]", "60[8]", "62[3-]").
///
/// It keeps what it needs of its dialect, and any number of threads may use one.
class FieldPath {
 public:
  /// Fails, with an empty place, if the text is malformed or the dialect has no such subfield.
  [[nodiscard]] static base::Result<FieldPath> parse(std::string_view text, const Dialect& dialect);

  /// The value, which points into `message` or `scratch`. Empty if it is absent, or lies behind a
  /// malformed subfield: `check_subfields` tells which. A range gives the part of it that exists,
  /// and nothing if the value ends before the range begins. Never allocates.
  [[nodiscard]] std::optional<std::string_view> find(const Message& message,
                                                     Scratch& scratch) const;

  /// The number that the path starts with.
  [[nodiscard]] int field() const { return field_; }
  [[nodiscard]] bool is_whole_field() const { return steps_.empty() && first_ == 0; }
  /// Whether both could find some of the same bytes.
  [[nodiscard]] bool overlaps(const FieldPath& other) const;
  /// The type of what it finds.
  [[nodiscard]] FieldType type() const { return type_; }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  struct Step {
    std::shared_ptr<const Layout> layout;
    std::uint32_t key = 0;
  };

  FieldPath() = default;
  base::Result<> parse_steps(std::string_view text, const Dialect& dialect);
  base::Result<> parse_range(std::string_view text);

  int field_ = 0;
  FieldType type_ = FieldType::text;
  std::vector<Step> steps_;
  std::size_t first_ = 0;  ///< Zero without a range.
  std::size_t count_ = std::string_view::npos;
  std::string text_;
};

}  // namespace iso8583
