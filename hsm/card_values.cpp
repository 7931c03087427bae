#include "base/text.hpp"
#include "hsm/algorithms.hpp"

namespace hsm {

Secret<16> decimalize(const Bytes& bytes, std::size_t count) {
  Bytes digits(count);
  std::size_t found = 0;
  for (const unsigned least : {0U, 10U}) {
    for (std::size_t i = 0; i < bytes.size() * 2 && found < count; ++i) {
      const unsigned digit = bytes.nibble(i) - least;
      if (digit < 10) digits[found++] = static_cast<std::uint8_t>('0' + digit);
    }
  }
  return Secret<16>(digits.view());
}

Secret<12> pvv_of(const Cipher& pvk, unsigned pvki, const base::Pan& pan, const ClearPin& pin) {
  std::string_view account = pan.reveal();
  account.remove_suffix(1);
  if (account.size() > 11) account.remove_prefix(account.size() - 11);
  Bytes block(8);
  block.set_digits(11 - account.size(), account);
  block.set_nibble(11, pvki);
  block.set_digits(12, pin.reveal().substr(0, 4));
  return Secret<12>(decimalize(pvk.encrypt(block), 4).reveal());
}

Secret<12> offset_of(const Cipher& pvk, const Ibm3624& method, const base::Pan& pan,
                     const ClearPin& pin) {
  const std::string_view table = method.decimalization.view();
  if (table.size() != 16 || !base::all_digits(table) || method.pan_length > 16 ||
      method.pan_start > pan.reveal().size()) {
    return {};
  }
  Bytes block(8);
  std::size_t at = block.set_digits(0, pan.reveal().substr(method.pan_start, method.pan_length));
  while (at < 16) block.set_nibble(at++, method.pad);
  const Bytes natural = pvk.encrypt(block);
  Bytes offset{pin.reveal()};
  for (std::size_t i = 0; i < offset.size(); ++i) {
    offset[i] = static_cast<std::uint8_t>('0' + (offset[i] + 10 - table[natural.nibble(i)]) % 10);
  }
  return Secret<12>(offset.view());
}

Cvv cvv_of(const Cipher& cvk, const base::Pan& pan, std::string_view expiry,
           std::string_view service_code) {
  if (expiry.size() != 4 || service_code.size() != 3 || !base::all_digits(expiry) ||
      !base::all_digits(service_code)) {
    return {};
  }
  Bytes data(16);
  data.set_digits(data.set_digits(data.set_digits(0, pan.reveal()), expiry), service_code);
  return Cvv(decimalize(retail_mac(cvk, data.view(), false), 3).reveal());
}

}  // namespace hsm
