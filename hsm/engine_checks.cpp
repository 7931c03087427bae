// The Engine's work on messages: PINs, CVVs, cryptograms and MACs.

#include <fmt/core.h>

#include "hsm/algorithms.hpp"
#include "hsm/engine.hpp"

namespace hsm {
namespace {

Verdict passed_if(bool right) { return right ? Verdict::passed : Verdict::failed; }

bool may_use_pvk(const KeyCache::Entry* pvk, KeyMode mode, PinMethod method) {
  return pvk != nullptr && pvk->key->limits.allows(mode) &&
         pvk->key->limits.block_usage != (method == PinMethod::pvv ? "V1" : "V2");
}

Secret<12> reference_digits(const Cipher& pvk, const PinReference& like, const PinScheme& scheme,
                            const base::Pan& pan, const ClearPin& pin) {
  if (like.method == PinMethod::pvv) return pvv_of(pvk, like.pvki, pan, pin);
  if (like.method == PinMethod::ibm3624) return offset_of(pvk, scheme.ibm3624, pan, pin);
  return {};
}

ClearPin decrypt_dukpt_pin(const Cipher& bdk, const PinBlock& block, const base::Pan& pan) {
  ClearPin pin;
  if (!suits_ksn(bdk, block.ksn.view())) return pin;
  // Nothing in a message says how long an AES terminal's PIN keys are.
  for (std::size_t size = bdk.key_size(); size >= 16 && pin.empty(); size -= 8) {
    with_dukpt_key(bdk, block.ksn.view(), WorkingKey::pin, size, [&](const Cipher& key) {
      pin = decrypt_pin(key, block.format, block.bytes.reveal(), pan);
    });
  }
  return pin;
}

}  // namespace

bool may_use_mac_key(const WrappedKey& key, KeyMode mode, MacAlgorithm algorithm) {
  const bool is_cmac = algorithm == MacAlgorithm::cmac;
  return key.limits.allows(mode) && key.limits.block_usage != (is_cmac ? "M3" : "M6") &&
         (is_cmac || key.algorithm == Algorithm::tdes);
}

Engine::Entry* Engine::find(KeyName name, KeyUsage usage, VersionNumber number, IfZero if_zero) {
  const std::span<Entry> versions = keys_.versions(name, usage);
  if (versions.empty()) return nullptr;
  if (number == 0 && if_zero == IfZero::newest) return &versions.front();
  const auto found =
      std::ranges::find(versions, std::max<VersionNumber>(number, 1), &Entry::number);
  return found == versions.end() ? nullptr : &*found;
}

tl::unexpected<base::Error> Engine::no_key(KeyName name, KeyUsage usage) {
  return base::fail(
      base::ErrorCode::not_found, "",
      fmt::format("there is no {} key `{}` in use that may do this", name_of(usage), name.view()));
}

std::optional<ClearPin> Engine::open_block(const PinBlock& block, const base::Pan& pan) {
  const base::Pan& made_with = block.pan ? *block.pan : pan;
  if (block.terminal.version != 0) return open_terminal_block(block, made_with);
  // A missing key serial number is the message's fault, and not for want of a key.
  const std::span<Entry> bases = keys_.versions(block.key, KeyUsage::bdk);
  const bool dukpt = !bases.empty() || !block.ksn.empty();
  std::optional<ClearPin> pin;
  for (Entry& entry : dukpt ? bases : keys_.versions(block.key, KeyUsage::pin)) {
    if (!entry.key->limits.allows(KeyMode::inbound)) continue;
    const Cipher& key = keys_.cipher(entry);
    if (!suits(block.format, key)) continue;
    pin = dukpt ? decrypt_dukpt_pin(key, block, made_with)
                : decrypt_pin(key, block.format, block.bytes.reveal(), made_with);
    if (!pin->empty()) break;
  }
  return pin;
}

base::Result<ClearPin> Engine::pin_in(const PinBlock& block, const base::Pan& pan) {
  const auto pin = open_block(block, pan);
  if (!pin) return no_key(block.key, block.ksn.empty() ? KeyUsage::pin : KeyUsage::bdk);
  if (pin->empty()) {
    return base::fail(base::ErrorCode::invalid_value, "pin_block",
                      "it is not a PIN block of this format, key and card");
  }
  return *pin;
}

Verdict Engine::check_pin(const ClearPin& pin, const base::Pan& pan, const PinScheme& scheme,
                          const SealedPinReference& sealed) {
  const PinReference reference = keyring_.open_pin_reference(sealed);
  if (reference.digits.empty()) return Verdict::failed;
  Entry* pvk = find(scheme.pvk, KeyUsage::pvk, reference.key_version, IfZero::first);
  if (!may_use_pvk(pvk, KeyMode::inbound, reference.method)) return Verdict::no_key;
  // A malformed PIN takes as long as a wrong one.
  const bool well_formed = is_pin(pin.reveal());
  const auto digits = reference_digits(keys_.cipher(*pvk), reference, scheme, pan,
                                       well_formed ? pin : ClearPin("0000"));
  return passed_if(same_secret(digits.reveal(), reference.digits.reveal()) && well_formed);
}

Verdict Engine::verify_pin(const PinBlock& block, const base::Pan& pan, const PinScheme& scheme,
                           const SealedPinReference& reference) {
  return verdict_of([&] {
    const auto pin = open_block(block, pan);
    return pin ? check_pin(*pin, pan, scheme, reference) : Verdict::no_key;
  });
}

Verdict Engine::verify_pin(const ClearPin& pin, const base::Pan& pan, const PinScheme& scheme,
                           const SealedPinReference& reference) {
  return verdict_of([&] { return check_pin(pin, pan, scheme, reference); });
}

base::Result<SealedPinReference> Engine::reference_of(const ClearPin& pin, const base::Pan& pan,
                                                      const PinScheme& scheme) {
  if (!is_pin(pin.reveal())) {
    return base::fail(base::ErrorCode::invalid_value, "pin", "it must be 4 to 12 digits");
  }
  Entry* pvk = find(scheme.pvk, KeyUsage::pvk, 0, IfZero::newest);
  if (!may_use_pvk(pvk, KeyMode::outbound, scheme.method)) return no_key(scheme.pvk, KeyUsage::pvk);
  PinReference reference{.method = scheme.method, .pvki = scheme.pvki, .key_version = pvk->number};
  reference.digits = reference_digits(keys_.cipher(*pvk), reference, scheme, pan, pin);
  if (reference.digits.empty()) {
    return base::fail(base::ErrorCode::invalid_value, "",
                      "the program's PIN method does not fit this card");
  }
  return keyring_.seal_pin_reference(reference);
}

base::Result<SealedPinReference> Engine::set_pin(const PinBlock& block, const base::Pan& pan,
                                                 const PinScheme& scheme) {
  return result_of([&] {
    return pin_in(block, pan).and_then([&](const ClearPin& pin) {
      return reference_of(pin, pan, scheme);
    });
  });
}

base::Result<SealedPinReference> Engine::set_pin(const ClearPin& pin, const base::Pan& pan,
                                                 const PinScheme& scheme) {
  return result_of([&] { return reference_of(pin, pan, scheme); });
}

base::Result<PinBlock> Engine::translate_pin(const PinBlock& block, const base::Pan& pan,
                                             KeyName to_key, PinFormat to_format) {
  return result_of([&]() -> base::Result<PinBlock> {
    if (to_format == PinFormat::iso1 && block.format != PinFormat::iso1) {
      return base::fail(base::ErrorCode::invalid_value, "format",
                        "format 1 would part the PIN from its card number");
    }
    Entry* zone = find(to_key, KeyUsage::pin, 0, IfZero::newest);
    if (zone == nullptr || !zone->key->limits.allows(KeyMode::outbound) ||
        !suits(to_format, keys_.cipher(*zone))) {
      return no_key(to_key, KeyUsage::pin);
    }
    return pin_in(block, pan).map([&](const ClearPin& pin) {
      const Bytes bytes = encrypt_pin(keys_.cipher(*zone), to_format, pin, pan);
      return PinBlock{.key = to_key, .format = to_format, .bytes = Secret<16>(bytes.view())};
    });
  });
}

Verdict Engine::verify_cvv(const CvvInput& input, const base::Pan& pan, const Cvv& cvv) {
  return verdict_of([&] {
    Entry* cvk = find(input.cvk, KeyUsage::cvk, input.key_version, IfZero::first);
    if (cvk == nullptr || !cvk->key->limits.allows(KeyMode::inbound)) return Verdict::no_key;
    const Cvv right =
        cvv_of(keys_.cipher(*cvk), pan, input.expiry.view(), input.service_code.view());
    return passed_if(!right.empty() && same_secret(right.reveal(), cvv.reveal()));
  });
}

base::Result<Cvv> Engine::make_cvv(const CvvInput& input, const base::Pan& pan) {
  return result_of([&]() -> base::Result<Cvv> {
    Entry* cvk = find(input.cvk, KeyUsage::cvk, input.key_version, IfZero::first);
    if (cvk == nullptr || !cvk->key->limits.allows(KeyMode::outbound)) {
      return no_key(input.cvk, KeyUsage::cvk);
    }
    Cvv cvv = cvv_of(keys_.cipher(*cvk), pan, input.expiry.view(), input.service_code.view());
    if (!cvv.empty()) return cvv;
    return base::fail(base::ErrorCode::invalid_value, "",
                      "the expiry must be four digits, and the service code three");
  });
}

CryptogramVerdict Engine::verify_cryptogram(const CryptogramInput& input, const base::Pan& pan,
                                            const ChipAnswer& answer) {
  return verdict_of([&] {
    const std::span<Entry> versions = keys_.versions(input.imk_ac, KeyUsage::imk_ac);
    CryptogramVerdict found{versions.empty() ? Verdict::no_key : Verdict::failed};
    const ChipData& chip = input.chip;
    if (!chip.is_complete() || chip.verification_results(input.scheme).empty() || input.psn > 99) {
      return found;
    }
    for (Entry& imk : versions) {
      const auto check = [&](const Cipher& request_key, const Cipher& response_key) {
        if (same_secret(arqc_of(request_key, input.scheme, chip).view(), chip.cryptogram())) {
          found = {Verdict::passed, imk.number,
                   answer_chip(response_key, input.scheme, chip.cryptogram(), answer)};
        }
      };
      with_chip_keys(keys_.cipher(imk), input.scheme, pan, input.psn, chip, check);
      if (found.verdict == Verdict::passed) break;
    }
    return found;
  });
}

MacVerdict Engine::verify_mac(const MacScheme& scheme, std::string_view data,
                              std::string_view mac) {
  return verdict_of([&] {
    if (scheme.terminal.version != 0) return verify_terminal_mac(scheme, data, mac);
    MacVerdict found{Verdict::no_key};
    for (Entry& entry : keys_.versions(scheme.key, KeyUsage::mac)) {
      if (!may_use_mac_key(*entry.key, KeyMode::inbound, scheme.algorithm)) continue;
      const Bytes whole = mac_of(keys_.cipher(entry), scheme.algorithm, data);
      if (mac.size() >= 4 && same_secret(whole.view(0, mac.size()), mac)) {
        return MacVerdict{Verdict::passed, entry.number};
      }
      found.verdict = Verdict::failed;
    }
    return found;
  });
}

base::Result<Mac> Engine::make_mac(const MacScheme& scheme, VersionNumber version,
                                   std::string_view data) {
  return result_of([&]() -> base::Result<Mac> {
    if (scheme.terminal.version != 0) return make_terminal_mac(scheme, version, data);
    Entry* entry = find(scheme.key, KeyUsage::mac, version, IfZero::newest);
    if (entry == nullptr || !may_use_mac_key(*entry->key, KeyMode::outbound, scheme.algorithm)) {
      return no_key(scheme.key, KeyUsage::mac);
    }
    return Mac(mac_of(keys_.cipher(*entry), scheme.algorithm, data).view());
  });
}

}  // namespace hsm
