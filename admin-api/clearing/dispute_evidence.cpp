#include <openssl/evp.h>

#include "admin-api/clearing/dispute_json.hpp"
#include "clearing/disputes/cases.hpp"

namespace admin_api {
namespace {

namespace disputes = clearing::disputes;

/// OpenSSL's block functions, which write at most `room` bytes. Empty for bad input.
std::string through_base64(decltype(&EVP_EncodeBlock) convert, std::string_view in,
                           std::size_t room) {
  std::string out(room, '\0');
  const int size =
      convert(reinterpret_cast<unsigned char*>(out.data()),
              reinterpret_cast<const unsigned char*>(in.data()), static_cast<int>(in.size()));
  out.resize(static_cast<std::size_t>(std::max(size, 0)));
  return out;
}

std::string document_to_base64(std::string_view bytes) {
  return through_base64(EVP_EncodeBlock, bytes, (bytes.size() + 2) / 3 * 4 + 1);
}

/// OpenSSL reads padding as zeros wherever it is, so the result is checked by encoding it again.
std::string read_document(const Field& content) {
  std::string text = content.text(max_evidence_body_bytes);
  std::erase(text, ' ');
  text.append((4 - text.size() % 4) % 4, '=');
  std::string bytes = through_base64(EVP_DecodeBlock, text, text.size());
  const std::size_t padding = text.size() - (text.find_last_not_of('=') + 1);
  bytes.resize(bytes.size() - std::min(bytes.size(), padding));
  if (document_to_base64(bytes) != text) content.refuse("must be base64", "INVALID_FORMAT");
  return bytes;
}

base::Result<JsonObject> evidence_json(const Context& context, const disputes::Evidence& piece) {
  return caption_of(context.services.keys, piece).map([&](const std::string& caption) {
    const bool is_note = piece.medium == disputes::Medium::note;
    return JsonObject{{"id", context.show(piece.id)},
                      {"dispute_id", context.show(piece.dispute)},
                      {"type", name_of(piece.medium)},
                      {"note", is_note ? Context::show(caption) : Json()},
                      {"name", is_note ? Json() : Context::show(caption)},
                      {"bytes", piece.bytes},
                      {"added_at", Context::show(piece.at)}};
  });
}

Preparation add_dispute_evidence(Call& call) {
  const Field list = call.body.required("evidence");
  auto pieces = read_evidence(list);
  if (list && pieces.empty()) list.refuse("must not be empty");
  return [id = call.path_id<clearing::DisputeId>(),
          pieces = std::move(pieces)](const View& view) -> base::Result<Command, Refusal> {
    auto sealed = disputes::seal_evidence(view.services.keys, pieces);
    if (!sealed) return base::fail(sealed);
    return Command([id, rows = *std::move(sealed)](Change& change) -> Outcome {
      clearing::Tables& all = change.services.clearing;
      if (change.find(all.cases->disputes, id) == nullptr) return not_found("dispute");
      const auto added = disputes::add_evidence(all, id, rows, change.step);
      if (!added) return base::fail(added);
      return ok(dispute_json(change, id));
    });
  };
}

Query list_dispute_evidence(Call& call) {
  return [id = call.path_id<clearing::DisputeId>()](const View& view) -> Outcome {
    const auto dispute = view.find<disputes::Dispute>(id);
    if (!dispute) return not_found("dispute");
    JsonArray all;
    for (const disputes::EvidenceId piece : dispute->evidence) {
      auto shown = evidence_json(view, view.stored.at<disputes::Evidence>(piece));
      if (!shown) return base::fail(shown);
      all.push_back(*std::move(shown));
    }
    return ok({{"data", std::move(all)}});
  };
}

Query get_dispute_evidence(Call& call) {
  return [id = call.path_id<disputes::EvidenceId>()](const View& view) -> Outcome {
    const auto piece = view.find<disputes::Evidence>(id);
    if (!piece) return not_found("evidence");
    auto shown = evidence_json(view, *piece);
    if (!shown) return base::fail(shown);
    if (piece->medium != disputes::Medium::note) {
      const auto content = content_of(view.services.keys, *piece);
      if (!content) return base::fail(content);
      (*shown)["content"] = document_to_base64(*content);
    }
    return ok(*std::move(shown));
  };
}

}  // namespace

std::vector<disputes::ClearEvidence> read_evidence(const Field& list) {
  std::vector<disputes::ClearEvidence> pieces;
  for (const Field& item : list.items(disputes::max_evidence_per_case)) {
    if (const Field note = item.optional("note")) {
      pieces.push_back({note.text(disputes::max_note_bytes)});
    } else {
      pieces.push_back({item.required("name").text(disputes::max_document_name_bytes),
                        read_document(item.required("content"))});
    }
  }
  return pieces;
}

void add_dispute_evidence_routes(Router& router) {
  constexpr Permission support = Permission::manage_customers;
  router.prepared("POST", "/v1/disputes/{id}/evidence", support, add_dispute_evidence)
      .max_body_bytes = max_evidence_body_bytes;
  router.query("GET", "/v1/disputes/{id}/evidence", support, list_dispute_evidence);
  router.query("GET", "/v1/dispute-evidence/{id}", support, get_dispute_evidence);
}

}  // namespace admin_api
