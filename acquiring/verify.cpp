#include <map>

#include "acquiring/tables.hpp"
#include "issuing/transactions.hpp"

namespace acquiring {
namespace {

/// Each is added to from one side of the books, and taken from by the other.
struct Differences {
  using Sums = std::unordered_map<std::uint64_t, std::int64_t>;

  Sums by_payments;  ///< By merchant: payments against events.
  Sums by_takings;   ///< By merchant: events against the account.
  Sums refunds;
  Sums bills;
  Sums open;  ///< By link.
  std::map<std::tuple<issuing::SourceId, base::TenantId, base::TenantId>, std::int64_t> dues;
  std::int64_t pending = 0;
};

void verify_payment(const tables::Reader& stored, const Payment& payment, Differences& sums,
                    ledger::ClaimedHolds& holds, tables::Findings& findings) {
  const bool is_refund = payment.kind == Kind::refund;
  const bool is_pending = payment.status == Status::pending;
  const std::int64_t gross = is_refund ? -payment.standing : payment.standing;
  findings.expect(
      payment.standing == (payment.status == Status::paid ? payment.amount.minor_units : 0) &&
          payment.refunded <= payment.standing,
      "merchant payment {} has amounts that its status does not allow", payment.id.number);
  sums.by_payments[payment.customer.number] += gross - payment.fee.total();
  if (payment.refunded != 0) sums.refunds[payment.id.number] += payment.refunded;
  if (is_refund && (is_pending || payment.standing != 0))
    sums.refunds[payment.original.number] -= payment.amount.minor_units;
  if (payment.bill) sums.bills[payment.bill.number] += gross;
  if (payment.counterparty)
    sums.dues[{payment.counterparty.link, payment.counterparty.pool, payment.tenant}] += gross;
  if (is_pending) {
    ++sums.pending;
    if (payment.counterparty.link) ++sums.open[payment.counterparty.link.number];
    if (is_refund)
      holds[stored.at<Merchant>({payment.customer}).takings] += payment.amount.minor_units;
  }
  // A pre-authorization shares its card's transaction with each attempt to complete it.
  const bool owns_transaction =
      payment.kind == Kind::sale || is_refund || payment.status == Status::paid;
  if (!payment.transaction || !owns_transaction) return;
  const auto card = issuing::find_transaction(stored, payment.transaction);
  findings.expect(card && card->last.position.posted == payment.standing,
                  "merchant payment {} is not what its card has paid", payment.id.number);
}

void count_dues(const CounterpartyKey& key, const Dues& dues, Differences& sums) {
  for (const Due& due : dues) sums.dues[{key.link, key.pool, due.tenant}] -= due.net.minor_units;
}

}  // namespace

void verify(const tables::Reader& stored, ledger::ClaimedHolds& holds, tables::Findings& findings) {
  Differences sums;
  stored.all<Payment>(
      [&](const Payment& payment) { verify_payment(stored, payment, sums, holds, findings); });
  stored.all<Pending>([&](const Pending& /*row*/) { --sums.pending; });
  stored.all<Event>([&](const Event& event) {
    const std::int64_t net = event.amount.minor_units - event.fee;
    sums.by_takings[event.customer.number] += net;
    if (event.payment) sums.by_payments[event.customer.number] -= net;
  });
  stored.all<Merchant>([&](const Merchant& merchant) {
    const std::int64_t posted = stored.at<ledger::Account>(merchant.takings).posted;
    sums.by_takings[merchant.customer().number] -= posted;
    findings.expect(merchant.figures.balance() == posted,
                    "customer {}'s next statement does not add up to its takings",
                    merchant.customer().number);
  });
  stored.all<Bill>([&](const Bill& bill) {
    if (bill.paid != 0) sums.bills[bill.id.number] -= bill.paid;
  });
  stored.all<Advice>([&](const Advice& advice) { ++sums.open[advice.id.link.number]; });
  stored.all<Day>([&](const Day& day) { count_dues(day.counterparty, day.dues, sums); });
  stored.all<Counterparty>([&](const Counterparty& other) {
    count_dues(other.id, other.dues, sums);
    sums.open[other.id.link.number] -= static_cast<std::int64_t>(other.open);
  });

  for (const auto& [differences, what] :
       {std::pair{&sums.by_payments, "the payments and the events of customer"},
        {&sums.by_takings, "the events and the takings of customer"},
        {&sums.refunds, "the refunds and the total of merchant payment"},
        {&sums.bills, "the payments and the total of bill"},
        {&sums.open, "the open messages and their count on link"}}) {
    for (const auto& [number, difference] : *differences)
      findings.expect(difference == 0, "{} {} differ by {}", what, number, difference);
  }
  for (const auto& [key, difference] : sums.dues) {
    findings.expect(difference == 0,
                    "what tenant {} is owed differs from its merchants' payments by {}",
                    std::get<2>(key).number, difference);
  }
  findings.expect(sums.pending == 0, "pending merchant payments and their list differ by {}",
                  sums.pending);
}

}  // namespace acquiring
