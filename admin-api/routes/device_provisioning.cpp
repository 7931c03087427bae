#include <fmt/core.h>

#include "admin-api/routes/device_json.hpp"
#include "admin-api/routes/routes.hpp"
#include "base/text.hpp"
#include "hsm/device.hpp"
#include "wallets/wallets.hpp"

namespace admin_api {
namespace {

using issuing::CardDetails;
using issuing::ProvisioningDecision;

struct ProvisioningCall {
  issuing::CardId card;
  std::optional<hsm::Fingerprint> pan;
  issuing::Expiry expiry = 0;
  hsm::Cvv cvv2;
  issuing::ProviderAssessment assessment;
  issuing::DeviceSecrets secrets;
};

issuing::ProviderAssessment read_assessment(const Field& body) {
  using enum issuing::CardEntry;
  using Decision = ProvisioningDecision;
  using Provider = issuing::WalletProvider;
  const auto score = [&](const char* name) {
    return static_cast<int>(body.optional(name).integer(1, issuing::ProvisioningPolicy::max_score));
  };
  return {body.required("provider")
              .one_of({Provider::apple_pay, Provider::google_pay})
              .value_or(Provider::none),
          body.required("entry").one_of({typed, on_file, issuer_app}).value_or(none),
          body.required("recommendation")
              .one_of({Decision::approve, Decision::otp, Decision::decline})
              .value_or(Decision::none),
          score("device_score"), score("account_score")};
}

ProvisioningCall read_provisioning_call(const Call& call) {
  const Field& body = call.body;
  const Field number = body.optional("pan");
  const Field card = body.optional("card_id");
  if (!number && !card) number.refuse("give pan or card_id", "REQUIRED");
  if (number && card) card.refuse("give pan or card_id, not both");
  const auto pan = base::Pan::parse(read_pan(number));
  return {.card = card.id<issuing::CardId>(),
          .pan = pan ? std::optional(call.services.keys.card_hasher().of_pan(*pan)) : std::nullopt,
          .expiry = read_expiry(body.required("expiry")),
          .cvv2 = hsm::Cvv(read_digits(body.optional("cvv2"), 3, 3)),
          .assessment = read_assessment(body),
          .secrets = {body.required("reference").text(issuing::max_token_reference_bytes),
                      body.optional("device_name").label(wallets::max_name_bytes)}};
}

/// The HSM is asked whatever the expiry, so that its failure says nothing about that either.
base::Result<CardDetails> compare_details(const View& view, const StoredCard& stored,
                                          const ProvisioningCall& asked) {
  const issuing::Card& card = stored.card;
  const bool has_expiry = asked.expiry == card.expiry || asked.expiry == card.previous_expiry;
  if (asked.cvv2.empty()) {
    // A typed card with no CVV2 is declined as such, or its expiry could be found on its own.
    const bool is_typed = asked.assessment.entry == issuing::CardEntry::typed;
    return has_expiry || is_typed ? CardDetails::right_without_cvv2 : CardDetails::wrong;
  }
  const auto is_right = view.services.device.call(
      [input = stored.cvv2_input(asked.expiry), pan = stored.pan, cvv2 = asked.cvv2](
          hsm::Session& session) { return passed(session.verify_cvv(input, pan, cvv2)); });
  if (is_right) return *is_right && has_expiry ? CardDetails::right : CardDetails::wrong;
  if (is_right.error().code == base::ErrorCode::not_found) return CardDetails::cvv2_not_checked;
  return base::fail(is_right);
}

/// Enough for the holder to know where to look.
JsonObject masked_contacts(const wallets::PersonalDetails& holder) {
  std::string phone = holder.phone;
  std::erase_if(phone, [](char c) { return !base::is_digit(c); });
  if (!phone.empty())
    phone = "***" + phone.substr(phone.size() - std::min<std::size_t>(phone.size() / 2, 3));
  std::string email;
  if (const auto at = holder.email.rfind('@'); at != std::string::npos) {
    const bool shows_first = at > 1 && static_cast<unsigned char>(holder.email.front()) < 0x80;
    email = holder.email.substr(0, shows_first ? 1 : 0) + "***" + holder.email.substr(at);
  }
  return {{"phone", Context::show(phone)}, {"email", Context::show(email)}};
}

Outcome provisioned_reply(const Change& change, const issuing::Provisioned& made, Json otp = {}) {
  return ok({{"decision", name_of(made.verdict.decision)},
             {"reasons", reasons_json(made.verdict.reasons)},
             {"device_token", made.token ? Json(device_json(change, made.token)) : Json()},
             {"otp", std::move(otp)}});
}

Command provision_on(const View& view, const StoredCard& stored, const ProvisioningCall& asked,
                     CardDetails details) {
  const hsm::Keyring& keys = view.services.keys;
  const std::string code = fmt::format("{:06}", issuing::draw_below(1'000'000));
  const issuing::ProvisioningRequest request{
      .card = stored.card.id,
      .assessment = asked.assessment,
      .details = details,
      .reference = issuing::hash_of_reference(keys, asked.secrets.reference),
      .secrets = seal_device(keys, asked.secrets),
      .code = issuing::hash_of_code(keys, asked.secrets.reference, code)};
  return [stored, request, code, expiry = asked.expiry,
          contacts = masked_contacts(holder_details(view, stored.profile.customer))](
             Change& change) -> Outcome {
    issuing::Tables& tables = change.services.issuing;
    change.target = change.services.ids.format(request.card);
    if (!stored.is_current(change)) return card_has_changed();
    issuing::ProvisioningRequest checked = request;
    if (expiry == stored.card.previous_expiry && issuing::has_expired(expiry, change.step.now())) {
      checked.details = CardDetails::wrong;
    }
    const auto made = issuing::provision(tables, checked, change.step);
    if (!made) return base::fail(made);
    if (made->verdict.decision != ProvisioningDecision::otp)
      return provisioned_reply(change, *made);
    JsonObject otp = contacts;
    otp["code"] = code;
    otp["expires_at"] =
        Context::show(change.step.at(tables.device_profiles, made->token).code_expires);
    return provisioned_reply(change, *made, std::move(otp));
  };
}

Outcome decline_unknown_card(Change& change) {
  return provisioned_reply(
      change, {{ProvisioningDecision::decline, {issuing::ProvisioningReason::unknown_card}}});
}

Preparation provision_device(Call& call) {
  return
      [asked = read_provisioning_call(call)](const View& view) -> base::Result<Command, Refusal> {
        const auto entry =
            asked.pan ? view.stored.find<issuing::CardIndex>(asked.pan->digest) : std::nullopt;
        const auto stored = find_stored_card(view, entry ? entry->card : asked.card);
        if (!stored) return Command(decline_unknown_card);
        const auto details = compare_details(view, *stored, asked);
        if (!details) return base::fail(details);
        return provision_on(view, *stored, asked, *details);
      };
}

Command reset_provisioning(Call& call) {
  return [id = call.path_id<issuing::CardId>()](Change& change) -> Outcome {
    issuing::Tables& tables = change.services.issuing;
    if (change.find(tables.card_profiles, id) == nullptr) return not_found("card");
    issuing::reset_provisioning(tables, id, change.step);
    return ok(card_json(change, id));
  };
}

}  // namespace

void add_provisioning_routes(Router& router) {
  router.prepared("POST", "/v1/device-tokens", Permission::manage_devices, provision_device)
      .carries_secrets = true;
  router.command("POST", "/v1/cards/{id}/reset-provisioning", Permission::register_cards,
                 reset_provisioning);
}

}  // namespace admin_api
