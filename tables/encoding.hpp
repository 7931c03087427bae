#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>

#include "base/id.hpp"
#include "base/inline_string.hpp"
#include "base/money.hpp"
#include "tables/bytes.hpp"

// The stored form of values. A record is a struct with
//   static auto fields(auto& self) { return std::tie(self.a, self.b); }
// It is stored as one bit for each field that is not zero or empty, then those fields. So a record
// gains a field by adding it at the end, with zero meaning what its absence meant. Never reorder or
// remove a field, or renumber an enum.
namespace tables {

template <class T>
concept Record = requires(T& record) { T::fields(record); };

namespace shape {

template <class T>
inline constexpr bool id = false;
template <class Tag>
inline constexpr bool id<base::Id<Tag>> = true;

template <class T>
inline constexpr bool inline_string = false;
template <std::size_t N>
inline constexpr bool inline_string<base::InlineString<N>> = true;

template <class T>
inline constexpr bool digest = false;
template <std::size_t N>
inline constexpr bool digest<std::array<char, N>> = true;

template <class T>
concept Text = std::is_same_v<T, std::string> || inline_string<T>;
template <class T>
concept Time = requires(T time) { time.time_since_epoch(); };
template <class T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;
template <class T>
concept List = !Text<T> && requires(T list) { list.emplace_back(); };
template <class T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T> || id<T> || Time<T>;

template <Number T>
constexpr std::uint64_t to_number(T value) {
  if constexpr (id<T>) {
    return value.number;
  } else if constexpr (Time<T>) {
    return to_number(static_cast<std::int64_t>(value.time_since_epoch().count()));
  } else if constexpr (std::is_signed_v<T>) {  // Zigzag, so that small debits stay short.
    const auto wide = static_cast<std::int64_t>(value);
    return static_cast<std::uint64_t>(wide) << 1U ^ static_cast<std::uint64_t>(wide >> 63);
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

template <Number T>
constexpr T from_number(std::uint64_t number) {
  if constexpr (id<T>) {
    return T{number};
  } else if constexpr (Time<T>) {
    return T(typename T::duration(from_number<typename T::rep>(number)));
  } else if constexpr (std::is_signed_v<T>) {
    return static_cast<T>(number >> 1U ^ (0 - (number & 1U)));
  } else {
    return static_cast<T>(number);
  }
}

template <class T>
std::string_view to_bytes(const T& value) {
  if constexpr (inline_string<T>) {
    return value.view();
  } else {
    return {value.data(), value.size()};
  }
}

template <class T>
auto fields_of(T& record) {
  if constexpr (std::is_same_v<std::remove_const_t<T>, base::Money>) {
    return std::tie(record.minor_units, record.currency);
  } else {
    return std::remove_const_t<T>::fields(record);
  }
}

template <class T, class Visit>
void each_field(T& record, Visit visit) {
  std::apply([&](auto&... field) { (visit(field), ...); }, fields_of(record));
}

template <class T>
bool is_present(const T& value) {
  if constexpr (Number<T>) {
    return to_number(value) != 0;
  } else if constexpr (Text<T> || List<T>) {
    return !value.empty();
  } else if constexpr (digest<T>) {
    return value != T{};
  } else if constexpr (Optional<T>) {
    return value.has_value();
  } else {
    return std::apply([](const auto&... field) { return (is_present(field) || ...); },
                      fields_of(value));
  }
}

template <class T>
std::uint64_t present_fields(const T& record) {
  static_assert(std::tuple_size_v<decltype(fields_of(record))> < 64);
  std::uint64_t bits = 0;
  unsigned place = 0;
  each_field(record,
             [&](const auto& field) { bits |= std::uint64_t{is_present(field)} << place++; });
  return bits;
}

/// Zero, even where the type's own default is something else.
template <class T>
void clear(T& value) {
  if constexpr (Record<T>) {
    each_field(value, [](auto& field) { clear(field); });
  } else {
    value = T{};
  }
}

}  // namespace shape

template <class T>
void encode(Buffer& out, const T& value) {
  if constexpr (shape::Number<T>) {
    out.put_number(shape::to_number(value));
  } else if constexpr (shape::Text<T>) {
    out.put_number(shape::to_bytes(value).size());
    out.put_bytes(shape::to_bytes(value));
  } else if constexpr (shape::digest<T>) {
    out.put_bytes(shape::to_bytes(value));
  } else if constexpr (shape::List<T>) {
    out.put_number(value.size());
    for (const auto& item : value) encode(out, item);
  } else if constexpr (shape::Optional<T>) {
    if (value) encode(out, *value);  // Its record's bit says whether it is there.
  } else {
    std::uint64_t bits = shape::present_fields(value);
    out.put_number(bits);
    shape::each_field(value, [&](const auto& field) {
      if (bits & 1U) encode(out, field);
      bits >>= 1U;
    });
  }
}

/// Throws Damaged.
template <class T>
void decode(Source& in, T& value) {
  if constexpr (shape::Number<T>) {
    value = shape::from_number<T>(in.take_number());
  } else if constexpr (shape::Text<T>) {
    value = T(in.take_part());
  } else if constexpr (shape::digest<T>) {
    in.take_bytes(value.size()).copy(value.data(), value.size());
  } else if constexpr (shape::List<T>) {
    value.clear();
    for (auto items = in.take_number(); items > 0; --items) decode(in, value.emplace_back());
  } else if constexpr (shape::Optional<T>) {
    typename T::value_type held{};
    decode(in, held);
    value = std::move(held);
  } else {
    std::uint64_t bits = in.take_number();
    shape::each_field(value, [&](auto& field) {
      bits & 1U ? decode(in, field) : shape::clear(field);
      bits >>= 1U;
    });
    Source::expect(bits == 0, "a record has fields that only a later release knows");
  }
}

template <class T>
[[nodiscard]] std::string to_bytes(const T& value) {
  Buffer out;
  encode(out, value);
  return std::string(out.view());
}

/// Throws Damaged.
template <class T>
[[nodiscard]] T from_bytes(std::string_view bytes) {
  Source in(bytes);
  T value{};
  decode(in, value);
  Source::expect(in.rest().empty(), "a record is longer than its fields");
  return value;
}

/// A key is a number, a short text, a digest, or a record of those. Its bytes sort by each part in
/// turn: unsigned numbers by value, texts by length and then by content. A key cannot gain fields.
template <class T>
void encode_key(Buffer& out, const T& key) {
  if constexpr (shape::Number<T>) {
    out.put_ordered(shape::to_number(key));
  } else if constexpr (Record<T>) {
    shape::each_field(key, [&](const auto& part) { encode_key(out, part); });
  } else {
    static_assert(shape::inline_string<T> || shape::digest<T>, "a key has a bounded size");
    encode(out, key);
  }
}

template <class T>
void decode_key(Source& in, T& key) {
  if constexpr (shape::Number<T>) {
    key = shape::from_number<T>(in.take_ordered());
  } else if constexpr (Record<T>) {
    shape::each_field(key, [&](auto& part) { decode_key(in, part); });
  } else {
    decode(in, key);
  }
}

}  // namespace tables
