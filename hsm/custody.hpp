#pragma once

#include <stdexcept>

#include "hsm/cipher.hpp"
#include "hsm/master_key.hpp"

// Inside hsm/ only.
namespace hsm {

/// The back end could not do its work. It never leaves hsm/.
class DeviceFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Turns a DeviceFailure into the error of `work`'s Result.
template <class Work>
auto catching_failure(const Work& work) -> decltype(work()) {
  try {
    return work();
  } catch (const DeviceFailure& failure) {
    return base::fail(base::ErrorCode::unavailable, "", failure.what());
  }
}

/// What RFC 3394 adds to a key.
inline constexpr std::size_t key_wrap_overhead = 8;

struct Signer {
  std::string handle;  ///< The wrapped private key, or its id in the token.
  std::string public_key;
};

/// One thread's use of one master key: all that differs between the back ends. Any call may wait,
/// and may throw DeviceFailure, after which it and its ciphers should be thrown away.
///
/// A master key has two halves, so that none both decrypts data and unwraps keys.
class Custody {
 public:
  virtual ~Custody() = default;

  /// AES-256-GCM, laid out as by `gcm_seal`.
  [[nodiscard]] virtual std::string seal(std::string_view context, std::string_view clear) = 0;
  [[nodiscard]] virtual std::optional<std::string> unseal(std::string_view context,
                                                          std::string_view sealed) = 0;

  /// AES key wrap (RFC 3394), which a token can undo without showing the key.
  [[nodiscard]] virtual std::string wrap(const Bytes& key) = 0;
  [[nodiscard]] virtual Bytes unwrap(std::string_view wrapped) = 0;
  /// Keeps the key as far from the host as it can. The cipher must go before the custody does.
  [[nodiscard]] virtual std::unique_ptr<Cipher> load(Algorithm algorithm,
                                                     std::string_view wrapped) = 0;

  [[nodiscard]] virtual Signer generate_signer() = 0;
  /// Returns the handle of a private key that was made elsewhere.
  [[nodiscard]] virtual std::string adopt_signer(const Bytes& private_key) = 0;
  /// r and s, of 32 bytes each. s may be high.
  [[nodiscard]] virtual std::string sign(std::string_view handle, std::string_view digest) = 0;
  virtual void destroy_signer(std::string_view handle) = 0;
};

}  // namespace hsm
