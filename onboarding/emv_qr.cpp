#include "onboarding/emv_qr.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace onboarding::emv_qr {
namespace {

constexpr std::string_view version_field = "000201";
constexpr std::string_view crc_head = "6304";
constexpr std::size_t crc_digits = 4;
constexpr int version_tag = 0;
constexpr int crc_tag = 63;

tl::unexpected<base::Error> bad_tag(int tag, std::string why) {
  return base::fail(base::ErrorCode::invalid_format, fmt::format("tag {:02}", tag), std::move(why));
}

tl::unexpected<base::Error> bad_code(std::string why) {
  return base::fail(base::ErrorCode::invalid_format, "", std::move(why));
}

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

std::size_t characters_in(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

/// All of it, if it has fewer.
std::string_view first_characters(std::string_view text, std::size_t count) {
  std::size_t end = 0;
  while (end < text.size() && (!starts_character(text[end]) || count-- > 0)) ++end;
  return text.substr(0, end);
}

/// CRC-16 with the polynomial 0x1021, from 0xFFFF.
std::string crc_of(std::string_view bytes) {
  unsigned crc = 0xFFFF;
  for (const char byte : bytes) {
    crc ^= unsigned{static_cast<unsigned char>(byte)} << 8U;
    for (int bit = 0; bit < 8; ++bit) {
      crc = ((crc << 1U) ^ ((crc & 0x8000U) != 0 ? 0x1021U : 0U)) & 0xFFFFU;
    }
  }
  return fmt::format("{:04X}", crc);
}

base::Result<> check_size(std::string_view payload) {
  if (characters_in(payload) <= max_characters) return {};
  return base::fail(base::ErrorCode::limit_exceeded, "",
                    fmt::format("a code may have {} characters", max_characters));
}

}  // namespace

base::Result<std::string> join(const Fields& fields) {
  std::string text;
  for (const auto& [tag, value] : fields) {
    const std::size_t length = characters_in(value);
    if (tag < 0 || tag > 99) return bad_tag(tag, "is not of two digits");
    if (!base::is_utf8(value) || length == 0 || length > 99) {
      return bad_tag(tag, "must be 1 to 99 characters of UTF-8");
    }
    text += fmt::format("{:02}{:02}{}", tag, length, value);
  }
  return text;
}

base::Result<Fields> split(std::string_view text) {
  if (!base::is_utf8(text)) return bad_code("it is not UTF-8");
  Fields fields;
  while (!text.empty()) {
    const auto head = text.size() >= 4 ? base::parse_digits(text.substr(0, 4)) : std::nullopt;
    if (!head) return bad_code("a field does not begin with a tag and a length");
    const auto tag = static_cast<int>(*head / 100);
    const std::size_t length = *head % 100;
    const std::string_view value = first_characters(text.substr(4), length);
    if (length == 0 || characters_in(value) < length) return bad_tag(tag, "is empty or cut short");
    if (!fields.emplace(tag, value).second) return bad_tag(tag, "comes twice");
    text.remove_prefix(4 + value.size());
  }
  return fields;
}

base::Result<std::string> encode(Fields fields) {
  fields.erase(version_tag);
  fields.erase(crc_tag);
  const auto body = join(fields);
  if (!body) return base::fail(body);
  std::string payload = fmt::format("{}{}{}", version_field, *body, crc_head);
  payload += crc_of(payload);
  return check_size(payload).map([&] { return payload; });
}

base::Result<Fields> decode(std::string_view payload) {
  if (const auto fits = check_size(payload); !fits) return base::fail(fits);
  if (!payload.starts_with(version_field)) return bad_code("it is not a merchant's payment code");
  const std::string_view covered = payload.substr(0, payload.size() - crc_digits);
  if (!covered.ends_with(crc_head)) return bad_tag(crc_tag, "is not at the end");
  if (base::to_upper(payload.substr(covered.size())) != crc_of(covered)) {
    return bad_tag(crc_tag, "the CRC is wrong, so the code was changed or misread");
  }
  auto fields = split(covered.substr(0, covered.size() - crc_head.size()));
  if (!fields) return fields;
  if (fields->contains(crc_tag)) return bad_tag(crc_tag, "comes twice");
  fields->erase(version_tag);
  return fields;
}

}  // namespace onboarding::emv_qr
