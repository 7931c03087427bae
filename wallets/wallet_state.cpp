#include "wallets/wallets.hpp"

namespace wallets {
namespace {

BlockedCustomer block_of(const Tables& tables, CustomerId id) {
  const BlockedCustomer* block = tables.blocked_customers.find({id});
  return block != nullptr ? *block : BlockedCustomer{{id}};
}

void put_block(Tables& tables, const BlockedCustomer& block, tables::Step& step) {
  if (block.is_inactive || !block.reason.empty()) {
    step.put(tables.blocked_customers, block);
  } else if (tables.blocked_customers.find(block.id) != nullptr) {
    step.erase(tables.blocked_customers, block.id);
  }
}

}  // namespace

void block_customer(Tables& tables, CustomerId id, std::string_view reason, tables::Step& step) {
  put_block(tables, {{id}, std::string(reason), block_of(tables, id).is_inactive}, step);
}

void set_customer_active(Tables& tables, CustomerId id, bool is_active, tables::Step& step) {
  put_block(tables, {{id}, block_of(tables, id).reason, !is_active}, step);
}

base::Result<> set_wallet_type(Tables& tables, WalletId id, WalletTypeId type, tables::Step& step) {
  const ledger::Account& account = tables.ledger.accounts.at(account_of(id));
  const WalletType* wanted = tables.wallet_types.find(type);
  if (wanted == nullptr || wanted->tenant != account.tenant ||
      wanted->currency != account.currency ||
      (wanted->kind == WalletKind::system) == (account.role == ledger::Role::wallet)) {
    return base::fail(base::ErrorCode::invalid_value, "type_id",
                      "the tenant has no such type for this kind of wallet and currency");
  }
  Wallet wallet = step.at(tables.wallets, id);
  if (wallet.customer && !wallet.type) {
    Customer customer = step.at(tables.customers, wallet.customer);
    if (customer.typed_wallets.size() == max_typed_wallets) {
      return base::fail(
          base::ErrorCode::limit_exceeded, "customer_id",
          fmt::format("a customer has at most {} wallets with a type", max_typed_wallets));
    }
    customer.typed_wallets.push_back(id);
    step.put(tables.customers, customer);
  }
  wallet.type = type;
  step.put(tables.wallets, wallet);
  return {};
}

base::Result<> check_open(const Tables& tables, const Wallet& wallet, std::string_view field) {
  const ledger::AccountState state = tables.ledger.accounts.at(account_of(wallet.id)).state;
  if (state != ledger::AccountState::open) {
    return base::fail(base::ErrorCode::conflict, std::string(field),
                      fmt::format("the wallet is {}", name_of(state)));
  }
  const BlockedCustomer* block =
      wallet.customer ? tables.blocked_customers.find({wallet.customer}) : nullptr;
  if (block == nullptr) return {};
  return base::fail(base::ErrorCode::conflict, std::string(field),
                    block->is_inactive ? "the wallet's account is not active"
                                       : "the wallet's customer is blocked");
}

base::Result<> set_wallet_state(Tables& tables, WalletId id, ledger::AccountState state,
                                std::string_view reason, tables::Step& step) {
  using ledger::AccountState;
  const auto refuse = [](std::string why) {
    return base::fail(base::ErrorCode::conflict, "status", std::move(why));
  };
  ledger::Account account = tables.ledger.accounts.at(account_of(id));
  if (account.role != ledger::Role::wallet) return refuse("a system wallet stays open");
  if (account.state == AccountState::closed && state != account.state) {
    return refuse("the wallet is closed, which cannot be undone");
  }
  if (state == AccountState::closed && (account.posted != 0 || account.held != 0)) {
    return refuse("the wallet still has a balance or a hold");
  }
  Wallet wallet = step.at(tables.wallets, id);
  wallet.block_reason = reason;
  account.state = state;
  step.put(tables.wallets, wallet);
  step.put(tables.ledger.accounts, account);
  return {};
}

}  // namespace wallets
