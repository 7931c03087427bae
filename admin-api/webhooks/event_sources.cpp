#include "admin-api/webhooks/event_sources.hpp"

#include <algorithm>
#include <set>

#include "acquiring/bill.hpp"
#include "acquiring/merchant.hpp"
#include "acquiring/payment.hpp"
#include "admin-api/audit.hpp"
#include "admin-api/chain/funding_json.hpp"
#include "admin-api/routes/accounts.hpp"
#include "admin-api/routes/transaction_json.hpp"
#include "clearing/disputes/rows.hpp"
#include "onboarding/rows.hpp"
#include "tables/seek.hpp"
#include "treasury/billing/rows.hpp"
#include "treasury/statements/rows.hpp"
#include "wallets/transfer.hpp"

namespace admin_api {
namespace {

constexpr std::string_view approval_requested = "approvals.request";
constexpr std::string_view statement_received = "statements.received";
constexpr std::string_view invoice_issued = "invoices.issued";

std::string event_type_of(issuing::EventType type) {
  return std::string("transactions.").append(name_of(type));
}

std::string event_type_of(wallets::TransferStatus status) {
  return std::string("transfers.").append(name_of(status));
}

std::string event_type_of(clearing::disputes::EventType type) {
  return std::string("disputes.").append(name_of(type));
}

std::string event_type_of(chain::NoticeType type) {
  return std::string("funding.").append(name_of(type));
}

/// "POST /v1/cards/{id}/freeze" is cards.freeze, and "POST /v1/cards" is cards.create.
std::string event_type_of(std::string_view action) {
  const std::string_view method = action.substr(0, action.find(' '));
  std::string type;
  for (std::string_view rest = action.substr(action.find('/')); rest.size() > 1;) {
    const std::string_view segment = rest.substr(1, rest.find('/', 1) - 1);
    rest.remove_prefix(1 + segment.size());
    if (segment == "v1" || segment.starts_with('{')) continue;
    type.append(type.empty() ? "" : ".").append(segment);
  }
  std::ranges::replace(type, '-', '_');
  if (method == "DELETE") return type + ".delete";
  if (method != "POST") return type + ".update";
  return type.find('.') == std::string::npos ? type + ".create" : type;
}

EventHead event_head(const issuing::CardEvent& event) {
  return {event.id.number, event.at, event.tenant, event_type_of(event.type)};
}

JsonObject event_data(const View& view, const issuing::CardEvent& event) {
  return {{"transaction_id", view.show(event.transaction())},
          {"card_id", view.show(event.card)},
          {"status", name_of(event.position.status)},
          {"reason", issuing::text_of(event.answer.reason).name},
          {"direction", event.position.credit ? "credit" : "debit"},
          {"currency", Context::show(event.position.currency)},
          {"pending", event.position.pending},
          {"posted", event.position.posted},
          {"requested", Context::show(event.message.amount)},
          {"merchant", merchant_json(event.message)}};
}

EventHead event_head(const wallets::TransferEvent& event) {
  return {event.id.number, event.at, event.tenant, event_type_of(event.status)};
}

JsonObject event_data(const View& view, const wallets::TransferEvent& event) {
  const auto transfer = view.stored.at<wallets::Transfer>(event.transfer);
  const auto account = [&](ledger::AccountId id) {
    return show_account(view, view.stored.at<ledger::Account>(id));
  };
  return {{"transfer_id", view.show(transfer.id)}, {"status", name_of(event.status)},
          {"flow", name_of(transfer.order.flow)},  {"from", account(transfer.order.from)},
          {"to", account(transfer.order.to)},      {"currency", Context::show(transfer.currency)},
          {"amount", transfer.order.amount},       {"charge", transfer.charge.total()}};
}

EventHead event_head(const AuditEntry& entry) {
  EventHead head{entry.id.number, entry.at, entry.subject};
  if (entry.status >= 300 || entry.is_start) return head;
  head.type = entry.oversight == Oversight::requested ? std::string(approval_requested)
                                                      : event_type_of(entry.action);
  return head;
}

JsonObject event_data(const View& /*view*/, const AuditEntry& entry) {
  return {{"action", entry.action}, {"target_id", Context::show(entry.target)}};
}

EventHead event_head(const treasury::statements::PostedStatement& statement) {
  return {statement.id.number, statement.created, statement.tenant,
          std::string(statement_received)};
}

JsonObject event_data(const View& view, const treasury::statements::PostedStatement& statement) {
  return {{"statement_id", view.show(statement.id)},
          {"currency", Context::show(statement.currency)},
          {"closing_balance", statement.closing},
          {"closing_date", base::format_date(statement.closing_day)},
          {"lines", statement.lines}};
}

EventHead event_head(const treasury::billing::Invoice& invoice) {
  return {invoice.id.number, invoice.created, invoice.tenant, std::string(invoice_issued)};
}

JsonObject event_data(const View& view, const treasury::billing::Invoice& invoice) {
  return {{"invoice_id", view.show(invoice.id)},
          {"number", invoice.number},
          {"month", format_month(invoice.month)},
          {"currency", Context::show(invoice.currency)},
          {"total", invoice.total()}};
}

EventHead event_head(const clearing::disputes::Event& event) {
  return {event.id.number, event.at, event.tenant, event_type_of(event.type)};
}

JsonObject event_data(const View& view, const clearing::disputes::Event& event) {
  const auto dispute = view.stored.at<clearing::disputes::Dispute>(event.dispute);
  return {{"dispute_id", view.show(dispute.id)},
          {"card_id", view.show(dispute.card)},
          {"transaction_id", view.show(dispute.transaction)},
          {"record_id", view.show(event.record)},
          {"status", name_of(event.status)},
          {"currency", Context::show(dispute.currency)},
          {"amount", event.amount},
          {"credited", event.credited}};
}

EventHead event_head(const chain::Notice& notice) {
  return {notice.id.number, notice.at, notice.tenant, event_type_of(notice.type)};
}

JsonObject event_data(const View& view, const chain::Notice& notice) {
  return notice_json(view, notice);
}

EventHead event_head(const onboarding::Event& event) {
  return {event.id.number, event.at, event.tenant, std::string(name_of(event.type))};
}

JsonObject event_data(const View& view, const onboarding::Event& event) {
  return {{"customer_id", view.show(event.customer)},
          {"account_id", view.show(event.account)},
          {"payment_method_id", view.show(event.method)},
          {"payment_id", view.show(event.payment)}};
}

EventHead event_head(const acquiring::Event& event) {
  return {event.id.number, event.at, event.tenant, std::string(name_of(event.type))};
}

JsonObject event_data(const View& view, const acquiring::Event& event) {
  const auto payment =
      view.stored.find<acquiring::Payment>(event.payment).value_or(acquiring::Payment{});
  const bool is_of_invoice = payment.priced_as == wallets::Flow::bill_acceptance;
  return {{"account_id", view.show(view.stored.at<acquiring::Merchant>({event.customer}).account)},
          {"payment_id", view.show(event.payment)},
          {"payout_id", view.show(event.payout)},
          {"terminal_id", view.show(payment.terminal)},
          {"qr_code_id", is_of_invoice ? Json() : view.show(payment.bill)},
          {"collection_request_id", is_of_invoice ? view.show(payment.bill) : Json()},
          {"fit", payment.fit != acquiring::Fit::none ? Json(name_of(payment.fit)) : Json()},
          {"currency", Context::show(event.amount.currency)},
          {"amount", event.amount.minor_units},
          {"fee", event.fee}};
}

void scan_own_takings(const tables::Reader& stored, wallets::CustomerId merchant,
                      std::uint64_t from, base::FunctionRef<bool(const EventHead&)> visit) {
  tables::each_member<acquiring::Listed>(
      stored, {acquiring::List::events, merchant.number}, {from}, tables::Order::ascending,
      [&](auto id) { return visit(event_head(stored.at<acquiring::Event>({id.number}))); });
}

void scan_own_transfers(const tables::Reader& stored, wallets::CustomerId merchant,
                        std::uint64_t from, base::FunctionRef<bool(const EventHead&)> visit) {
  tables::each_member<wallets::MerchantTransferEvent>(
      stored, merchant, {from}, tables::Order::ascending,
      [&](auto id) { return visit(event_head(stored.at<wallets::TransferEvent>(id))); });
}

void scan_own_onboarding(const tables::Reader& stored, wallets::CustomerId merchant,
                         std::uint64_t from, base::FunctionRef<bool(const EventHead&)> visit) {
  tables::each_member<onboarding::Listed>(
      stored, {onboarding::List::customer_events, merchant.number}, {from},
      tables::Order::ascending,
      [&](auto id) { return visit(event_head(stored.at<onboarding::Event>({id.number}))); });
}

std::vector<wallets::CustomerId> merchants_of_transfer(const tables::Reader& stored,
                                                       std::uint64_t number) {
  return stored.at<wallets::Transfer>(stored.at<wallets::TransferEvent>({number}).transfer)
      .merchants;
}

template <class Event>
std::vector<wallets::CustomerId> customer_of_event(const tables::Reader& stored,
                                                   std::uint64_t number) {
  return {stored.at<Event>({number}).customer};
}

/// For rows that are numbered in the order of `Time`, with an `event_head` and an `event_data`.
template <class R, base::Instant R::* Time = &R::at>
constexpr EventSource event_source(std::string_view prefix,
                                   decltype(EventSource::scan_own) scan_own = nullptr,
                                   decltype(EventSource::merchants) merchants = nullptr) {
  using Key = tables::KeyOf<R>;
  return {prefix,
          [](const tables::Reader& stored, std::uint64_t from,
             base::FunctionRef<bool(const EventHead&)> visit) {
            stored.each<R>(Key{from}, tables::Order::ascending,
                           [&](const R& row) { return visit(event_head(row)); });
          },
          [](const tables::Reader& stored, base::Instant since) {
            return tables::seek_time(stored, Time, since).number;
          },
          [](const View& view, std::uint64_t number) {
            return event_data(view, view.stored.at<R>(Key{number}));
          },
          scan_own,
          merchants};
}

}  // namespace

std::span<const EventSource> event_sources() {
  using treasury::billing::Invoice;
  using treasury::statements::PostedStatement;
  static constexpr EventSource sources[] = {
      event_source<issuing::CardEvent>(issuing::EventTag::prefix),
      event_source<wallets::TransferEvent>("tev", scan_own_transfers, merchants_of_transfer),
      event_source<AuditEntry>(AuditTag::prefix),
      event_source<PostedStatement, &PostedStatement::created>("sev"),
      event_source<Invoice, &Invoice::created>("iev"),
      event_source<clearing::disputes::Event>(clearing::disputes::EventTag::prefix),
      event_source<chain::Notice>("fev"),
      event_source<onboarding::Event>(onboarding::EventTag::prefix, scan_own_onboarding,
                                      customer_of_event<onboarding::Event>),
      event_source<acquiring::Event>(acquiring::EventTag::prefix, scan_own_takings,
                                     customer_of_event<acquiring::Event>),
  };
  return sources;
}

std::vector<std::string> event_types(const Router& router) {
  std::set<std::string> types{std::string(approval_requested), std::string(statement_received),
                              std::string(invoice_issued)};
  for (std::uint8_t number = 1; number != 0; ++number) {
    for (std::string type : {event_type_of(static_cast<issuing::EventType>(number)),
                             event_type_of(static_cast<wallets::TransferStatus>(number)),
                             event_type_of(static_cast<clearing::disputes::EventType>(number)),
                             event_type_of(static_cast<chain::NoticeType>(number))}) {
      if (!type.ends_with(".unknown")) types.insert(std::move(type));
    }
    for (const std::string_view type : {name_of(static_cast<onboarding::EventType>(number)),
                                        name_of(static_cast<acquiring::EventType>(number))}) {
      if (type != "unknown") types.emplace(type);
    }
  }
  for (const Route& route : router.routes()) {
    if (route.is_change()) types.insert(event_type_of(action_of(route)));
  }
  return {types.begin(), types.end()};
}

}  // namespace admin_api
