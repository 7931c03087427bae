#pragma once

#include "hsm/cipher.hpp"
#include "hsm/session.hpp"

// Inside hsm/ only: the payment algorithms, for either back end. None allocates. The caller sees to
// it that a key has the right algorithm and an input the right size, unless it says otherwise.
namespace hsm {

// mac.cpp

/// ISO 9797-1 algorithm 3, with padding 2 if `mark_end`, and otherwise padding 1.
[[nodiscard]] Bytes retail_mac(const Cipher& key, std::string_view data, bool mark_end);
/// NIST SP 800-38B.
[[nodiscard]] Bytes cmac(const Cipher& key, std::string_view data);
[[nodiscard]] bool suits(MacAlgorithm algorithm, const Cipher& key);
[[nodiscard]] Bytes mac_of(const Cipher& key, MacAlgorithm algorithm, std::string_view data);
[[nodiscard]] std::string check_value_of(const Cipher& key);

// pin_block.cpp

[[nodiscard]] bool is_pin(std::string_view digits);
[[nodiscard]] bool suits(PinFormat format, const Cipher& key);
[[nodiscard]] Bytes encrypt_pin(const Cipher& key, PinFormat format, const ClearPin& pin,
                                const base::Pan& pan);
/// Empty if it is malformed, in size too.
[[nodiscard]] ClearPin decrypt_pin(const Cipher& key, PinFormat format, std::string_view block,
                                   const base::Pan& pan);

// card_values.cpp

/// The decimal nibbles of `bytes`, and then its others less ten, until there are `count`.
[[nodiscard]] Secret<16> decimalize(const Bytes& bytes, std::size_t count);
[[nodiscard]] Secret<12> pvv_of(const Cipher& pvk, unsigned pvki, const base::Pan& pan,
                                const ClearPin& pin);
/// Empty if `method` is not valid for this number.
[[nodiscard]] Secret<12> offset_of(const Cipher& pvk, const Ibm3624& method, const base::Pan& pan,
                                   const ClearPin& pin);
/// Empty unless the expiry is four digits and the service code three.
[[nodiscard]] Cvv cvv_of(const Cipher& cvk, const base::Pan& pan, std::string_view expiry,
                         std::string_view service_code);

// dukpt.cpp: ANSI X9.24-1 for TDES, whose BDK must be in the host, and X9.24-3 for AES.

/// Whether the BDK can be used with a key serial number of this size.
[[nodiscard]] bool suits_ksn(const Cipher& bdk, std::string_view ksn);
/// A terminal's first key. With AES, only the first eight bytes of `ksn` are needed.
void with_initial_key(const Cipher& bdk, std::string_view ksn, Cipher::Use use);
enum class WorkingKey : std::uint8_t { pin = 1, request_mac = 2, reply_mac = 3 };
/// `size` is 16 for TDES, and at most the BDK's for AES.
void with_dukpt_key(const Cipher& bdk, std::string_view ksn, WorkingKey job, std::size_t size,
                    Cipher::Use use);

// emv.cpp: EMV Book 2, annex A1. Derived keys keep whatever parity they have.

enum class CardKeyOption { a, b };
void with_card_key(const Cipher& imk, CardKeyOption option, const base::Pan& pan, unsigned psn,
                   Cipher::Use use);
/// The common session key if `unpredictable` is empty, and otherwise Mastercard's.
void with_session_key(const Cipher& card_key, std::string_view counter,
                      std::string_view unpredictable, Cipher::Use use);
/// Lends the key of a scheme's ARQC, and that of its ARPC.
void with_chip_keys(const Cipher& imk, CryptogramScheme scheme, const base::Pan& pan, unsigned psn,
                    const ChipData& chip,
                    base::FunctionRef<void(const Cipher&, const Cipher&)> use);
/// The issuer data must be the scheme's: see ChipData::verification_results.
[[nodiscard]] Bytes arqc_of(const Cipher& key, CryptogramScheme scheme, const ChipData& chip);
[[nodiscard]] Bytes arpc_method1(const Cipher& key, std::string_view arqc, std::string_view code);
/// `update` is the card status update, and up to eight bytes of proprietary data.
[[nodiscard]] Bytes arpc_method2(const Cipher& key, std::string_view arqc, std::string_view update);
[[nodiscard]] IssuerAuthentication answer_chip(const Cipher& key, CryptogramScheme scheme,
                                               std::string_view arqc, const ChipAnswer& answer);

}  // namespace hsm
