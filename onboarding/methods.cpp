#include "onboarding/methods.hpp"

namespace onboarding {
namespace {

tl::unexpected<base::Error> wrong_stage(const Method& method) {
  return base::fail(base::ErrorCode::conflict, "stage",
                    fmt::format("the payment method is {}", name_of(method.stage)));
}

void move_to(const Registry& registry, Method& method, Stage stage) {
  method.stage = stage;
  if (stage == Stage::in_review) method.review_due = registry.now() + Method::review_time;
  registry.put(method);
  switch (stage) {
    case Stage::in_review: return registry.announce(method, EventType::method_in_review);
    case Stage::active: return registry.announce(method, EventType::method_activated);
    case Stage::rejected: return registry.announce(method, EventType::method_rejected);
    case Stage::inactive:
    case Stage::closed: return registry.announce(method, EventType::method_deactivated);
    default: return;
  }
}

void rule_on(const Registry& registry, Method& method, const Ruling& ruling, Stage next) {
  if (!ruling.is_approved) {
    Instrument instrument = instrument_of(registry.persons, method);
    instrument.cause = ruling.reason;
    method.instrument = seal(registry.persons, method, instrument);
  }
  move_to(registry, method, ruling.is_approved ? next : Stage::rejected);
}

/// Over all a customer's methods, so that adding more gives no more guesses at a CVV or a code.
base::Result<> count_code(const Registry& registry, Method& method, Dossier& dossier) {
  if (!dossier.partner_codes.take(partner_codes_per_day, std::chrono::days(1), registry.now())) {
    return base::fail(
        base::ErrorCode::limit_exceeded, "otp",
        fmt::format("a customer is sent at most {} partners' codes a day", partner_codes_per_day));
  }
  registry.step.put(registry.tables.dossiers, dossier);
  return method.otp.order(registry.now());
}

base::Result<> check_addable(const Registry& registry, const Method& method,
                             const Instrument& instrument, const Dossier& dossier) {
  using base::ErrorCode;
  if (registry.tables.wallets.blocked_customers.find({method.customer}) != nullptr) {
    return base::fail(ErrorCode::conflict, "id", "the customer is blocked or not active");
  }
  if (dossier.methods.size() >= Dossier::max_methods) {
    return base::fail(ErrorCode::limit_exceeded, "",
                      fmt::format("a customer adds at most {} methods", Dossier::max_methods));
  }
  if (instrument.holder.empty()) {
    return base::fail(ErrorCode::conflict, "id",
                      "the customer has no name; give one with a verification");
  }
  const auto is_the_proof = [&](const Dossier::Filed& file) {
    return file.id == method.proof &&
           (file.kind == FileKind::bank_proof || file.kind == FileKind::bank_statement);
  };
  if (method.type == MethodType::bank_account &&
      std::ranges::none_of(dossier.files, is_the_proof)) {
    return base::fail(ErrorCode::invalid_value, "fields.proof_file_id",
                      "the customer has no such bank_proof or bank_statement");
  }
  registry.step.load(registry.tables.methods, std::span(dossier.methods));
  for (const MethodId id : dossier.methods) {
    const Method& other = registry.step.at(registry.tables.methods, id);
    if (other.type != method.type || other.stage > Stage::inactive) continue;
    const Instrument known = instrument_of(registry.persons, other);
    // A renewed card keeps its number.
    if (known.number(method.type) == instrument.number(method.type) &&
        known["expiry"] == instrument["expiry"]) {
      return base::fail(ErrorCode::conflict, "fields", "the customer has this method already");
    }
  }
  return {};
}

void enrol(const Registry& registry, Method& method, const Instrument& instrument,
           Dossier& dossier) {
  method.id = registry.step.next_id(registry.tables.methods);
  method.created = registry.now();
  method.instrument = seal(registry.persons, method, instrument);
  dossier.methods.push_back(method.id);
}

}  // namespace

base::Result<Method> add_method(const Registry& registry, Method method, Instrument instrument) {
  const auto customer = registry.keyed_customer(method.customer);
  if (!customer) return base::fail(customer);
  Dossier dossier = registry.dossier(method.customer);
  method.tenant = customer->tenant;
  method.person = customer->person;
  method.stage =
      method.type == MethodType::mobile_wallet ? Stage::checking_owner : Stage::sending_otp;
  instrument.holder = details_of(registry.persons, *customer).name;
  return check_addable(registry, method, instrument, dossier)
      .and_then([&] {
        enrol(registry, method, instrument, dossier);
        return count_code(registry, method, dossier);
      })
      .map([&] {
        registry.put(method);
        return method;
      });
}

base::Result<> order_otp(const Registry& registry, Method& method, std::uint64_t round) {
  if (method.stage < Stage::sending_otp || method.stage > Stage::awaiting_otp) {
    return wrong_stage(method);
  }
  Dossier dossier = registry.dossier(method.customer);
  return count_code(registry, method, dossier).map([&] {
    method.round = round;
    move_to(registry, method, Stage::sending_otp);
  });
}

base::Result<> take_otp_try(const Registry& registry, Method& method) {
  if (method.stage != Stage::awaiting_otp) return wrong_stage(method);
  return method.otp.take_try(registry.now()).map([&] { registry.put(method); });
}

void give_back_otp_try(const Registry& registry, const Method& tried) {
  Method method = registry.step.at(registry.tables.methods, tried.id);
  if (method.round != tried.round) return;
  method.otp.excuse_try();
  registry.put(method);
}

base::Result<> accept_otp(const Registry& registry, Method& method, std::uint64_t round) {
  if (method.stage != Stage::awaiting_otp) return wrong_stage(method);
  if (method.round != round) method.otp.expires = {};
  return method.otp.use().map([&] {
    move_to(registry, method,
            method.type == MethodType::debit_card     ? Stage::checking_card
            : method.type == MethodType::bank_account ? Stage::in_review
                                                      : Stage::active);
  });
}

void note_partners_ruling(const Registry& registry, const Method& asked,
                          const std::optional<Ruling>& ruling) {
  Method method = registry.step.at(registry.tables.methods, asked.id);
  if (method.stage != asked.stage || method.round != asked.round) return;
  if (!ruling) return move_to(registry, method, Stage::needs_cvv);
  if (method.stage == Stage::sending_otp) method.otp.note_sent(registry.now());
  rule_on(registry, method, *ruling,
          method.stage == Stage::checking_owner ? Stage::sending_otp
          : method.stage == Stage::sending_otp  ? Stage::awaiting_otp
                                                : Stage::active);
}

base::Result<> review_method(const Registry& registry, Method& method, const Ruling& ruling) {
  if (method.stage != Stage::in_review) return wrong_stage(method);
  rule_on(registry, method, ruling, Stage::active);
  return {};
}

void note_review_overdue(const Registry& registry, MethodId id) {
  Method method = registry.step.at(registry.tables.methods, id);
  if (method.stage != Stage::in_review || method.is_overdue) return;
  method.is_overdue = true;
  registry.put(method);
  registry.announce(method, EventType::method_review_overdue);
}

base::Result<> set_method_active(const Registry& registry, Method& method, bool is_active) {
  const bool is_verified = method.stage == Stage::active || method.stage == Stage::inactive;
  if (is_active && !is_verified) return wrong_stage(method);
  if (is_verified && is_active != (method.stage == Stage::active)) {
    move_to(registry, method, is_active ? Stage::active : Stage::inactive);
  } else if (is_pending(method.stage)) {
    move_to(registry, method, Stage::closed);
  }
  return {};
}

void replace_payout_account(const Registry& registry, Account& account, const std::string& partner,
                            const Instrument& instrument) {
  if (account.payout_method) {
    Method old = registry.step.at(registry.tables.methods, account.payout_method);
    old.is_payout_account = false;
    move_to(registry, old, Stage::closed);
  }
  Dossier dossier = registry.dossier(account.customer);
  Method method{.tenant = account.tenant,
                .customer = account.customer,
                .person = account.person,
                .partner = partner,
                .type = MethodType::bank_account,
                .stage = Stage::active,
                .proof = dossier.latest({FileKind::bank_statement}).id,
                .is_payout_account = true};
  enrol(registry, method, instrument, dossier);
  registry.step.put(registry.tables.dossiers, dossier);
  registry.put(method);
  account.payout_method = method.id;
}

}  // namespace onboarding
