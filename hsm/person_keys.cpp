#include "hsm/person_keys.hpp"

#include <openssl/sha.h>

#include "base/text.hpp"
#include "store/vault.hpp"

namespace hsm {
namespace {

using ShareState = store::Vault::State;

std::string file_name_of(const Digest& name) { return base::to_hex({name.data(), name.size()}); }

std::string sha256_of(std::string_view bytes) {
  std::string hash(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
         reinterpret_cast<unsigned char*>(hash.data()));
  return hash;
}

std::string mark_of(const store::Vault::Share& share) {
  return sha256_of({share.data(), share.size()}).substr(0, 4);
}

base::Result<std::string> share_for_file(const store::Vault& vault, PersonKey person,
                                         base::ErrorCode if_erased) {
  const auto [state, share] = vault.find(person.number);
  if (state == ShareState::live) return std::string(share.data(), share.size());
  if (state == ShareState::erased)
    return base::fail(if_erased, "id", "this person has been erased");
  return base::fail(base::ErrorCode::damaged, "id", "the vault lacks this person's key");
}

/// A file is a Sealed and its SHA-256, so that `verify` and `backup` need no key to check it.
std::optional<Sealed> read_sealed_file(const store::Vault& vault, PersonKey person,
                                       const Digest& name) {
  const auto stored = vault.file(person.number, file_name_of(name));
  if (!stored || stored->size() < SHA256_DIGEST_LENGTH) return std::nullopt;
  const std::string_view bytes(stored->data(), stored->size() - SHA256_DIGEST_LENGTH);
  if (!stored->ends_with(sha256_of(bytes))) return std::nullopt;
  return tables::from_bytes<Sealed>(bytes);
}

}  // namespace

PersonKey PersonKeys::add(Tables& tables, tables::Step& step) const {
  const PersonCount* counted = tables.person_count.find(0);
  const std::uint64_t slot = (counted != nullptr ? counted->count : 0) + 1;
  if (!vault_.is_prepared(slot)) {
    throw tables::Miss{[&vault = vault_, slot](const tables::Reader& /*stored*/) {
      vault.prepare(slot);
      return tables::Miss::Install([](tables::Turn /*turn*/) {});
    }};
  }
  step.put(tables.person_count, PersonCount{.count = slot});
  step.put(tables.person_marks, PersonMark{{{slot}}, mark_of(vault_.find(slot).share)});
  return {slot};
}

std::optional<std::string> PersonKeys::share_of(PersonKey person) const {
  if (!person) return std::string();
  const auto [state, share] = vault_.find(person.number);
  if (state == ShareState::damaged) throw store::Vault::LostShare();
  if (state == ShareState::erased) return std::nullopt;
  return std::string(share.data(), share.size());
}

Sealed PersonKeys::seal(PersonKey person, std::string_view context, std::string_view clear) const {
  const auto share = share_of(person);
  return share ? keys.seal(context, clear, *share) : Sealed{};
}

std::optional<std::string> PersonKeys::unseal(PersonKey person, std::string_view context,
                                              const Sealed& sealed) const {
  const auto share = share_of(person);
  if (!share) return std::nullopt;
  auto clear = keys.unseal(context, sealed, *share);
  if (!clear && person) throw store::Vault::LostShare();
  if (!clear) throw tables::Damaged(clear.error().text());
  return *std::move(clear);
}

base::Result<Digest> PersonKeys::put_file(PersonKey person, std::string_view content) const {
  const auto share = share_for_file(vault_, person, base::ErrorCode::conflict);
  if (!share) return base::fail(share);
  const Digest name = keys.fingerprint("file" + *share, content).digest;
  std::string bytes = tables::to_bytes(keys.seal(file_name_of(name), content, *share));
  bytes += sha256_of(bytes);
  return vault_.put_file(person.number, file_name_of(name), bytes).map([&] { return name; });
}

base::Result<std::string> PersonKeys::file(PersonKey person, const Digest& name) const {
  const auto sealed = read_sealed_file(vault_, person, name);
  const auto share = share_for_file(vault_, person, base::ErrorCode::not_found);
  if (!share) return base::fail(share);
  if (!sealed) return base::fail(base::ErrorCode::damaged, "id", "the vault lacks this file");
  return keys.unseal(file_name_of(name), *sealed, *share);
}

base::Result<> PersonKeys::erase(PersonKey person) const { return vault_.erase(person.number); }

void verify_shares(const tables::Reader& stored, const store::Vault& vault,
                   tables::Findings& findings) {
  stored.all<PersonMark>([&](const PersonMark& row) {
    const auto [state, share] = vault.find(row.id.subject.number);
    findings.expect(
        state == ShareState::erased || (state == ShareState::live && mark_of(share) == row.mark),
        "the vault's key {} is missing or damaged", row.id.subject.number);
  });
}

bool is_file_whole(const store::Vault& vault, PersonKey person, const Digest& name) {
  return vault.find(person.number).state == ShareState::erased ||
         read_sealed_file(vault, person, name).has_value();
}

}  // namespace hsm
