#pragma once

#include "hsm/session.hpp"

// The card's and the terminal's side, on clear test keys: for `holdfast hsm calc`, the demo, tests
// and benchmarks. Never give it a real key. Any thread may call it. Values are bytes, except PINs,
// card numbers, PVVs, offsets and CVVs, which are digits. An error names the input that is wrong.
namespace hsm::calculator {

struct ClearKey {
  std::string bytes;
  Algorithm algorithm = Algorithm::tdes;
};

/// From hex. If that is bad, each function refuses the key.
[[nodiscard]] ClearKey tdes(std::string_view hex);
[[nodiscard]] ClearKey aes(std::string_view hex);

using Value = base::Result<std::string>;

[[nodiscard]] Value check_value(const ClearKey& key);

[[nodiscard]] Value pin_block(const ClearKey& key, PinFormat format, std::string_view pin,
                              std::string_view pan);
[[nodiscard]] Value pin_of(const ClearKey& key, PinFormat format, std::string_view block,
                           std::string_view pan);

/// With AES, `ksn` may be the initial key's id alone.
[[nodiscard]] base::Result<ClearKey> dukpt_initial_key(const ClearKey& bdk, std::string_view ksn);
/// With no `size` in bytes, it is as long as the BDK.
[[nodiscard]] base::Result<ClearKey> dukpt_pin_key(const ClearKey& bdk, std::string_view ksn,
                                                   std::size_t size = 0);
/// Format 0 under TDES, and format 4 under AES.
[[nodiscard]] Value dukpt_pin_block(const ClearKey& bdk, std::string_view ksn, std::string_view pin,
                                    std::string_view pan);

[[nodiscard]] Value pvv(const ClearKey& pvk, unsigned pvki, std::string_view pan,
                        std::string_view pin);
[[nodiscard]] Value offset(const ClearKey& pvk, const Ibm3624& method, std::string_view pan,
                           std::string_view pin);
[[nodiscard]] Value cvv(const ClearKey& cvk, std::string_view pan, std::string_view expiry,
                        std::string_view service_code);

[[nodiscard]] Value mac(const ClearKey& key, MacAlgorithm algorithm, std::string_view data);

/// What a chip is made with.
struct Chip {
  ClearKey imk;
  CryptogramScheme scheme{};
  std::string pan;
  unsigned psn = 0;
};

/// `data` needs every element but 9F26.
[[nodiscard]] Value arqc(const Chip& chip, const ChipData& data);
/// The ARPC alone. `code` is two bytes, or the status update for Visa's CVN 18. Of `data`, only
/// 9F36 and 9F26 are needed.
[[nodiscard]] Value arpc(const Chip& chip, const ChipData& data, std::string_view code);
/// The whole of tag 91, as the issuer would send it.
[[nodiscard]] Value issuer_authentication(const Chip& chip, const ChipData& data,
                                          const ChipAnswer& answer);

/// Both have odd parity. With no `unpredictable` number, it is the common session key.
[[nodiscard]] base::Result<ClearKey> card_key(const ClearKey& imk, bool option_b,
                                              std::string_view pan, unsigned psn);
[[nodiscard]] base::Result<ClearKey> session_key(const ClearKey& card_key, std::string_view counter,
                                                 std::string_view unpredictable = {});
/// Method 1 for a `code` of two bytes, and method 2 for one of 4 to 12.
[[nodiscard]] Value arpc_under(const ClearKey& key, std::string_view arqc, std::string_view code);

/// A TR-31 block in ASCII, with a header's codes such as "P0", 'B' and 'E'.
[[nodiscard]] Value tr31_wrap(const ClearKey& kek, const ClearKey& key, std::string_view usage,
                              char mode, char exportability = 'E');
[[nodiscard]] base::Result<ClearKey> tr31_unwrap(const ClearKey& kek, std::string_view block);

/// A bare key under a KEK.
[[nodiscard]] Value ecb_encrypt(const ClearKey& kek, std::string_view key);
[[nodiscard]] Value ecb_decrypt(const ClearKey& kek, std::string_view encrypted);

}  // namespace hsm::calculator
