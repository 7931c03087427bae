#include "treasury/statements/rows.hpp"

#include <map>

#include "base/names.hpp"

namespace treasury::statements {
namespace {

constexpr std::string_view narrative_context = "statement line";

}  // namespace

Tables::Tables(tables::Catalog& catalog, PaymentTables& pool_payments)
    : payments(pool_payments),
      wallets(pool_payments.wallets),
      statements(catalog),
      lines(catalog),
      heads(catalog),
      open_items(catalog),
      alike_credits(catalog),
      sent_back(catalog) {}

Tables::~Tables() = default;

std::string_view name_of(Origin origin) {
  return base::name_among({"entry", "imported_funds", "opening_balance", "gap"}, origin);
}

std::string_view name_of(Match match) {
  return base::name_among(
      {"nothing", "suspense", "deposit", "expected_credit", "payment", "returned_payment", "recall",
       "recalled", "account", "sent_back", "settlement", "float_top_up", "collection"},
      match);
}

std::string_view name_of(Cause cause) {
  return base::name_among(
      {"none", "no_reference", "several_references", "unknown_reference", "wrong_amount",
       "wrong_status", "no_channel", "empty_source", "limit", "wallet_blocked", "wallet_closed",
       "no_deposit", "refused", "opening_balance", "gap", "return_failed"},
      cause);
}

hsm::Sealed seal(const hsm::Keyring& keys, const Narrative& narrative) {
  return keys.seal(narrative_context, tables::to_bytes(narrative));
}

base::Result<Narrative> narrative_of(const hsm::Keyring& keys, const Line& line) {
  return keys.unseal(narrative_context, line.narrative).map(tables::from_bytes<Narrative>);
}

void verify(const tables::Reader& stored, tables::Findings& findings) {
  std::map<std::tuple<base::TenantId, base::Currency, std::uint32_t>,
           std::pair<LineId, std::int64_t>>
      ends;
  std::size_t suspended = 0;
  stored.all<Line>([&](const Line& line) {
    auto& [last, balance] = ends[{line.tenant, line.currency, line.float_number}];
    findings.expect(line.previous == last && line.balance == balance + line.facts.amount,
                    "statement line {} does not follow the one before it", line.id.number);
    last = line.id;
    balance = line.balance;
    if (line.result.match == Match::sent_back) {
      const auto payment = stored.find<BankPayment>(line.result.payment);
      findings.expect(payment && payment->status != PaymentStatus::rejected,
                      "statement line {} is sent back by no standing payment", line.id.number);
    }
    if (line.result.match != Match::suspense) return;
    ++suspended;
    findings.expect(stored.find<OpenItem>({line.id}).has_value(),
                    "statement line {} is in suspense, and not listed", line.id.number);
  });
  std::size_t listed = 0;
  stored.all<OpenItem>([&](const OpenItem& /*item*/) { ++listed; });
  findings.expect(listed == suspended, "{} suspense items are listed, of {}", listed, suspended);
  stored.all<PoolHead>([&](const PoolHead& head) {
    const auto [tenant, currency, float_number] = head.id;
    const auto pool = stored.find<ledger::SystemAccount>({tenant, ledger::Role::pool, currency});
    const std::int64_t posted = pool ? stored.at<ledger::Account>(pool->account).posted : 0;
    findings.expect(
        ends[{tenant, currency, float_number}] == std::pair(head.last_line, head.balance) &&
            (float_number != 0 || posted == -head.balance),
        "tenant {}'s pool in {} differs from its statements", tenant.number,
        base::currency_code(currency));
  });
}

}  // namespace treasury::statements
