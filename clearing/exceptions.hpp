#pragma once

#include "clearing/record.hpp"

// The queue of records that have posted, but that a person should look at. If a call fails, the
// caller must undo the step.
namespace clearing {

struct Tables;

struct OpenException {
  static constexpr tables::Spec spec{168, "open_exceptions"};

  struct Key {
    RecordId record;

    static auto fields(auto& self) { return std::tie(self.record); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  base::TenantId tenant;
  base::Date business_date;
  issuing::Doubt doubt{};

  static auto fields(auto& self) { return std::tie(self.doubt, self.tenant, self.business_date); }
};

/// The numbers are stored.
enum class Remedy : std::uint8_t {
  none = 0,
  accepted = 1,
  matched = 2,
  written_off = 3,
  reversed = 4,  ///< By the network, so that nobody had to act.
};
[[nodiscard]] std::string_view name_of(Remedy remedy);

struct ClosedException {
  static constexpr tables::Spec spec{169, "closed_exceptions", tables::Residency::cached};
  OpenException::Key id;
  base::TenantId tenant;
  Remedy remedy{};
  std::string reason;
  RecordId successor;  ///< The record that took its place, or that reversed it.
  base::Instant at;

  static auto fields(auto& self) {
    return std::tie(self.remedy, self.tenant, self.reason, self.successor, self.at);
  }
};

/// Queues a new record if it has a doubt, and closes the exception of one that it reverses.
void note_exceptions(Tables& tables, const Record& record, tables::Step& step);

/// Each is a `conflict` if the record has no open exception. This one moves no money.
[[nodiscard]] base::Result<> close_exception(Tables& tables, RecordId record, Remedy remedy,
                                             std::string_view reason, tables::Step& step);
/// Posts a presentment to another transaction or card instead, or at the tenant's cost. Any other
/// record can only be written off.
[[nodiscard]] base::Result<> resolve_exception(Tables& tables, RecordId record,
                                               const issuing::Destination& destination,
                                               std::string_view reason, tables::Step& step);

/// How many of a tenant's, up to and including that business date.
[[nodiscard]] std::uint64_t open_exceptions(const tables::Reader& stored, base::TenantId tenant,
                                            base::Date through);

void verify_exceptions(const tables::Reader& stored, tables::Findings& findings);

}  // namespace clearing
