#include "admin-api/page.hpp"
#include "admin-api/routes/routes.hpp"
#include "admin-api/routes/wallet_json.hpp"
#include "treasury/billing/month_end.hpp"

namespace admin_api {
namespace {

using treasury::billing::Invoice;
using treasury::billing::Month;

Json payment_reference_json(treasury::PaymentId id) { return id ? Json(reference_of(id)) : Json(); }

JsonObject invoice_json(const Context& context, const Invoice& invoice) {
  JsonArray lines;
  for (const treasury::billing::InvoiceLine& line : invoice.lines()) {
    lines.push_back(JsonObject{{"kind", line.kind}, {"amount", line.amount}});
  }
  return {{"id", context.show(invoice.id)},
          {"tenant_id", context.show(invoice.tenant)},
          {"number", invoice.number},
          {"month", format_month(invoice.month)},
          {"currency", Context::show(invoice.currency)},
          {"lines", std::move(lines)},
          {"total", invoice.total()},
          {"stamp_tax", invoice.takings.all_stamp_tax()},
          {"paid_to", invoice.payment ? Json(invoice.payee.iban) : Json()},
          {"payment_id", context.show(invoice.payment)},
          {"payment_reference", payment_reference_json(invoice.payment)},
          {"created_at", Context::show(invoice.created)}};
}

JsonObject tax_month_json(const Context& context, const Invoice& invoice,
                          treasury::PaymentStatus payment) {
  const bool is_ordered = invoice.tax_payment && !treasury::billing::has_failed(payment);
  return {{"month", format_month(invoice.month)},
          {"status", invoice.tax_due == 0                       ? "nothing_due"
                     : payment == treasury::PaymentStatus::paid ? "paid"
                     : is_ordered                               ? "ordered"
                                                                : "due"},
          {"collected", invoice.takings.all_stamp_tax()},
          {"due", invoice.tax_due},
          {"payment_id", context.show(invoice.tax_payment)},
          {"payment_reference", payment_reference_json(invoice.tax_payment)}};
}

struct AskedMonth {
  std::string tenant;
  base::Currency currency{};
  Month month{};
};

AskedMonth read_asked_month(const Field& body) {
  const Field typed = body.required("month");
  const auto month = treasury::billing::parse_month(typed.text(32));
  if (typed && !month) typed.refuse("must be such as 2026-03", "INVALID_FORMAT");
  return {body.optional("tenant_id").slug(), body.required("currency").currency(),
          month.value_or(Month::none)};
}

Preparation run_month_end(Call& call) {
  return [asked = read_asked_month(call.body),
          payee = read_bank_account(call.body.optional("pay_to"))](
             const View& view) -> base::Result<Command, Refusal> {
    const auto tenant = view.tenant_or_default(asked.tenant);
    if (!tenant) return base::fail(tenant);
    const auto survey =
        treasury::billing::survey_open_months(view.stored, {*tenant, asked.currency});
    return Command([survey, month = asked.month, payee](Change& change) -> Outcome {
      treasury::billing::Tables& billing = change.services.billing;
      const auto closed =
          close_month(billing, change.services.payments, survey, month, payee, change.step);
      if (!closed) return base::fail(closed);
      return Success{closed->is_new ? 201 : 200,
                     invoice_json(change, change.step.at(billing.invoices, closed->invoice))};
    });
  };
}

Query list_invoices(Call& call) {
  return [paging = Paging::by_tenant(call)](const View& view) {
    const auto show = [&](const Invoice& invoice) { return invoice_json(view, invoice); };
    return Listing<Invoice>(view, paging, show).all();
  };
}

Query get_invoice(Call& call) {
  return [id = call.path_id<treasury::billing::InvoiceId>()](const View& view) -> Outcome {
    const auto invoice = view.find<Invoice>(id);
    if (!invoice) return not_found("invoice");
    return ok(invoice_json(view, *invoice));
  };
}

JsonArray tax_months_json(const View& view, const treasury::PoolKey& key) {
  JsonArray months;
  const auto book =
      view.stored.find<treasury::billing::Book>(key).value_or(treasury::billing::Book{});
  for (const auto& entry : book.months) {
    const auto invoice = view.stored.at<Invoice>(entry.invoice);
    const auto payment = view.stored.find<treasury::BankPayment>(invoice.tax_payment);
    months.push_back(
        tax_month_json(view, invoice, payment ? payment->status : treasury::PaymentStatus::none));
  }
  const auto survey = treasury::billing::survey_open_months(view.stored, key);
  for (const auto& [month, period] : survey.months) {
    JsonObject open = tax_month_json(view, {.month = month, .takings = period.takings}, {});
    open["status"] = "open";
    months.push_back(std::move(open));
  }
  std::ranges::reverse(months);
  return months;
}

Query report_stamp_tax(Call& call) {
  return [slug = call.query.optional("tenant_id").slug(),
          currency = call.query.required("currency").currency()](const View& view) -> Outcome {
    const auto tenant = view.tenant_or_default(slug);
    if (!tenant) return base::fail(tenant);
    return ok({{"tenant_id", view.show(*tenant)},
               {"currency", Context::show(currency)},
               {"months", tax_months_json(view, {*tenant, currency})}});
  };
}

Command remit_tax(Call& call) {
  return [asked = read_asked_month(call.body),
          office = read_bank_account(call.body.required("pay_to"))](Change& change) -> Outcome {
    const auto tenant = change.tenant_or_default(asked.tenant);
    if (!tenant) return base::fail(tenant);
    const Services& services = change.services;
    const auto remitted =
        remit_stamp_tax(services.billing, services.payments, {*tenant, asked.currency}, asked.month,
                        office, change.step);
    if (!remitted) return base::fail(remitted);
    const Invoice& invoice = change.step.at(services.billing.invoices, remitted->invoice);
    const auto* payment = change.step.find(services.payments.payments, invoice.tax_payment);
    change.target = services.ids.format(invoice.id);
    return Success{
        remitted->is_new ? 201 : 200,
        tax_month_json(change, invoice,
                       payment != nullptr ? payment->status : treasury::PaymentStatus::none)};
  };
}

}  // namespace

// Whoever closes a month or remits its tax names the account that the pool pays.
void add_invoice_routes(Router& router) {
  constexpr Permission finance = Permission::manage_funds;
  for (Route* route : {&router.prepared("POST", "/v1/invoices", finance, run_month_end),
                       &router.command("POST", "/v1/stamp-tax/remittances", finance, remit_tax)}) {
    route->needs_key = route->needs_second_operator = true;
  }
  router.query("GET", "/v1/invoices", Permission::read_books, list_invoices);
  router.query("GET", "/v1/invoices/{id}", Permission::read_books, get_invoice);
  router.query("GET", "/v1/stamp-tax", Permission::read_books, report_stamp_tax).slow = true;
}

}  // namespace admin_api
