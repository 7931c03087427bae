#pragma once

#include <vector>

#include "clearing/files/ipm_layout.hpp"
#include "clearing/files/values.hpp"
#include "iso8583/message.hpp"

namespace clearing::files {

/// What is wrong with a part of a record.
struct IpmFlaw {
  std::size_t offset = 0;  ///< In the record.
  std::string field;       ///< Such as "field 4" or "field 48, PDS 0146".
  std::string cause;
};

/// One decoded message, in Latin-1. It is reused, so that reading allocates nothing.
class IpmRecord {
 public:
  explicit IpmRecord(TextEncoding encoding) : dialect_(ipm_reading_dialect(encoding)) {}

  [[nodiscard]] base::Result<void, IpmFlaw> decode(std::string_view bytes);

  [[nodiscard]] std::string_view mti() const { return message_.mti(); }
  [[nodiscard]] bool has(int field) const { return message_.has(field); }
  /// Both are empty for what is absent.
  [[nodiscard]] std::string_view field(int number) const { return message_.get(number); }
  [[nodiscard]] std::string_view pds(int tag) const;

  [[nodiscard]] IpmFlaw flaw_in_field(int number, std::string cause) const;
  [[nodiscard]] IpmFlaw flaw_in_pds(int tag, std::string cause) const;

  /// Lasts until the next call.
  [[nodiscard]] std::string_view canonical();
  [[nodiscard]] RawRecord raw() const;

 private:
  struct Pds {
    int tag = 0;
    std::string_view value;
  };

  [[nodiscard]] base::Result<void, IpmFlaw> split_pds();
  /// `at` is a place in `containers_`.
  [[nodiscard]] IpmFlaw flaw_in_containers(std::size_t at, std::string cause) const;

  const iso8583::Dialect& dialect_;
  iso8583::Message message_;
  std::string containers_;  ///< Joined, as a PDS may run on from one into the next.
  std::vector<Pds> pds_;
  std::string canonical_;
};

/// Fills `out` but for its number and its canonical bytes, and adds to `warnings`.
[[nodiscard]] base::Result<void, IpmFlaw> read_meaning(const IpmRecord& record,
                                                       const FileHeader& file,
                                                       MerchantNamer& merchants, FileRecord& out,
                                                       std::vector<IpmFlaw>& warnings);

}  // namespace clearing::files
