#include "admin-api/clearing/record_json.hpp"

namespace admin_api {
namespace {

template <class Enum>
Json name_unless_none(Enum value) {
  return value == Enum{} ? Json() : Json(name_of(value));
}

/// What the file said.
void add_record_facts(JsonObject& json, const clearing::Facts& facts) {
  json["number"] = facts.number;
  json["network"] = name_of(facts.network);
  json["kind"] = name_of(facts.kind);
  json["code"] = Context::show(facts.code.view());
  json["operation"] = name_unless_none(facts.operation);
  json["part"] = name_of(facts.part);
  json["is_reversal"] = facts.is_reversal;
  json["direction"] = facts.is_credit ? "credit" : "debit";
  json["billing"] = Context::show(facts.billing);
  json["settlement"] = Context::show(facts.settlement);
  json["interchange"] = facts.interchange;
  json["settlement_date"] = base::format_date(facts.settlement_date);
  json["arn"] = Context::show(facts.arn.view());
  json["designator"] = Context::show(facts.designator.view());
  json["reason_code"] = Context::show(facts.reason_code.view());
  json["chargeback_reference"] = Context::show(facts.chargeback_reference.view());
}

}  // namespace

JsonObject record_json(const Context& context, const clearing::Record& record) {
  const issuing::Cleared& cleared = record.cleared;
  JsonObject json{{"id", context.show(record.id)},
                  {"file_id", context.show(record.file)},
                  {"tenant_id", context.show(cleared.tenant)}};
  add_record_facts(json, record.facts);
  json["expected_interchange"] =
      record.expected_interchange ? Json(*record.expected_interchange) : Json();
  json["card_id"] = context.show(cleared.card);
  json["transaction_id"] = context.show(cleared.transaction);
  json["rule"] = name_unless_none(cleared.rule);
  json["doubt"] = name_unless_none(cleared.doubt);
  json["is_late"] = cleared.is_late;
  json["booked_to"] = record.facts.moves_money() ? Json(name_of(record.booked_to)) : Json();
  json["dispute_id"] = context.show(record.dispute);
  json["reverses_id"] = context.show(clearing::RecordId{cleared.reversed_record});
  json["replaces_id"] = context.show(record.replaces);
  json["business_date"] = base::format_date(record.business_date);
  json["posted_at"] = Context::show(record.at);
  return json;
}

}  // namespace admin_api
