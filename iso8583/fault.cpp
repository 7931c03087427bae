#include "iso8583/fault.hpp"

#include <fmt/core.h>

namespace iso8583 {
namespace {

struct Wording {
  std::string_view name;
  std::string_view cause;
};

Wording wording(FaultKind kind) {
  using enum FaultKind;
  switch (kind) {
    case truncated: return {"truncated", "the data ends too soon"};
    case bad_character: return {"bad-character", "it has a character that its format forbids"};
    case bad_length_prefix: return {"bad-length-prefix", "the length prefix is not a valid length"};
    case over_length: return {"over-length", "it is longer than allowed"};
    case under_length: return {"under-length", "it is shorter than its fixed length"};
    case undefined_field: return {"undefined-field", "the dialect does not define it"};
    case trailing_bytes: return {"trailing-bytes", "bytes follow the last field"};
    case bad_tag: return {"bad-tag", "a tag is malformed"};
    case too_deep: return {"too-deep", "templates are nested too deeply"};
  }
  return {};
}

}  // namespace

std::string_view name_of(FaultKind kind) { return wording(kind).name; }

std::string_view Fault::cause() const { return wording(kind).cause; }

std::string Fault::field_name() const {
  if (field == mti) return "mti";
  if (field == bitmap) return "bitmap";
  if (field == end) return "end";
  return std::to_string(field);
}

std::string Fault::text() const {
  return fmt::format("{}{} at offset {}: {}", field > bitmap ? "field " : "", field_name(), offset,
                     cause());
}

}  // namespace iso8583
