#pragma once

#include <map>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "iso8583/codec.hpp"

namespace iso8583 {

inline std::ostream& operator<<(std::ostream& out, const Fault& fault) {
  return out << fault.text();
}

using Fields = std::map<int, std::string>;

/// These throw if they are given what they cannot read, which fails the test.
const Dialect& builtin(const std::string& name);
Dialect dialect_of(std::string_view toml);
/// iso87-ascii, with these lines under [fields].
Dialect ascii_with(std::string_view fields);
/// Spaces are skipped.
std::string bytes(std::string_view hex);
std::string encoded(const Dialect& dialect, const Message& message);
Message decoded(const Dialect& dialect, std::string_view wire);
Fault fault_of(const Parsed<>& result);
Fault decode_fault(const Dialect& dialect, std::string_view wire);
Fault encode_fault(const Dialect& dialect, const Message& message);

Message message_of(std::string_view mti, const Fields& fields);
Fields fields_of(const Message& message);

/// A line of data/vectors.jsonl or data/malformed.jsonl.
struct Sample {
  std::string dialect;
  std::string name;
  std::string wire;
  std::string mti;
  Fields fields;
  std::string faulty_field;
  std::string fault_kind;
};

std::vector<Sample> read_samples(const std::string& file_name);
Sample vector_named(std::string_view dialect, std::string_view name);

}  // namespace iso8583
