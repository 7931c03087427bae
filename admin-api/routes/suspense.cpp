#include "admin-api/page.hpp"
#include "admin-api/routes/bank_statement_json.hpp"
#include "admin-api/routes/routes.hpp"
#include "admin-api/routes/wallet_json.hpp"
#include "treasury/statements/matching.hpp"
#include "wallets/iban.hpp"

namespace admin_api {
namespace suspense {
namespace {

namespace bank = treasury::statements;
using bank::Line;
using bank::LineId;

Query list_items(Call& call) {
  return [paging = Paging::by_tenant(call)](const View& view) {
    const auto show = [&](const Line& line) { return bank_statements::line_json(view, line); };
    const auto first =
        paging.from != 0 ? std::optional(bank::OpenItem::Key{{paging.from}}) : std::nullopt;
    return Listing<Line>(view, paging, show).of([&](Listing<Line>::Offer offer) {
      view.stored.each<bank::OpenItem>(
          first, tables::Order::descending, [&](const bank::OpenItem& item) {
            return offer(item.id.line.number, view.stored.at<Line>(item.id.line));
          });
    });
  };
}

/// Answers with the line as `act` leaves it.
Command on_item(const Call& call, std::function<base::Result<>(const Line&, Change&)> act) {
  return [id = call.path_id<LineId>(), act = std::move(act)](Change& change) -> Outcome {
    auto& lines = change.services.statements.lines;
    const Line* line = change.find(lines, id);
    if (line == nullptr) return not_found("statement line");
    if (const auto done = act(Line(*line), change); !done) return base::fail(done);
    return ok(bank_statements::line_json(change, change.step.at(lines, id)));
  };
}

Command assign_item(Call& call) {
  using enum ledger::Role;
  int given = 0;
  const auto target = [&](std::string_view name) {
    Field field = call.body.optional(name);
    given += field ? 1 : 0;
    return field;
  };
  const bank::Assignment to{target("wallet_id").id<wallets::WalletId>(),
                            target("payment_id").id<treasury::PaymentId>(),
                            target("credit_id").id<treasury::CreditId>(),
                            target("deposit_line_id").id<LineId>(),
                            target("account")
                                .one_of({bank_charges, bank_interest, migration, adjustments,
                                         write_offs, tenant_payable, card_float})
                                .value_or(none),
                            target("settlement_id").id<treasury::NetId>(),
                            call.body.optional("covers").amount(),
                            target("collection_request_id").id<treasury::BillId>()};
  if (to.covers != 0 && !to.net) {
    call.refuse({base::ErrorCode::invalid_value, "covers", "goes only with settlement_id"});
  }
  if (given != 1) {
    call.refuse({base::ErrorCode::invalid_value, "",
                 "give one of wallet_id, payment_id, credit_id, deposit_line_id, settlement_id, "
                 "collection_request_id and account"});
  }
  return on_item(call, [to](const Line& line, Change& change) {
    return bank::assign(change.services.statements, line.id, to, change.step);
  });
}

Command retry_item(Call& call) {
  return on_item(call, [](const Line& line, Change& change) {
    return bank::retry(change.services.statements, line.id, change.step);
  });
}

/// What the caller leaves out is taken from the statement.
base::Result<wallets::BankAccount> payer_of(const bank::Narrative& narrative,
                                            wallets::BankAccount given) {
  if (given.holder.empty()) given.holder = narrative.party;
  if (given.iban.empty()) given.iban = narrative.party_account;
  if (given.holder.empty() || given.iban.empty()) {
    return base::fail(base::ErrorCode::required, given.holder.empty() ? "holder" : "iban",
                      "is needed, as the statement does not give it");
  }
  const auto iban = wallets::parse_iban(given.iban);
  if (!iban) return base::fail(iban);
  return wallets::parse_bic(given.bic).map(
      [&](const std::string& bic) { return wallets::BankAccount{given.holder, *iban, bic}; });
}

Command return_item(Call& call) {
  const wallets::BankAccount given{call.body.optional("holder").label(max_account_holder_bytes),
                                   call.body.optional("iban").text(64),
                                   call.body.optional("bic").text(16)};
  return on_item(call, [given](const Line& line, Change& change) {
    const hsm::Keyring& keys = change.services.keys;
    return narrative_of(keys, line)
        .and_then([&](const bank::Narrative& narrative) { return payer_of(narrative, given); })
        .and_then([&](const wallets::BankAccount& payer) {
          return bank::send_back(change.services.statements, line.id,
                                 treasury::seal_creditor(keys, payer), change.step);
        });
  });
}

}  // namespace
}  // namespace suspense

void add_suspense_routes(Router& router) {
  constexpr Permission finance = Permission::manage_funds;
  router.query("GET", "/v1/suspense", Permission::read_books, suspense::list_items);
  router.command("POST", "/v1/suspense/{id}/retry", finance, suspense::retry_item).needs_key = true;
  for (Route* route :
       {&router.command("POST", "/v1/suspense/{id}/assign", finance, suspense::assign_item),
        &router.command("POST", "/v1/suspense/{id}/return", finance, suspense::return_item)}) {
    route->needs_key = true;
    route->needs_second_operator = true;
  }
}

}  // namespace admin_api
