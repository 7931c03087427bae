#pragma once

#include "base/result.hpp"

// A reader's key is ECDSA on P-256, with SHA-256 and DER signatures, or Ed25519.
namespace onboarding {

/// The key as PEM, whatever its line endings were. An error has no field.
[[nodiscard]] base::Result<std::string> parse_reader_key(std::string_view pem);
[[nodiscard]] bool is_signed_by(std::string_view pem, std::string_view message,
                                std::string_view signature);

}  // namespace onboarding
