#pragma once

#include "issuing/import/tables.hpp"
#include "workflow/slice.hpp"

// A checked row of a file of cards, and the job that applies it.
namespace issuing::imports {

inline constexpr std::string_view card_job_kind = "cards_import";

/// An existing row by its id, or else a tenant's reference, which may be new. Or neither.
template <class IdType>
struct Named {
  IdType id;
  std::string reference;

  [[nodiscard]] bool is_given() const { return id || !reference.empty(); }

  static auto fields(auto& self) { return std::tie(self.id, self.reference); }
};

/// What a row says, however it was written. A card's `imported_as` is the fingerprint of this.
struct CardValues {
  CardSecrets secrets;
  std::string processor_id;
  Expiry expiry = 0;
  CardStatus status = CardStatus::active;
  base::TenantId tenant;
  ProgramId program;
  base::Currency currency{};
  std::int64_t own_balance = 0;  ///< Only if it names no wallet.
  Named<wallets::CustomerId> customer;
  Named<wallets::WalletId> wallet;
  CardForm form{};
  GivenCredentials credentials;

  static auto fields(auto& self) {
    return std::tie(self.secrets, self.expiry, self.status, self.tenant, self.program,
                    self.currency, self.own_balance, self.processor_id, self.customer, self.wallet,
                    self.form, self.credentials);
  }
};

struct CardRow {
  std::uint32_t line = 0;
  CardValues values;
  /// The named wallet's opening balance. Each of its rows has it, so that any one can open it.
  std::optional<std::int64_t> shared_balance;
  hsm::Fingerprint imported_as;

  static auto fields(auto& self) {
    return std::tie(self.line, self.values, self.imported_as, self.shared_balance);
  }
};

[[nodiscard]] workflow::JobKind card_job(Tables& tables, const hsm::Keyring& keys);

}  // namespace issuing::imports
