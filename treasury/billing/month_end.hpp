#pragma once

#include "treasury/billing/survey.hpp"

// If a call fails, the caller must undo the step. An error names the field as the API does.
namespace treasury::billing {

struct Closed {
  InvoiceId invoice;
  bool is_new = false;
};

/// Settles a month that is over and stores its invoice, or finds the one that it has. Months close
/// in order. With an empty `payee` it pays the account of the invoice before. It is `unavailable`
/// if the survey is out of date, and then a new one will do.
[[nodiscard]] base::Result<Closed> close_month(Tables& tables, PaymentTables& payments,
                                               const Survey& survey, Month month,
                                               const wallets::BankAccount& payee,
                                               tables::Step& step);

/// For what has just been posted to `tenant_payable`, so that the next invoice names it.
void note_card_income(Tables& tables, const PoolKey& key, const CardIncome& income,
                      tables::Step& step);

/// Orders the payment of a closed month's stamp tax, unless none is due or it has a payment that
/// the bank has neither rejected nor returned.
[[nodiscard]] base::Result<Closed> remit_stamp_tax(Tables& tables, PaymentTables& payments,
                                                   const PoolKey& book, Month month,
                                                   const wallets::BankAccount& tax_office,
                                                   tables::Step& step);

[[nodiscard]] constexpr bool has_failed(PaymentStatus status) {
  return status == PaymentStatus::rejected || status == PaymentStatus::returned;
}

}  // namespace treasury::billing
