#include "tests/iso8583/support.hpp"

#include <boost/json.hpp>
#include <fstream>
#include <stdexcept>

#include "base/text.hpp"

namespace iso8583 {
namespace {

template <class T, class E>
T or_throw(base::Result<T, E> result) {
  if (!result) throw std::runtime_error(result.error().text());
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

Sample sample_of(const boost::json::object& line) {
  const auto text = [&](std::string_view key) {
    return line.contains(key) ? std::string(line.at(key).as_string()) : "";
  };
  Sample sample{text("dialect"), text("name"), bytes(text("hex")), text("mti"), {},
                text("field"),   text("error")};
  if (!line.contains("fields")) return sample;
  for (const auto& [key, value] : line.at("fields").as_object()) {
    const int field = std::stoi(std::string(key));
    const bool binary = FieldSet{52, 55, 64, 96, 128}.contains(field) ||
                        (field == 53 && sample.dialect == "iso93-ascii");
    sample.fields[field] = binary ? bytes(value.as_string()) : std::string(value.as_string());
  }
  return sample;
}

}  // namespace

const Dialect& builtin(const std::string& name) {
  static std::map<std::string, Dialect> loaded;
  if (!loaded.contains(name)) loaded.emplace(name, or_throw(load_dialect(name)));
  return loaded.at(name);
}

Dialect dialect_of(std::string_view toml) { return or_throw(parse_dialect(toml, "test.toml")); }

Dialect ascii_with(std::string_view fields) {
  return dialect_of("extends = 'iso87-ascii'\n[fields]\n" + std::string(fields));
}

std::string bytes(std::string_view hex) {
  std::string digits(hex);
  std::erase(digits, ' ');
  auto result = base::from_hex(digits);
  if (!result) throw std::runtime_error("not hex: " + digits);
  return *result;
}

std::string encoded(const Dialect& dialect, const Message& message) {
  std::string wire;
  or_throw(encode(dialect, message, wire));
  return wire;
}

Message decoded(const Dialect& dialect, std::string_view wire) {
  Message message;
  or_throw(decode(dialect, wire, message));
  return message;
}

Fault fault_of(const Parsed<>& result) {
  if (result) throw std::runtime_error("a fault was expected");
  return result.error();
}

Fault decode_fault(const Dialect& dialect, std::string_view wire) {
  Message message;
  return fault_of(decode(dialect, wire, message));
}

Fault encode_fault(const Dialect& dialect, const Message& message) {
  std::string wire;
  return fault_of(encode(dialect, message, wire));
}

Message message_of(std::string_view mti, const Fields& fields) {
  Message message;
  message.set_mti(mti);
  for (const auto& [field, value] : fields) message.set(field, value);
  return message;
}

Fields fields_of(const Message& message) {
  Fields fields;
  for (const int field : message.fields()) fields[field] = message.get(field);
  return fields;
}

std::vector<Sample> read_samples(const std::string& file_name) {
  std::ifstream file(HOLDFAST_SOURCE_DIR "/tests/iso8583/data/" + file_name);
  std::vector<Sample> samples;
  for (std::string line; std::getline(file, line);) {
    samples.push_back(sample_of(boost::json::parse(line).as_object()));
  }
  return samples;
}

Sample vector_named(std::string_view dialect, std::string_view name) {
  for (const Sample& sample : read_samples("vectors.jsonl")) {
    if (sample.dialect == dialect && sample.name == name) return sample;
  }
  throw std::runtime_error("no such vector");
}

}  // namespace iso8583
