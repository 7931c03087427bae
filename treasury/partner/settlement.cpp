#include "treasury/partner/settlement.hpp"

namespace treasury::partner {
namespace {

std::int64_t still_expected(const ExpectedCredit& credit) {
  return credit.status == CreditStatus::expected ? credit.amount.minor_units : 0;
}

}  // namespace

Position position_of(const tables::Reader& stored, const ledger::SystemAccountKey& account) {
  const auto entry = stored.find<ledger::SystemAccount>(account);
  if (!entry) return {};
  Position position{stored.at<ledger::Account>(entry->account).posted};
  const Claims claims = stored.find<Claims>(account).value_or(Claims{});
  for (const CreditId id : claims.credits)
    position.expected += still_expected(stored.at<ExpectedCredit>(id));
  return position;
}

base::Result<Settlement> settle(Tables& tables, PaymentTables& payments,
                                const ledger::SystemAccountKey& account,
                                const wallets::BankAccount& bank, tables::Step& step) {
  const ledger::AccountId id = ledger::system_account(tables.wallets.ledger, account, step);
  Position position{tables.wallets.ledger.accounts.at(id).posted};
  const Claims* stored = tables.claims.find(account);
  Claims claims = stored != nullptr ? *stored : Claims{account};
  step.load(payments.credits, std::span<const CreditId>(claims.credits));
  std::erase_if(claims.credits, [&](CreditId credit) {
    return still_expected(step.at(payments.credits, credit)) == 0;
  });
  for (const CreditId credit : claims.credits)
    position.expected += still_expected(step.at(payments.credits, credit));

  const std::int64_t amount = position.unsettled();
  const std::string description = account.role == ledger::Role::fiduciary
                                      ? "Net position with the partner bank"
                                      : "Fees collected by the partner bank";
  if (amount == 0) return Settlement{};
  if (amount > 0) {
    if (bank.iban.empty()) {
      return base::fail(base::ErrorCode::conflict, "channel_id",
                        "the channel has no partner account to pay");
    }
    return order_payment(payments, {id, amount, bank, description}, step)
        .map([&](PaymentId payment) { return Settlement{amount, payment}; });
  }
  if (claims.credits.size() == Claims::max_credits) {
    return base::fail(
        base::ErrorCode::limit_exceeded, "",
        fmt::format("the bank has {} settlements unpaid already", Claims::max_credits));
  }
  return expect_credit(payments, {account.tenant, -amount, id, description}, step)
      .map([&](CreditId credit) {
        claims.credits.push_back(credit);
        step.put(tables.claims, claims);
        return Settlement{amount, {}, credit};
      });
}

}  // namespace treasury::partner
