#pragma once

#include "clearing/disputes/rows.hpp"

// Notes and documents are personal data, so they are stored only sealed. Call these off the writer.
namespace clearing::disputes {

inline constexpr std::size_t max_note_bytes = 4000;
inline constexpr std::size_t max_document_name_bytes = 200;
/// Of all that one call adds, which must fit a step.
inline constexpr std::size_t max_evidence_bytes = std::size_t{200} << 10U;
inline constexpr std::size_t max_evidence_per_case = 50;

struct ClearEvidence {
  std::string caption;  ///< A note, or a document's name.
  std::optional<std::string> document;
};

/// Tells each document's medium from its bytes, and masks card numbers in all text. The rows lack
/// their ids, their case and their time.
[[nodiscard]] base::Result<std::vector<Evidence>> seal_evidence(
    const hsm::Keyring& keys, std::span<const ClearEvidence> pieces);

[[nodiscard]] base::Result<std::string> caption_of(const hsm::Keyring& keys, const Evidence& piece);
[[nodiscard]] base::Result<std::string> content_of(const hsm::Keyring& keys, const Evidence& piece);

}  // namespace clearing::disputes
