#pragma once

#include "admin-api/routes/card_json.hpp"

namespace admin_api {

[[nodiscard]] issuing::DeviceSecrets device_secrets(const Context& context,
                                                    const issuing::DeviceProfile& profile);
[[nodiscard]] JsonObject device_json(const View& view, const issuing::DeviceProfile& profile);
[[nodiscard]] JsonObject device_json(const Change& change, issuing::DeviceTokenId id);
[[nodiscard]] JsonArray reasons_json(const std::vector<issuing::ProvisioningReason>& reasons);

}  // namespace admin_api
