#pragma once

#include "admin-api/router.hpp"
#include "clearing/disputes/evidence.hpp"

// What the routes of disputes share.
namespace admin_api {

/// For a request with evidence, which is a third longer in base64.
inline constexpr std::size_t max_evidence_body_bytes = std::size_t{320} << 10U;

[[nodiscard]] JsonObject dispute_json(const Context& context,
                                      const clearing::disputes::Dispute& dispute,
                                      base::Instant now);
/// The case as this step has left it.
[[nodiscard]] JsonObject dispute_json(const Change& change, clearing::DisputeId id);
[[nodiscard]] JsonObject dispute_event_json(const Context& context,
                                            const clearing::disputes::Event& event);

[[nodiscard]] std::vector<clearing::disputes::ClearEvidence> read_evidence(const Field& list);

void add_dispute_routes(Router& router);
void add_dispute_action_routes(Router& router);
void add_dispute_evidence_routes(Router& router);
void add_chargeback_file_routes(Router& router);

}  // namespace admin_api
