#include "admin-api/page.hpp"
#include "admin-api/routes/device_json.hpp"
#include "admin-api/routes/routes.hpp"

namespace admin_api {
namespace {

using issuing::DeviceProfile;
using issuing::DeviceTokenId;

using TokenChange = std::function<base::Result<>(issuing::Tables&, DeviceTokenId, tables::Step&)>;

Command change_device(DeviceTokenId id, TokenChange apply) {
  return [id, apply = std::move(apply)](Change& change) -> Outcome {
    issuing::Tables& tables = change.services.issuing;
    if (change.find(tables.device_profiles, id) == nullptr) return not_found("device token");
    if (const auto changed = apply(tables, id, change.step); !changed) return base::fail(changed);
    return ok(device_json(change, id));
  };
}

Handler<Command> device_notice(TokenChange apply) {
  return [apply = std::move(apply)](Call& call) {
    return change_device(call.path_id<DeviceTokenId>(), apply);
  };
}

TokenChange device_suspension(bool suspended) {
  return [suspended](issuing::Tables& tables, DeviceTokenId id, tables::Step& step) {
    return issuing::set_token_suspended(tables, id, suspended, step);
  };
}

base::Result<> delete_device(issuing::Tables& tables, DeviceTokenId id, tables::Step& step) {
  issuing::delete_token(tables, id, step);
  return {};
}

Command verify_device_code(Call& call) {
  return [id = call.path_id<DeviceTokenId>(),
          code = read_digits(call.body.required("code"), 6, 6)](Change& change) -> Outcome {
    issuing::Tables& tables = change.services.issuing;
    const DeviceProfile* profile = change.find(tables.device_profiles, id);
    if (profile == nullptr) return not_found("device token");
    const auto hash = issuing::hash_of_code(change.services.keys,
                                            device_secrets(change, *profile).reference, code);
    const auto is_right = issuing::check_token_code(tables, id, hash, change.step);
    if (!is_right) return base::fail(is_right);
    if (*is_right) return ok(device_json(change, id));
    const bool was_last = tables.device_tokens.at(id).status == issuing::TokenStatus::deleted;
    return counted_refusal("WRONG_CODE", "code",
                           was_last ? "is wrong, and was the last try: the token is deleted"
                                    : "is wrong, and has used up a try");
  };
}

Preparation activate_device(Call& call) {
  const Field field = call.body.required("number");
  const auto pan = base::Pan::parse(read_pan(field));
  if (pan && !base::passes_luhn(pan->reveal())) field.refuse("its check digit is wrong");
  return
      [id = call.path_id<DeviceTokenId>(), pan, expiry = read_expiry(call.body.optional("expiry"))](
          const View& view) -> base::Result<Command, Refusal> {
        const auto profile = view.find<DeviceProfile>(id);
        if (!profile || !pan) return not_found("device token");
        issuing::DeviceSecrets secrets = device_secrets(view, *profile);
        secrets.number = pan->reveal();
        hsm::CardHasher hasher = view.services.keys.card_hasher();
        const issuing::TokenNumber number{.hash = hasher.of_pan(*pan),
                                          .as_processor_id = hasher.of_processor_id(secrets.number),
                                          .place = issuing::bin_place_of(*pan),
                                          .masked = pan->masked(),
                                          .secrets = seal_device(view.services.keys, secrets),
                                          .expiry = expiry};
        return change_device(
            id, [number](issuing::Tables& tables, DeviceTokenId token, tables::Step& step) {
              return issuing::activate_token(tables, token, number, step);
            });
      };
}

Query get_device(Call& call) {
  return [id = call.path_id<DeviceTokenId>()](const View& view) -> Outcome {
    const auto profile = view.find<DeviceProfile>(id);
    if (!profile) return not_found("device token");
    return ok(device_json(view, *profile));
  };
}

Query find_device(Call& call) {
  const std::string reference =
      call.body.required("reference").text(issuing::max_token_reference_bytes);
  return [hash = issuing::hash_of_reference(call.services.keys, reference)](
             const View& view) -> Outcome {
    const auto entry = view.stored.find<issuing::DeviceByReference>(hash.digest);
    const auto profile = entry ? view.find<DeviceProfile>(entry->token) : std::nullopt;
    if (!profile) return not_found("device token", "reference");
    return ok(device_json(view, *profile));
  };
}

Query list_devices(Call& call) {
  return
      [paging = Paging(call), card = call.path_id<issuing::CardId>()](const View& view) -> Outcome {
        if (!view.find<issuing::CardProfile>(card)) return not_found("card");
        const auto show = [&](const DeviceProfile& profile) { return device_json(view, profile); };
        return Listing<DeviceProfile>(view, paging, show).members<issuing::CardDeviceToken>(card);
      };
}

}  // namespace

void add_device_token_routes(Router& router) {
  using enum Permission;
  router.query("GET", "/v1/cards/{id}/device-tokens", read, list_devices);
  router.query("POST", "/v1/device-tokens/find", read, find_device);
  router.query("GET", "/v1/device-tokens/{id}", read, get_device);
  router.command("POST", "/v1/device-tokens/{id}/verify", manage_devices, verify_device_code)
      .carries_secrets = true;
  router.command("POST", "/v1/device-tokens/{id}/confirm", manage_devices,
                 device_notice(issuing::approve_token));
  router.prepared("POST", "/v1/device-tokens/{id}/activate", manage_devices, activate_device);
  router.command("POST", "/v1/device-tokens/{id}/suspend", manage_devices,
                 device_notice(device_suspension(true)));
  router.command("POST", "/v1/device-tokens/{id}/resume", manage_devices,
                 device_notice(device_suspension(false)));
  router.command("POST", "/v1/device-tokens/{id}/delete", manage_devices,
                 device_notice(delete_device));
}

}  // namespace admin_api
