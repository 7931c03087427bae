#include "acquiring/payouts.hpp"

#include "admin-api/acquiring/common.hpp"
#include "admin-api/csv_export.hpp"
#include "onboarding/payments.hpp"

namespace admin_api::takings {
namespace {

JsonObject figures_json(const Figures& figures) {
  return {{"opening", figures.opening}, {"payments", figures.payments},
          {"refunds", figures.refunds}, {"fees", figures.fees},
          {"drawn", figures.drawn},     {"balance", figures.balance()}};
}

template <class Where>
JsonObject takings_json(const Where& where, const Merchant& merchant) {
  const auto account = merchant.takings
                           ? fetch<ledger::Account>(where, where.services.acquiring.ledger.accounts,
                                                    merchant.takings)
                           : ledger::Account{};
  return {{"account_id", where.show(merchant.account)},
          {"currency", Context::show(merchant.currency)},
          {"available", account.available()},
          {"figures", figures_json(merchant.figures)},
          {"frequency", name_of(merchant.schedule.frequency)},
          {"payment_method_id", where.show(merchant.schedule.method)},
          {"next_payout_at", Context::show(base::Instant(merchant.due))}};
}

template <class Where>
std::string_view status_of(const Where& where, const Payout& payout) {
  if (!payout.to_bank)
    return name_of(payout.failure.empty() ? wallets::TransferStatus::completed
                                          : wallets::TransferStatus::failed);
  treasury::FlowTables& flows = where.services.flows;
  const auto payment = fetch<onboarding::MethodPayment>(
      where, where.services.office.tables.payments, payout.to_bank);
  if (!payment.withdrawal) return name_of(payment.status);
  const auto withdrawal = fetch<treasury::Withdrawal>(where, flows.withdrawals, payment.withdrawal);
  return name_of(
      fetch<wallets::Transfer>(where, flows.wallets.transfers, withdrawal.transfer).status);
}

template <class Where>
JsonObject payout_json(const Where& where, const Payout& payout) {
  return {{"id", where.show(payout.id)},
          {"tenant_id", where.show(payout.tenant)},
          {"account_id", show_merchant(where, payout.customer)},
          {"status", status_of(where, payout)},
          {"failure", Context::show(payout.failure)},
          {"scheduled", payout.is_scheduled},
          {"payment_method_id", where.show(payout.method)},
          {"currency", Context::show(payout.amount.currency)},
          {"amount", payout.amount.minor_units},
          {"fee", payout.fee},
          {"figures", figures_json(payout.figures)},
          {"transfer_id", where.show(payout.transfer)},
          {"method_payment_id", where.show(payout.to_bank)},
          {"created_at", Context::show(payout.created)}};
}

Query get_takings(Call& call) {
  return [account = read_account(call, call.query)](const View& view) {
    return find_merchant(view, account).and_then([&](const Merchant& merchant) {
      return ok(takings_json(view, merchant));
    });
  };
}

Command set_payout_schedule(Call& call) {
  using enum Frequency;
  const Schedule schedule{
      call.body.required("frequency").one_of({daily, weekly, monthly, manual}).value_or(daily),
      call.body.optional("payment_method_id").id<onboarding::MethodId>()};
  return [account = read_account(call, call.body), schedule](Change& change) -> Outcome {
    const auto found = find_merchant(change, account);
    if (!found) return base::fail(found);
    const auto merchant = set_schedule(change.services.acquiring, *found, schedule, change.step);
    if (!merchant) return base::fail(merchant);
    change.target = change.services.ids.format(account);
    return ok(takings_json(change, *merchant));
  };
}

Command order_payout(Call& call) {
  const PayoutOrder order{
      call.body.optional("payment_method_id").id<onboarding::MethodId>(),
      call.body.optional("amount").amount(),
      call.body.optional("biometric_approval_id").id<onboarding::ChallengeId>()};
  return [account = read_account(call, call.body), order](Change& change) -> Outcome {
    const auto merchant = find_merchant(change, account);
    if (!merchant) return base::fail(merchant);
    const auto payout =
        pay_out(change.services.acquiring, signup::registry_with_errands(change).persons,
                merchant->customer(), order, change.step);
    if (!payout) return base::fail(payout);
    return created(payout_json(change, *payout));
  };
}

Query list_payouts(Call& call) {
  return [page = MerchantPaging(call)](const View& view) {
    return page.list<Payout>(view, List::payouts,
                             [&](const Payout& payout) { return payout_json(view, payout); });
  };
}

Answer<Payout> find_payout(const View& view, PayoutId id) {
  auto payout = view.find<Payout>(id);
  if (!payout) return not_found("payout");
  return *std::move(payout);
}

Query get_payout(Call& call) {
  return [id = call.path_id<PayoutId>()](const View& view) {
    return find_payout(view, id).and_then(
        [&](const Payout& payout) { return ok(payout_json(view, payout)); });
  };
}

struct StatementLine {
  StatementLine(const View& view, const Event& of) : event(of) {
    if (!event.payment) return;
    const auto payment = view.stored.at<Payment>(event.payment);
    if (payment.terminal)
      terminal = view.stored.at<Terminal>(payment.terminal).acceptor.terminal.view();
    if (payment.bill) invoice = view.stored.at<Bill>(payment.bill).number;
    means = name_of(payment.means);
    approval_code = payment.approval_code.view();
  }

  [[nodiscard]] std::string_view type() const {
    return name_of(event.type).substr(name_of(event.type).find('.') + 1);
  }

  Event event;
  std::string_view means;
  std::string terminal;
  std::string invoice;
  std::string approval_code;
};

/// Visits a payout's events from this number on, while `visit` returns true.
void each_line(const View& view, const Payout& payout, std::uint64_t from, tables::Order order,
               base::FunctionRef<bool(const Event&)> visit) {
  if (!payout.through) return;
  tables::each_member<Listed>(
      view.stored, {List::events, payout.customer.number}, {from}, order, [&](auto member) {
        if (member.number <= payout.after.number || member.number > payout.through.number)
          return false;
        const auto event = view.stored.at<Event>({member.number});
        return event.type == EventType::payout_failed || visit(event);
      });
}

Query get_statement(Call& call) {
  return [id = call.path_id<PayoutId>(), paging = Paging(call)](const View& view) -> Outcome {
    const auto payout = find_payout(view, id);
    if (!payout) return base::fail(payout);
    const auto show = [&](const Event& event) {
      const StatementLine line(view, event);
      return JsonObject{{"at", Context::show(event.at)},
                        {"type", line.type()},
                        {"payment_id", view.show(event.payment)},
                        {"means", Context::show(line.means)},
                        {"terminal", Context::show(line.terminal)},
                        {"invoice_number", Context::show(line.invoice)},
                        {"approval_code", Context::show(line.approval_code)},
                        {"currency", Context::show(event.amount.currency)},
                        {"amount", event.amount.minor_units},
                        {"fee", event.fee}};
    };
    return Listing<Event>(view, paging, show).of([&](Listing<Event>::Offer offer) {
      each_line(view, *payout, paging.from != 0 ? paging.from : payout->through.number,
                tables::Order::descending,
                [&](const Event& event) { return offer(event.id.number, event); });
    });
  };
}

void write_line(base::CsvWriter& csv, const View& view, const StatementLine& line) {
  const Event& event = line.event;
  const auto [amount, currency] = event.amount;
  csv.time(event.at)
      .text(line.type())
      .text(event.payment ? view.services.ids.format(event.payment) : "")
      .text(line.means)
      .text(line.terminal)
      .text(line.invoice)
      .text(line.approval_code)
      .text(base::currency_code(currency))
      .amount(event.amount)
      .amount({event.fee, currency})
      .amount({amount - event.fee, currency})
      .end_row();
}

Stream export_statement(Call& call) {
  return [id = call.path_id<PayoutId>(), style = read_csv_style(call.query)](Lines& lines) {
    return send_export(
        lines, "payout.csv",
        "time type payment_id means terminal invoice_number approval_code currency amount fee net",
        style,
        [id, next = std::uint64_t{0}](const View& view,
                                      base::CsvWriter& csv) mutable -> Answer<bool> {
          const auto payout = find_payout(view, id);
          if (!payout) return base::fail(payout);
          std::size_t written = 0;
          each_line(view, *payout, std::max(next, payout->after.number + 1),
                    tables::Order::ascending, [&](const Event& event) {
                      write_line(csv, view, {view, event});
                      next = event.id.number + 1;
                      return ++written < export_slice_rows;
                    });
          return written == export_slice_rows;
        });
  };
}

}  // namespace

void add_payout_routes(Router& router) {
  constexpr Permission read = Permission::read_customer;
  router.query("GET", "/v1/takings", read, get_takings);
  router.command("PUT", "/v1/payout-schedule", Permission::manage_methods, set_payout_schedule);
  router.command("POST", "/v1/merchant-payouts", Permission::pay, order_payout).needs_key = true;
  router.query("GET", "/v1/merchant-payouts", read, list_payouts);
  router.query("GET", "/v1/merchant-payouts/{id}", read, get_payout);
  router.query("GET", "/v1/merchant-payouts/{id}/statement", read, get_statement);
  router.stream("GET", "/v1/merchant-payouts/{id}/statement.csv", read, export_statement);
}

}  // namespace admin_api::takings
