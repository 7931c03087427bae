#pragma once

#include "clearing/files/options.hpp"
#include "iso8583/dialect.hpp"

// How an IPM file lies on the disk, for its reader and its writer.
namespace clearing::files {

inline constexpr std::size_t block_bytes = 1014;
inline constexpr std::size_t block_payload_bytes = 1012;
inline constexpr char block_filler = 0x40;
inline constexpr std::size_t length_word_bytes = 4;
/// More than every field at its longest, and too little for a length to start as the filler does.
inline constexpr std::size_t max_ipm_record_bytes = 16'000;

inline constexpr int pds_containers[] = {48, 62, 123, 124, 125};
inline constexpr int chip_field = 55;
/// PDS 0301 has 16 digits.
inline constexpr std::uint64_t checksum_modulus = 10'000'000'000'000'000;

[[nodiscard]] constexpr bool is_blocked(Framing framing) {
  return framing == Framing::blocked || framing == Framing::rdw_blocked;
}
[[nodiscard]] constexpr bool is_rdw(Framing framing) {
  return framing == Framing::rdw || framing == Framing::rdw_blocked;
}

/// For reading, any text of any length will do, so that a flaw in a field that nobody needs does
/// not stop a file.
[[nodiscard]] const iso8583::Dialect& ipm_reading_dialect(TextEncoding encoding);
[[nodiscard]] const iso8583::Dialect& ipm_writing_dialect(TextEncoding encoding);

}  // namespace clearing::files
