#include "chain/evm/signature.hpp"

#include <secp256k1_recovery.h>

#include "chain/evm/keccak.hpp"

namespace chain {
namespace {

constexpr unsigned even_v = 27;

const unsigned char* as_unsigned(const char* bytes) {
  return reinterpret_cast<const unsigned char*>(bytes);
}

Signature split_signature(std::string_view bytes, unsigned parity) {
  Signature signature{.parity = static_cast<std::uint8_t>(parity)};
  bytes.copy(signature.r.data(), sizeof(Word));
  bytes.copy(signature.s.data(), sizeof(Word), sizeof(Word));
  return signature;
}

}  // namespace

std::string Signature::bytes() const {
  return std::string(bytes_of(r)).append(bytes_of(s)) + static_cast<char>(even_v + parity);
}

base::Result<Signature> read_signature(std::string_view bytes) {
  if (bytes.size() != 2 * sizeof(Word) + 1) {
    return base::fail(base::ErrorCode::invalid_format, "", "must be 65 bytes: r, s and v");
  }
  const unsigned v = static_cast<unsigned char>(bytes.back());
  const unsigned parity = v >= even_v ? v - even_v : v;
  if (parity > 1) {
    return base::fail(base::ErrorCode::invalid_format, "", "must end in a v of 27 or 28");
  }
  return split_signature(bytes, parity);
}

Address address_of_key(std::string_view public_key) {
  const Word hash = keccak256(public_key.substr(public_key.empty() ? 0 : 1));
  Address address{};
  bytes_of(hash).copy(address.data(), address.size(), hash.size() - address.size());
  return address;
}

std::optional<Address> recover(const Word& digest, const Signature& signature) {
  const secp256k1_context* const context = secp256k1_context_static;
  const std::string bytes = signature.bytes();
  secp256k1_ecdsa_recoverable_signature parsed;
  if (signature.parity > 1 ||
      secp256k1_ecdsa_recoverable_signature_parse_compact(
          context, &parsed, as_unsigned(bytes.data()), signature.parity) == 0) {
    return std::nullopt;
  }
  secp256k1_ecdsa_signature plain;
  secp256k1_ecdsa_recoverable_signature_convert(context, &plain, &parsed);
  const bool has_high_s = secp256k1_ecdsa_signature_normalize(context, nullptr, &plain) == 1;
  secp256k1_pubkey key;
  if (has_high_s ||
      secp256k1_ecdsa_recover(context, &key, &parsed, as_unsigned(digest.data())) == 0) {
    return std::nullopt;
  }
  std::array<char, 65> public_key{};
  std::size_t size = public_key.size();
  secp256k1_ec_pubkey_serialize(context, reinterpret_cast<unsigned char*>(public_key.data()), &size,
                                &key, SECP256K1_EC_UNCOMPRESSED);
  return address_of_key(bytes_of(public_key));
}

std::optional<Signature> with_parity(const Word& digest, std::string_view r_and_s,
                                     const Address& signer) {
  if (r_and_s.size() != 2 * sizeof(Word)) return std::nullopt;
  for (const unsigned parity : {0U, 1U}) {
    const Signature signature = split_signature(r_and_s, parity);
    if (recover(digest, signature) == signer) return signature;
  }
  return std::nullopt;
}

Word personal_message_hash(std::string_view message) {
  return keccak256(
      ("\031Ethereum Signed Message:\n" + std::to_string(message.size())).append(message));
}

}  // namespace chain
