#pragma once

#include <fmt/core.h>

#include <map>
#include <stdexcept>
#include <string>

#include "iso8583/codec.hpp"

// ISO messages for tests, as plain maps.
namespace test {

/// Field 0 is the MTI. Binary fields are raw bytes.
using Fields = std::map<int, std::string>;

/// `fields` with `changes` applied. An empty value removes its field.
inline Fields with(Fields fields, const Fields& changes) {
  for (const auto& [field, value] : changes) fields[field] = value;
  std::erase_if(fields, [](const auto& entry) { return entry.second.empty(); });
  return fields;
}

inline std::string amount_field(std::int64_t amount) { return fmt::format("{:012}", amount); }

/// A 1987 authorization in MZN, for a card that expires in December 2035.
inline Fields purchase(const std::string& pan, std::int64_t amount, int stan) {
  return {{0, "0100"},
          {2, pan},
          {3, "000000"},
          {4, amount_field(amount)},
          {7, "0314101500"},
          {11, fmt::format("{:06}", stan)},
          {12, "121500"},
          {13, "0314"},
          {14, "3512"},
          {18, "5411"},
          {22, "012"},
          {32, "123456"},
          {37, fmt::format("{:012}", stan)},
          {41, "TERM0001"},
          {42, "MERCHANT0000001"},
          {43, "MERCADO CENTRAL          MAPUTO       MZ"},
          {49, "943"}};
}

inline Fields purchase_1993(const std::string& pan, std::int64_t amount, int stan) {
  return with(purchase(pan, amount, stan), {{0, "1100"},
                                            {12, "260314121500"},
                                            {13, ""},
                                            {18, ""},
                                            {22, "510101511344"},
                                            {24, "100"},
                                            {26, "5411"}});
}

/// A message that names `original` in field 90 or, in the 1993 edition, in field 56.
inline Fields follow_up(const std::string& mti, const Fields& original, int stan) {
  const std::string start = original.at(0) + original.at(11);
  const std::string& acquirer = original.at(32);
  const Fields name =
      mti.starts_with('1')
          ? Fields{{56,
                    fmt::format("{}{}{:02}{}", start, original.at(12), acquirer.size(), acquirer)}}
          : Fields{{90, fmt::format("{}{}{:0>11}{:011}", start, original.at(7), acquirer, 0)}};
  return with(with(original, name), {{0, mti}, {11, fmt::format("{:06}", stan)}});
}

/// A 1987 network management request, such as "301" for an echo.
inline Fields network_request(const std::string& code, int stan) {
  return {{0, "0800"}, {7, "0314101500"}, {11, fmt::format("{:06}", stan)}, {70, code}};
}

inline Fields fields_of(const iso8583::Message& message) {
  Fields fields{{0, std::string(message.mti())}};
  for (const int field : message.fields()) fields[field] = message.get(field);
  return fields;
}

/// Both throw on a fault.
inline std::string pack(const iso8583::Dialect& dialect, const Fields& fields) {
  iso8583::Message message;
  for (const auto& [field, value] : fields) {
    field == 0 ? message.set_mti(value) : message.set(field, value);
  }
  std::string bytes;
  if (auto done = encode(dialect, message, bytes); !done) {
    throw std::runtime_error(done.error().text());
  }
  return bytes;
}

inline Fields unpack(const iso8583::Dialect& dialect, std::string_view bytes) {
  iso8583::Message message;
  if (auto done = decode(dialect, bytes, message); !done) {
    throw std::runtime_error(done.error().text());
  }
  return fields_of(message);
}

}  // namespace test
