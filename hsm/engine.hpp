#pragma once

#include "hsm/key_cache.hpp"
#include "hsm/keyring.hpp"
#include "hsm/session.hpp"

// Inside hsm/ only.
namespace hsm {

/// Told of each call that the back end failed, and why.
using FailureReport = std::function<void(const char* cause)>;

/// The Session of both back ends, for one thread.
class Engine final : public Session {
 public:
  Engine(const KnownKeys& known, Keyring keyring, FailureReport report)
      : keys_(known), keyring_(std::move(keyring)), report_(std::move(report)) {}

  Verdict verify_pin(const PinBlock& block, const base::Pan& pan, const PinScheme& scheme,
                     const SealedPinReference& reference) override;
  Verdict verify_pin(const ClearPin& pin, const base::Pan& pan, const PinScheme& scheme,
                     const SealedPinReference& reference) override;
  base::Result<SealedPinReference> set_pin(const PinBlock& block, const base::Pan& pan,
                                           const PinScheme& scheme) override;
  base::Result<SealedPinReference> set_pin(const ClearPin& pin, const base::Pan& pan,
                                           const PinScheme& scheme) override;
  base::Result<PinBlock> translate_pin(const PinBlock& block, const base::Pan& pan, KeyName to_key,
                                       PinFormat to_format) override;
  Verdict verify_cvv(const CvvInput& input, const base::Pan& pan, const Cvv& cvv) override;
  base::Result<Cvv> make_cvv(const CvvInput& input, const base::Pan& pan) override;
  CryptogramVerdict verify_cryptogram(const CryptogramInput& input, const base::Pan& pan,
                                      const ChipAnswer& answer) override;
  MacVerdict verify_mac(const MacScheme& scheme, std::string_view data,
                        std::string_view mac) override;
  base::Result<Mac> make_mac(const MacScheme& scheme, VersionNumber version,
                             std::string_view data) override;

  base::Result<WrappedKey> generate_key(KeyUsage usage, Algorithm algorithm) override;
  base::Result<WrappedKey> import_key(KeyName kek, KeyForm form, std::string_view encrypted,
                                      KeyUsage usage, std::string_view check_value) override;
  base::Result<std::string> export_key(KeyName kek, KeyForm form, const WrappedKey& key) override;
  base::Result<ExportedKey> export_terminal_key(KeyName kek, KeyForm form, KeyName base_key,
                                                const Derivation& terminal) override;
  base::Result<SessionKeys> export_session_keys(KeyForm form, const MacScheme& scheme) override;
  base::Result<WrappedKey> import_clear_key(KeyUsage usage, Algorithm algorithm,
                                            const ClearKey& key,
                                            std::string_view check_value) override;
  base::Result<WrappedKey> rewrap_key(const WrappedKey& key, MasterId master) override;
  base::Result<> destroy_key(const WrappedKey& key) override;
  base::Result<std::string> sign(KeyName key, VersionNumber version,
                                 std::string_view digest) override;

 private:
  using Entry = KeyCache::Entry;

  /// Runs `work`, once more on new sessions if the back end fails, and then gives up.
  template <class Work, class Otherwise>
  auto attempt(const Work& work, const Otherwise& otherwise) -> decltype(work()) {
    for (bool again = false;; again = true) {
      try {
        keys_.refresh();
        return work();
      } catch (const DeviceFailure& failure) {
        keys_.reset();
        if (!again) continue;
        report_(failure.what());
        return otherwise(failure);
      }
    }
  }
  template <class Work>
  auto verdict_of(const Work& work) {
    return attempt(work, [](const auto&) { return decltype(work()){Verdict::device_failed}; });
  }
  template <class Work>
  auto result_of(const Work& work) {
    return attempt(work, [](const DeviceFailure& failure) {
      return base::fail(base::ErrorCode::unavailable, "", failure.what());
    });
  }

  enum class IfZero { first, newest };
  [[nodiscard]] Entry* find(KeyName name, KeyUsage usage, VersionNumber number, IfZero if_zero);
  [[nodiscard]] static tl::unexpected<base::Error> no_key(KeyName name, KeyUsage usage);

  /// Null unless that version is in use, and suits the serial number.
  [[nodiscard]] const Cipher* find_base_key(KeyName name, const Derivation& terminal);
  [[nodiscard]] MacVerdict verify_terminal_mac(const MacScheme& scheme, std::string_view data,
                                               std::string_view mac);
  [[nodiscard]] base::Result<Mac> make_terminal_mac(const MacScheme& scheme, VersionNumber session,
                                                    std::string_view data);
  [[nodiscard]] std::optional<ClearPin> open_terminal_block(const PinBlock& block,
                                                            const base::Pan& pan);
  [[nodiscard]] base::Result<const Cipher*> outbound_kek(KeyName name, KeyForm form);

  /// Nothing for want of a key, and an empty PIN if the block is malformed.
  [[nodiscard]] std::optional<ClearPin> open_block(const PinBlock& block, const base::Pan& pan);
  [[nodiscard]] base::Result<ClearPin> pin_in(const PinBlock& block, const base::Pan& pan);
  [[nodiscard]] Verdict check_pin(const ClearPin& pin, const base::Pan& pan,
                                  const PinScheme& scheme, const SealedPinReference& sealed);
  [[nodiscard]] base::Result<SealedPinReference> reference_of(const ClearPin& pin,
                                                              const base::Pan& pan,
                                                              const PinScheme& scheme);

  /// `described` has the usage, the algorithm and the limits.
  [[nodiscard]] base::Result<WrappedKey> admit(WrappedKey described, const Bytes& key,
                                               std::string_view check_value);
  [[nodiscard]] base::Result<WrappedKey> import_under(const Cipher& kek, KeyForm form,
                                                      std::string_view encrypted, KeyUsage usage,
                                                      std::string_view check_value);

  KeyCache keys_;
  Keyring keyring_;
  FailureReport report_;
};

}  // namespace hsm
