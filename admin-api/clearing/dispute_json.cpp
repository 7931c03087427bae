#include "admin-api/clearing/dispute_json.hpp"

#include "clearing/disputes/deadlines.hpp"
#include "clearing/disputes/reasons.hpp"
#include "clearing/tables.hpp"

namespace admin_api {
namespace {

JsonArray deadlines_json(const clearing::disputes::Dispute& dispute, base::Instant now) {
  JsonArray all;
  for (const clearing::disputes::Deadline& deadline : deadlines_of(dispute)) {
    all.push_back(JsonObject{{"for", name_of(deadline.awaited)},
                             {"date", base::format_date(deadline.date)},
                             {"overdue", deadline.date < clearing::disputes::day_of(now)}});
  }
  return all;
}

JsonObject chargeback_json(const Context& context, const clearing::disputes::Dispute& dispute) {
  const bool by_file = dispute.sent_amount > 0 ? dispute.file.number != 0 : dispute.goes_by_file;
  return {{"reference", Context::show(dispute.reference.view())},
          {"by", by_file ? "file" : "hand"},
          {"sent", dispute.sent_amount},
          {"file_id", context.show(dispute.file)},
          {"waits_for_file", dispute.waits_for_file()}};
}

}  // namespace

JsonObject dispute_json(const Context& context, const clearing::disputes::Dispute& dispute,
                        base::Instant now) {
  const auto* reason = clearing::disputes::find_reason(dispute.network, dispute.reason.view());
  const JsonArray deadlines = deadlines_json(dispute, now);
  return {{"id", context.show(dispute.id)},
          {"tenant_id", context.show(dispute.tenant)},
          {"card_id", context.show(dispute.card)},
          {"wallet_id", context.show(wallets::WalletId{dispute.wallet.number})},
          {"transaction_id", context.show(dispute.transaction)},
          {"record_id", context.show(dispute.record)},
          {"network", name_of(dispute.network)},
          {"status", name_of(dispute.status)},
          {"reason", dispute.reason.view()},
          {"reason_text", Context::show(reason != nullptr ? reason->meaning : "")},
          {"currency", Context::show(dispute.currency)},
          {"amount", dispute.amount},
          {"refunded", dispute.refunded},
          {"credited", dispute.moved.credited},
          {"recovered", dispute.recovered()},
          {"exchange_gain", dispute.moved.exchange},
          {"loss", dispute.moved.loss},
          {"surplus", dispute.moved.surplus},
          {"chargeback", chargeback_json(context, dispute)},
          {"next_deadline", deadlines.empty() ? Json() : deadlines.front()},
          {"deadlines", deadlines},
          {"evidence", dispute.evidence.size()},
          {"opened_at", Context::show(dispute.opened)},
          {"closed_at", Context::show(dispute.closed)}};
}

JsonObject dispute_json(const Change& change, clearing::DisputeId id) {
  return dispute_json(change, change.step.at(change.services.clearing.cases->disputes, id),
                      change.step.now());
}

JsonObject dispute_event_json(const Context& context, const clearing::disputes::Event& event) {
  JsonArray transfers;
  for (const wallets::TransferId id : event.transfers) transfers.push_back(context.show(id));
  return {{"id", context.show(event.id)},
          {"at", Context::show(event.at)},
          {"type", name_of(event.type)},
          {"amount", event.amount},
          {"status", name_of(event.status)},
          {"credited", event.credited},
          {"record_id", context.show(event.record)},
          {"file_id", context.show(event.file)},
          {"transfer_ids", std::move(transfers)},
          {"note", Context::show(event.note)}};
}

}  // namespace admin_api
