#include "store/batch.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>

#include "base/invariant.hpp"

namespace store {
namespace {

constexpr std::size_t hash_bytes = std::tuple_size_v<Sha256>;

std::string sha256(std::string_view bytes) {
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  std::string hash(hash_bytes, '\0');
  const int status =
      EVP_Digest(bytes.data(), bytes.size(), reinterpret_cast<unsigned char*>(hash.data()), nullptr,
                 algorithm, nullptr);
  base::invariant(status == 1, "OpenSSL failed");
  return hash;
}

}  // namespace

Batch::Batch(const BatchHeader& header, std::span<const std::string_view> changes)
    : header_(header), bytes_(static_cast<char>(format) + tables::to_bytes(header)) {
  changes_at_ = bytes_.size();
  std::size_t size = changes_at_ + hash_bytes;
  for (const std::string_view part : changes) size += part.size();
  bytes_.reserve(size);
  for (const std::string_view part : changes) bytes_ += part;
  bytes_ += sha256(bytes_);
}

Batch::Batch(std::string_view bytes) : bytes_(bytes) {
  tables::Source::expect(bytes.size() > hash_bytes, "it is cut short");
  const std::string_view hashed = bytes.substr(0, bytes.size() - hash_bytes);
  tables::Source::expect(bytes.ends_with(sha256(hashed)), "its SHA-256 is wrong");
  tables::Source in(hashed);
  if (const std::uint8_t found = in.take_byte(); found != format) {
    throw tables::Damaged(fmt::format("it has format {}, which only a later release reads", found));
  }
  tables::decode(in, header_);
  changes_at_ = hashed.size() - in.rest().size();
}

std::string_view Batch::changes() const {
  return bytes().substr(changes_at_, bytes_.size() - hash_bytes - changes_at_);
}

Sha256 Batch::hash() const {
  Sha256 hash{};
  bytes_.copy(hash.data(), hash_bytes, bytes_.size() - hash_bytes);
  return hash;
}

BatchHeader Batch::next() const {
  BatchHeader next = header_;
  ++next.sequence;
  next.previous = hash();
  return next;
}

}  // namespace store
