#include "wallets/wallets.hpp"

namespace wallets {

void verify(const tables::Reader& stored, tables::Findings& findings) {
  stored.all<Tenant>([&](const Tenant& tenant) {
    const auto indexed = stored.find<TenantBySlug>(tenant.slug);
    findings.expect(indexed && indexed->tenant == tenant.id, "tenant {} is not in its index",
                    tenant.slug.view());
  });
  stored.all<Customer>([&](const Customer& customer) {
    if (customer.reference.empty()) return;
    const auto indexed =
        stored.find<CustomerByReference>({customer.tenant, std::string_view(customer.reference)});
    findings.expect(indexed && indexed->customer == customer.id, "customer {} is not in its index",
                    customer.id.number);
  });
  stored.all<Wallet>([&](const Wallet& wallet) {
    const auto account = stored.find<ledger::Account>(account_of(wallet.id));
    findings.expect(account && is_wallet(account->role) && account->tenant == wallet.tenant,
                    "wallet {} has no account in its tenant", wallet.id.number);
    if (!wallet.customer) return;
    const auto customer = stored.find<Customer>(wallet.customer);
    findings.expect(customer && customer->tenant == wallet.tenant &&
                        stored.find<CustomerWallet>({wallet.customer, wallet.id}),
                    "wallet {} has no customer in its tenant", wallet.id.number);
  });
}

}  // namespace wallets
