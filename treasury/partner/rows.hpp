#pragma once

#include "treasury/payments/payments.hpp"

namespace treasury::partner {

/// What a message of ours is known by.
struct Trace {
  std::uint32_t stan = 0;
  base::Instant sent;

  static auto fields(auto& self) { return std::tie(self.stan, self.sent); }
};

enum class LegState : std::uint8_t {
  waiting = 0,    ///< Nothing has been sent.
  sent = 1,       ///< The request may have reached the bank.
  reversing = 2,  ///< Its outcome is unknown, and the bank has not acknowledged the reversal.
  approved = 3,
  declined = 4,
  reversed = 5,
  unsent = 6,  ///< It was given up before anything was sent.
};
[[nodiscard]] constexpr bool is_open(LegState state) { return state <= LegState::reversing; }

/// The bank's side of a transfer from a wallet.
struct Leg {
  static constexpr tables::Spec spec{145, "bank_legs", tables::Residency::cached};
  wallets::TransferId id;
  wallets::Slug link;
  hsm::Sealed account;
  LegState state{};
  Trace request;
  Trace reversal;

  static auto fields(auto& self) {
    return std::tie(self.link, self.account, self.state, self.request, self.reversal);
  }
};

/// The legs that a restart must take up.
struct OpenLeg {
  static constexpr tables::Spec spec{146, "open_bank_legs"};

  struct Key {
    wallets::TransferId transfer;

    static auto fields(auto& self) { return std::tie(self.transfer); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  wallets::Slug link;

  static auto fields(auto& self) { return std::tie(self.link); }
};

struct LastTrace {
  static constexpr tables::Spec spec{147, "bank_link_traces"};
  wallets::Slug id;  ///< The link.
  std::uint32_t stan = 0;

  static auto fields(auto& self) { return std::tie(self.stan); }
};

/// The answer to a message of the bank's. The numbers are stored.
enum class Verdict : std::uint8_t {
  none = 0,
  approved = 1,
  unknown_wallet = 2,
  invalid_amount = 3,
  not_permitted = 4,  ///< No enabled channel in that currency names the link.
  wallet_restricted = 5,
  over_limit = 6,
  already_reversed = 7,
  duplicate_mismatch = 8,
};

/// What a transfer of the bank's is known by, in its repeats, its advice and its reversal.
struct RepeatKey {
  wallets::Slug link;
  std::uint64_t sent = 0;  ///< MMDDhhmmss.
  std::uint32_t stan = 0;
  std::uint64_t institution = 0;

  static auto fields(auto& self) {
    return std::tie(self.link, self.sent, self.stan, self.institution);
  }
  friend bool operator==(const RepeatKey&, const RepeatKey&) = default;
};

/// A transfer that the bank began, or only its reversal if that came first.
struct Received {
  static constexpr tables::Spec spec{148, "bank_messages", tables::Residency::cached};
  RepeatKey id;
  base::Instant at;
  hsm::Fingerprint content;
  Verdict verdict{};
  wallets::TransferId transfer;
  bool is_reversed = false;

  static auto fields(auto& self) {
    return std::tie(self.at, self.content, self.verdict, self.transfer, self.is_reversed);
  }
};

/// The credits that the bank has been asked to pay against one account, less those seen to be paid.
struct Claims {
  static constexpr tables::Spec spec{149, "bank_claims"};
  static constexpr std::size_t max_credits = 1'000;
  ledger::SystemAccountKey id;
  std::vector<CreditId> credits;

  static auto fields(auto& self) { return std::tie(self.credits); }
};

struct Tables {
  Tables(tables::Catalog& catalog, wallets::Tables& core);
  ~Tables();

  wallets::Tables& wallets;
  tables::Table<Leg> legs;
  tables::Table<OpenLeg> open_legs;
  tables::Table<LastTrace> traces;
  tables::Table<Received> received;
  tables::Table<Claims> claims;
};

/// Checks that each leg and each message of the bank's agrees with its transfer.
void verify(const tables::Reader& stored, tables::Findings& findings);

}  // namespace treasury::partner
