#include "onboarding/registry.hpp"
#include "onboarding/schema.hpp"

namespace onboarding {
namespace {

bool is_queued(const tables::Reader& stored, List list, std::uint64_t member) {
  return stored.find<Listed>({{list}, {member}}).has_value();
}

void verify_account(const tables::Reader& stored, const Account& account,
                    tables::Findings& findings) {
  const std::uint64_t number = account.id.number;
  const auto block = stored.find<wallets::BlockedCustomer>({account.customer});
  findings.expect((account.status == AccountStatus::active) != (block && block->is_inactive),
                  "account {} has a status that its customer does not", number);
  findings.expect(account.status != AccountStatus::active ||
                      (account.wallet && account.is_merchant() == (account.biller_code != 0)),
                  "account {} is active without its wallet or biller code", number);
  findings.expect(
      (account.review == Review::in_review) == is_queued(stored, List::accounts_in_review, number),
      "account {} has a status that its queue does not", number);
  for (const hsm::Digest& claim : account.claims) {
    findings.expect(stored.find<Claim>(claim).value_or(Claim{}).account == account.id,
                    "account {} has lost one of its claims", number);
  }
}

void verify_payment(const tables::Reader& stored, const MethodPayment& payment,
                    tables::Findings& findings) {
  const bool is_asked = stored.find<Errand>({ErrandKind::payment, payment.id.number}).has_value();
  findings.expect(is_asked == (payment.status == wallets::TransferStatus::pending &&
                               payment.sending != Sending::stopped),
                  "method payment {} has a status that its errand does not", payment.id.number);
  if (payment.direction == Direction::top_up) {
    findings.expect(
        static_cast<bool>(payment.top_up) == (payment.status == wallets::TransferStatus::completed),
        "method payment {} has a status that its top-up does not", payment.id.number);
  }
}

}  // namespace

void verify(const tables::Reader& stored, const store::Vault& vault, tables::Findings& findings) {
  hsm::verify_shares(stored, vault, findings);
  stored.all<Account>([&](const Account& account) { verify_account(stored, account, findings); });
  stored.all<File>([&](const File& file) {
    findings.expect(hsm::is_file_whole(vault, file.person, file.name),
                    "file {} is missing or damaged in vault/{}", file.id.number,
                    file.person.number);
  });
  stored.all<Method>([&](const Method& method) {
    findings.expect((method.stage == Stage::in_review) ==
                        is_queued(stored, List::methods_in_review, method.id.number),
                    "payment method {} has a stage that its queue does not", method.id.number);
  });
  stored.all<MethodPayment>(
      [&](const auto& payment) { verify_payment(stored, payment, findings); });
}

}  // namespace onboarding
