#include "onboarding/files.hpp"

#include "onboarding/accounts.hpp"

namespace onboarding {

std::vector<base::Error> missing_pictures(const Dossier& dossier) {
  using base::ErrorCode;
  std::vector<base::Error> missing;
  if (!dossier.identity_card().id) {
    missing.push_back(
        {ErrorCode::required, "documents.bi", "a photo of a BI or a voter's card is required"});
  }
  if (!dossier.latest({FileKind::selfie}).id) {
    missing.push_back(
        {ErrorCode::required, "documents.selfie", "is required; answer an identity challenge"});
  }
  return missing;
}

base::Result<File> admit_file(const Registry& registry, File file) {
  const auto customer = registry.keyed_customer(file.customer);
  if (!customer) return base::fail(customer);
  file.tenant = customer->tenant;
  file.person = customer->person;
  const Dossier dossier = registry.dossier(file.customer);
  if (dossier.account && file.kind != FileKind::bank_proof) {
    const Account& account = registry.step.at(registry.tables.accounts, dossier.account);
    if (const auto unlocked = check_unlocked(account); !unlocked) return base::fail(unlocked);
  }
  if (dossier.files.size() >= Dossier::max_files ||
      dossier.file_bytes + file.bytes > Dossier::max_file_bytes) {
    return base::fail(base::ErrorCode::limit_exceeded, "file",
                      fmt::format("a customer has at most {} files, of {} MiB together",
                                  Dossier::max_files, Dossier::max_file_bytes >> 20U));
  }
  return file;
}

base::Result<File> add_file(const Registry& registry, const File& file) {
  auto& [tables, persons, step] = registry;
  auto added = admit_file(registry, file);
  if (!added) return added;
  Dossier dossier = registry.dossier(file.customer);
  const bool is_id = file.kind == FileKind::bi || file.kind == FileKind::voter_card;
  const Dossier::Filed last = is_id ? dossier.identity_card() : dossier.latest({file.kind});
  if (last.kind == file.kind && step.at(tables.files, last.id).name == file.name) {
    return step.at(tables.files, last.id);
  }
  added->id = step.next_id(tables.files);
  added->created = step.now();
  dossier.files.push_back({added->id, file.kind});
  dossier.file_bytes += file.bytes;
  step.put(tables.files, *added);
  step.put(tables.dossiers, dossier);
  return added;
}

}  // namespace onboarding
