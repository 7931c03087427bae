#include "app/sandbox/instruments.hpp"

#include "app/sandbox/phones.hpp"
#include "base/money.hpp"
#include "base/text.hpp"

namespace app::sandbox {

Instrument Instrument::read(const admin_api::Field& body, bool may_have_cvv) {
  const admin_api::Field field = body.required("instrument");
  const std::string type = field.required("type").text(40);
  if (type == "bank_account") return {type + field.required("nib").text(21)};
  if (type == "mobile_wallet") return {type + read_phone(field.required("phone"))};
  if (type != "debit_card") {
    if (field) field.required("type").refuse("must be debit_card, bank_account or mobile_wallet");
    return {};
  }
  // As with real issuers, the name on a card is not checked.
  static_cast<void>(field.optional("name").text(max_name_bytes));
  return {type + field.required("number").text(19), field.required("expiry").text(5),
          may_have_cvv ? field.optional("cvv").text(4) : ""};
}

Action Instruments::read(std::string_view route, const admin_api::Field& body) {
  if (route == "POST /instruments") {
    const admin_api::Field balance = body.optional("balance");
    const Record record{Instrument::read(body, true), body.required("holder").text(max_name_bytes),
                        read_phone(body.required("phone")), balance.integer(0, base::max_amount),
                        body.optional("blocked").boolean()};
    return [this, record, keeps_balance = !balance](const Respond& respond) {
      respond(put(record, keeps_balance));
    };
  }
  if (take_segment(route) != "GET " || take_segment(route) != "instruments") return nullptr;
  return [this, id = base::parse_digits(route).value_or(0)](const Respond& respond) {
    respond(show(id));
  };
}

Instruments::Record* Instruments::find(const Instrument& instrument) {
  const auto found = ids_.find(instrument.key);
  return found == ids_.end() ? nullptr : &records_[found->second - 1];
}

admin_api::Outcome Instruments::put(Record record, bool keeps_balance) {
  const std::string key = record.instrument.key;
  if (Record* known = find(record.instrument)) {
    if (keeps_balance) record.balance = known->balance;
    *known = std::move(record);
  } else if (records_.size() < max_instruments) {
    records_.push_back(std::move(record));
    ids_[key] = records_.size();
  } else {
    return admin_api::refuse(422, "LIMIT_EXCEEDED", "instrument", "there is no room for another");
  }
  return show(ids_.at(key));
}

admin_api::Outcome Instruments::show(std::uint64_t id) const {
  if (id == 0 || id > records_.size()) return admin_api::not_found("instrument");
  const Record& record = records_[id - 1];
  return admin_api::ok(
      {{"id", std::to_string(id)}, {"balance", record.balance}, {"blocked", record.blocked}});
}

}  // namespace app::sandbox
