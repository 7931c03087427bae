#include "admin-api/routes/transaction_json.hpp"

#include <fmt/core.h>

#include "admin-api/routes/wallet_json.hpp"
#include "admin-api/tables.hpp"
#include "issuing/totals.hpp"

namespace admin_api {
namespace {

using issuing::CardEvent;
using issuing::Message;

/// A network's free text is any bytes, and may hold anything.
Json free_text(std::string_view bytes) { return Context::show(base::mask_pans_in(bytes)); }

Json posting_json(const View& view, ledger::PostingId id) {
  if (!id) return {};
  const auto posting = view.stored.at<ledger::Posting>(id);
  JsonArray lines;
  for (const ledger::Line& line : posting.lines) {
    const auto account = view.stored.at<ledger::Account>(line.account);
    const bool is_wallet = account.role == ledger::Role::wallet;
    lines.push_back(
        JsonObject{{"account_id", is_wallet ? view.show(wallets::WalletId{account.id.number})
                                            : view.show(account.id)},
                   {"role", name_of(account.role)},
                   {"currency", Context::show(account.currency)},
                   {"amount", line.amount}});
  }
  return JsonObject{{"id", view.show(id)},
                    {"purpose", name_of(posting.purpose)},
                    {"business_date", base::format_date(posting.business_date)},
                    {"lines", std::move(lines)}};
}

/// A hold in escrow or at a maker is awaited as a referral too, and comes back with no ruling. A
/// question to a webhook has none only if a restart abandoned it, which declines it as late.
Json referral_json(const View& view, const CardEvent& event) {
  const auto [id, ruling] = event.referral;
  const bool was_abandoned = event.answer.reason == issuing::Reason::deadline_passed;
  if (!id || (ruling == issuing::Ruling::none && !was_abandoned)) return {};
  return JsonObject{{"id", view.show(id)}, {"ruling", name_of(ruling)}};
}

/// What was asked, and how it was answered.
void add_message(JsonObject& json, const View& view, const CardEvent& event) {
  const Message& message = event.message;
  const issuing::ReasonText& reason = issuing::text_of(event.answer.reason);
  json["type"] = name_of(event.type);
  json["reason"] = reason.name;
  json["explanation"] = reason.explanation;
  json["approval_code"] = Context::show(event.answer.approval_code.view());
  json["requested"] = Context::show(message.amount);
  json["billing"] = Context::show(message.billing);
  json["merchant"] = merchant_json(message);
  json["reference"] = Context::show(message.reference.view());
  json["checks"] = checks_json(event.checks);
  json["device_token_id"] = view.show(event.token);
  json["webhook"] = referral_json(view, event);
  json["link"] =
      event.source ? Context::show(view.stored.at<issuing::Source>(event.source).name) : Json();
}

void add_position(JsonObject& json, const View& view, const issuing::Position& position) {
  json["fee"] = charge_json(view, position.charge);
  json["status"] = name_of(position.status);
  json["currency"] = Context::show(position.currency);
  json["pending"] = position.pending;
  json["posted"] = position.posted;
  json["cleared"] = position.cleared;
  json["expires_at"] =
      position.status == issuing::Status::pending ? Context::show(position.expires) : Json();
}

Json masked_pan(const View& view, const CardEvent& event) {
  if (event.card) return Context::show(view.stored.at<issuing::CardProfile>(event.card).masked_pan);
  if (event.last_digits.empty()) return {};
  return Context::show(std::string("****").append(event.last_digits.view()));
}

Json check_json(issuing::Check check) {
  using enum issuing::Check;
  const auto outcome = [](std::string_view result, Json by) {
    return JsonObject{{"result", result}, {"by", std::move(by)}};
  };
  switch (check) {
    case passed: return outcome("passed", "holdfast");
    case failed: return outcome("failed", "holdfast");
    case not_checked: return outcome("not_checked", nullptr);
    case passed_by_processor: return outcome("passed", "processor");
    case failed_by_processor: return outcome("failed", "processor");
    case attempted_by_processor: return outcome("attempted", "processor");
    case passed_by_chip: return outcome("passed", "chip");
    case none: break;
  }
  return {};
}

}  // namespace

Json merchant_json(const Message& message) {
  if (message.merchant_id.empty() && message.merchant_name.empty() && message.terminal.empty() &&
      message.merchant_category == 0 && message.merchant_country == base::Country::none) {
    return {};
  }
  const std::string category =
      message.merchant_category == 0 ? "" : fmt::format("{:04}", message.merchant_category);
  return JsonObject{{"id", Context::show(message.merchant_id.view())},
                    {"name", free_text(message.merchant_name.view())},
                    {"category", Context::show(category)},
                    {"country", message.merchant_country == base::Country::none
                                    ? Json()
                                    : Json(base::country_code(message.merchant_country))},
                    {"terminal", Context::show(message.terminal.view())}};
}

JsonObject checks_json(const issuing::Checks& checks) {
  return {{"pin", check_json(checks.pin)},
          {"cryptogram", check_json(checks.cryptogram)},
          {"cvv", check_json(checks.cvv)},
          {"cvv2", check_json(checks.cvv2)},
          {"authentication", check_json(checks.authentication)}};
}

JsonObject transaction_json(const View& view, const issuing::Transaction& transaction) {
  const CardEvent& first = transaction.first;
  const issuing::Position& position = transaction.last.position;
  const bool credit = position.account ? position.credit : is_credit(first.message.operation);
  JsonObject json{
      {"id", view.show(first.transaction())},
      {"tenant_id", view.show(first.tenant)},
      {"card_id", view.show(first.card)},
      {"wallet_id",
       first.card ? view.show(view.stored.at<issuing::Card>(first.card).wallet) : Json()},
      {"masked_pan", masked_pan(view, first)},
      {"operation", name_of(first.message.operation)},
      {"entry_mode", name_of(first.message.entry_mode)},
      {"direction", credit ? "credit" : "debit"},
      {"created_at", Context::show(first.at)},
      {"updated_at", Context::show(transaction.last.at)}};
  add_position(json, view, position);
  add_message(json, view, first);
  return json;
}

JsonObject event_json(const View& view, const CardEvent& event) {
  const Message& message = event.message;
  const bool has_message = message.name.kind != issuing::Kind::none;
  JsonObject json{{"id", view.show(event.id)}, {"at", Context::show(event.at)}};
  add_message(json, view, event);
  json["message"] = has_message ? Json(name_of(message.name.kind)) : Json();
  json["stan"] = has_message ? Json(fmt::format("{:06}", message.name.stan)) : Json();
  json["trace_id"] = Context::show(message.trace_id.view());
  json["cashback"] = message.cashback;
  json["partly_approved"] =
      event.answer.approved != 0
          ? Context::show(base::Money{event.answer.approved, message.amount.currency})
          : Json();
  add_position(json, view, event.position);
  json["posting"] = posting_json(view, event.posting);
  if (event.type == issuing::EventType::release) {
    const auto release = view.stored.at<HoldRelease>(event.id.number);
    json["release"] =
        JsonObject{{"token_id", view.show(release.token)}, {"reason", release.reason}};
  }
  return json;
}

}  // namespace admin_api
