#include "issuing/security.hpp"

namespace issuing {
namespace {

void settle(Check& check, hsm::Verdict verdict) {
  if (check != Check::not_checked) return;
  if (verdict == hsm::Verdict::passed) check = Check::passed;
  if (verdict == hsm::Verdict::failed) check = Check::failed;
}

/// A counter goes with the key, and so with the number in the message.
ChipCounter counter_of(const Case& on, const Presented& presented) {
  if (presented.by_token_number) return presented.token->counter;
  return presented.is_previous_issue ? on.activity.previous_counter : on.activity.counter;
}

/// Empty if the value has been used, is too old to tell, or leaps too far.
std::optional<ChipCounter> with_use_of(ChipCounter counter, std::uint16_t value, int max_gap) {
  if (counter.used == 0) return ChipCounter{value, 1};
  const int rise = value - counter.highest;
  const bool is_in_window = static_cast<unsigned>(std::abs(rise)) < ChipCounter::window;
  if (rise > 0) {
    if (max_gap != 0 && rise > max_gap) return std::nullopt;
    return ChipCounter{value,
                       static_cast<std::uint16_t>(is_in_window ? counter.used << rise | 1 : 1)};
  }
  if (!is_in_window || (counter.used >> -rise & 1) != 0) return std::nullopt;
  return ChipCounter{counter.highest, static_cast<std::uint16_t>(counter.used | 1 << -rise)};
}

std::optional<ChipCounter> next_counter(const Case& on, const Presented& presented,
                                        const Request& request) {
  const ChipCounter before = counter_of(on, presented);
  auto next = with_use_of(before, request.chip.counter, on.program->security.max_counter_gap);
  if (next) next->psn = request.chip.psn.value_or(before.psn);
  return next;
}

bool signed_this_payment(const Request& request) {
  const Message& message = request.message;
  if (message.operation == Operation::balance_inquiry) return true;
  if (!request.chip.amount) return false;
  if (!request.chip.is_for_payment && !is_credit(message.operation)) return false;
  return *request.chip.amount == message.amount ||
         (request.chip.amount->minor_units == 0 && message.amount.minor_units == 0);
}

/// A follow-up comes after the card has left, and a refund takes nothing from it.
bool lacks_proof(const Presented& presented, const SecurityPolicy& policy, const CardEvent& event) {
  const Checks& checks = event.checks;
  const EntryMode entry = event.message.entry_mode;
  if (!policy.demands_card_proof || event.follows || is_credit(event.message.operation) ||
      has_passed(checks.cryptogram)) {
    return false;
  }
  if (presented.by_token_number) {
    const bool is_on_file =
        entry == EntryMode::on_file && event.message.operation == Operation::purchase;
    return !is_on_file && !has_passed(checks.authentication);
  }
  // The network's token service has seen the device's cryptogram.
  if (presented.token != nullptr) return false;
  if (entry == EntryMode::chip || entry == EntryMode::contactless) return true;
  const bool is_swiped = entry == EntryMode::stripe || entry == EntryMode::fallback;
  return is_swiped && policy.cvv_position != 0 && checks.cvv == Check::none;
}

std::optional<Reason> check_chip(const Case& on, const Presented& presented, const Request& request,
                                 Check cryptogram) {
  if (cryptogram == Check::not_checked) return Reason::cryptogram_not_checked;
  if (has_failed(cryptogram)) return Reason::cryptogram_wrong;
  if (cryptogram != Check::passed) return std::nullopt;
  if (!signed_this_payment(request)) return Reason::cryptogram_mismatch;
  if (!next_counter(on, presented, request)) return Reason::counter_replayed;
  return std::nullopt;
}

std::optional<Reason> check_codes(const Checks& checks) {
  if (checks.cvv == Check::not_checked || checks.cvv2 == Check::not_checked) {
    return Reason::cvv_not_checked;
  }
  if (has_failed(checks.cvv)) return Reason::cvv_wrong;
  if (has_failed(checks.cvv2)) return Reason::cvv2_wrong;
  if (has_failed(checks.authentication) || checks.authentication == Check::not_checked) {
    return Reason::authentication_failed;
  }
  return std::nullopt;
}

std::optional<Reason> check_pin(const Case& on, const Request& request, Check& pin) {
  if (pin == Check::none || pin == Check::passed_by_chip) return std::nullopt;
  const SecurityPolicy& policy = on.program->security;
  // A referral had its try before the program was asked.
  if (on.activity.wrong_pins >= policy.pin_tries && !request.referral.id) {
    return Reason::pin_tries_exceeded;
  }
  settle(pin, request.verdicts.pin);
  if (has_failed(pin)) return Reason::pin_wrong;
  if (has_passed(pin)) return std::nullopt;
  const Credentials* credentials = on.tables.credentials.find(on.card->id);
  const bool has_pin = credentials != nullptr && !credentials->pin.empty();
  return has_pin || policy.pin.pvk.empty() ? Reason::pin_not_checked : Reason::pin_not_set;
}

void store_counter(Case& on, const Presented& presented, ChipCounter counter) {
  if (!presented.by_token_number) {
    (presented.is_previous_issue ? on.activity.previous_counter : on.activity.counter) = counter;
    return;
  }
  DeviceToken token = *presented.token;
  token.counter = counter;
  on.step.put(on.tables.device_tokens, token);
}

/// After these the terminal may send the same cryptogram again, and nothing was given for it.
bool invites_resending(Reason reason) {
  return reason == Reason::deadline_passed || reason == Reason::hsm_unavailable ||
         reason == Reason::program_unreachable || reason == Reason::pin_required;
}

}  // namespace

Checks checks_left_to_us(const Presented& presented, const SecurityPolicy& policy,
                         const Request& request) {
  Checks checks = request.checks;
  const bool has_cvv = policy.cvv_position != 0 && presented.token == nullptr &&
                       request.discretionary_digits >=
                           static_cast<std::size_t>(policy.cvv_position - 1) + cvv_digits;
  if (checks.cvv == Check::not_checked && !has_cvv) checks.cvv = Check::none;
  // No rule limits credits, so their answers must not tell a right guess from a wrong one.
  if (is_credit(request.message.operation) && is_request(request.message.name.kind)) {
    checks.cvv = checks.cvv2 = Check::none;
  }
  return checks;
}

Checks settled_checks(const Case& on, const Presented& presented, const Request& request) {
  if (request.checks == Checks{} || on.card == nullptr) return request.checks;
  Checks checks = checks_left_to_us(presented, on.program->security, request);
  const Verdicts& verdicts = request.verdicts;
  settle(checks.cryptogram, verdicts.cryptogram);
  settle(checks.cvv, verdicts.cvv);
  settle(checks.cvv2, verdicts.cvv2);
  if (checks.pin == Check::none && verdicts.chip_verified_pin) checks.pin = Check::passed_by_chip;
  return checks;
}

std::optional<Reason> check_security(const Case& on, const Presented& presented,
                                     const Request& request, CardEvent& event) {
  Checks& checks = event.checks;
  if (request.verdicts.device_failed()) return Reason::hsm_unavailable;
  if (const auto refusal = check_chip(on, presented, request, checks.cryptogram)) return refusal;
  if (const auto refusal = check_codes(checks)) return refusal;
  if (lacks_proof(presented, on.program->security, event)) return Reason::card_proof_missing;
  return check_pin(on, request, checks.pin);
}

bool give_back_tries(Case& on, Check pin) {
  const bool is_right = pin == Check::passed || pin == Check::passed_by_processor;
  return is_right && on.activity.wrong_pins < on.program->security.pin_tries &&
         std::exchange(on.activity.wrong_pins, 0) != 0;
}

void move_counters(Case& on, const Presented& presented, const Request& request,
                   const CardEvent& event) {
  const Reason reason = event.answer.reason;
  if (reason == Reason::pin_wrong) ++on.activity.wrong_pins;
  if (!request.referral.id) give_back_tries(on, event.checks.pin);
  if (event.checks.cryptogram != Check::passed || presented.is_retired_issue) return;
  if (invites_resending(reason)) return;
  if (const auto counter = next_counter(on, presented, request)) {
    store_counter(on, presented, *counter);
  }
}

}  // namespace issuing
