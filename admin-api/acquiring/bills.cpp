// Invoices and dynamic QR codes.
#include "acquiring/bills.hpp"

#include <fmt/core.h>

#include <boost/json/serialize.hpp>

#include "acquiring/invoice_csv.hpp"
#include "admin-api/acquiring/common.hpp"
#include "admin-api/personal.hpp"

namespace admin_api::takings {
namespace {

using onboarding::Sticker;

constexpr std::size_t max_invoice_file_bytes = std::size_t{32} << 20U;

std::string_view thing_of(BillKind kind) {
  return kind == BillKind::code ? "QR code" : "collection request";
}

JsonObject bill_json(const Context& context, const Bill& bill, AccountId account,
                     const Sticker& shop, base::Instant now) {
  const auto payload = payload_of(code_of(bill, shop));
  JsonObject json{{"id", context.show(bill.id)},
                  {"tenant_id", context.show(bill.tenant)},
                  {"account_id", context.show(account)},
                  {"status", name_of(bill.status_at(now))},
                  {"currency", Context::show(bill.amount.currency)},
                  {"amount", bill.amount.minor_units},
                  {"paid", bill.paid},
                  {"description", Context::show(bill.description)},
                  {"reference", bill.reference.view()},
                  {"payload", payload ? Json(*payload) : Json()},
                  {"last_payment_id", context.show(bill.last_payment)},
                  {"created_at", Context::show(bill.created)}};
  if (bill.kind == BillKind::code) {
    json["expires_at"] = Context::show(bill.expires);
    return json;
  }
  json["number"] = Context::show(bill.number);
  json["biller_code"] = Context::show(shop.biller_code);
  json["entity"] = bill.entity != 0 ? Json(std::to_string(bill.entity)) : Json();
  json["due_date"] = base::format_date(bill.due);
  json["allows_partial"] = bill.allows_partial;
  json["allows_late"] = bill.allows_late;
  return json;
}

Sticker shop_of(const View& view, wallets::CustomerId merchant) {
  const auto account =
      view.stored.at<onboarding::Account>(view.stored.at<Merchant>({merchant}).account);
  return personal_data(view, merchant, [&] { return signup::sticker_in(view, account); });
}

Sticker shop_of(const Change& change, const Merchant& merchant) {
  change.person = change.step.at(change.services.office.tables.accounts, merchant.account).person;
  return sticker_of(change.services.acquiring, change.services.office.persons, merchant,
                    change.step);
}

JsonObject bill_json(const View& view, const Bill& bill) {
  return bill_json(view, bill, view.stored.at<Merchant>({bill.customer}).account,
                   shop_of(view, bill.customer), base::wall_clock());
}

JsonObject bill_json(const Change& change, const Bill& bill) {
  const Merchant merchant = change.services.acquiring.merchants.at({bill.customer});
  return bill_json(change, bill, merchant.account, shop_of(change, merchant), change.step.now());
}

Answer<Merchant> find_issuer_of(const Change& change, BillKind kind) {
  if (kind == BillKind::invoice &&
      signup::registry_of(change).dossier(change.caller.customer).collection_methods.empty()) {
    return refuse(409, "CONFLICT", "",
                  "first set up a way to collect, with POST /v1/collection-methods");
  }
  return find_merchant(change, change.caller.account);
}

NewBill read_bill(const Field& body, BillKind kind) {
  NewBill asked{
      .bill = {.kind = kind, .amount = {body.required("amount").integer(1, max_bill_amount)}},
      .seed = draw_seed()};
  const Field description = body.optional("description");
  if (!description.is_blank())
    asked.bill.description = description.label(wallets::max_description_bytes);
  return asked;
}

Command issue(const NewBill& asked) {
  return [asked](Change& change) -> Outcome {
    const auto merchant = find_issuer_of(change, asked.bill.kind);
    if (!merchant) return base::fail(merchant);
    const auto issued =
        issue_bill(change.services.acquiring, change.services.keys, *merchant, asked, change.step);
    if (!issued) return base::fail(issued);
    return Success{issued->is_new ? 201 : 200, bill_json(change, issued->bill)};
  };
}

Command create_code(Call& call) {
  constexpr std::int64_t usual_seconds = 600;
  constexpr std::int64_t most_seconds = std::chrono::seconds(std::chrono::weeks(1)).count();
  NewBill asked = read_bill(call.body, BillKind::code);
  const Field life = call.body.optional("expires_in");
  asked.life = std::chrono::seconds(life ? life.integer(1, most_seconds) : usual_seconds);
  return issue(asked);
}

Command create_invoice(Call& call) {
  NewBill asked = read_bill(call.body, BillKind::invoice);
  Bill& bill = asked.bill;
  const Field due = call.body.required("due_date");
  if (const auto date = due.date()) {
    if (const auto usable = as_due_date(*date); !usable) due.refuse(usable.error().message);
    bill.due = *date;
  }
  const Field number = call.body.optional("number");
  if (!number.is_blank()) bill.number = base::trim(number.label(max_bill_number_bytes));
  bill.allows_partial = call.body.optional("allows_partial").boolean();
  const Field late = call.body.optional("allows_late");
  bill.allows_late = !late || late.boolean();
  return issue(asked);
}

/// So that a file is refused whole, before any of it is issued.
Answer<> check_numbers(const Desk& desk, std::span<const InvoiceRow> rows) {
  std::vector<base::Error> errors;
  const auto read = desk.read([&](const View& view) -> Answer<> {
    for (const auto& [line, bill] : rows) {
      const auto name = view.stored.find<BillName>(
          number_key(view.services.keys, view.caller.customer, bill.number));
      if (!name || !contradicts(view.stored.at<Bill>(name->bill), bill)) continue;
      errors.push_back({base::ErrorCode::conflict, fmt::format("line {}", line),
                        "number: another invoice has it"});
      if (errors.size() == Input::max_faults) break;
    }
    return {};
  });
  return !read || errors.empty() ? read : signup::refuse_all(errors);
}

struct IssuedSlice {
  Sticker shop;
  std::vector<Issued> invoices;
};

Answer<IssuedSlice> issue_slice(const Desk& desk, std::span<const InvoiceRow> rows) {
  std::vector<NewBill> asked;
  for (const InvoiceRow& row : rows) asked.push_back({.bill = row.bill, .seed = draw_seed()});
  return desk.change([&](Change& change) -> Answer<IssuedSlice> {
    const auto merchant = find_issuer_of(change, BillKind::invoice);
    if (!merchant) return base::fail(merchant);
    load_for(change.services.acquiring, change.services.keys, *merchant, asked, change.step);
    IssuedSlice slice{shop_of(change, *merchant)};
    for (const NewBill& each : asked) {
      auto issued =
          issue_bill(change.services.acquiring, change.services.keys, *merchant, each, change.step);
      if (!issued) return base::fail(issued);
      slice.invoices.push_back(*std::move(issued));
    }
    return slice;
  });
}

Answer<> send_invoices(Lines& lines, const Desk& desk, std::span<const InvoiceRow> rows) {
  constexpr std::size_t slice_rows = 200;
  std::size_t issued = 0;
  for (auto rest = rows; !rest.empty();) {
    if (!lines.is_open()) return refuse(503, "UNAVAILABLE", "", "it was cut short; send it again");
    const auto taken = rest.first(std::min(rest.size(), slice_rows));
    const auto slice = issue_slice(desk, taken);
    if (!slice) return base::fail(slice);
    const auto text = desk.read([&](const View& view) -> Answer<std::string> {
      std::string all;
      for (std::size_t i = 0; i < taken.size(); ++i) {
        const auto& [bill, is_new] = slice->invoices[i];
        issued += is_new ? 1 : 0;
        all += boost::json::serialize(JsonObject{
                   {"line", taken[i].line},
                   {"new", is_new},
                   {"collection_request",
                    bill_json(view, bill, view.caller.account, slice->shop, base::wall_clock())}}) +
               '\n';
      }
      return all;
    });
    if (!text) return base::fail(text);
    lines.send_text(*text);
    rest = rest.subspan(taken.size());
  }
  lines.send({{"rows", rows.size()}, {"issued", issued}});
  return {};
}

Stream import_invoices(Call& call) {
  return [&request = call.request](Lines& lines) -> Answer<> {
    const Desk desk(lines.services, lines.caller);
    const auto merchant =
        desk.change([](Change& change) { return find_issuer_of(change, BillKind::invoice); });
    if (!merchant) return base::fail(merchant);
    lines.subject = merchant->tenant;
    const auto rows = read_invoices(request.body, merchant->currency);
    if (!rows) return signup::refuse_all(rows.error());
    return check_numbers(desk, *rows).and_then([&] { return send_invoices(lines, desk, *rows); });
  };
}

Query list_invoices(Call& call) {
  using enum BillStatus;
  return [page = MerchantPaging(call),
          status = call.query.optional("status").one_of(
              {open, partly_paid, paid, overdue, expired, cancelled})](const View& view) {
    return page.list<Bill>(view, List::invoices, [&](const Bill& bill) {
      const bool is_listed = bill.kind == BillKind::invoice &&
                             (!status || bill.status_at(base::wall_clock()) == *status);
      return is_listed ? Json(bill_json(view, bill)) : Json();
    });
  };
}

Answer<Bill> find_bill(const View& view, BillId id, BillKind kind) {
  auto bill = view.find<Bill>(id);
  if (!bill || bill->kind != kind) return not_found(thing_of(kind));
  return *std::move(bill);
}

template <BillKind Kind>
Query get_bill(Call& call) {
  return [id = call.path_id<BillId>()](const View& view) {
    return find_bill(view, id, Kind).and_then([&](const Bill& bill) {
      return ok(bill_json(view, bill));
    });
  };
}

template <BillKind Kind>
Download print_bill(Call& call) {
  return signup::download_sticker(call, [id = call.path_id<BillId>()](const View& view) {
    return find_bill(view, id, Kind).map([&](const Bill& bill) {
      return code_of(bill, shop_of(view, bill.customer));
    });
  });
}

template <BillKind Kind>
Command call_off_bill(Call& call) {
  return [id = call.path_id<BillId>()](Change& change) -> Outcome {
    const Bill* found = change.find(change.services.acquiring.bills, id);
    if (found == nullptr || found->kind != Kind) return not_found(thing_of(Kind));
    const auto bill = cancel_bill(change.services.acquiring, *found, change.step);
    if (!bill) return base::fail(bill);
    return ok(bill_json(change, *bill));
  };
}

}  // namespace

void add_bill_routes(Router& router) {
  using enum BillKind;
  constexpr Permission collect = Permission::collect;
  constexpr Permission read = Permission::read_customer;
  router.command("POST", "/v1/qr-codes", collect, create_code);
  router.query("GET", "/v1/qr-codes/{id}", read, get_bill<code>);
  router.download("/v1/qr-codes/{id}/image", read, print_bill<code>);
  router.command("POST", "/v1/qr-codes/{id}/cancel", collect, call_off_bill<code>);
  router.command("POST", "/v1/collection-requests", collect, create_invoice);
  Route& file = router.stream("POST", "/v1/collection-requests/csv", collect, import_invoices);
  file.raw_body = true;
  file.max_body_bytes = max_invoice_file_bytes;
  router.query("GET", "/v1/collection-requests", read, list_invoices);
  router.query("GET", "/v1/collection-requests/{id}", read, get_bill<invoice>);
  router.download("/v1/collection-requests/{id}/image", read, print_bill<invoice>);
  router.command("POST", "/v1/collection-requests/{id}/cancel", collect, call_off_bill<invoice>);
}

}  // namespace admin_api::takings
