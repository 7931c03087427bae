#pragma once

#include "clearing/item.hpp"

namespace clearing {

struct FileTag {
  static constexpr std::string_view prefix = "clf";
};
/// A logical file: from one header to its trailer.
using FileId = base::Id<FileTag>;

struct RecordTag {
  static constexpr std::string_view prefix = "clr";
};
using RecordId = base::Id<RecordTag>;

struct DisputeTag {
  static constexpr std::string_view prefix = "dsp";
};
using DisputeId = base::Id<DisputeTag>;

/// A record as it was posted. It is never changed: what an operator does with it is a new one.
struct Record {
  static constexpr tables::Spec spec{160, "clearing_records", tables::Residency::log};
  RecordId id;
  FileId file;
  base::Instant at;
  base::Date business_date;  ///< Its tenant's.
  Facts facts;
  issuing::Cleared cleared;  ///< Only a presentment has an event.
  /// Our side of it, in its billing currency. Settlement moves the amount from there to the
  /// network's account.
  ledger::Role booked_to{};
  DisputeId dispute;
  std::optional<std::int64_t> expected_interchange;  ///< None if no rate fits.
  RecordId replaces;  ///< The one that an operator has moved here, which no longer counts.
  base::InlineString<4> expected_designator;

  static auto fields(auto& self) {
    return std::tie(self.file, self.at, self.business_date, self.facts, self.cleared,
                    self.booked_to, self.expected_interchange, self.dispute, self.replaces,
                    self.expected_designator);
  }
};

}  // namespace clearing
