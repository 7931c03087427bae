#include "admin-api/clearing/dispute_json.hpp"
#include "clearing/disputes/cases.hpp"
#include "net/base64.hpp"

namespace admin_api {
namespace {

namespace disputes = clearing::disputes;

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
      (*shown)["content"] = net::to_base64(*content);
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
                        item.required("content").base64(max_evidence_body_bytes)});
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
