#include "base/csv_text.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>

#include "base/text.hpp"

namespace base {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

/// `before` is all the text that precedes the fault.
tl::unexpected<CsvError> refuse(std::string_view before, std::string_view what) {
  std::size_t line = 1;
  for (std::size_t at = 0; at < before.size(); ++at) {
    if (before[at] == '\r' || (before[at] == '\n' && (at == 0 || before[at - 1] != '\r'))) ++line;
  }
  return tl::unexpected(CsvError{line, "", fmt::format("{}; save it as CSV UTF-8", what)});
}

const char* foreign_format(std::string_view bytes) {
  constexpr std::array<std::pair<std::string_view, const char*>, 6> signatures{{
      {"PK\x03\x04", "an .xlsx or .ods workbook, or a zip archive"},
      {"\xD0\xCF\x11\xE0", "an .xls workbook, or a workbook with a password"},
      {"\x1F\x8B", "compressed with gzip"},
      {"%PDF-", "a PDF document"},
      {"<?xml", "an XML document"},
      {"<html", "a web page"},
  }};
  for (const auto& [signature, name] : signatures) {
    if (bytes.starts_with(signature)) return name;
  }
  return nullptr;
}

/// Null unless the characters are wider than a byte.
const char* wide_encoding(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  if (bytes.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF")) return "UTF-16BE";
  // Without a mark, digits and separators show as zeros in every other byte.
  const std::string_view sample = bytes.substr(0, 4096);
  std::array<std::size_t, 2> zeros{};
  for (std::size_t at = 0; at < sample.size(); ++at) zeros[at % 2] += sample[at] == '\0' ? 1U : 0U;
  const auto [even, odd] = zeros;
  if (std::max(even, odd) * 8 <= sample.size() || std::min(even, odd) * 4 > std::max(even, odd)) {
    return nullptr;
  }
  return odd > even ? "UTF-16LE" : "UTF-16BE";
}

Result<DecodedText, CsvError> convert(std::string_view bytes, const char* encoding) {
  iconv_t opened = ::iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    return refuse("", fmt::format("this system cannot read a file in {}", encoding));
  }
  const std::unique_ptr<void, decltype(&::iconv_close)> converter(opened, ::iconv_close);
  const auto text = std::make_shared<std::string>();
  text->reserve(bytes.size() + bytes.size() / 4);
  char* in = const_cast<char*>(std::data(bytes));  // iconv only reads it.
  std::size_t in_left = bytes.size();
  std::array<char, 65536> chunk{};
  while (in_left > 0) {
    char* out = chunk.data();
    std::size_t out_left = chunk.size();
    const bool failed =
        ::iconv(opened, &in, &in_left, &out, &out_left) == SIZE_MAX && errno != E2BIG;
    text->append(chunk.data(), out);
    if (failed && in_left == 1 && *in == '\x1A') break;  // DOS adds one byte, whatever the width.
    if (failed) return refuse(*text, fmt::format("the file is not valid {} text", encoding));
  }
  return DecodedText{*text, text};
}

/// Tells Windows-1252 from a UTF-8 file that is damaged or has other lines pasted into it.
Result<void, CsvError> check_not_utf8(std::string_view bytes) {
  std::size_t utf8_lines = 0;
  std::size_t other_lines = 0;
  std::size_t first_other = std::string_view::npos;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    if (static_cast<unsigned char>(bytes[at]) < 0x80) continue;
    std::size_t end = at;
    while (end < bytes.size() && bytes[end] != '\n' && bytes[end] != '\r') ++end;
    const bool valid = is_utf8(bytes.substr(at, end - at));
    ++(valid ? utf8_lines : other_lines);
    if (!valid) first_other = std::min(first_other, at);
    at = end;
  }
  // Now and then a line of Windows-1252 is valid UTF-8 by chance.
  if (utf8_lines * 100 < other_lines) return {};
  return refuse(bytes.substr(0, first_other), "the file mixes UTF-8 with another encoding");
}

/// Excel also offers the DOS and Macintosh code pages. Their commonest accented letters are signs
/// or capitals in Windows-1252, which would not follow a small letter.
Result<void, CsvError> check_not_dos_or_mac(std::string_view bytes) {
  constexpr std::string_view telltales = "\x82\x83\x87\x88\x8B\x8E\xA1\xA2\xC6";
  for (std::size_t at = 1; at < bytes.size(); ++at) {
    if (static_cast<unsigned char>(bytes[at]) >= 0x80 &&
        telltales.find(bytes[at]) != std::string_view::npos && bytes[at - 1] >= 'a' &&
        bytes[at - 1] <= 'z') {
      return refuse(bytes.substr(0, at), "the file seems to be in a DOS or Macintosh code page");
    }
  }
  return {};
}

Result<DecodedText, CsvError> to_utf8(std::string_view bytes) {
  if (const char* encoding = wide_encoding(bytes)) return convert(bytes, encoding);
  if (is_utf8(bytes)) return DecodedText{bytes, nullptr};
  if (bytes.substr(0, 4096).find('\0') != std::string_view::npos)
    return refuse("", binary_file_cause);
  if (auto checked = check_not_utf8(bytes); !checked) return fail(checked);
  if (auto checked = check_not_dos_or_mac(bytes); !checked) return fail(checked);
  return convert(bytes, "WINDOWS-1252");
}

constexpr std::array<std::string_view, 11> wide_blanks{"\u00A0", "\u2002", "\u2003", "\u2007",
                                                       "\u2009", "\u200B", "\u200E", "\u200F",
                                                       "\u202F", "\u3000", utf8_mark};

bool is_ascii_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

std::size_t trailing_blank_size(std::string_view text) {
  if (text.empty()) return 0;
  if (static_cast<unsigned char>(text.back()) < 0x80) return is_ascii_blank(text.back()) ? 1 : 0;
  for (const std::string_view blank : wide_blanks) {
    if (text.ends_with(blank)) return blank.size();
  }
  return 0;
}

/// The plain letter for the two bytes of a Latin-1 letter or ordinal sign, or 0.
char plain_letter(unsigned char lead, unsigned char next) {
  constexpr std::string_view from_u00c0 =
      "aaaaaaaceeeeiiiidnoooooxouuuuyts"
      "aaaaaaaceeeeiiiidnoooooxouuuuyty";
  if (lead == 0xC3 && next >= 0x80 && next < 0xC0) return from_u00c0[next - 0x80U];
  if (lead == 0xC2 && (next == 0xBA || next == 0xB0)) return 'o';  // Nº, often typed as N°.
  return lead == 0xC2 && next == 0xAA ? 'a' : '\0';
}

}  // namespace

Result<DecodedText, CsvError> decode_text(std::string_view bytes) {
  if (const char* format = foreign_format(bytes)) {
    return refuse("", fmt::format("the file is {}", format));
  }
  auto decoded = to_utf8(bytes);
  if (!decoded) return decoded;
  std::string_view& text = decoded->utf8;
  while (text.starts_with(utf8_mark)) text.remove_prefix(utf8_mark.size());
  const std::size_t last = text.find_last_not_of("\x1A\r\n\0"sv);
  text = text.substr(0, last == std::string_view::npos ? 0 : last + 1);
  if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos) {
    return refuse(text.substr(0, zero), binary_file_cause);
  }
  return decoded;
}

std::size_t leading_blank_size(std::string_view text) {
  if (text.empty()) return 0;
  if (static_cast<unsigned char>(text.front()) < 0x80) return is_ascii_blank(text.front()) ? 1 : 0;
  for (const std::string_view blank : wide_blanks) {
    if (text.starts_with(blank)) return blank.size();
  }
  return 0;
}

std::string_view trim_blanks(std::string_view text) {
  while (const std::size_t size = leading_blank_size(text)) text.remove_prefix(size);
  while (const std::size_t size = trailing_blank_size(text)) text.remove_suffix(size);
  return text;
}

std::string column_key(std::string_view name) {
  std::string key;
  while (!name.empty()) {
    const auto lead = static_cast<unsigned char>(name[0]);
    const auto next = static_cast<unsigned char>(name.size() > 1 ? name[1] : '\0');
    std::size_t size = 1;
    if (const std::size_t blank = leading_blank_size(name)) {
      size = blank;
    } else if (lead == 0xCC && next >= 0x80) {
      size = 2;  // A combining accent, as macOS writes them.
    } else if (const char letter = plain_letter(lead, next)) {
      key += letter;
      size = 2;
    } else if ("_-.:*#'"sv.find(name[0]) == std::string_view::npos) {
      key += lead >= 'A' && lead <= 'Z' ? static_cast<char>(lead - 'A' + 'a') : name[0];
    }
    name.remove_prefix(size);
  }
  return key;
}

}  // namespace base
