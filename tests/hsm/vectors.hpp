#pragma once

#include <boost/json/parse.hpp>
#include <fstream>

#include "base/text.hpp"
#include "hsm/chip_data.hpp"

namespace hsm {

inline std::string unhex(std::string_view hex) { return base::from_hex(hex).value_or("bad hex"); }

/// A line of data/vectors.jsonl.
struct Vector {
  std::string line;
  boost::json::object values;

  /// Empty if it is absent or null.
  [[nodiscard]] std::string text(std::string_view name) const {
    const auto* value = values.if_contains(name);
    return value != nullptr && value->is_string() ? std::string(value->get_string()) : "";
  }
  [[nodiscard]] std::string bytes(std::string_view name) const { return unhex(text(name)); }
  [[nodiscard]] std::uint8_t small(std::string_view name) const {
    const auto& value = values.at(name);
    return static_cast<std::uint8_t>(value.is_string() ? std::stoi(text(name)) : value.as_int64());
  }
  [[nodiscard]] ChipData chip() const {
    ChipData data;
    for (const auto& [tag, value] : values.at("tags").as_object()) {
      data.take(static_cast<std::uint32_t>(std::stoul(tag, nullptr, 16)), unhex(value.as_string()));
    }
    return data;
  }
  [[nodiscard]] CryptogramScheme scheme() const {
    using enum CryptogramScheme;
    for (const auto known : {visa_cvn10, visa_cvn18, mc_cvn10, mc_cvn14}) {
      if (text("op").ends_with(name_of(known))) return known;
    }
    return none;
  }
};

/// Those whose op starts so.
inline std::vector<Vector> vectors(std::string_view op = "") {
  std::ifstream file(HOLDFAST_SOURCE_DIR "/tests/hsm/data/vectors.jsonl");
  std::vector<Vector> found;
  for (std::string line; std::getline(file, line);) {
    Vector vector{line, boost::json::parse(line).as_object()};
    if (vector.text("op").starts_with(op)) found.push_back(std::move(vector));
  }
  if (found.empty()) throw std::runtime_error("no such vectors");
  return found;
}

}  // namespace hsm
