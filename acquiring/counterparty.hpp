#pragma once

#include "acquiring/terminal.hpp"
#include "treasury/payments/payments.hpp"

// What others owe for our merchants' payments, and what we owe them to say. The enums' numbers are
// stored.
namespace acquiring {

/// To one tenant, for one day. It is negative if refunds outweigh payments.
struct Due {
  base::TenantId tenant;
  base::Money net;
  treasury::CreditId credit;  ///< This and the next: once it is being settled.
  treasury::PaymentId payment;

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.net, self.credit, self.payment);
  }
};
using Dues = boost::container::small_vector<Due, 1>;

/// A link to an issuer closes its day at a moment when nothing is on its way, so that both ends
/// count the same messages.
enum class Closing : std::uint8_t { no = 0, draining = 1, cutting_over = 2 };

struct Counterparty {
  static constexpr tables::Spec spec{212, "counterparties", tables::Residency::resident, true};

  CounterpartyKey id;
  wallets::Slug institution;
  bool is_issuer = false;   ///< We send it requests, and a cutover.
  bool closes_day = false;  ///< When the date changes. Otherwise its peer or an operator does.

  base::Date date;  ///< Of the open day's first payment.
  Dues dues;
  DayId last_day;
  base::Instant period_closed;  ///< Its link's issuing::Source::closed_at, as of that day.
  Closing closing{};
  bool is_asked_to_close = false;
  base::Instant paused_until;

  std::uint32_t stan = 0;
  std::uint64_t open = 0;  ///< Pending payments, and advices.
  std::uint64_t advices_made = 0;
  std::uint64_t first_advice = 0;
  std::uint64_t last_advice = 0;

  [[nodiscard]] bool is_paused(base::Instant now) const {
    return closing != Closing::no && now < paused_until;
  }

  static auto fields(auto& self) {
    return std::tie(self.institution, self.is_issuer, self.closes_day, self.date, self.dues,
                    self.stan, self.open, self.last_day, self.period_closed, self.closing,
                    self.is_asked_to_close, self.paused_until, self.advices_made, self.first_advice,
                    self.last_advice);
  }
};

enum class Agreement : std::uint8_t { not_compared = 0, agreed = 1, differs = 2 };
[[nodiscard]] std::string_view name_of(Agreement agreement);

/// A counterparty's closed day.
struct Day {
  static constexpr tables::Spec spec{213, "counterparty_days", tables::Residency::cached};

  struct Compared {
    issuing::Totals ours;
    Agreement agreement{};
    std::optional<std::int64_t> their_net;  ///< As issuing::Totals::net, if they gave it.

    static auto fields(auto& self) { return std::tie(self.ours, self.agreement, self.their_net); }
  };

  DayId id;
  base::TenantId tenant;  ///< None: it is the platform's.
  CounterpartyKey counterparty;
  wallets::Slug institution;
  base::Date date;
  base::Instant closed;
  Dues dues;
  std::vector<Compared> totals;  ///< By currency.
  base::Instant settled;

  static auto fields(auto& self) {
    return std::tie(self.counterparty, self.institution, self.date, self.closed, self.dues,
                    self.totals, self.settled, self.tenant);
  }
};

/// A card message for an issuer, but for what only the terminal's own request has.
struct Outgoing {
  issuing::Kind kind{};
  Trace trace;
  base::Money amount;
  bool is_refund = false;
  PaymentId reference;
  Acceptor acceptor;

  // Of an advice.
  issuing::Kind original_kind{};
  Trace original;
  issuing::ApprovalCode approval_code;
  hsm::Sealed pan;
  bool is_timeout = false;
  bool keeps_amount = false;

  static auto fields(auto& self) {
    return std::tie(self.kind, self.trace, self.amount, self.is_refund, self.reference,
                    self.acceptor, self.original_kind, self.original, self.approval_code, self.pan,
                    self.is_timeout, self.keeps_amount);
  }
};

enum class Topic : std::uint8_t { reversal = 0, completion = 1, cutover = 2, totals = 3 };
[[nodiscard]] std::string_view name_of(Topic topic);

/// A message that is stored, and repeated until it is acknowledged. A link's form a list.
struct Advice {
  static constexpr tables::Spec spec{214, "stored_advices"};

  struct Key {
    issuing::SourceId link;
    std::uint64_t number = 0;

    static auto fields(auto& self) { return std::tie(self.link, self.number); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  Topic topic{};
  Outgoing message;  ///< A cutover and totals have only its trace.
  PaymentId payment;
  DayId day;
  base::Date date;
  issuing::Totals totals;
  std::uint64_t after = 0;  ///< It is not sent until that one has been acknowledged.
  std::uint64_t previous = 0;
  std::uint64_t next = 0;
  IssuersCode refused_with;

  static auto fields(auto& self) {
    return std::tie(self.topic, self.message, self.payment, self.day, self.date, self.totals,
                    self.after, self.previous, self.next, self.refused_with);
  }
};

}  // namespace acquiring
