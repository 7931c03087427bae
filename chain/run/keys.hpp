#pragma once

#include "chain/run/runner.hpp"

// A chain's signing keys in hsm/. The functions that take a device wait for it.
namespace chain {

struct SigningKey {
  hsm::KeyName name;
  hsm::VersionNumber version = 0;
  Address address{};
};

/// The versions of CHAIN-JOB that are in use, newest first.
[[nodiscard]] std::vector<SigningKey> signing_keys(const tables::Reader& stored,
                                                   std::string_view chain_name,
                                                   std::string_view job);

[[nodiscard]] base::Result<Signature> sign_digest(hsm::Device& device, const SigningKey& key,
                                                  const Word& digest);

/// Nothing if it has a version in use.
[[nodiscard]] base::Result<> make_signing_key(const Dependencies& parts,
                                              std::string_view chain_name, std::string_view job);

}  // namespace chain
