#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>

#include "base/result.hpp"
#include "base/time.hpp"

// How a clearing file is laid out. The enums' numbers are stored.
namespace clearing {

enum class Format : std::uint8_t { detect = 0, ipm = 1, base2 = 2, csv = 3 };

/// Of IPM and BASE II. A CSV's is always detected.
enum class TextEncoding : std::uint8_t {
  detect = 0,
  ascii = 1,   ///< Read as Latin-1.
  ebcdic = 2,  ///< Code page 500.
  cp037 = 3,   ///< Never detected: it differs from 500 only in a few signs.
};

enum class Framing : std::uint8_t {
  detect = 0,
  vbs = 1,          ///< IPM: four length bytes, which do not count themselves.
  blocked = 2,      ///< IPM: VBS, cut into blocks of 1014 bytes.
  rdw = 3,          ///< IPM: IBM's record descriptor word.
  rdw_blocked = 4,  ///< IPM: the same, cut into blocks.
  ctf = 5,          ///< BASE II: 168 bytes a record.
  itf = 6,          ///< BASE II: 170.
};

/// Which of the control records a BASE II trailer counts among its records and transactions.
enum class Counting : std::uint8_t {
  any = 0,       ///< Any of the three below.
  trailers = 1,  ///< The trailers, itself included, but not the header.
  all = 2,
  data = 3,  ///< None of them.
};

/// Of the id that is given to a CSV. Its date is added to that.
inline constexpr std::size_t max_file_id_bytes = 53;

struct ReadOptions {
  Format format{};
  TextEncoding encoding{};
  Framing framing{};
  Counting counting{};
  /// A CSV's column mapping, as TOML; empty for the default one. See `check_mapping`.
  std::string mapping;
  /// A CSV's id and date, where no column gives them.
  std::string file_id;
  base::Date date;

  /// Sets an option as a user names it: "format", "encoding", "framing", "counting", "file_id" or
  /// "date". An error has that name for its field, and lists the choices.
  [[nodiscard]] base::Result<> set(std::string_view name, std::string_view value);

  static auto fields(auto& self) {
    return std::tie(self.format, self.encoding, self.framing, self.counting, self.mapping,
                    self.file_id, self.date);
  }
};

[[nodiscard]] std::string_view name_of(Format format);
[[nodiscard]] std::string_view name_of(TextEncoding encoding);
[[nodiscard]] std::string_view name_of(Framing framing);
[[nodiscard]] std::string_view name_of(Counting counting);

/// An error's place is `file_name` and a line.
[[nodiscard]] base::Result<> check_mapping(std::string_view toml, const std::string& file_name);

}  // namespace clearing
