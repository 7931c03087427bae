// The Engine's work for our own terminals, whose keys are all derived from a base key.
#include "hsm/algorithms.hpp"
#include "hsm/engine.hpp"
#include "hsm/key_block.hpp"

namespace hsm {
namespace {

/// The same terminal has no other key with this label.
enum class Label : std::uint8_t { master = 0, pin = 1, mac = 2 };

/// NIST SP 800-108 in counter mode with CMAC. Each input is one block of AES, or two of TDES.
Bytes derive_terminal_key(const Cipher& base_key, const Derivation& terminal, Label label) {
  constexpr std::size_t key_bytes = 16;
  Bytes input(8);
  input[1] = static_cast<std::uint8_t>(label);
  input.set_number(3, 4, label == Label::master ? 0 : terminal.session);
  input[7] = key_bytes * 8;
  input.append(terminal.serial.view());
  Bytes key;
  for (input[0] = 1; key.size() < key_bytes; ++input[0])
    key.append(cmac(base_key, input.view()).view());
  return base_key.algorithm() == Algorithm::tdes ? with_odd_parity(key) : key;
}

void with_working_key(const Cipher& base_key, const Derivation& terminal, WorkingKey job,
                      Cipher::Use use) {
  if (terminal.session == 0) return with_dukpt_key(base_key, terminal.serial.view(), job, 16, use);
  const Label label = job == WorkingKey::pin ? Label::pin : Label::mac;
  use(HostCipher(base_key.algorithm(), derive_terminal_key(base_key, terminal, label).view()));
}

Bytes terminal_mac(const Cipher& base_key, const Derivation& terminal, WorkingKey job,
                   MacAlgorithm algorithm, std::string_view data) {
  Bytes mac;
  with_working_key(base_key, terminal, job,
                   [&](const Cipher& key) { mac = mac_of(key, algorithm, data); });
  return mac;
}

base::Result<ExportedKey> export_derived(const Cipher& kek, KeyForm form,
                                         const KeyBlockHeader& header, const Bytes& key) {
  return encrypt_key(kek, form, header, key).map([&](std::string encrypted) {
    return ExportedKey{std::move(encrypted),
                       check_value_of(HostCipher(header.algorithm, key.view()))};
  });
}

}  // namespace

const Cipher* Engine::find_base_key(KeyName name, const Derivation& terminal) {
  Entry* entry = find(name, KeyUsage::bdk, terminal.version, IfZero::first);
  if (entry == nullptr) return nullptr;
  const Cipher& key = keys_.cipher(*entry);
  return terminal.session != 0 || suits_ksn(key, terminal.serial.view()) ? &key : nullptr;
}

MacVerdict Engine::verify_terminal_mac(const MacScheme& scheme, std::string_view data,
                                       std::string_view mac) {
  const Cipher* base_key = find_base_key(scheme.key, scheme.terminal);
  if (base_key == nullptr || !suits(scheme.algorithm, *base_key)) return {Verdict::no_key};
  Derivation tried = scheme.terminal;
  for (int tries = tried.session == 0 ? 1 : 2; tries > 0; --tries, ++tried.session) {
    const Bytes whole =
        terminal_mac(*base_key, tried, WorkingKey::request_mac, scheme.algorithm, data);
    if (mac.size() >= 4 && same_secret(whole.view(0, mac.size()), mac)) {
      return {Verdict::passed, std::max<VersionNumber>(tried.session, 1)};
    }
  }
  return {Verdict::failed};
}

base::Result<Mac> Engine::make_terminal_mac(const MacScheme& scheme, VersionNumber session,
                                            std::string_view data) {
  const Cipher* base_key = find_base_key(scheme.key, scheme.terminal);
  if (base_key == nullptr || !suits(scheme.algorithm, *base_key))
    return no_key(scheme.key, KeyUsage::bdk);
  Derivation used = scheme.terminal;
  if (used.session != 0 && session != 0) used.session = session;
  return Mac(terminal_mac(*base_key, used, WorkingKey::reply_mac, scheme.algorithm, data).view());
}

std::optional<ClearPin> Engine::open_terminal_block(const PinBlock& block, const base::Pan& pan) {
  const Cipher* base_key = find_base_key(block.key, block.terminal);
  if (base_key == nullptr || !suits(block.format, *base_key)) return std::nullopt;
  ClearPin pin;
  with_working_key(*base_key, block.terminal, WorkingKey::pin, [&](const Cipher& key) {
    pin = decrypt_pin(key, block.format, block.bytes.reveal(), pan);
  });
  return pin;
}

base::Result<ExportedKey> Engine::export_terminal_key(KeyName kek, KeyForm form, KeyName base_key,
                                                      const Derivation& terminal) {
  return result_of([&]() -> base::Result<ExportedKey> {
    const Cipher* parent = find_base_key(base_key, terminal);
    if (parent == nullptr) return no_key(base_key, KeyUsage::bdk);
    const auto cipher = outbound_kek(kek, form);
    if (!cipher) return base::fail(cipher);
    if (terminal.session != 0) {
      return export_derived(**cipher, form, {"K0", parent->algorithm(), 'D', 'N'},
                            derive_terminal_key(*parent, terminal, Label::master));
    }
    Bytes initial;
    with_initial_key(*parent, terminal.serial.view(),
                     [&](const Cipher& key) { initial = Bytes{key.clear_key()}; });
    if (initial.size() == 0) {
      return base::fail(base::ErrorCode::conflict, "",
                        "the token does not let an AES initial key out");
    }
    return export_derived(**cipher, form, {"B1", parent->algorithm(), 'X', 'N'}, initial);
  });
}

base::Result<SessionKeys> Engine::export_session_keys(KeyForm form, const MacScheme& scheme) {
  return result_of([&]() -> base::Result<SessionKeys> {
    const Derivation& terminal = scheme.terminal;
    const Cipher* base_key = find_base_key(scheme.key, terminal);
    if (base_key == nullptr || terminal.session == 0) return no_key(scheme.key, KeyUsage::bdk);
    const Algorithm algorithm = base_key->algorithm();
    const HostCipher master(algorithm,
                            derive_terminal_key(*base_key, terminal, Label::master).view());
    const auto pin = export_derived(master, form, {"P0", algorithm, 'E', 'N'},
                                    derive_terminal_key(*base_key, terminal, Label::pin));
    const auto mac = export_derived(
        master, form, {scheme.algorithm == MacAlgorithm::cmac ? "M6" : "M3", algorithm, 'C', 'N'},
        derive_terminal_key(*base_key, terminal, Label::mac));
    if (!pin || !mac) return base::fail(pin ? mac : pin);
    return SessionKeys{*pin, *mac};
  });
}

}  // namespace hsm
