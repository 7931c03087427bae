#include "clearing/disputes/evidence.hpp"

#include "base/text.hpp"

namespace clearing::disputes {
namespace {

constexpr std::string_view caption_context = "dispute evidence caption";
constexpr std::string_view content_context = "dispute evidence content";

std::optional<Medium> medium_of(std::string_view bytes) {
  if (bytes.starts_with("%PDF-")) return Medium::pdf;
  if (bytes.starts_with("\x89PNG\r\n\x1A\n")) return Medium::png;
  if (bytes.starts_with("\xFF\xD8\xFF")) return Medium::jpeg;
  // UTF-16 has zero bytes, and would hide a card number from the mask.
  if (bytes.empty() || bytes.find('\0') != std::string_view::npos || !base::is_utf8(bytes)) {
    return std::nullopt;
  }
  return Medium::text;
}

}  // namespace

base::Result<std::vector<Evidence>> seal_evidence(const hsm::Keyring& keys,
                                                  std::span<const ClearEvidence> pieces) {
  std::vector<Evidence> sealed;
  std::size_t total = 0;
  for (const ClearEvidence& piece : pieces) {
    const std::string caption = base::mask_pans_in(piece.caption);
    Evidence row{.bytes = caption.size(), .caption = keys.seal(caption_context, caption)};
    if (piece.document) {
      const auto medium = medium_of(*piece.document);
      if (!medium) {
        return base::fail(base::ErrorCode::invalid_format,
                          fmt::format("evidence[{}].content", sealed.size()),
                          "must be a PDF, a PNG, a JPEG, or text saved as UTF-8");
      }
      const std::string content =
          *medium == Medium::text ? base::mask_pans_in(*piece.document) : *piece.document;
      row.medium = *medium;
      row.bytes = content.size();
      row.content = keys.seal(content_context, content);
    }
    total += row.bytes;
    if (total > max_evidence_bytes) {
      return base::fail(base::ErrorCode::limit_exceeded, "evidence",
                        fmt::format("one request may add {} KiB", max_evidence_bytes >> 10U));
    }
    sealed.push_back(std::move(row));
  }
  return sealed;
}

base::Result<std::string> caption_of(const hsm::Keyring& keys, const Evidence& piece) {
  return keys.unseal(caption_context, piece.caption);
}

base::Result<std::string> content_of(const hsm::Keyring& keys, const Evidence& piece) {
  return keys.unseal(content_context, piece.content);
}

}  // namespace clearing::disputes
