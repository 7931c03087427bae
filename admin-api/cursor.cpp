#include "admin-api/cursor.hpp"

#include <openssl/crypto.h>

namespace admin_api {
namespace {

constexpr std::size_t word_letters = 16;

// Letters and no digits, so that nothing takes a cursor for a card number and masks it.
std::string to_letters(std::uint64_t word) {
  std::string letters(word_letters, 'a');
  for (char& letter : letters) {
    letter = static_cast<char>('a' + (word >> 60U));
    word <<= 4U;
  }
  return letters;
}

std::uint64_t from_letters(std::string_view letters) {
  std::uint64_t word = 0;
  for (const char letter : letters) word = word << 4U | (static_cast<unsigned>(letter - 'a') & 15U);
  return word;
}

std::uint64_t mask_of(std::string_view tag, std::size_t place, CursorMac mac) {
  return mac(std::string("mask ").append(tag).append(to_letters(place)));
}

}  // namespace

// A tag over all the words, then each word under a mask that comes from the tag.
std::string format_cursor(const std::vector<std::uint64_t>& words, CursorMac mac) {
  std::string clear = "tag ";
  for (const std::uint64_t word : words) clear += to_letters(word);
  const std::string tag = to_letters(mac(clear));
  std::string text = tag;
  for (std::size_t i = 0; i < words.size(); ++i)
    text += to_letters(words[i] ^ mask_of(tag, i, mac));
  return text;
}

std::optional<std::vector<std::uint64_t>> parse_cursor(std::string_view text, CursorMac mac) {
  const std::size_t parts = text.size() / word_letters;
  if (text.size() % word_letters != 0 || parts < 2 || parts > 1 + max_cursor_words) return {};
  std::vector<std::uint64_t> words(parts - 1);
  for (std::size_t i = 0; i < words.size(); ++i) {
    words[i] = from_letters(text.substr((1 + i) * word_letters, word_letters)) ^
               mask_of(text.substr(0, word_letters), i, mac);
  }
  const std::string expected = format_cursor(words, mac);
  if (CRYPTO_memcmp(text.data(), expected.data(), text.size()) != 0) return {};
  return words;
}

}  // namespace admin_api
