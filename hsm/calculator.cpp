#include "hsm/calculator.hpp"

#include "base/text.hpp"
#include "hsm/algorithms.hpp"
#include "hsm/key_block.hpp"

namespace hsm::calculator {
namespace {

/// Thrown by the checks below, and caught by `checked`.
struct BadInput {
  const char* name;
  const char* rule;
};

void demand(bool holds, const char* name, const char* rule) {
  if (!holds) throw BadInput{name, rule};
}

template <class T = std::string>
base::Result<T> checked(const auto& work) {
  try {
    return base::Result<T>(work());
  } catch (const BadInput& bad) {
    return base::fail(base::ErrorCode::invalid_value, bad.name, bad.rule);
  }
}

HostCipher cipher_of(const ClearKey& key) {
  demand(is_key_size(key.algorithm, key.bytes.size()), "key",
         "a TDES key has 16 or 24 bytes, and an AES key 16, 24 or 32");
  return {key.algorithm, key.bytes};
}

HostCipher tdes_cipher_of(const ClearKey& key) {
  demand(key.algorithm == Algorithm::tdes, "key", "it must be a TDES key");
  return cipher_of(key);
}

HostCipher pin_cipher_of(const ClearKey& key, PinFormat format) {
  demand(suits(format, cipher_of(key)), "key", "format 4 needs AES, and the others TDES");
  return cipher_of(key);
}

base::Pan pan_of(std::string_view digits) {
  const auto pan = base::Pan::parse(digits);
  if (!pan) throw BadInput{"pan", "it must be 8 to 19 digits"};
  return *pan;
}

ClearPin clear_pin(std::string_view digits) {
  demand(is_pin(digits), "pin", "it must be 4 to 12 digits");
  return ClearPin(digits);
}

std::string text_of(const Bytes& bytes) { return std::string(bytes.view()); }

/// The key that `derive` lends.
ClearKey captured(const auto& derive) {
  ClearKey key;
  derive([&](const Cipher& lent) { key = {std::string(lent.clear_key()), lent.algorithm()}; });
  return key;
}

ClearKey odd(const ClearKey& key) { return {text_of(with_odd_parity({key.bytes}))}; }

constexpr const char* ksn_rule = "it has 10 bytes with a double-length TDES key, and 12 with AES";

Value with_keys_of(const Chip& chip, const ChipData& data, const auto& work) {
  return checked([&] {
    demand(chip.scheme != CryptogramScheme::none, "scheme", "it is missing");
    demand(chip.psn < 100, "psn", "it must be from 0 to 99");
    demand(data.counter().has_value(), "atc", "it must be two bytes");
    std::string result;
    with_chip_keys(
        tdes_cipher_of(chip.imk), chip.scheme, pan_of(chip.pan), chip.psn, data,
        [&](const Cipher& request, const Cipher& response) { result = work(request, response); });
    return result;
  });
}

std::string arpc_with(const Cipher& key, std::string_view arqc, std::string_view code) {
  demand(arqc.size() == 8, "arqc", "it must be eight bytes");
  if (code.size() == 2) return text_of(arpc_method1(key, arqc, code));
  demand(code.size() >= 4 && code.size() <= 12, "csu", "with its data, it must be 4 to 12 bytes");
  return text_of(arpc_method2(key, arqc, code));
}

Bytes whole_blocks(const Cipher& kek, std::string_view bytes) {
  demand(!bytes.empty() && bytes.size() <= Bytes::capacity && bytes.size() % kek.block_size() == 0,
         "key", "it must be whole blocks, and at most 32 bytes");
  return {bytes};
}

}  // namespace

ClearKey tdes(std::string_view hex) { return {base::from_hex(hex).value_or(""), Algorithm::tdes}; }
ClearKey aes(std::string_view hex) { return {base::from_hex(hex).value_or(""), Algorithm::aes}; }

Value check_value(const ClearKey& key) {
  return checked([&] { return check_value_of(cipher_of(key)); });
}

Value pin_block(const ClearKey& key, PinFormat format, std::string_view pin, std::string_view pan) {
  return checked([&] {
    return text_of(encrypt_pin(pin_cipher_of(key, format), format, clear_pin(pin), pan_of(pan)));
  });
}

Value pin_of(const ClearKey& key, PinFormat format, std::string_view block, std::string_view pan) {
  return checked([&] {
    const ClearPin pin = decrypt_pin(pin_cipher_of(key, format), format, block, pan_of(pan));
    demand(!pin.empty(), "block", "it is not a PIN block of this format, key and card");
    return std::string(pin.reveal());
  });
}

base::Result<ClearKey> dukpt_initial_key(const ClearKey& bdk, std::string_view ksn) {
  return checked<ClearKey>([&] {
    const HostCipher key = cipher_of(bdk);
    demand(suits_ksn(key, ksn) || (bdk.algorithm == Algorithm::aes && ksn.size() == 8), "ksn",
           ksn_rule);
    return captured([&](Cipher::Use use) { with_initial_key(key, ksn, use); });
  });
}

base::Result<ClearKey> dukpt_pin_key(const ClearKey& bdk, std::string_view ksn, std::size_t size) {
  return checked<ClearKey>([&] {
    const HostCipher key = cipher_of(bdk);
    if (size == 0) size = key.key_size();
    demand(suits_ksn(key, ksn), "ksn", ksn_rule);
    demand(is_key_size(bdk.algorithm, size) && size <= key.key_size(), "key_bits",
           "it must be 128, 192 or 256, and no more than the BDK has");
    return captured([&](Cipher::Use use) { with_dukpt_key(key, ksn, WorkingKey::pin, size, use); });
  });
}

Value dukpt_pin_block(const ClearKey& bdk, std::string_view ksn, std::string_view pin,
                      std::string_view pan) {
  const PinFormat format = bdk.algorithm == Algorithm::aes ? PinFormat::iso4 : PinFormat::iso0;
  return dukpt_pin_key(bdk, ksn).and_then(
      [&](const ClearKey& key) { return pin_block(key, format, pin, pan); });
}

Value pvv(const ClearKey& pvk, unsigned pvki, std::string_view pan, std::string_view pin) {
  return checked([&] {
    demand(pvki < 16, "pvki", "it must be one digit");
    return std::string(pvv_of(tdes_cipher_of(pvk), pvki, pan_of(pan), clear_pin(pin)).reveal());
  });
}

Value offset(const ClearKey& pvk, const Ibm3624& method, std::string_view pan,
             std::string_view pin) {
  return checked([&] {
    const auto digits = offset_of(tdes_cipher_of(pvk), method, pan_of(pan), clear_pin(pin));
    demand(!digits.empty(), "",
           "the table must be 16 digits, and at most 16 digits are taken from inside the number");
    return std::string(digits.reveal());
  });
}

Value cvv(const ClearKey& cvk, std::string_view pan, std::string_view expiry,
          std::string_view service_code) {
  return checked([&] {
    const Cvv digits = cvv_of(tdes_cipher_of(cvk), pan_of(pan), expiry, service_code);
    demand(!digits.empty(), "", "the expiry must be four digits, and the service code three");
    return std::string(digits.reveal());
  });
}

Value mac(const ClearKey& key, MacAlgorithm algorithm, std::string_view data) {
  return checked([&] {
    const HostCipher cipher = cipher_of(key);
    demand(suits(algorithm, cipher), "key", "a retail MAC needs a TDES key");
    return text_of(mac_of(cipher, algorithm, data));
  });
}

Value arqc(const Chip& chip, const ChipData& data) {
  ChipData whole = data;
  if (!whole.has_cryptogram()) whole.take(0x9F26, Bytes(8).view());
  return with_keys_of(chip, data, [&](const Cipher& key, const Cipher&) {
    demand(whole.is_complete(), "tags", "one is missing, repeated or of the wrong size");
    demand(!data.verification_results(chip.scheme).empty(), "tags",
           "9F10 is too short, or has another scheme's cryptogram version");
    return text_of(arqc_of(key, chip.scheme, data));
  });
}

Value arpc(const Chip& chip, const ChipData& data, std::string_view code) {
  return with_keys_of(chip, data, [&](const Cipher&, const Cipher& key) {
    demand((code.size() == 2) != (chip.scheme == CryptogramScheme::visa_cvn18), "",
           "Visa's CVN 18 takes a status update, and the others a code of two bytes");
    return arpc_with(key, data.cryptogram(), code);
  });
}

Value issuer_authentication(const Chip& chip, const ChipData& data, const ChipAnswer& answer) {
  return with_keys_of(chip, data, [&](const Cipher&, const Cipher& key) {
    demand(!data.cryptogram().empty(), "arqc", "it must be eight bytes");
    return std::string(answer_chip(key, chip.scheme, data.cryptogram(), answer).view());
  });
}

base::Result<ClearKey> card_key(const ClearKey& imk, bool option_b, std::string_view pan,
                                unsigned psn) {
  return checked<ClearKey>([&] {
    demand(psn < 100, "psn", "it must be from 0 to 99");
    const auto option = option_b ? CardKeyOption::b : CardKeyOption::a;
    return odd(captured([&](Cipher::Use use) {
      with_card_key(tdes_cipher_of(imk), option, pan_of(pan), psn, use);
    }));
  });
}

base::Result<ClearKey> session_key(const ClearKey& card_key, std::string_view counter,
                                   std::string_view unpredictable) {
  return checked<ClearKey>([&] {
    demand(counter.size() == 2, "atc", "it must be two bytes");
    demand(unpredictable.empty() || unpredictable.size() == 4, "un", "it must be four bytes");
    return odd(captured([&](Cipher::Use use) {
      with_session_key(tdes_cipher_of(card_key), counter, unpredictable, use);
    }));
  });
}

Value arpc_under(const ClearKey& key, std::string_view arqc, std::string_view code) {
  return checked([&] { return arpc_with(tdes_cipher_of(key), arqc, code); });
}

Value tr31_wrap(const ClearKey& kek, const ClearKey& key, std::string_view usage, char mode,
                char exportability) {
  return checked([&] {
    const auto is_code = [](char c) { return base::is_digit(c) || (c >= 'A' && c <= 'Z'); };
    demand(usage.size() == 2 && std::ranges::all_of(usage, is_code), "usage",
           "it must be two capitals or digits");
    demand(is_code(mode), "mode", "it must be a capital or a digit");
    demand(is_code(exportability), "exportability", "it must be a capital or a digit");
    return make_key_block(cipher_of(kek), {usage, key.algorithm, mode, exportability},
                          cipher_of(key).clear_key());
  });
}

base::Result<ClearKey> tr31_unwrap(const ClearKey& kek, std::string_view block) {
  return checked<ClearKey>([&] {
    return open_key_block(cipher_of(kek), block).map([](const OpenedKeyBlock& opened) {
      return ClearKey{text_of(opened.key), opened.header.algorithm};
    });
  });
}

Value ecb_encrypt(const ClearKey& kek, std::string_view key) {
  return checked([&] {
    const HostCipher cipher = cipher_of(kek);
    return text_of(cipher.encrypt(whole_blocks(cipher, key)));
  });
}

Value ecb_decrypt(const ClearKey& kek, std::string_view encrypted) {
  return checked([&] {
    const HostCipher cipher = cipher_of(kek);
    return text_of(cipher.decrypt(whole_blocks(cipher, encrypted)));
  });
}

}  // namespace hsm::calculator
