#include "admin-api/routes/device_json.hpp"

namespace admin_api {
namespace {

JsonObject whole_device_json(const Context& context, const issuing::DeviceToken& token,
                             const issuing::DeviceProfile& profile) {
  const issuing::DeviceSecrets secrets = device_secrets(context, profile);
  const issuing::ProviderAssessment& said = profile.assessment;
  const auto score = [](int given) { return given != 0 ? Json(given) : Json(); };
  return {{"id", context.show(token.id)},
          {"card_id", context.show(token.card)},
          {"status", name_of(token.status)},
          {"is_approved", profile.is_approved},
          {"needs_resume", profile.is_suspended},
          {"reference", secrets.reference},
          {"device_name", Context::show(secrets.device_name)},
          {"provider", name_of(said.provider)},
          {"entry", name_of(said.entry)},
          {"recommendation", name_of(said.recommendation)},
          {"device_score", score(said.device_score)},
          {"account_score", score(said.account_score)},
          {"otp_reasons", reasons_json(profile.otp_reasons)},
          {"masked_number", Context::show(profile.masked_number)},
          {"expiry", expiry_json(token.expiry)},
          {"created_at", Context::show(profile.created)}};
}

}  // namespace

issuing::DeviceSecrets device_secrets(const Context& context,
                                      const issuing::DeviceProfile& profile) {
  auto secrets = issuing::secrets_of(context.services.keys, profile);
  if (!secrets) throw tables::Damaged(secrets.error().text());
  return *std::move(secrets);
}

JsonObject device_json(const View& view, const issuing::DeviceProfile& profile) {
  return whole_device_json(view, view.stored.at<issuing::DeviceToken>(profile.id), profile);
}

JsonObject device_json(const Change& change, issuing::DeviceTokenId id) {
  issuing::Tables& tables = change.services.issuing;
  return whole_device_json(change, tables.device_tokens.at(id),
                           change.step.at(tables.device_profiles, id));
}

JsonArray reasons_json(const std::vector<issuing::ProvisioningReason>& reasons) {
  JsonArray names;
  for (const auto reason : reasons) names.emplace_back(name_of(reason));
  return names;
}

}  // namespace admin_api
