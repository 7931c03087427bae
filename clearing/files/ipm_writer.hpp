#pragma once

#include <map>

#include "clearing/files/options.hpp"

namespace clearing {

/// Values are UTF-8 or Latin-1 text, but field 55 is bytes. A short number in a field of fixed
/// length gets zeros before it, and a short text gets spaces after it.
struct IpmMessage {
  std::string mti;
  std::map<int, std::string> fields;  ///< Without 71, and without those that hold the PDS.
  std::map<int, std::string> pds;     ///< By tag: 25 for PDS 0025.
};

/// PDS 0105.
struct IpmFileId {
  int type = 2;  ///< 1 from the network, and 2 to it.
  base::Date date;
  std::uint64_t processor = 0;  ///< Up to 11 digits.
  std::uint32_t sequence = 1;   ///< Up to 5.

  /// Its 25 digits.
  [[nodiscard]] std::string text() const;
};

/// Writes a Mastercard IPM file: `begin`, `add` and `end` for each logical file, and then `finish`.
/// It does no I/O. A call that fails has written nothing.
class IpmWriter {
 public:
  /// `detect` means ASCII, and VBS. The framing is one of IPM's.
  explicit IpmWriter(TextEncoding encoding = {}, Framing framing = {});

  /// Writes the header.
  [[nodiscard]] base::Result<> begin(const IpmFileId& id, bool is_test);
  /// Numbers the message in field 71. An error names the field, and never shows its value.
  [[nodiscard]] base::Result<> add(const IpmMessage& message);
  /// Writes the trailer, with its totals.
  void end();

  /// The bytes written since the last call, for a caller that streams them.
  [[nodiscard]] std::string take();
  /// Ends the physical file, and returns the bytes not yet taken.
  [[nodiscard]] std::string finish();

 private:
  [[nodiscard]] base::Result<> append(const IpmMessage& message);
  void write(std::string_view bytes);

  TextEncoding encoding_;
  Framing framing_;
  std::string file_id_;  ///< Empty between logical files.
  std::uint64_t messages_ = 0;
  std::uint64_t checksum_ = 0;
  std::size_t in_block_ = 0;
  std::string bytes_;
};

}  // namespace clearing
