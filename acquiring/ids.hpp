#pragma once

#include "issuing/event.hpp"
#include "treasury/payments/bills.hpp"

namespace acquiring {

using treasury::BillId;

struct PaymentTag {
  static constexpr std::string_view prefix = "mpay";
};
using PaymentId = base::Id<PaymentTag>;
struct TerminalTag {
  static constexpr std::string_view prefix = "term";
};
using TerminalId = base::Id<TerminalTag>;
struct BatchTag {
  static constexpr std::string_view prefix = "bat";
};
using BatchId = base::Id<BatchTag>;
struct PayoutTag {
  static constexpr std::string_view prefix = "mout";
};
using PayoutId = base::Id<PayoutTag>;
struct DayTag {
  static constexpr std::string_view prefix = "cday";
};
using DayId = base::Id<DayTag>;
struct EventTag {
  static constexpr std::string_view prefix = "mev";
};
using EventId = base::Id<EventTag>;

/// Who owes us for a payment: the institution behind a link, or another tenant's pool. Neither is
/// set if the money never leaves the merchant's pool.
struct CounterpartyKey {
  issuing::SourceId link;
  base::TenantId pool;

  explicit operator bool() const { return link || pool; }
  static auto fields(auto& self) { return std::tie(self.link, self.pool); }
  friend bool operator==(const CounterpartyKey&, const CounterpartyKey&) = default;
};

struct Tables;

}  // namespace acquiring
