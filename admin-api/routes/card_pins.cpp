#include <fmt/core.h>

#include <variant>

#include "admin-api/routes/card_json.hpp"
#include "admin-api/routes/routes.hpp"
#include "base/text.hpp"
#include "hsm/device.hpp"

namespace admin_api {
namespace {

using issuing::CardId;

struct GivenPin {
  std::variant<hsm::ClearPin, hsm::PinBlock> value;
  std::string field;
};

hsm::PinBlock read_pin_block(const Field& given) {
  using enum hsm::PinFormat;
  const auto format = given.optional("format").one_of({iso0, iso1, iso3, iso4}).value_or(iso0);
  const Field hex = given.required("value");
  const std::string bytes = base::from_hex(hex.text(32)).value_or("");
  if (hex && bytes.size() != (format == iso4 ? 16U : 8U)) {
    hex.refuse("must be 16 hex digits, or 32 for iso4", "INVALID_FORMAT");
  }
  return {.key = std::string_view(given.optional("key").slug()),
          .format = format,
          .bytes = hsm::Secret<16>(bytes)};
}

GivenPin read_pin(const Field& body, const std::string& name) {
  const Field clear = body.optional(name);
  const Field block = body.optional(name + "_block");
  if (!clear && !block) clear.refuse(fmt::format("give {0} or {0}_block", name), "REQUIRED");
  if (clear && block) block.refuse(fmt::format("give {0} or {0}_block, not both", name));
  if (block) return {read_pin_block(block), name + "_block"};
  return {hsm::ClearPin(read_digits(clear, 4, 12)), name};
}

/// Gives a block its key. A tenant that could name any would be able to open others' blocks, by
/// setting one as its own card's PIN and then guessing at that.
base::Result<GivenPin, Refusal> with_pin_key(GivenPin pin, const Caller& caller,
                                             const issuing::SecurityPolicy& policy) {
  auto* block = std::get_if<hsm::PinBlock>(&pin.value);
  if (block == nullptr) return pin;
  if (block->key.empty()) block->key = policy.pin_key;
  if (block->key.empty()) {
    return refuse(422, "REQUIRED", pin.field + ".key",
                  "is required, since the program has no pin_key");
  }
  if (caller.tenant && block->key != policy.pin_key) {
    return refuse(403, "FORBIDDEN", pin.field + ".key",
                  "a tenant's token may use only the program's pin_key");
  }
  return pin;
}

/// Asks whether one digit repeated, or a run up or down, would pass as this PIN. So a PIN in a
/// block is judged without leaving the HSM.
base::Result<> check_pin_strength(hsm::Session& session, const StoredCard& stored,
                                  const hsm::SealedPinReference& reference,
                                  const std::string& field) {
  const hsm::PinScheme& scheme = stored.program.security.pin;
  const std::size_t longest = scheme.method == hsm::PinMethod::pvv ? 4 : 12;
  for (int pattern = 0; pattern < 30; ++pattern) {
    const int rise = std::array{0, 1, 9}.at(static_cast<std::size_t>(pattern / 10));
    std::string digits;
    for (int digit = pattern % 10; digits.size() < longest; digit = (digit + rise) % 10) {
      digits += static_cast<char>('0' + digit);
      if (digits.size() < 4) continue;
      const auto verdict = session.verify_pin(hsm::ClearPin(digits), stored.pan, scheme, reference);
      if (verdict == hsm::Verdict::failed) continue;
      if (verdict != hsm::Verdict::passed) return base::fail(passed(verdict));
      return base::fail(base::ErrorCode::invalid_value, field, "this PIN is too easy to guess");
    }
  }
  return {};
}

base::Result<hsm::SealedPinReference> make_pin_reference(hsm::Session& session,
                                                         const StoredCard& stored,
                                                         const GivenPin& pin) {
  const issuing::SecurityPolicy& policy = stored.program.security;
  auto reference = std::visit(
      [&](const auto& value) { return session.set_pin(value, stored.pan, policy.pin); }, pin.value);
  if (!reference || !policy.refuses_weak_pins) return reference;
  return check_pin_strength(session, stored, *reference, pin.field).map([&] { return *reference; });
}

base::Result<hsm::SealedPinReference, Refusal> prepare_pin(const View& view,
                                                           const StoredCard& stored,
                                                           const GivenPin& given) {
  const auto pin = with_pin_key(given, view.caller, stored.program.security);
  if (!pin) return base::fail(pin);
  if (stored.program.security.pin.pvk.empty()) {
    return refuse(409, "CONFLICT", "", "the card's program has no pvk");
  }
  const auto reference = view.services.device.call([stored, pin = *pin](hsm::Session& session) {
    return make_pin_reference(session, stored, pin);
  });
  if (!reference) return hsm_refusal(reference.error());
  return *reference;
}

base::Result<issuing::CheckedPin, Refusal> check_current_pin(const View& view,
                                                             const StoredCard& stored,
                                                             const GivenPin& given) {
  const auto pin = with_pin_key(given, view.caller, stored.program.security);
  if (!pin) return base::fail(pin);
  if (stored.credentials.pin.empty()) return refuse(409, "CONFLICT", "", "the card has no PIN yet");
  const auto is_right = view.services.device.call([stored, pin = *pin](hsm::Session& session) {
    const auto verify = [&](const auto& value) {
      return session.verify_pin(value, stored.pan, stored.program.security.pin,
                                stored.credentials.pin);
    };
    return passed(std::visit(verify, pin.value));
  });
  if (!is_right) return hsm_refusal(is_right.error());
  return issuing::CheckedPin{stored.credentials.pin, *is_right};
}

Preparation set_pin(Call& call) {
  return [id = call.path_id<CardId>(),
          pin = read_pin(call.body, "pin")](const View& view) -> base::Result<Command, Refusal> {
    const auto stored = find_stored_card(view, id);
    if (!stored) return not_found("card");
    const auto reference = prepare_pin(view, *stored, pin);
    if (!reference) return base::fail(reference);
    return [stored = *stored, reference = *reference](Change& change) -> Outcome {
      if (const auto fit = stored.confirm(change); !fit) return base::fail(fit);
      issuing::set_card_pin(change.services.issuing, stored.card.id, reference, change.step);
      return ok(card_json(change, stored.card.id));
    };
  };
}

Outcome answer_pin_change(const Change& change, CardId id, issuing::PinChange result) {
  using enum issuing::PinChange;
  switch (result) {
    case changed: return ok(card_json(change, id));
    case wrong:
      return counted_refusal("WRONG_PIN", "current_pin", "is wrong, and has used up a try");
    case overtaken: return card_has_changed();
    case blocked: break;
  }
  return refuse(409, "PIN_BLOCKED", "current_pin", "the PIN has no try left");
}

/// No refusal before the step depends on whether the current PIN is right.
Preparation change_pin(Call& call) {
  return [id = call.path_id<CardId>(), current = read_pin(call.body, "current_pin"),
          pin = read_pin(call.body, "pin")](const View& view) -> base::Result<Command, Refusal> {
    const auto stored = find_stored_card(view, id);
    if (!stored) return not_found("card");
    const auto reference = prepare_pin(view, *stored, pin);
    if (!reference) return base::fail(reference);
    const auto checked = check_current_pin(view, *stored, current);
    if (!checked) return base::fail(checked);
    return [id, stored = *stored, checked = *checked,
            reference = *reference](Change& change) -> Outcome {
      if (const auto fit = stored.confirm(change); !fit) return base::fail(fit);
      return answer_pin_change(
          change, id,
          issuing::change_card_pin(change.services.issuing, id, checked, reference, change.step));
    };
  };
}

Command unblock_pin(Call& call) {
  return [id = call.path_id<CardId>()](Change& change) -> Outcome {
    issuing::Tables& tables = change.services.issuing;
    if (change.find(tables.card_profiles, id) == nullptr) return not_found("card");
    if (const auto open = check_not_final(tables.cards.at(id)); !open) return base::fail(open);
    issuing::unblock_pin(tables, id, change.step);
    return ok(card_json(change, id));
  };
}

}  // namespace

void add_pin_routes(Router& router) {
  using enum Permission;
  router.prepared("PUT", "/v1/cards/{id}/pin", manage_pins, set_pin).carries_secrets = true;
  router.prepared("POST", "/v1/cards/{id}/pin/change", manage_pins, change_pin).carries_secrets =
      true;
  router.command("POST", "/v1/cards/{id}/pin/unblock", manage_pins, unblock_pin);
}

}  // namespace admin_api
