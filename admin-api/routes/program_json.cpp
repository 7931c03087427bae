#include "admin-api/routes/program_json.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "admin-api/routes/card_json.hpp"
#include "base/text.hpp"
#include "base/zone.hpp"

namespace admin_api {
namespace {

using issuing::BinRange;
using issuing::CategoryRange;
using issuing::HoldPolicy;
using issuing::Program;
using issuing::ProvisioningPolicy;
using issuing::SecurityPolicy;

JsonObject policy_json(const HoldPolicy& holds) {
  JsonArray categories;
  for (const CategoryRange range : holds.long_categories) {
    categories.push_back(JsonObject{{"first", range.first}, {"last", range.last}});
  }
  JsonArray fuel;
  for (const base::Money money : holds.fuel_holds) fuel.push_back(Context::show(money));
  return {{"days", holds.days},
          {"ecommerce_days", holds.ecommerce_days},
          {"refund_days", holds.refund_days},
          {"long_days", holds.long_days},
          {"long_categories", std::move(categories)},
          {"fuel_holds", std::move(fuel)}};
}

JsonArray ranges_json(const std::vector<BinRange>& ranges) {
  JsonArray list;
  for (const BinRange& range : ranges) {
    list.push_back(JsonObject{{"low", range.low}, {"high", range.high}, {"length", range.length}});
  }
  return list;
}

JsonObject ibm3624_json(const hsm::Ibm3624& method) {
  return {{"decimalization", method.decimalization.view()},
          {"pan_start", method.pan_start},
          {"pan_length", method.pan_length},
          {"pad", fmt::format("{:X}", method.pad)}};
}

JsonObject provisioning_json(const ProvisioningPolicy& policy) {
  return {{"enabled", policy.enabled},
          {"max_tokens", policy.max_tokens},
          {"max_attempts", policy.max_attempts},
          {"max_wrong_details", policy.max_wrong_details},
          {"otp_below_score", policy.otp_below_score},
          {"decline_below_score", policy.decline_below_score},
          {"always_otp", policy.always_otp},
          {"otp_minutes", policy.otp_minutes},
          {"otp_tries", policy.otp_tries}};
}

std::vector<CategoryRange> read_categories(const Field& list) {
  constexpr std::int64_t max_category = 9999;
  std::vector<CategoryRange> ranges;
  for (const Field& item : list.items(HoldPolicy::max_list_items)) {
    const std::int64_t first = item.required("first").integer(0, max_category);
    const std::int64_t last = item.required("last").integer(first, max_category);
    ranges.push_back({static_cast<std::uint16_t>(first), static_cast<std::uint16_t>(last)});
  }
  return ranges;
}

std::vector<base::Money> read_fuel_holds(const Field& list) {
  std::vector<base::Money> holds;
  for (const Field& item : list.items(HoldPolicy::max_list_items)) {
    const Field currency = item.required("currency");
    const base::Money hold{item.required("amount").amount(), currency.currency()};
    if (std::ranges::count(holds, hold.currency, &base::Money::currency) > 0) {
      currency.refuse("is in the list twice");
    }
    holds.push_back(hold);
  }
  return holds;
}

BinRange read_bin_range(const Field& item) {
  const auto bound = [](const Field& field) {
    return read_digits(field, BinRange::min_digits, BinRange::max_digits);
  };
  BinRange range;
  if (const Field length = item.optional("length")) {
    range.length =
        static_cast<std::uint8_t>(length.integer(BinRange::min_length, base::Pan::max_digits));
  }
  if (const Field prefix = item.optional("prefix")) {
    if (item.optional("low") || item.optional("high"))
      prefix.refuse("give prefix, or low and high");
    range.low = range.high = bound(prefix);
  } else {
    range.low = bound(item.required("low"));
    range.high = bound(item.required("high"));
  }
  return range;
}

std::uint8_t read_pad(const Field& field) {
  const auto byte = base::from_hex("0" + field.text(1));
  if (field && !byte) field.refuse("must be one hex digit", "INVALID_FORMAT");
  return byte ? static_cast<std::uint8_t>(byte->front()) : 0;
}

}  // namespace

JsonObject program_json(const Context& context, const Program& program) {
  const SecurityPolicy& security = program.security;
  const bool has_chip = security.cryptogram != hsm::CryptogramScheme::none;
  return {{"id", program.slug.view()},
          {"tenant_id", context.show(program.tenant)},
          {"name", program.name},
          {"time_zone", program.time_zone},
          {"bin_ranges", ranges_json(program.bin_ranges)},
          {"validity_months", program.validity_months},
          {"service_code", program.service_code.view()},
          {"pvk", Context::show(security.pin.pvk.view())},
          {"cvk", Context::show(security.cvk.view())},
          {"imk_ac", Context::show(security.imk_ac.view())},
          {"pin_key", Context::show(security.pin_key.view())},
          {"cryptogram", has_chip ? Json(name_of(security.cryptogram)) : Json()},
          {"pin_method", name_of(security.pin.method)},
          {"pvki", security.pin.pvki},
          {"ibm3624", ibm3624_json(security.pin.ibm3624)},
          {"pin_tries", security.pin_tries},
          {"refuses_weak_pins", security.refuses_weak_pins},
          {"cvv_position", security.cvv_position},
          {"cvv2_month_first", security.cvv2_month_first},
          {"max_counter_gap", security.max_counter_gap},
          {"demands_card_proof", security.demands_card_proof},
          {"holds", policy_json(program.holds)},
          {"provisioning", provisioning_json(program.provisioning)},
          {"created_at", Context::show(program.created)}};
}

template <class Value, class... Members>
void ProgramPatch::set(Value value, Members... path) {
  edits_.emplace_back(
      [value = std::move(value), path...](Program& program) { (program.*....*path) = value; });
}

template <class... Members>
void ProgramPatch::number(const Field& field, int least, int most, Members... path) {
  using Number = std::remove_reference_t<decltype((std::declval<Program&>().*....*path))>;
  if (field) set(static_cast<Number>(field.integer(least, most)), path...);
}

template <class... Members>
void ProgramPatch::flag(const Field& field, Members... path) {
  if (field) set(field.boolean(), path...);
}

template <class... Members>
void ProgramPatch::key(const Field& body, const char* field, hsm::KeyUsage usage, Members... path) {
  const hsm::KeyName name(body.optional(field).slug());
  if (!body.mentions(field)) return;
  guarded_field_ = field;
  if (!name.empty()) keys_.push_back({field, name, usage});
  set(name, path...);
}

ProgramPatch::ProgramPatch(const Field& body) {
  read_issuance(body);
  read_security(body);
  read_pins(body);
  read_holds(body.optional("holds"));
  read_provisioning(body.optional("provisioning"));
}

Program ProgramPatch::over(Program program) const {
  for (const auto& edit : edits_) edit(program);
  return program;
}

void ProgramPatch::read_issuance(const Field& body) {
  if (const Field zone = body.optional("time_zone")) {
    const std::string name = zone.text(64);
    if (!base::find_zone(name)) zone.refuse("must be a time zone such as Africa/Maputo");
    set(name, &Program::time_zone);
  }
  if (const Field list = body.optional("bin_ranges")) {
    std::vector<BinRange> ranges;
    for (const Field& item : list.items(BinRange::max_per_program)) {
      ranges.push_back(read_bin_range(item));
    }
    set(ranges, &Program::bin_ranges);
    guarded_field_ = "bin_ranges";
  }
  number(body.optional("validity_months"), 1, Program::max_validity_months,
         &Program::validity_months);
  if (const Field code = body.optional("service_code")) {
    const std::string digits = read_digits(code, 3, 3);
    if (digits == "000" || digits == "999")
      code.refuse("would make the CVV equal the CVV2 or the iCVV");
    set(base::InlineString<3>(digits), &Program::service_code);
  }
}

void ProgramPatch::read_security(const Field& body) {
  using enum hsm::CryptogramScheme;
  constexpr auto security = &Program::security;
  key(body, "cvk", hsm::KeyUsage::cvk, security, &SecurityPolicy::cvk);
  key(body, "imk_ac", hsm::KeyUsage::imk_ac, security, &SecurityPolicy::imk_ac);
  const auto scheme =
      body.optional("cryptogram").one_of({visa_cvn10, visa_cvn18, mc_cvn10, mc_cvn14});
  if (body.mentions("cryptogram"))
    set(scheme.value_or(none), security, &SecurityPolicy::cryptogram);
  number(body.optional("cvv_position"), 0, SecurityPolicy::max_cvv_position, security,
         &SecurityPolicy::cvv_position);
  number(body.optional("max_counter_gap"), 0, 0xFFFF, security, &SecurityPolicy::max_counter_gap);
  flag(body.optional("cvv2_month_first"), security, &SecurityPolicy::cvv2_month_first);
  flag(body.optional("demands_card_proof"), security, &SecurityPolicy::demands_card_proof);
}

void ProgramPatch::read_pins(const Field& body) {
  constexpr auto security = &Program::security;
  constexpr auto pin = &SecurityPolicy::pin;
  key(body, "pvk", hsm::KeyUsage::pvk, security, pin, &hsm::PinScheme::pvk);
  key(body, "pin_key", hsm::KeyUsage::pin, security, &SecurityPolicy::pin_key);
  if (const auto method =
          body.optional("pin_method").one_of({hsm::PinMethod::pvv, hsm::PinMethod::ibm3624})) {
    set(*method, security, pin, &hsm::PinScheme::method);
  }
  number(body.optional("pvki"), 0, 9, security, pin, &hsm::PinScheme::pvki);
  number(body.optional("pin_tries"), 1, SecurityPolicy::max_pin_tries, security,
         &SecurityPolicy::pin_tries);
  flag(body.optional("refuses_weak_pins"), security, &SecurityPolicy::refuses_weak_pins);

  constexpr auto ibm = &hsm::PinScheme::ibm3624;
  const Field given = body.optional("ibm3624");
  if (given) guarded_field_ = "ibm3624";
  if (const Field table = given.optional("decimalization")) {
    set(base::InlineString<16>(read_digits(table, 16, 16)), security, pin, ibm,
        &hsm::Ibm3624::decimalization);
  }
  number(given.optional("pan_start"), 0, 7, security, pin, ibm, &hsm::Ibm3624::pan_start);
  number(given.optional("pan_length"), 4, 16, security, pin, ibm, &hsm::Ibm3624::pan_length);
  if (const Field pad = given.optional("pad"))
    set(read_pad(pad), security, pin, ibm, &hsm::Ibm3624::pad);
}

void ProgramPatch::read_holds(const Field& holds) {
  for (const auto& [name, member] : {std::pair{"days", &HoldPolicy::days},
                                     {"ecommerce_days", &HoldPolicy::ecommerce_days},
                                     {"refund_days", &HoldPolicy::refund_days},
                                     {"long_days", &HoldPolicy::long_days}}) {
    number(holds.optional(name), 1, HoldPolicy::max_days, &Program::holds, member);
  }
  if (const Field list = holds.optional("long_categories")) {
    set(read_categories(list), &Program::holds, &HoldPolicy::long_categories);
  }
  if (const Field list = holds.optional("fuel_holds")) {
    set(read_fuel_holds(list), &Program::holds, &HoldPolicy::fuel_holds);
  }
}

void ProgramPatch::read_provisioning(const Field& given) {
  using Policy = ProvisioningPolicy;
  const auto count = [&](const char* name, int most, int Policy::* member) {
    number(given.optional(name), 1, most, &Program::provisioning, member);
  };
  flag(given.optional("enabled"), &Program::provisioning, &Policy::enabled);
  flag(given.optional("always_otp"), &Program::provisioning, &Policy::always_otp);
  count("max_tokens", Policy::max_count, &Policy::max_tokens);
  count("max_attempts", Policy::max_count, &Policy::max_attempts);
  count("max_wrong_details", Policy::max_count, &Policy::max_wrong_details);
  count("otp_below_score", Policy::max_score, &Policy::otp_below_score);
  count("decline_below_score", Policy::max_score, &Policy::decline_below_score);
  count("otp_minutes", Policy::max_otp_minutes, &Policy::otp_minutes);
  count("otp_tries", Policy::max_otp_tries, &Policy::otp_tries);
}

}  // namespace admin_api
