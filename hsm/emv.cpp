#include "hsm/algorithms.hpp"

namespace hsm {
namespace {

/// The 16 digits that make a card's key its own.
Bytes card_diversifier(CardKeyOption option, const base::Pan& pan, unsigned psn) {
  const std::string_view digits = pan.reveal();
  Bytes packed(std::max<std::size_t>((digits.size() + 3) / 2, 8));
  const std::size_t end = packed.set_digits(packed.size() * 2 - 2 - digits.size(), digits);
  packed.set_nibble(end, psn / 10);
  packed.set_nibble(end + 1, psn % 10);
  if (option == CardKeyOption::a || digits.size() <= 16) return {packed.view(packed.size() - 8)};
  Bytes hashed(8);
  hashed.set_digits(0, decimalize(sha1(packed.view()), 16).reveal());
  return hashed;
}

}  // namespace

void with_card_key(const Cipher& imk, CardKeyOption option, const base::Pan& pan, unsigned psn,
                   Cipher::Use use) {
  Bytes data = card_diversifier(option, pan, psn);
  data.resize(16);
  data.set_number(8, 8, ~data.number(0, 8));
  imk.derive(data, 16, use);
}

void with_session_key(const Cipher& card_key, std::string_view counter,
                      std::string_view unpredictable, Cipher::Use use) {
  Bytes half{counter, std::string_view("\0\0", 2), unpredictable};
  half.resize(8);
  Bytes data{half.view(), half.view()};
  data[2] = 0xF0;
  data[10] = 0x0F;
  card_key.derive(data, 16, use);
}

void with_chip_keys(const Cipher& imk, CryptogramScheme scheme, const base::Pan& pan, unsigned psn,
                    const ChipData& chip,
                    base::FunctionRef<void(const Cipher&, const Cipher&)> use) {
  const auto option = scheme == CryptogramScheme::visa_cvn18 ? CardKeyOption::b : CardKeyOption::a;
  with_card_key(imk, option, pan, psn, [&](const Cipher& card_key) {
    if (scheme == CryptogramScheme::visa_cvn10) return use(card_key, card_key);
    const bool proprietary = scheme == CryptogramScheme::mc_cvn10;
    with_session_key(
        card_key, chip.value(0x9F36), proprietary ? chip.value(0x9F37) : "",
        [&](const Cipher& session) { use(session, proprietary ? card_key : session); });
  });
}

Bytes arqc_of(const Cipher& key, CryptogramScheme scheme, const ChipData& chip) {
  const std::string_view tail = scheme == CryptogramScheme::visa_cvn18
                                    ? chip.issuer_data()
                                    : chip.verification_results(scheme);
  std::array<char, 64> data{};
  std::size_t size = chip.covered().copy(data.data(), data.size());
  size += tail.copy(&data[size], data.size() - size);
  return retail_mac(key, {data.data(), size}, scheme != CryptogramScheme::visa_cvn10);
}

Bytes arpc_method1(const Cipher& key, std::string_view arqc, std::string_view code) {
  Bytes block{arqc};
  return key.encrypt(block ^= code);
}

Bytes arpc_method2(const Cipher& key, std::string_view arqc, std::string_view update) {
  return {retail_mac(key, Bytes{arqc, update}.view(), true).view(0, 4)};
}

IssuerAuthentication answer_chip(const Cipher& key, CryptogramScheme scheme, std::string_view arqc,
                                 const ChipAnswer& answer) {
  if (scheme == CryptogramScheme::visa_cvn18) {
    Bytes update(4);
    if (answer.approved) update[1] = 0x80;
    return Bytes{arpc_method2(key, arqc, update.view()).view(), update.view()}.view();
  }
  Bytes code(2);
  if (scheme == CryptogramScheme::visa_cvn10) {
    code ^= answer.response_code.view();
  } else if (answer.approved) {
    code[1] = 0x12;
  }
  return Bytes{arpc_method1(key, arqc, code.view()).view(), code.view()}.view();
}

}  // namespace hsm
