#include "hsm/key_block.hpp"

#include <fmt/core.h>

#include <charconv>

#include "base/text.hpp"
#include "hsm/algorithms.hpp"

namespace hsm {
namespace {

constexpr std::size_t fixed_header_chars = 16;

tl::unexpected<base::Error> bad_block(std::string why) {
  return base::fail(base::ErrorCode::invalid_format, "key_block", std::move(why));
}

enum class BlockKey { encryption, authentication };

Bytes derive_block_key(const Cipher& kek, BlockKey which) {
  Bytes input(8);
  input.set_number(1, 2, static_cast<unsigned>(which));
  input.set_number(4, 2, kek.key_size() / 8 - (kek.algorithm() == Algorithm::tdes ? 2 : 0));
  input.set_number(6, 2, kek.key_size() * 8);
  Bytes key;
  while (key.size() < kek.key_size()) {
    ++input[0];
    key.append(cmac(kek, input.view()).view(0, kek.key_size() - key.size()));
  }
  return key;
}

/// A header and its clear payload, which is what the MAC covers.
struct ClearBlock {
  explicit ClearBlock(std::string_view header, std::size_t payload_size) {
    text.reserve(header.size() + payload_size);  // So that growing leaves no copy behind.
    text = header;
  }
  ~ClearBlock() { wipe(text); }

  [[nodiscard]] Bytes mac(const Cipher& kek) const {
    const Bytes key = derive_block_key(kek, BlockKey::authentication);
    return cmac(HostCipher(kek.algorithm(), key.view()), text);
  }

  std::string text;
};

/// Zero if the digits are not there.
std::size_t hex_number(std::string_view text, std::size_t at, std::size_t digits) {
  if (digits > 8 || at + digits > text.size()) return 0;
  std::size_t value = 0;
  const char* const end = text.data() + at + digits;
  return std::from_chars(text.data() + at, end, value, 16).ptr == end ? value : 0;
}

base::Result<std::size_t> header_size(std::string_view text) {
  const auto count = base::parse_digits(text.substr(12, 2));
  if (!count) return bad_block("its count of optional blocks is not a number");
  std::size_t at = fixed_header_chars;
  for (std::uint64_t block = 1; block <= *count; ++block) {
    std::size_t size = hex_number(text, at + 2, 2);
    // A long block has 00, then the size of its length in bytes, and then its length.
    if (size == 0) size = hex_number(text, at + 6, 2 * hex_number(text, at + 4, 2));
    if (size < 4 || size > text.size() - at) {
      return bad_block(fmt::format("optional block {} has a wrong length", block));
    }
    at += size;
  }
  return at;
}

base::Result<KeyBlockHeader> read_header(const Cipher& kek, std::string_view text) {
  if (text.size() < fixed_header_chars || text.size() > max_key_block_chars ||
      !std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) {
    return bad_block("a TR-31 block is 16 to 9,999 printable ASCII characters");
  }
  if (text[0] != 'B' && text[0] != 'D') return bad_block("only versions B and D are taken");
  if ((text[0] == 'D') != (kek.algorithm() == Algorithm::aes)) {
    return bad_block("version B needs a TDES KEK, and version D an AES one");
  }
  if (base::parse_digits(text.substr(1, 4)) != text.size()) {
    return bad_block(fmt::format("it has {} characters, unlike what its header says", text.size()));
  }
  if (text[7] != 'T' && text[7] != 'A') return bad_block("its key is neither TDES nor AES");
  return KeyBlockHeader{text.substr(5, 2), text[7] == 'A' ? Algorithm::aes : Algorithm::tdes,
                        text[8], text[11]};
}

struct BlockUsage {
  KeyUsage usage;
  std::string_view codes;  ///< Two characters each.
  std::string_view modes;  ///< In the order of KeyMode.
};

constexpr std::array<BlockUsage, 7> block_usages{{{KeyUsage::pin, "P0", "BDE"},
                                                  {KeyUsage::pvk, "V0V1V2", "CVG"},
                                                  {KeyUsage::cvk, "C0", "CVG"},
                                                  {KeyUsage::imk_ac, "E0", "X"},
                                                  {KeyUsage::mac, "M3M6", "CVG"},
                                                  {KeyUsage::bdk, "B0", "X"},
                                                  {KeyUsage::kek, "K0K1", "BDE"}}};

BlockUsage block_usage(KeyUsage usage) {
  const auto* found = std::ranges::find(block_usages, usage, &BlockUsage::usage);
  return found == block_usages.end() ? BlockUsage{} : *found;
}

}  // namespace

base::Result<OpenedKeyBlock> open_key_block(const Cipher& kek, std::string_view text) {
  const auto header = read_header(kek, text);
  if (!header) return base::fail(header);
  const auto start = header_size(text);
  if (!start) return base::fail(start);
  const std::size_t step = kek.block_size();
  const std::string body = base::from_hex(text.substr(*start)).value_or("");
  if (body.size() < 2 * step || body.size() % step != 0) {
    return bad_block("what follows its header is not whole cipher blocks in hex");
  }
  const std::size_t payload_size = body.size() - step;
  const std::string_view mac = std::string_view(body).substr(payload_size);
  const HostCipher cipher(kek.algorithm(), derive_block_key(kek, BlockKey::encryption).view());
  ClearBlock clear(text.substr(0, *start), payload_size);
  std::string_view previous = mac;
  for (std::size_t at = 0; at < payload_size; at += step) {
    const std::string_view block = std::string_view(body).substr(at, step);
    clear.text += (cipher.decrypt({block}) ^= std::exchange(previous, block)).view();
  }
  if (!same_secret(clear.mac(kek).view(), mac)) {
    return bad_block("its MAC is wrong: it was changed, or made under another KEK");
  }
  const std::string_view payload = std::string_view(clear.text).substr(*start);
  const std::size_t bits = Bytes{payload.substr(0, 2)}.number(0, 2);
  if (bits % 8 != 0 || !is_key_size(header->algorithm, bits / 8) || 2 + bits / 8 > payload_size) {
    return bad_block("its key has a length that its algorithm does not");
  }
  return OpenedKeyBlock{*header, {payload.substr(2, bits / 8)}};
}

std::string make_key_block(const Cipher& kek, const KeyBlockHeader& header, std::string_view key) {
  const std::size_t step = kek.block_size();
  const bool aes = header.algorithm == Algorithm::aes;
  const std::size_t payload_size = (2 + (aes ? 32 : 24) + step - 1) / step * step;
  std::string text =
      fmt::format("{}{:04}{}{}{}00{}0000", step == 16 ? 'D' : 'B',
                  fixed_header_chars + 2 * (payload_size + step), header.usage.view(),
                  aes ? 'A' : 'T', header.mode, header.exportability);
  ClearBlock clear(text, payload_size);
  Bytes bits(2);
  bits.set_number(0, 2, key.size() * 8);
  clear.text.append(bits.view()).append(key);
  clear.text += random_block(payload_size - 2 - key.size()).view();
  const Bytes mac = clear.mac(kek);
  const HostCipher cipher(kek.algorithm(), derive_block_key(kek, BlockKey::encryption).view());
  Bytes chain = mac;
  for (std::size_t at = fixed_header_chars; at < clear.text.size(); at += step) {
    chain = cipher.encrypt(chain ^= std::string_view(clear.text).substr(at));
    text += base::to_hex(chain.view());
  }
  return text + base::to_hex(mac.view());
}

base::Result<KeyLimits> limits_of(const KeyBlockHeader& header, KeyUsage usage) {
  const BlockUsage allowed = block_usage(usage);
  const std::size_t code = allowed.codes.find(header.usage.view());
  if (code == std::string_view::npos || code % 2 != 0) {
    return bad_block(fmt::format("its usage is {}, which is not for a {} key", header.usage.view(),
                                 name_of(usage)));
  }
  const std::size_t mode = header.mode == 'N' ? 0 : allowed.modes.find(header.mode);
  if (mode == std::string_view::npos) {
    return bad_block(fmt::format("its mode of use is {}, which is not for a {} key", header.mode,
                                 name_of(usage)));
  }
  return KeyLimits{header.usage, static_cast<KeyMode>(mode),
                   header.exportability != 'E' && header.exportability != 'S'};
}

KeyBlockHeader header_for(const WrappedKey& key) {
  const BlockUsage allowed = block_usage(key.usage);
  std::string_view code = key.limits.block_usage.view();
  if (code.empty()) {
    code = allowed.codes.substr(0, 2);
    if (key.usage == KeyUsage::pvk) code = "V2";
    if (key.usage == KeyUsage::mac && key.algorithm == Algorithm::aes) code = "M6";
  }
  return {code, key.algorithm, allowed.modes.at(static_cast<std::size_t>(key.limits.mode)),
          key.limits.never_export ? 'N' : 'E'};
}

base::Result<> check_strength(const Cipher& kek, Algorithm algorithm, std::size_t key_size) {
  // Any AES key is stronger than any TDES key.
  if (std::pair(kek.algorithm(), kek.key_size()) >= std::pair(algorithm, key_size)) return {};
  return base::fail(base::ErrorCode::invalid_value, "kek", "it is weaker than the key");
}

base::Result<std::string> encrypt_key(const Cipher& kek, KeyForm form, const KeyBlockHeader& header,
                                      const Bytes& key) {
  if (auto strong = check_strength(kek, header.algorithm, key.size()); !strong) {
    return base::fail(strong);
  }
  if (form == KeyForm::tr31) return make_key_block(kek, header, key.view());
  if (header.algorithm != kek.algorithm() || key.size() % kek.block_size() != 0) {
    return base::fail(base::ErrorCode::invalid_value, "kek",
                      "a bare key must have the KEK's algorithm, and fill whole blocks");
  }
  return std::string(kek.encrypt(key).view());
}

}  // namespace hsm
