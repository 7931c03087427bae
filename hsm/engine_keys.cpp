// The Engine's work on keys: making, importing, exporting and signing.

#include <fmt/core.h>

#include "base/text.hpp"
#include "hsm/algorithms.hpp"
#include "hsm/engine.hpp"
#include "hsm/key_block.hpp"
#include "hsm/secp256k1.hpp"

namespace hsm {
namespace {

tl::unexpected<base::Error> bad_key(std::string field, std::string why) {
  return base::fail(base::ErrorCode::invalid_value, std::move(field), std::move(why));
}

base::Result<> check_algorithm(KeyUsage usage, Algorithm algorithm) {
  const bool tdes_only =
      usage == KeyUsage::pvk || usage == KeyUsage::cvk || usage == KeyUsage::imk_ac;
  const bool fits = usage == KeyUsage::signing ? algorithm == Algorithm::secp256k1
                                               : algorithm == Algorithm::tdes ||
                                                     (algorithm == Algorithm::aes && !tdes_only);
  if (fits && usage != KeyUsage::none) return {};
  return bad_key("algorithm",
                 fmt::format("a {} key cannot be {}", name_of(usage), name_of(algorithm)));
}

base::Result<> check_key_value(const WrappedKey& described, const Bytes& key) {
  if (!is_key_size(described.algorithm, key.size())) {
    return bad_key("", "a TDES key has 16 or 24 bytes, and an AES key 16, 24 or 32");
  }
  if (described.usage == KeyUsage::bdk && described.algorithm == Algorithm::tdes &&
      key.size() != 16) {
    return bad_key("", "a TDES base derivation key has 16 bytes");
  }
  if (is_weak_key(described.algorithm, key.view())) {
    return bad_key("", "the key is weak: it is all zeros, has a weak DES part, or is single DES");
  }
  return {};
}

/// The same for any two ways to write one key: TDES ignores parity, and K1 K2 K1 is K1 K2.
Bytes canonical_key(const Bytes& key) {
  Bytes canonical = with_odd_parity(key);
  if (key.size() == 24 && same_secret(canonical.view(0, 8), canonical.view(16))) {
    canonical.resize(16);
  }
  return canonical;
}

bool may_use_kek(const WrappedKey& kek, KeyMode mode, KeyForm form) {
  return kek.limits.allows(mode) && (form == KeyForm::tr31 || kek.limits.block_usage != "K1");
}

}  // namespace

base::Result<WrappedKey> Engine::admit(WrappedKey described, const Bytes& key,
                                       std::string_view check_value) {
  const auto fit = check_algorithm(described.usage, described.algorithm).and_then([&] {
    return check_key_value(described, key);
  });
  if (!fit) return base::fail(fit);
  const HostCipher cipher(described.algorithm, key.view());
  described.check_value = check_value_of(cipher);
  // Some devices show more of TDES's encrypted zeros than the usual three bytes.
  const Bytes longest = described.algorithm == Algorithm::tdes ? cipher.encrypt(Bytes(8))
                                                               : cmac(cipher, Bytes(16).view());
  if (check_value.size() == 1 || !same_secret(longest.view(0, check_value.size()), check_value)) {
    return bad_key("check_value", fmt::format("it is not the key's, which is {}",
                                              base::to_hex(described.check_value)));
  }
  described.fingerprint = keyring_.fingerprint("payment key", canonical_key(key).view()).digest;
  const MasterId master = keys_.current_master();
  keys_.seal_material(described, master, keys_.custody(master).wrap(key));
  return described;
}

base::Result<WrappedKey> Engine::generate_key(KeyUsage usage, Algorithm algorithm) {
  return result_of([&]() -> base::Result<WrappedKey> {
    if (auto fit = check_algorithm(usage, algorithm); !fit) return base::fail(fit);
    WrappedKey key{.usage = usage, .algorithm = algorithm};
    if (usage != KeyUsage::signing) return admit(key, {random_key(algorithm, 16).reveal()}, "");
    const MasterId master = keys_.current_master();
    const Signer signer = keys_.custody(master).generate_signer();
    key.limits.never_export = true;
    key.public_key = signer.public_key;
    key.check_value = sha256(signer.public_key).view(0, 5);
    key.fingerprint = keyring_.fingerprint("signing key", signer.public_key).digest;
    keys_.seal_material(key, master, signer.handle);
    return key;
  });
}

base::Result<WrappedKey> Engine::import_clear_key(KeyUsage usage, Algorithm algorithm,
                                                  const ClearKey& key,
                                                  std::string_view check_value) {
  if (usage == KeyUsage::signing) return bad_key("usage", "a signing key can only be generated");
  return result_of(
      [&] { return admit({.usage = usage, .algorithm = algorithm}, {key.reveal()}, check_value); });
}

base::Result<WrappedKey> Engine::import_under(const Cipher& kek, KeyForm form,
                                              std::string_view encrypted, KeyUsage usage,
                                              std::string_view check_value) {
  WrappedKey described{.usage = usage, .algorithm = kek.algorithm()};
  Bytes key;
  if (form == KeyForm::tr31) {
    const auto opened = open_key_block(kek, encrypted);
    if (!opened) return base::fail(opened);
    const auto limits = limits_of(opened->header, usage);
    if (!limits) return base::fail(limits);
    described.algorithm = opened->header.algorithm;
    described.limits = *limits;
    key = opened->key;
  } else if (is_key_size(kek.algorithm(), encrypted.size()) &&
             encrypted.size() % kek.block_size() == 0) {
    key = kek.decrypt({encrypted});
  } else {
    return bad_key("", "a bare key has 16 or 24 bytes under TDES, and 16 or 32 under AES");
  }
  return check_strength(kek, described.algorithm, key.size()).and_then([&] {
    return admit(described, key, check_value);
  });
}

base::Result<WrappedKey> Engine::import_key(KeyName kek, KeyForm form, std::string_view encrypted,
                                            KeyUsage usage, std::string_view check_value) {
  return result_of([&] {
    base::Result<WrappedKey> imported = no_key(kek, KeyUsage::kek);
    bool first = true;
    for (Entry& entry : keys_.versions(kek, KeyUsage::kek)) {
      if (!may_use_kek(*entry.key, KeyMode::inbound, form)) continue;
      auto tried = import_under(keys_.cipher(entry), form, encrypted, usage, check_value);
      if (tried || std::exchange(first, false)) imported = std::move(tried);
      // Nothing would show that a bare key with no check value came under another version.
      if (imported || (form == KeyForm::ecb && check_value.empty())) break;
    }
    return imported;
  });
}

base::Result<std::string> Engine::export_key(KeyName kek, KeyForm form, const WrappedKey& key) {
  return result_of([&]() -> base::Result<std::string> {
    if (key.limits.never_export || key.bytes.empty()) {
      return base::fail(
          base::ErrorCode::conflict, "",
          key.bytes.empty() ? "this version is retired" : "the key is not exportable");
    }
    const auto cipher = outbound_kek(kek, form);
    if (!cipher) return base::fail(cipher);
    if (find(kek, KeyUsage::kek, 0, IfZero::newest)->key->fingerprint == key.fingerprint) {
      return bad_key("kek", "it is the key itself");
    }
    return encrypt_key(**cipher, form, header_for(key), keys_.clear_key(key));
  });
}

base::Result<const Cipher*> Engine::outbound_kek(KeyName name, KeyForm form) {
  Entry* entry = find(name, KeyUsage::kek, 0, IfZero::newest);
  if (entry == nullptr || !may_use_kek(*entry->key, KeyMode::outbound, form)) {
    return no_key(name, KeyUsage::kek);
  }
  return &keys_.cipher(*entry);
}

base::Result<WrappedKey> Engine::rewrap_key(const WrappedKey& key, MasterId master) {
  return result_of([&]() -> base::Result<WrappedKey> {
    Custody& next = keys_.custody(master);
    WrappedKey moved = key;
    if (key.usage != KeyUsage::signing) {
      keys_.seal_material(moved, master, next.wrap(keys_.clear_key(key)));
    } else if (keys_.master(key.master).backend() == Backend::software) {
      keys_.seal_material(moved, master, next.adopt_signer(keys_.clear_key(key)));
    } else if (keys_.master(master).backend() == Backend::pkcs11) {
      keys_.seal_material(moved, master, keys_.material(key));
    } else {
      return base::fail(base::ErrorCode::conflict, "",
                        "a signing key cannot leave the token; retire it first");
    }
    return moved;
  });
}

base::Result<> Engine::destroy_key(const WrappedKey& key) {
  return result_of([&] {
    if (key.usage == KeyUsage::signing)
      keys_.custody(key.master).destroy_signer(keys_.material(key));
    return base::Result<>();
  });
}

base::Result<std::string> Engine::sign(KeyName key, VersionNumber version,
                                       std::string_view digest) {
  return result_of([&]() -> base::Result<std::string> {
    if (digest.size() != 32) return bad_key("digest", "it must be 32 bytes");
    const Entry* entry = find(key, KeyUsage::signing, version, IfZero::newest);
    if (entry == nullptr) return no_key(key, KeyUsage::signing);
    const std::string handle = keys_.material(*entry->key);
    return secp256k1::with_low_s(keys_.custody(entry->key->master).sign(handle, digest));
  });
}

ClearKey random_key(Algorithm algorithm, std::size_t size) {
  const Bytes key = random_block(size);
  // Other parties' devices may insist on parity.
  return ClearKey((algorithm == Algorithm::tdes ? with_odd_parity(key) : key).view());
}

}  // namespace hsm
