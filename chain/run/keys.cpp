#include "chain/run/keys.hpp"

#include <fmt/core.h>

#include "chain/run/hub.hpp"

namespace chain {
namespace {

hsm::KeyName key_name(std::string_view chain_name, std::string_view job) {
  return {fmt::format("{}-{}", chain_name, job)};
}

}  // namespace

std::vector<SigningKey> signing_keys(const tables::Reader& stored, std::string_view chain_name,
                                     std::string_view job) {
  std::vector<SigningKey> keys;
  const auto key = stored.find<hsm::Key>(key_name(chain_name, job));
  if (!key || key->usage != hsm::KeyUsage::signing) return keys;
  for (const hsm::Key::Version& version : key->versions) {
    if (version.in_use())
      keys.insert(keys.begin(), {key->id, version.number, address_of_key(version.key.public_key)});
  }
  return keys;
}

KeyAddresses key_addresses(const tables::Reader& stored, std::string_view chain_name) {
  const auto current = [&](std::string_view job) {
    const std::vector<SigningKey> keys = signing_keys(stored, chain_name, job);
    return keys.empty() ? std::nullopt : std::optional(keys.front().address);
  };
  return {current("hold"), current("settlement"), current("cosigner")};
}

base::Result<Signature> sign_digest(hsm::Device& device, const SigningKey& key,
                                    const Word& digest) {
  const auto r_and_s = device.call([key, digest](hsm::Session& session) {
    return session.sign(key.name, key.version, bytes_of(digest));
  });
  if (!r_and_s) return base::fail(r_and_s);
  if (const auto signature = with_parity(digest, *r_and_s, key.address)) return *signature;
  return base::fail(base::ErrorCode::unavailable, std::string(key.name.view()),
                    "the HSM's signature does not match the key's address");
}

base::Result<> make_signing_key(const Dependencies& parts, std::string_view chain_name,
                                std::string_view job) {
  const auto known = read_from(parts.store, [&](const tables::Reader& stored) {
    return signing_keys(stored, chain_name, job);
  });
  if (!known) return base::fail(known);
  if (!known->empty()) return {};
  const auto made = parts.device.call([](hsm::Session& session) {
    return session.generate_key(hsm::KeyUsage::signing, hsm::Algorithm::secp256k1);
  });
  if (!made) return base::fail(made);
  const hsm::KeyName name = key_name(chain_name, job);
  const auto row = parts.store.attempt([&](tables::Step& step) {
    return hsm::add_key_version(parts.key_tables, name, *made, hsm::Rotation::keep_all, step);
  });
  if (!row) return base::fail(row.error().code, std::string(name.view()), row.error().message);
  parts.device.learn(*row);
  return {};
}

}  // namespace chain
