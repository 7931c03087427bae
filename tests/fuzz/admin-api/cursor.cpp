#include "admin-api/cursor.hpp"

#include <cstring>

#include "base/invariant.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace admin_api;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  // Under this key any well-formed cursor that starts with sixteen a's is genuine.
  const auto weak = [](std::string_view) { return std::uint64_t{0}; };
  if (const auto words = parse_cursor(text, weak)) {
    base::invariant(format_cursor(*words, weak) == text, "a cursor has one spelling");
  }

  std::vector<std::uint64_t> words(std::min(size / 8, max_cursor_words));
  if (words.empty()) return 0;
  std::memcpy(words.data(), data, words.size() * 8);
  const auto mac = [](std::string_view bytes) { return std::hash<std::string_view>()(bytes); };
  const std::string cursor = format_cursor(words, mac);
  base::invariant(parse_cursor(cursor, mac) == words, "a cursor reads back");
  base::invariant(!parse_cursor(cursor, weak), "another list refuses it");
  return 0;
}
