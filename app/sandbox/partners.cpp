#include "app/sandbox/partners.hpp"

#include <fmt/core.h>

#include "base/money.hpp"

namespace app::sandbox {
namespace {

constexpr std::string_view refuses_everything = "the partner refuses every request";
constexpr std::string_view instrument_is_blocked = "the instrument is blocked";

admin_api::Outcome partner_verdict(std::string_view objection) {
  if (objection.empty()) return admin_api::ok({{"approved", true}});
  return admin_api::ok({{"approved", false}, {"reason", objection}});
}

std::string_view move_balance(Instruments::Record& record, std::int64_t change) {
  if (record.blocked) return instrument_is_blocked;
  if (change < -record.balance) return "the funds are insufficient";
  if (change > base::max_amount - record.balance) return "the balance would be too large";
  record.balance += change;
  return {};
}

}  // namespace

Action Partners::read(std::string_view route, const admin_api::Field& body) {
  const auto call = Call::parse(route);
  if (!call || call->party == sms_party || call->party == tax_party) return nullptr;
  if (call->operation == "otp-checks") return read_guess(*call, body);
  const Decide decide = read_operation(*call, body);
  if (!decide) return nullptr;
  const std::string id = call->read_id(body);
  const Instrument given = Instrument::read(body, call->operation == "otps");
  return desk_.once(*call, id, [this, party = call->party, given, decide] {
    if (desk_.behaviour_of(party).refuse) return partner_verdict(refuses_everything);
    Instruments::Record* record = instruments_.find(given);
    return partner_verdict(record != nullptr ? decide(*record) : "the instrument is unknown");
  });
}

Partners::Decide Partners::read_operation(const Call& call, const admin_api::Field& body) {
  using Record = Instruments::Record;
  if (call.operation == "ownership-checks") {
    return [name = body.required("name").text(max_name_bytes)](const Record& record) {
      return Objection(is_same_name(name, record.holder) ? "" : "the holder has another name");
    };
  }
  if (call.operation == "otps") {
    return [this, party = call.party, id = call.read_id(body),
            given = Instrument::read(body, true)](const Record& record) {
      return send_code(party, id, given, record);
    };
  }
  if (call.operation == "card-checks") {
    return [](const Record& record) { return record.blocked ? instrument_is_blocked : ""; };
  }
  if (call.operation != "debits" && call.operation != "credits") return nullptr;
  const std::int64_t amount = body.required("amount").amount();
  static_cast<void>(body.required("currency").currency());
  return [change = call.operation == "debits" ? -amount : amount](Record& record) {
    return move_balance(record, change);
  };
}

/// A code here never expires or wears out, so that any such limit in a test is Holdfast's own.
Action Partners::read_guess(const Call& call, const admin_api::Field& body) {
  return desk_.each_time(call, [this, party = call.party, id = call.read_id(body),
                                guess = body.required("otp").text(40)] {
    if (desk_.behaviour_of(party).refuse) return partner_verdict(refuses_everything);
    const std::string* code = codes_.find(id);
    if (code == nullptr) return partner_verdict("no code was sent");
    return partner_verdict(guess == *code ? "" : "the code is wrong");
  });
}

Partners::Objection Partners::send_code(const std::string& party, const std::string& id,
                                        const Instrument& given,
                                        const Instruments::Record& record) {
  if (given.expiry != record.instrument.expiry || given.cvv != record.instrument.cvv) {
    return "the expiry or the CVV is wrong";
  }
  const std::string code =
      fmt::format("{:06}", std::uniform_int_distribution<int>(0, 999'999)(random_));
  codes_.put(id, code);
  phones_.deliver(party, record.phone, "Your code is " + code);
  return {};
}

}  // namespace app::sandbox
