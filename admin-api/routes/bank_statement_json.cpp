#include "admin-api/routes/bank_statement_json.hpp"

namespace admin_api::bank_statements {

JsonObject statement_json(const Context& context,
                          const treasury::statements::PostedStatement& statement) {
  return {{"id", context.show(statement.id)},
          {"tenant_id", context.show(statement.tenant)},
          {"currency", Context::show(statement.currency)},
          {"card_float", statement.float_number != 0},
          {"format", name_of(statement.format)},
          {"number", Context::show(std::string_view(statement.number))},
          {"opening_balance", statement.opening},
          {"closing_balance", statement.closing},
          {"closing_date", base::format_date(statement.closing_day)},
          {"known", statement.known},
          {"lines", statement.lines},
          {"lines_posted", statement.lines_posted},
          {"lines_suspended", statement.lines_suspended},
          {"created_at", Context::show(statement.created)}};
}

JsonObject line_json(const Context& context, const treasury::statements::Line& line) {
  using treasury::statements::Match;
  const auto text = [](const std::string& it) { return Context::show(std::string_view(it)); };
  const auto narrative =
      narrative_of(context.services.keys, line).value_or(treasury::statements::Narrative{});
  const treasury::statements::Result& result = line.result;
  const bool is_wallet = result.role == ledger::Role::wallet;
  return {
      {"id", context.show(line.id)},
      {"tenant_id", context.show(line.tenant)},
      {"statement_id", context.show(line.statement)},
      {"origin", name_of(line.facts.origin)},
      {"date", base::format_date(line.facts.booked)},
      {"value_date", base::format_date(line.facts.value)},
      {"amount", line.facts.amount},
      {"currency", Context::show(line.currency)},
      {"balance", line.balance},
      {"text", text(narrative.text)},
      {"bank_reference", text(narrative.bank_reference)},
      {"party", text(narrative.party)},
      {"party_account", text(narrative.party_account)},
      {"match", name_of(result.match)},
      {"cause", result.match == Match::suspense ? Json(name_of(result.cause)) : Json()},
      {"detail", text(result.detail)},
      {"wallet_id", is_wallet ? context.show(wallets::WalletId{result.account.number}) : Json()},
      {"account", result.account && !is_wallet ? Json(name_of(result.role)) : Json()},
      {"transfer_id", context.show(result.transfer)},
      {"payment_id", context.show(result.payment)},
      {"credit_id", context.show(result.credit)},
      {"settlement_id", context.show(result.net)},
      {"collection_request_id", context.show(result.bill)},
      {"other_line_id", context.show(result.other_line)},
      {"created_at", Context::show(line.created)},
      {"updated_at", Context::show(line.updated)}};
}

}  // namespace admin_api::bank_statements
