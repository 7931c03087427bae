#include "chain/evm/rlp.hpp"

#include <algorithm>
#include <utility>

namespace chain::rlp {
namespace {

constexpr std::size_t longest_short = 55;

std::string significant_bytes(const Word& value) {
  const std::string_view all = bytes_of(value);
  return std::string(all.substr(std::min(all.find_first_not_of('\0'), all.size())));
}

std::string with_length(unsigned first_byte, std::string_view content) {
  const bool is_short = content.size() <= longest_short;
  const std::string length = is_short ? "" : significant_bytes(word_of(content.size()));
  const std::size_t added = is_short ? content.size() : longest_short + length.size();
  return (static_cast<char>(first_byte + added) + length).append(content);
}

}  // namespace

std::string bytes(std::string_view content) {
  const bool is_itself = content.size() == 1 && static_cast<unsigned char>(content[0]) < 0x80;
  return is_itself ? std::string(content) : with_length(0x80, content);
}

std::string number(const Word& value) { return bytes(significant_bytes(value)); }

std::string number(std::uint64_t value) { return number(word_of(value)); }

std::string list(std::string_view items) { return with_length(0xC0, items); }

std::optional<std::vector<std::string_view>> split(std::string_view encoded) {
  std::vector<std::string_view> contents;
  while (!encoded.empty()) {
    const unsigned first = static_cast<unsigned char>(encoded[0]);
    std::size_t start = first < 0x80 ? 0 : 1;
    std::size_t size = first < 0x80 ? 1 : first & 0x3FU;
    if (size > longest_short) {
      start += std::exchange(size, 0) - longest_short;
      for (const char byte : encoded.substr(1, start - 1))
        size = size << 8U | static_cast<unsigned char>(byte);
    }
    if (start > encoded.size() || size > encoded.size() - start) return std::nullopt;
    contents.push_back(encoded.substr(start, size));
    encoded.remove_prefix(start + size);
  }
  return contents;
}

}  // namespace chain::rlp
