#pragma once

#include "hsm/master_key.hpp"

// Inside hsm/ only: the PKCS#11 back end. Both may wait for ever, and throw DeviceFailure.
namespace hsm::pkcs11 {

/// Generates one in the token, from which it cannot be extracted.
[[nodiscard]] MasterKey create_master(const Settings& settings);
[[nodiscard]] MasterKey find_master(const Settings& settings, MasterId id);

}  // namespace hsm::pkcs11
