#pragma once

#include "issuing/tables.hpp"

namespace issuing::imports {

/// The opening balance of a wallet that a file named. One with no such row opened with nothing.
struct ImportedWallet {
  static constexpr tables::Spec spec{100, "imported_wallets", tables::Residency::cached};
  wallets::WalletId id;
  std::int64_t opening_balance = 0;

  static auto fields(auto& self) { return std::tie(self.opening_balance); }
};

/// Hashes of what a later message can name a hold by, and zero for each that it lacks.
struct HoldNames {
  std::uint64_t reference = 0;
  std::uint64_t trace_id = 0;
  std::uint64_t approval_code = 0;
  std::uint64_t stan = 0;
  std::uint64_t sent = 0;  ///< This and the terminal only tell apart holds that share a name above.
  std::uint64_t terminal = 0;

  static auto fields(auto& self) {
    return std::tie(self.reference, self.trace_id, self.approval_code, self.stan, self.sent,
                    self.terminal);
  }
};

/// A hold that a file brought. It has a row under each of its names, and one under all together.
struct ImportedHold {
  static constexpr tables::Spec spec{101, "imported_holds", tables::Residency::cached};

  struct Key {
    CardId card;
    std::uint64_t name = 0;

    static auto fields(auto& self) { return std::tie(self.card, self.name); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  TransactionId transaction;
  HoldNames names;
  hsm::Fingerprint imported_as;

  static auto fields(auto& self) {
    return std::tie(self.transaction, self.names, self.imported_as);
  }
};

struct Tables {
  Tables(tables::Catalog& catalog, issuing::Tables& cards);
  ~Tables();

  issuing::Tables& issuing;
  tables::Table<ImportedWallet> imported_wallets;
  tables::Table<ImportedHold> imported_holds;
};

}  // namespace issuing::imports
