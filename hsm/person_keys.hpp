#pragma once

#include "hsm/keyring.hpp"
#include "tables/findings.hpp"

namespace store {
class Vault;
}

namespace hsm {

/// Seals each person's data under a key of their own, made from a data key and their share in the
/// vault. Overwriting that share erases them even from the journal. With no PersonKey, the data key
/// alone is used. Any thread may use it. A damaged or wrong share throws store::Vault::LostShare,
/// except where there is a Result to return.
class PersonKeys {
 public:
  PersonKeys(const Keyring& shared, store::Vault& vault) : keys(shared), vault_(vault) {}

  /// It may defer the step, as a miss does.
  [[nodiscard]] PersonKey add(Tables& tables, tables::Step& step) const;

  /// Once the person is erased, these give nothing.
  [[nodiscard]] Sealed seal(PersonKey person, std::string_view context,
                            std::string_view clear) const;
  [[nodiscard]] std::optional<std::string> unseal(PersonKey person, std::string_view context,
                                                  const Sealed& sealed) const;

  /// For what `tables::to_bytes` made. It is empty if nothing was sealed, or the person is erased.
  template <class T>
  [[nodiscard]] T open(PersonKey person, std::string_view context, const Sealed& sealed) const {
    const auto clear = sealed.bytes.empty() ? std::nullopt : unseal(person, context, sealed);
    return clear ? tables::from_bytes<T>(*clear) : T{};
  }

  // These wait for the disk.

  /// Returns its name, which is the same for the same content.
  [[nodiscard]] base::Result<Digest> put_file(PersonKey person, std::string_view content) const;
  /// `not_found` once the person is erased, and `damaged` if it is missing or altered.
  [[nodiscard]] base::Result<std::string> file(PersonKey person, const Digest& name) const;
  [[nodiscard]] base::Result<> erase(PersonKey person) const;

  const Keyring& keys;

 private:
  [[nodiscard]] std::optional<std::string> share_of(PersonKey person) const;

  store::Vault& vault_;
};

/// Checks, without any key, that the vault has each person's share.
void verify_shares(const tables::Reader& stored, const store::Vault& vault,
                   tables::Findings& findings);
/// The same for one of their files.
[[nodiscard]] bool is_file_whole(const store::Vault& vault, PersonKey person, const Digest& name);

}  // namespace hsm
