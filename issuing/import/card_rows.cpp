#include "issuing/import/card_rows.hpp"

#include "wallets/wallets.hpp"

namespace issuing::imports {
namespace {

using wallets::CustomerId;
using wallets::WalletId;

template <class IdType>
wallets::ReferenceKey key_of(base::TenantId tenant, const Named<IdType>& named) {
  return {tenant, std::string_view(named.reference)};
}

tl::unexpected<base::Error> overtaken(std::string column, std::string_view what) {
  return base::fail(base::ErrorCode::conflict, std::move(column),
                    fmt::format("{} was created after the file was checked", what));
}

class CardSlice final : public workflow::Slice {
 public:
  CardSlice(Tables& tables, const hsm::Keyring& keys, std::span<const std::string_view> rows)
      : tables_(tables), funds_(tables.issuing.wallets) {
    hsm::CardHasher hasher = keys.card_hasher();
    rows_.reserve(rows.size());
    for (const std::string_view bytes : rows) {
      Prepared& row = rows_.emplace_back(Prepared{tables::from_bytes<CardRow>(bytes)});
      const CardValues& values = row.staged.values;
      row.card = protect_card(keys, hasher, values.secrets, values.processor_id);
      row.credentials = seal_credentials(keys, values.credentials);
      if (!values.customer.reference.empty()) {
        row.details = wallets::seal(keys, {.name = values.secrets.holder});
        customer_keys_.push_back(key_of(values.tenant, values.customer));
      }
      if (!values.wallet.reference.empty()) {
        wallet_keys_.push_back(key_of(values.tenant, values.wallet));
      }
    }
  }

  void load(tables::Step& step) override {
    step.load(funds_.customers_by_reference, customer_keys_);
    step.load(funds_.wallets_by_reference, wallet_keys_);
    std::vector<CustomerId> customers;
    std::vector<WalletId> shared;
    for (const Prepared& row : rows_) {
      if (const auto id = find_customer(row.staged.values, step)) customers.push_back(id);
      if (const auto id = find_wallet(row.staged.values, step)) shared.push_back(id);
    }
    step.load(funds_.customers, customers);
    step.load(funds_.wallets, shared);
    step.load(tables_.imported_wallets, shared);
  }

  base::Result<workflow::Made, workflow::RefusedRow> apply(std::size_t place,
                                                           tables::Step& step) override {
    const Prepared& row = rows_[place];
    auto made = add(row, step);
    if (made) return *made;
    return tl::unexpected(
        workflow::RefusedRow{row.staged.line, made.error().field, made.error().message});
  }

 private:
  struct Prepared {
    CardRow staged;
    base::Result<ProtectedCard> card;
    hsm::Sealed details;  ///< For its customer, should that be new.
    SealedCredentials credentials;
  };

  CustomerId find_customer(const CardValues& values, tables::Step& step) {
    if (values.customer.reference.empty()) return values.customer.id;
    const auto* found =
        step.find(funds_.customers_by_reference, key_of(values.tenant, values.customer));
    return found != nullptr ? found->customer : CustomerId{};
  }

  WalletId find_wallet(const CardValues& values, tables::Step& step) {
    if (values.wallet.reference.empty()) return values.wallet.id;
    const auto* found =
        step.find(funds_.wallets_by_reference, key_of(values.tenant, values.wallet));
    return found != nullptr ? found->wallet : WalletId{};
  }

  /// Repeats those checks of the file that a call to the API could have made untrue since.
  base::Result<> check_again(const CardRow& row, const ProtectedCard& card, WalletId wallet,
                             tables::Step& step) {
    if (is_name_taken(tables_.issuing, card.pan_hash)) {
      return overtaken("pan", "a card or a device token with this number");
    }
    if (!card.processor_id.empty() &&
        find_card(tables_.issuing, card.processor_id_hash) != nullptr) {
      return overtaken("processor_id", "a card with this id");
    }
    if (!wallet) return {};
    const ImportedWallet* imported = step.find(tables_.imported_wallets, wallet);
    const std::int64_t opened_with = imported != nullptr ? imported->opening_balance : 0;
    if (funds_.ledger.accounts.at(account_of(wallet)).currency == row.values.currency &&
        row.shared_balance.value_or(opened_with) == opened_with) {
      return {};
    }
    return overtaken("wallet", "a wallet with this reference and another currency or balance");
  }

  base::Result<WalletId> open_wallet(const CardRow& row, CustomerId customer, tables::Step& step) {
    const CardValues& values = row.values;
    const std::int64_t balance = row.shared_balance.value_or(values.own_balance);
    auto wallet = wallets::open_wallet(
        funds_, {values.tenant, values.currency, customer, values.wallet.reference, balance}, step);
    if (wallet && values.wallet.is_given() && balance != 0) {
      step.put(tables_.imported_wallets, ImportedWallet{*wallet, balance});
    }
    return wallet;
  }

  base::Result<workflow::Made> add(const Prepared& row, tables::Step& step) {
    if (!row.card) return base::fail(row.card);
    const CardValues& values = row.staged.values;
    base::Result<WalletId> wallet = find_wallet(values, step);
    if (auto free = check_again(row.staged, *row.card, *wallet, step); !free)
      return base::fail(free);

    base::Result<CustomerId> customer = find_customer(values, step);
    if (!*customer && values.customer.is_given()) {
      customer = wallets::create_customer(
          funds_, {values.tenant, values.customer.reference, row.details}, step);
      if (!customer) return base::fail(customer);
    }
    if (!*wallet) wallet = open_wallet(row.staged, *customer, step);
    if (!wallet) return base::fail(wallet);
    const NewCard card{
        *row.card,     values.program,         *wallet,     *customer,      values.expiry,
        values.status, row.staged.imported_as, values.form, row.credentials};
    return add_card(tables_.issuing, card, step).map([&](CardId id) {
      return workflow::Made{id.number, wallet->number};
    });
  }

  Tables& tables_;
  wallets::Tables& funds_;
  std::vector<Prepared> rows_;
  std::vector<wallets::ReferenceKey> customer_keys_;
  std::vector<wallets::ReferenceKey> wallet_keys_;
};

}  // namespace

workflow::JobKind card_job(Tables& tables, const hsm::Keyring& keys) {
  return {std::string(card_job_kind), [&tables, keys](std::span<const std::string_view> rows) {
            return std::make_unique<CardSlice>(tables, keys, rows);
          }};
}

}  // namespace issuing::imports
