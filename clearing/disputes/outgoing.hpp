#pragma once

#include "clearing/disputes/rows.hpp"
#include "clearing/files/ipm_writer.hpp"
#include "clearing/tables.hpp"

// The IPM files that take our chargebacks to Mastercard. An error names the field as the API does.
namespace clearing::disputes {

/// One step changes all of their cases.
inline constexpr std::size_t max_chargebacks_per_file = 400;
inline constexpr std::uint32_t max_sequence = 99'999;

/// What a new file is made from, found off the writer.
struct Backlog {
  std::vector<DisputeId> cases;  ///< Oldest first.
  bool has_more = false;
  OutgoingId last_file;
};

/// Of one tenant or, with none, of all.
[[nodiscard]] Backlog find_backlog(const tables::Reader& stored, base::TenantId tenant);

/// Marks the cases as sent. What `asked` leaves zero follows from the last file. If it fails, the
/// caller must undo the step.
[[nodiscard]] base::Result<OutgoingId> make_file(clearing::Tables& all, const Backlog& backlog,
                                                 const Envelope& asked, tables::Step& step);

[[nodiscard]] IpmFileId file_id_of(const OutgoingFile& file);

/// Whether a file that was written here has this id, of 25 digits.
[[nodiscard]] bool is_outgoing_file(const tables::Reader& stored, std::string_view id);

/// The same bytes each time. They hold clear card numbers, so they must not be stored or logged.
[[nodiscard]] base::Result<std::string> write_file(const tables::Reader& stored,
                                                   const hsm::Keyring& keys,
                                                   const OutgoingFile& file);

}  // namespace clearing::disputes
