#include "treasury/billing/month_end.hpp"

namespace treasury::billing {
namespace {

tl::unexpected<base::Error> month_conflict(std::string why) {
  return base::fail(base::ErrorCode::conflict, "month", std::move(why));
}

base::Result<> check_closable(wallets::Tables& core, const Book& book, const Survey& survey,
                              Month month, tables::Step& step) {
  const auto month_at = [&](base::Instant at) {
    return month_of(wallets::tenant_date(core, book.id.tenant, at));
  };
  if (month >= month_at(step.now()))
    return month_conflict("it is not over in the tenant's time zone");
  if (month < book.last_month()) return month_conflict("a later month is closed already");
  const ledger::Posting* unseen =
      step.find(core.ledger.postings, ledger::PostingId{survey.last_seen.number + 1});
  if (survey.last_closed != book.last_month() ||
      (unseen != nullptr && month_at(unseen->at) <= month)) {
    return base::fail(base::ErrorCode::unavailable, "month", "it changed meanwhile; try again");
  }
  if (!survey.months.empty() && survey.months.begin()->first < month) {
    return month_conflict(
        fmt::format("close {} first", format_month(survey.months.begin()->first)));
  }
  return {};
}

/// One month's transfers.
class Closing {
 public:
  Closing(PaymentTables& payments, Invoice& invoice, tables::Step& step)
      : payments_(payments), invoice_(invoice), step_(step) {}

  base::Result<> run(const Survey& survey, const Survey::Period& period) {
    using ledger::Role;
    const Takings& takings = invoice_.takings;
    const ledger::AccountId payable = account(Role::tenant_payable);
    invoice_.opening_balance = balance(payable) - invoice_.cards.net();
    invoice_.carried_forward = unreceived_commission(survey);
    std::vector<Move> moves{
        {account(Role::commission), payable, takings.commission},
        {account(Role::bank_commission), payable,
         takings.bank_commission + invoice_.brought_forward - invoice_.carried_forward},
        {payable, account(Role::third_party_costs), takings.third_party_fees},
        {account(Role::bank_stamp_tax), account(Role::stamp_tax), takings.bank_stamp_tax}};
    for (const auto& [destination, earned] : period.proceeds) {
      // What was paid to a partner that the channel has lost since is not there to settle again.
      const std::int64_t amount = std::min(earned, std::max<std::int64_t>(balance(destination), 0));
      invoice_.value_added += amount;
      moves.push_back({destination, payable, amount});
    }
    for (const Move& move : moves) {
      if (auto moved = post_move(move); !moved) return moved;
    }
    return pay(payable);
  }

 private:
  struct Move {
    ledger::AccountId from;
    ledger::AccountId to;
    std::int64_t amount = 0;  ///< If negative, it goes the other way.
  };

  ledger::AccountId account(ledger::Role role) {
    return ledger::system_account(payments_.wallets.ledger,
                                  {invoice_.tenant, role, invoice_.currency}, step_);
  }
  [[nodiscard]] std::int64_t balance(ledger::AccountId id) const {
    return payments_.wallets.ledger.accounts.at(id).posted;
  }
  [[nodiscard]] std::string description() const {
    return fmt::format("Invoice {} for {}", invoice_.number, format_month(invoice_.month));
  }

  /// The bank pays its oldest fees first, and of those the tax first. Fees that it has collected
  /// since the survey count as this month's debt, which only errs towards carrying forward.
  std::int64_t unreceived_commission(const Survey& survey) {
    std::int64_t owed = -balance(account(ledger::Role::bank_fees_receivable));
    for (auto later = survey.months.upper_bound(invoice_.month); later != survey.months.end();
         ++later) {
      owed -= later->second.takings.bank_commission + later->second.takings.bank_stamp_tax;
    }
    const std::int64_t earned = invoice_.takings.bank_commission + invoice_.brought_forward;
    return std::max<std::int64_t>(std::min(owed, earned), 0);
  }

  base::Result<> post_move(const Move& move) {
    if (move.amount == 0) return {};
    const wallets::Order order{.flow = wallets::Flow::month_end,
                               .from = move.amount > 0 ? move.from : move.to,
                               .to = move.amount > 0 ? move.to : move.from,
                               .amount = std::abs(move.amount),
                               .description = description(),
                               .is_forced = true};
    return wallets::make_transfer(payments_.wallets, order, step_)
        .map([](wallets::TransferId /*made*/) {});
  }

  base::Result<> pay(ledger::AccountId payable) {
    if (invoice_.total() <= 0) return {};
    if (invoice_.payee.iban.empty()) {
      return base::fail(base::ErrorCode::required, "pay_to",
                        "is needed the first time that the tenant is paid");
    }
    return order_payment(payments_, {payable, invoice_.total(), invoice_.payee, description()},
                         step_)
        .map([&](PaymentId payment) { invoice_.payment = payment; });
  }

  PaymentTables& payments_;
  Invoice& invoice_;
  tables::Step& step_;
};

Invoice begin_invoice(Tables& tables, const Book& book, Month month,
                      const wallets::BankAccount& payee, tables::Step& step) {
  const InvoiceSeries* series = tables.series.find({book.id.tenant});
  Invoice invoice{.id = step.next_id(tables.invoices),
                  .tenant = book.id.tenant,
                  .number = (series != nullptr ? series->last_number : 0) + 1,
                  .currency = book.id.currency,
                  .month = month,
                  .payee = payee,
                  .created = step.now()};
  if (book.months.empty()) return invoice;
  const Invoice& before = step.at(tables.invoices, book.months.back().invoice);
  invoice.brought_forward = before.carried_forward;
  if (payee.iban.empty()) invoice.payee = before.payee;
  return invoice;
}

}  // namespace

base::Result<Closed> close_month(Tables& tables, PaymentTables& payments, const Survey& survey,
                                 Month month, const wallets::BankAccount& payee,
                                 tables::Step& step) {
  const Book* stored = tables.books.find(survey.book);
  Book book = stored != nullptr ? *stored : Book{survey.book};
  if (const InvoiceId made = book.invoice_of(month)) return Closed{made};
  if (auto closable = check_closable(payments.wallets, book, survey, month, step); !closable) {
    return base::fail(closable);
  }
  const auto found = survey.months.find(month);
  const Survey::Period period = found != survey.months.end() ? found->second : Survey::Period{};
  Invoice invoice = begin_invoice(tables, book, month, payee, step);
  invoice.takings = period.takings;
  invoice.cards = std::exchange(book.cards, {});
  if (auto closed = Closing(payments, invoice, step).run(survey, period); !closed)
    return base::fail(closed);

  const std::int64_t tax = invoice.takings.all_stamp_tax() - book.tax_credit;
  invoice.tax_due = std::max<std::int64_t>(tax, 0);
  book.tax_credit = invoice.tax_due - tax;
  book.months.push_back({month, invoice.id});
  book.through = std::max(book.through, period.last_posting);
  step.put(tables.invoices, invoice);
  step.put(tables.books, book);
  step.put(tables.series, InvoiceSeries{{invoice.tenant}, invoice.number});
  return Closed{invoice.id, true};
}

void note_card_income(Tables& tables, const PoolKey& key, const CardIncome& income,
                      tables::Step& step) {
  const Book* stored = tables.books.find(key);
  Book book = stored != nullptr ? *stored : Book{key};
  book.cards.interchange_share += income.interchange_share;
  book.cards.network_fees += income.network_fees;
  book.cards.rewards += income.rewards;
  step.put(tables.books, book);
}

base::Result<Closed> remit_stamp_tax(Tables& tables, PaymentTables& payments, const PoolKey& book,
                                     Month month, const wallets::BankAccount& tax_office,
                                     tables::Step& step) {
  const Book* stored = tables.books.find(book);
  const InvoiceId id = stored != nullptr ? stored->invoice_of(month) : InvoiceId{};
  if (!id) return month_conflict("it is not closed yet");
  Invoice invoice = step.at(tables.invoices, id);
  if (invoice.tax_due == 0 ||
      (invoice.tax_payment &&
       !has_failed(step.at(payments.payments, invoice.tax_payment).status))) {
    return Closed{id};
  }
  const PaymentOrder order{
      ledger::system_account(payments.wallets.ledger,
                             {book.tenant, ledger::Role::stamp_tax, book.currency}, step),
      invoice.tax_due, tax_office, "Stamp tax for " + format_month(month)};
  return order_payment(payments, order, step).map([&](PaymentId payment) {
    invoice.tax_payment = payment;
    step.put(tables.invoices, invoice);
    return Closed{id, true};
  });
}

}  // namespace treasury::billing
