#include "iso8583/tlv.hpp"

#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "iso8583/wire.hpp"

namespace iso8583 {
namespace {

constexpr unsigned template_bit = 0x20;
constexpr unsigned long_tag_bits = 0x1F;
constexpr unsigned more_bit = 0x80;
constexpr std::size_t max_length_bytes = 4;

std::size_t size_in_bytes(std::uint64_t number) {
  return std::max<std::size_t>(1, static_cast<std::size_t>(71 - std::countl_zero(number)) / 8);
}

void append_number(std::string& out, std::uint64_t number) {
  const std::size_t size = size_in_bytes(number);
  out.resize(out.size() + size);
  wire::write_big_endian(number, size, &out[out.size() - size]);
}

base::Result<Tag, FaultKind> take_tag(std::string_view& rest) {
  Tag tag = 0;
  for (std::size_t size = 1; size <= sizeof(Tag); ++size) {
    if (rest.empty()) return tl::unexpected(FaultKind::truncated);
    const unsigned byte = static_cast<unsigned char>(rest.front());
    rest.remove_prefix(1);
    tag = tag << 8U | byte;
    const bool more = size == 1 ? (byte & long_tag_bits) == long_tag_bits : byte >= more_bit;
    if (!more) return tag;
  }
  return tl::unexpected(FaultKind::bad_tag);
}

base::Result<std::size_t, FaultKind> take_length(std::string_view& rest) {
  if (rest.empty()) return tl::unexpected(FaultKind::truncated);
  const std::size_t first = static_cast<unsigned char>(rest.front());
  rest.remove_prefix(1);
  if (first < more_bit) return first;
  const std::size_t size = first - more_bit;
  if (size == 0 || size > max_length_bytes) return tl::unexpected(FaultKind::bad_length_prefix);
  if (rest.size() < size) return tl::unexpected(FaultKind::truncated);
  const std::size_t length = wire::read_big_endian(rest.substr(0, size));
  rest.remove_prefix(size);
  return length;
}

/// Walks depth first until it meets `wanted`. Offsets count from the start of `whole`.
[[gnu::flatten]] Parsed<std::optional<std::string_view>> search(std::string_view bytes,
                                                                std::optional<Tag> wanted,
                                                                std::string_view whole,
                                                                std::size_t depth) {
  const auto start = static_cast<std::size_t>(bytes.data() - whole.data());
  if (depth > max_tlv_depth) return fault(FaultKind::too_deep, Fault::end, start);
  for (TlvReader reader(bytes); !reader.done();) {
    const auto element = reader.next();
    if (!element) return fault(element.error().kind, Fault::end, start + element.error().offset);
    if (element->tag == wanted) return element->value;
    if (!is_template(element->tag)) continue;
    const auto inner = search(element->value, wanted, whole, depth + 1);
    if (!inner || *inner) return inner;
  }
  return std::nullopt;
}

}  // namespace

bool is_template(Tag tag) { return (tag >> (8 * (size_in_bytes(tag) - 1)) & template_bit) != 0; }

std::optional<Tag> parse_tag(std::string_view hex) {
  const std::string bytes = base::from_hex(hex).value_or("");
  std::string_view rest = bytes;
  const auto tag = take_tag(rest);
  if (!tag || *tag == 0 || !rest.empty()) return std::nullopt;
  return *tag;
}

std::string format_tag(Tag tag) {
  std::string bytes;
  append_number(bytes, tag);
  return base::to_hex(bytes);
}

void TlvReader::skip_padding() {
  while (at_ < bytes_.size() && bytes_[at_] == '\0') ++at_;
}

[[gnu::flatten]] Parsed<Tlv> TlvReader::next() {
  const std::size_t start = std::exchange(at_, bytes_.size());
  std::string_view rest = bytes_.substr(start);
  const auto tag = take_tag(rest);
  if (!tag) return fault(tag.error(), Fault::end, start);
  const auto length = take_length(rest);
  if (!length) return fault(length.error(), Fault::end, start);
  if (*length > rest.size()) return fault(FaultKind::truncated, Fault::end, start);
  at_ -= rest.size() - *length;
  skip_padding();
  return Tlv{*tag, rest.substr(0, *length)};
}

Parsed<> check_tlv(std::string_view bytes) {
  const auto walked = search(bytes, std::nullopt, bytes, 0);
  if (!walked) return base::fail(walked);
  return {};
}

std::optional<std::string_view> find_tag(std::string_view bytes, Tag tag) {
  return search(bytes, tag, bytes, 0).value_or(std::nullopt);
}

void append_tlv(std::string& out, Tag tag, std::string_view value) {
  append_number(out, tag);
  if (value.size() >= more_bit) out += static_cast<char>(more_bit + size_in_bytes(value.size()));
  append_number(out, value.size());
  out += value;
}

}  // namespace iso8583
