#include "app/schema.hpp"

#include "issuing/transactions.hpp"
#include "wallets/wallets.hpp"

namespace app {

base::Result<Verified> verify_store(const std::filesystem::path& folder,
                                    const hsm::MasterKey* master) {
  const auto schema = std::make_unique<Schema>();
  Verified verified;
  tables::Findings& findings = verified.findings;
  base::Result<> key_fits;
  const auto head = store::verify(folder, schema->catalog, findings, [&](const auto& stored) {
    if (master != nullptr) key_fits = hsm::Keyring::open(stored, *master).map([](const auto&) {});
    ledger::ClaimedHolds holds;
    workflow::verify_jobs(stored, findings);
    wallets::verify(stored, findings);
    issuing::verify(stored, holds, findings);
    ledger::verify(stored, holds, findings);
    stored.template all<ledger::Account>([&](const auto& /*account*/) { ++verified.accounts; });
  });
  if (!head) return base::fail(head);
  if (!key_fits) return base::fail(key_fits);
  verified.head = *head;
  return verified;
}

}  // namespace app
