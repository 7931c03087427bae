#include "wallets/wallets.hpp"

#include "base/text.hpp"
#include "ledger/ledger.hpp"

namespace wallets {
namespace {

using base::ErrorCode;

constexpr std::string_view details_context = "customer details";

template <class Table>
base::Result<> check_reference(Table& index, base::TenantId tenant, std::string_view reference,
                               tables::Step& step) {
  if (reference.empty()) return {};
  if (auto valid = check_label("reference", reference, Reference::capacity); !valid) return valid;
  if (step.find(index, {tenant, reference}) == nullptr) return {};
  return base::fail(ErrorCode::conflict, "reference", "this reference is in use");
}

base::Result<> post_opening_balance(Tables& tables, WalletId id, const NewWallet& wallet,
                                    tables::Step& step) {
  if (wallet.opening_balance == 0) return {};
  const ledger::AccountId migration = ledger::system_account(
      tables.ledger, {wallet.tenant, ledger::Role::migration, wallet.currency}, step);
  const std::array<ledger::Movement, 2> movements{
      {{account_of(id), wallet.opening_balance}, {migration, -wallet.opening_balance}}};
  const auto posted = ledger::post(
      tables.ledger,
      {ledger::Purpose::opening_balance, id.number, movements, ledger::Overdraft::allow}, step);
  if (!posted) return base::fail(posted);
  return {};
}

}  // namespace

base::Result<> check_label(std::string_view field, std::string_view text, std::size_t max_bytes) {
  const auto refuse = [&](ErrorCode code, std::string why) {
    return base::fail(code, std::string(field), std::move(why));
  };
  if (text.size() > max_bytes) {
    return refuse(ErrorCode::limit_exceeded, fmt::format("is longer than {} bytes", max_bytes));
  }
  if (base::printable(text) != text) {
    return refuse(ErrorCode::invalid_format, "must be UTF-8 text with no control character");
  }
  if (base::has_payment_card_number(text)) {
    return refuse(ErrorCode::invalid_value, "looks like a card number, which is never stored");
  }
  return {};
}

base::Result<> check_slug(std::string_view slug) {
  if (base::is_slug(slug)) return check_label("id", slug, Slug::capacity);
  return base::fail(ErrorCode::invalid_format, "id", std::string(base::slug_rule));
}

base::Result<base::TenantId> create_tenant(Tables& tables, std::string_view slug,
                                           std::string_view name, tables::Step& step) {
  const auto valid =
      check_slug(slug).and_then([&] { return check_label("name", name, max_name_bytes); });
  if (!valid) return base::fail(valid);
  if (find_tenant(tables, slug) != nullptr) {
    return base::fail(ErrorCode::conflict, "id", "a tenant has this id");
  }
  const Tenant tenant{step.next_id(tables.tenants), slug, std::string(name), step.now()};
  step.put(tables.tenants, tenant);
  step.put(tables.tenants_by_slug, TenantBySlug{slug, tenant.id});
  return tenant.id;
}

const Tenant* find_tenant(const Tables& tables, std::string_view slug) {
  const TenantBySlug* found = base::is_slug(slug) ? tables.tenants_by_slug.find(slug) : nullptr;
  return found != nullptr ? &tables.tenants.at(found->tenant) : nullptr;
}

hsm::Sealed seal(const hsm::Keyring& keys, const PersonalDetails& details) {
  return keys.seal(details_context, tables::to_bytes(details));
}

hsm::Sealed seal(const hsm::PersonKeys& persons, hsm::PersonKey person,
                 const PersonalDetails& details) {
  return persons.seal(person, details_context, tables::to_bytes(details));
}

PersonalDetails details_of(const hsm::PersonKeys& persons, const Customer& customer) {
  return persons.open<PersonalDetails>(customer.person, details_context, customer.details);
}

base::Result<CustomerId> create_customer(Tables& tables, const NewCustomer& customer,
                                         tables::Step& step) {
  const auto free =
      check_reference(tables.customers_by_reference, customer.tenant, customer.reference, step);
  if (!free) return base::fail(free);
  const CustomerId id = step.next_id(tables.customers);
  step.put(tables.customers, Customer{id,
                                      customer.tenant,
                                      customer.reference,
                                      customer.details,
                                      step.now(),
                                      customer.level,
                                      {},
                                      customer.person});
  if (!customer.reference.empty()) {
    step.put(tables.customers_by_reference,
             CustomerByReference{{customer.tenant, std::string_view(customer.reference)}, id});
  }
  return id;
}

base::Result<WalletId> open_wallet(Tables& tables, const NewWallet& wallet, tables::Step& step) {
  if (!base::is_known(wallet.currency)) {
    return base::fail(ErrorCode::invalid_value, "currency", "is not an ISO 4217 currency");
  }
  if (wallet.customer) {
    const Customer* customer = step.find(tables.customers, wallet.customer);
    if (customer == nullptr || customer->tenant != wallet.tenant) {
      return base::fail(ErrorCode::invalid_value, "customer_id",
                        "this tenant has no such customer");
    }
  }
  const auto free =
      check_reference(tables.wallets_by_reference, wallet.tenant, wallet.reference, step);
  if (!free) return base::fail(free);

  const WalletId id{ledger::open_wallet_account(tables.ledger,
                                                {wallet.tenant, wallet.role, wallet.currency}, step)
                        .number};
  step.put(tables.wallets, Wallet{id,
                                  wallet.tenant,
                                  wallet.customer,
                                  wallet.reference,
                                  step.now(),
                                  {},
                                  wallet.name,
                                  wallet.cap,
                                  {},
                                  wallet.is_merchants});
  if (wallet.role != ledger::Role::wallet)
    step.put(tables.system_wallets, SystemWallet{{{wallet.tenant, id}}});
  if (wallet.type) {
    if (const auto typed = set_wallet_type(tables, id, wallet.type, step); !typed)
      return base::fail(typed);
  }
  if (!wallet.reference.empty()) {
    step.put(tables.wallets_by_reference,
             WalletByReference{{wallet.tenant, std::string_view(wallet.reference)}, id});
  }
  if (wallet.customer) step.put(tables.customer_wallets, CustomerWallet{{{wallet.customer, id}}});
  return post_opening_balance(tables, id, wallet, step).map([&] { return id; });
}

}  // namespace wallets
