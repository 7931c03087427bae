#include "base/text.hpp"
#include "hsm/algorithms.hpp"

namespace hsm {
namespace {

constexpr std::size_t pin_field_nibbles = 16;

unsigned control_nibble(PinFormat format) {
  return format == PinFormat::iso0 ? 0U : format == PinFormat::iso1 ? 1U : unsigned(format);
}

/// What ties a block to its card.
Bytes pan_field(PinFormat format, const base::Pan& pan) {
  std::string_view digits = pan.reveal();
  if (format == PinFormat::iso4) {
    Bytes field(16);
    const std::size_t length = std::max<std::size_t>(digits.size(), 12);
    field.set_nibble(0, static_cast<unsigned>(length - 12));
    field.set_digits(1 + length - digits.size(), digits);
    return field;
  }
  Bytes field(8);
  if (format == PinFormat::iso1) return field;
  digits.remove_suffix(1);
  if (digits.size() > 12) digits.remove_prefix(digits.size() - 12);
  field.set_digits(16 - digits.size(), digits);
  return field;
}

struct FillRange {
  unsigned least;
  unsigned most;
};

FillRange fill_range(PinFormat format) {
  if (format == PinFormat::iso0) return {0xF, 0xF};
  if (format == PinFormat::iso4) return {0xA, 0xA};
  return {format == PinFormat::iso3 ? 0xAU : 0U, 0xF};
}

ClearPin read_pin_field(const Bytes& field, PinFormat format) {
  const std::size_t length = field.nibble(1);
  const FillRange fill = fill_range(format);
  // No early return: the time taken must not tell which nibble was wrong.
  unsigned faults = unsigned{field.nibble(0) != control_nibble(format)} | unsigned{length - 4 > 8};
  Bytes digits(pin_field_nibbles);
  for (std::size_t i = 2; i < pin_field_nibbles; ++i) {
    const unsigned nibble = field.nibble(i);
    const unsigned in_pin{i < 2 + length};
    faults |= in_pin & unsigned{nibble > 9};
    faults |= ~in_pin & unsigned{nibble - fill.least > fill.most - fill.least};
    digits[i] = static_cast<std::uint8_t>('0' + nibble);
  }
  return faults == 0 ? ClearPin(digits.view(2, length)) : ClearPin();
}

}  // namespace

bool is_pin(std::string_view digits) {
  return digits.size() >= 4 && digits.size() <= 12 && base::all_digits(digits);
}

bool suits(PinFormat format, const Cipher& key) {
  return format != PinFormat::none &&
         (format == PinFormat::iso4) == (key.algorithm() == Algorithm::aes);
}

Bytes encrypt_pin(const Cipher& key, PinFormat format, const ClearPin& pin, const base::Pan& pan) {
  const FillRange fill = fill_range(format);
  const Bytes noise = random_block(Bytes::capacity);
  Bytes field{noise.view(pin_field_nibbles, key.block_size())};
  field.set_nibble(0, control_nibble(format));
  field.set_nibble(1, static_cast<unsigned>(pin.reveal().size()));
  for (std::size_t i = field.set_digits(2, pin.reveal()); i < pin_field_nibbles; ++i) {
    field.set_nibble(i, fill.least + noise[i] % (fill.most - fill.least + 1));
  }
  if (format == PinFormat::iso4) field = key.encrypt(field);
  return key.encrypt(field ^= pan_field(format, pan).view());
}

ClearPin decrypt_pin(const Cipher& key, PinFormat format, std::string_view block,
                     const base::Pan& pan) {
  if (block.size() != key.block_size()) return {};
  Bytes field = key.decrypt({block});
  field ^= pan_field(format, pan).view();
  if (format == PinFormat::iso4) field = key.decrypt(field);
  return read_pin_field(field, format);
}

}  // namespace hsm
