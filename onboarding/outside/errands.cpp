#include "onboarding/outside/errands.hpp"

#include "base/log.hpp"
#include "onboarding/company.hpp"
#include "onboarding/identifiers.hpp"
#include "onboarding/payments.hpp"
#include "store/vault.hpp"

namespace onboarding {
namespace {

boost::json::object instrument_json(const Method& method, const Instrument& instrument) {
  boost::json::object json{{"type", name_of(method.type)}};
  for (const auto& [name, text] : instrument.values) json[name] = text;
  return json;
}

}  // namespace

template <tables::NumberedRow R>
base::Result<R> Errands::load(std::uint64_t number) const {
  R row;
  return store_.read([&](const tables::Reader& stored) { row = stored.at<R>({number}); }).map([&] {
    return std::move(row);
  });
}

base::Result<> Errands::commit(base::FunctionRef<void(const Registry&)> decide) const {
  return store_.run([&](tables::Step& step) { decide({tables_, persons_, step}); },
                    store::Priority::background);
}

base::Result<> Errands::end(const Errand& errand) const {
  return commit([&](const Registry& registry) { registry.end_errand(errand.id); });
}

base::Result<> Errands::run(const Errand& errand) {
  try {
    return carry_out(errand);
  } catch (const store::Vault::LostShare&) {
    return to_result(store::Fate::unreadable);
  } catch (const tables::Damaged& damage) {
    return base::fail(base::ErrorCode::damaged, "", damage.what());
  }
}

base::Result<> Errands::carry_out(const Errand& errand) {
  const std::uint64_t number = errand.id.number;
  switch (errand.id.kind) {
    case ErrandKind::tax_check: return check_tax(errand);
    case ErrandKind::validation: return validate(errand);
    case ErrandKind::payment: return pay(errand);
    case ErrandKind::message: return tell(errand);
    case ErrandKind::receipt:
      return text(errand, errand.customer, ids_.format("sms", number), errand.text);
    case ErrandKind::review_clock:
      base::log::error("payment method {} has waited over {} hours for its review",
                       ids_.format(MethodId{number}), Method::review_time.count());
      return commit([&](const Registry& registry) { note_review_overdue(registry, {number}); });
    case ErrandKind::payment_clock:
      base::log::error("payment {} has waited over an hour for its partner",
                       ids_.format(MethodPaymentId{number}));
      return commit([&](const Registry& registry) { note_payment_overdue(registry, {number}); });
    case ErrandKind::erasure: return persons_.erase({number}).and_then([&] { return end(errand); });
    case ErrandKind::none: break;
  }
  return base::fail(base::ErrorCode::damaged, "", "only a later release knows this errand");
}

base::Result<> Errands::check_tax(const Errand& errand) const {
  const auto account = load<Account>(errand.id.number);
  if (!account) return base::fail(account);
  const Application application = application_of(persons_, *account);
  // Once it is out of review the draft may have changed, unless that is what was approved.
  const bool is_locked = account->review == Review::in_review;
  std::optional<std::vector<Note>> disputes;
  if (parties_.check(tax_party) && (is_locked || account->review == Review::approved)) {
    auto answer =
        parties_.check_taxpayer(fmt::format("{}-{}", ids_.format(account->id), account->submission),
                                is_locked ? application.draft : application.approved);
    if (!answer) return base::fail(answer);
    disputes = *std::move(answer);
  }
  return commit([&](const Registry& registry) {
    note_tax_answer(registry, account->id, account->submission, disputes);
  });
}

std::string Errands::otp_id(const Method& method) const {
  return fmt::format("{}-{:x}", ids_.format(method.id), method.round);
}

base::Result<std::optional<Ruling>> Errands::ask_about(const Method& method) {
  const Instrument instrument = instrument_of(persons_, method);
  boost::json::object question{{"id", otp_id(method)},
                               {"instrument", instrument_json(method, instrument)}};
  if (method.stage == Stage::checking_owner) question["name"] = instrument.holder;
  if (method.stage == Stage::sending_otp && method.type == MethodType::debit_card) {
    const std::lock_guard lock(mutex_);
    const auto held = cvvs_.find(method.round);
    if (held == cvvs_.end()) return std::optional<Ruling>();
    question["instrument"].as_object()[cvv_field] = held->second.cvv.reveal();
  }
  const char* const operation = method.stage == Stage::checking_owner ? "ownership-checks"
                                : method.stage == Stage::sending_otp  ? "otps"
                                                                      : "card-checks";
  return parties_.ask_partner(method.partner, operation, question).map([](Ruling ruling) {
    return std::optional(std::move(ruling));
  });
}

base::Result<> Errands::validate(const Errand& errand) {
  const auto method = load<Method>(errand.id.number);
  if (!method) return base::fail(method);
  if (!waits_for_partner(method->stage)) return {};
  return ask_about(*method)
      .and_then([&](const std::optional<Ruling>& ruling) {
        return commit(
            [&](const Registry& registry) { note_partners_ruling(registry, *method, ruling); });
      })
      .map([&] {
        const std::lock_guard lock(mutex_);
        cvvs_.erase(method->round);
      });
}

base::Result<> Errands::pay(const Errand& errand) const {
  const auto payment = store_.attempt([&](tables::Step& step) {
    return begin_sending({tables_, persons_, step}, {errand.id.number});
  });
  if (!payment) return base::fail(payment);
  if (payment->status != wallets::TransferStatus::pending || payment->sending != Sending::sent) {
    return {};
  }
  const auto method = load<Method>(payment->method.number);
  if (!method) return base::fail(method);
  const std::string id = ids_.format(payment->id);
  const auto ruling = parties_.ask_partner(
      method->partner, payment->direction == Direction::top_up ? "debits" : "credits",
      {{"id", id},
       {"instrument", instrument_json(*method, instrument_of(persons_, *method))},
       {"amount", payment->amount.minor_units},
       {"currency", base::currency_code(payment->amount.currency)}});
  if (!ruling) return base::fail(ruling);
  const auto ended = store_.attempt([&](tables::Step& step) {
    return conclude_payment({tables_, persons_, step}, payment->id, id, *ruling);
  });
  if (!ended) return base::fail(ended);
  return {};
}

base::Result<> Errands::tell(const Errand& errand) const {
  const auto event = load<Event>(errand.id.number);
  if (!event) return base::fail(event);
  return text(errand, event->customer, ids_.format(event->id), message_for(event->type));
}

base::Result<> Errands::text(const Errand& errand, wallets::CustomerId to, const std::string& id,
                             std::string_view words) const {
  const auto customer = load<wallets::Customer>(to.number);
  if (!customer) return base::fail(customer);
  const auto mobile = parse_mobile(details_of(persons_, *customer).phone);
  if (mobile && parties_.check(sms_party)) {
    auto sent = parties_.send_sms(id, *mobile, words);
    if (!sent) return sent;
  }
  return end(errand);
}

void Errands::hold_cvv(std::uint64_t round, std::string_view cvv) {
  const std::lock_guard lock(mutex_);
  cvvs_[round] = {hsm::Secret<4>(cvv), std::chrono::steady_clock::now() + Otp::lifetime};
}

void Errands::forget_old_cvvs() {
  const std::lock_guard lock(mutex_);
  std::erase_if(cvvs_, [now = std::chrono::steady_clock::now()](const auto& held) {
    return held.second.until <= now;
  });
}

}  // namespace onboarding
