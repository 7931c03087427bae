#pragma once

#include "acquiring/payment.hpp"
#include "issuing/totals.hpp"

// The enums' numbers are stored.
namespace acquiring {

using TerminalCode = base::InlineString<8>;

/// Who takes a card, as its issuer is told.
struct Acceptor {
  TerminalCode terminal;
  base::InlineString<15> merchant;  ///< Its biller code.
  base::InlineString<25> name;
  base::InlineString<13> city;
  std::uint16_t category = 0;

  /// The name, the city and the country, in 40 characters.
  [[nodiscard]] std::string name_and_place() const;

  static auto fields(auto& self) {
    return std::tie(self.terminal, self.merchant, self.name, self.city, self.category);
  }
};

inline constexpr auto acceptors_country = base::Country::mz;

enum class Keying : std::uint8_t { session_keys = 0, dukpt = 1 };
[[nodiscard]] std::string_view name_of(Keying keying);

struct TerminalKeys {
  Keying keying{};
  hsm::KeyName base_key;
  hsm::VersionNumber version = 0;
  base::InlineString<12> serial;  ///< As in hsm::Derivation. DUKPT's has a counter of zero.

  static auto fields(auto& self) {
    return std::tie(self.keying, self.base_key, self.version, self.serial);
  }
};

struct Terminal {
  static constexpr tables::Spec spec{74, "terminals"};
  static constexpr std::uint8_t usual_tip_percent = 20;

  TerminalId id;
  base::TenantId tenant;
  wallets::CustomerId customer;
  Acceptor acceptor;
  TerminalKeys keys;
  std::uint8_t tip_percent = 0;  ///< How far a total may pass what its issuer approved.
  std::string block_reason;      ///< Empty unless it is blocked.
  base::Instant created;

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.customer, self.acceptor, self.keys, self.tip_percent,
                    self.block_reason, self.created);
  }
};

/// A code or a key serial number. Neither is ever given to a second terminal.
struct TerminalName {
  static constexpr tables::Spec spec{75, "terminal_names"};

  struct Key {
    bool is_serial = false;
    base::InlineString<12> text;

    static auto fields(auto& self) { return std::tie(self.is_serial, self.text); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  TerminalId terminal;

  static auto fields(auto& self) { return std::tie(self.terminal); }
};

/// What still stands of a batch's payments.
struct BatchTotals {
  issuing::Tally sales;
  issuing::Tally refunds;

  static auto fields(auto& self) { return std::tie(self.sales, self.refunds); }
};

/// What a terminal's messages change.
struct TerminalActivity {
  static constexpr tables::Spec spec{76, "terminal_activity"};

  TerminalId id;
  /// Of its latest message by its own clock. One that follows in both is surely new.
  std::uint64_t latest_time = 0;
  std::uint32_t latest_stan = 0;
  std::uint32_t session = 0;  ///< Of the keys that it has last used.
  BatchId batch;              ///< The open one, if there is one.
  BatchTotals totals;
  BatchId closed_batch;
  issuing::MessageName closed_by;

  static auto fields(auto& self) {
    return std::tie(self.latest_time, self.latest_stan, self.session, self.batch, self.totals,
                    self.closed_batch, self.closed_by);
  }
};

enum class Action : std::uint8_t {
  none = 0,
  sale = 1,
  preauthorization = 2,
  refund = 3,
  completion = 4,
  tip = 5,
  cancellation = 6,  ///< A void.
  reversal = 7,
};

/// A terminal's last message with this trace number.
struct Seen {
  static constexpr tables::Spec spec{77, "terminal_messages", tables::Residency::cached};

  struct Key {
    TerminalId terminal;
    std::uint32_t stan = 0;

    static auto fields(auto& self) { return std::tie(self.terminal, self.stan); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  Action action{};         ///< `reversal` if that came first.
  std::uint64_t time = 0;  ///< With its year.
  std::uint64_t sent = 0;  ///< As a reversal would name it, if that differs.
  std::int64_t amount = 0;
  std::uint64_t card = 0;
  PaymentId payment;
  Reason reason{};                   ///< None if the payment has the answer.
  std::chrono::sys_seconds arrived;  ///< By our own clock.
  std::uint32_t chip_mark = 0;
  std::int64_t total_before = 0;  ///< Of a tip.

  static auto fields(auto& self) {
    return std::tie(self.action, self.time, self.amount, self.card, self.payment, self.sent,
                    self.reason, self.total_before, self.arrived, self.chip_mark);
  }
};

enum class BatchStatus : std::uint8_t { open = 0, balanced = 1, out_of_balance = 2 };
[[nodiscard]] std::string_view name_of(BatchStatus status);

struct Batch {
  static constexpr tables::Spec spec{78, "terminal_batches", tables::Residency::cached};
  static constexpr std::size_t max_strays = 200;

  /// An uploaded item that is not one of the batch's payments as it stands.
  struct Stray {
    std::uint32_t stan = 0;
    base::InlineString<12> reference;
    std::int64_t amount = 0;

    static auto fields(auto& self) { return std::tie(self.stan, self.reference, self.amount); }
    friend bool operator==(const Stray&, const Stray&) = default;
  };

  BatchId id;
  base::TenantId tenant;
  wallets::CustomerId customer;
  TerminalId terminal;
  BatchStatus status{};
  BatchTotals totals;  ///< Once it is closed.
  std::int64_t uploaded = 0;
  std::vector<Stray> strays;
  base::Instant opened;
  base::Instant closed;

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.customer, self.terminal, self.status, self.totals,
                    self.uploaded, self.strays, self.opened, self.closed);
  }
};

}  // namespace acquiring
