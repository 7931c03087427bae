#include "admin-api/routes/flow_json.hpp"
#include "admin-api/routes/routes.hpp"
#include "treasury/payments/pain001.hpp"
#include "treasury/statements/matching.hpp"

namespace admin_api {
namespace {

Query list_bank_payments(Call& call) {
  using Shown = treasury::PaymentStatus;
  return [paging = Paging::by_tenant(call),
          status = call.query.optional("status").one_of(
              {Shown::waiting, Shown::filed, Shown::paid, Shown::returned, Shown::rejected})](
             const View& view) {
    const auto list =
        status == Shown::waiting ? treasury::List::waiting_payments : treasury::List::payments;
    return treasury_page<treasury::BankPayment>(
        view, paging, tenants_list(view, paging, list), [&](const treasury::BankPayment& payment) {
          return !status || payment.status == status ? Json(bank_payment_json(view, payment))
                                                     : Json();
        });
  };
}

Query get_bank_payment(Call& call) {
  return [id = call.path_id<treasury::PaymentId>()](const View& view) -> Outcome {
    const auto payment = view.find<treasury::BankPayment>(id);
    if (!payment) return not_found("payment");
    return ok(bank_payment_json(view, *payment));
  };
}

Command reject_bank_payment(Call& call) {
  return [id = call.path_id<treasury::PaymentId>(),
          cause = call.body.required("cause").label(wallets::max_description_bytes)](
             Change& change) -> Outcome {
    treasury::PaymentTables& pool = change.services.payments;
    if (change.find(pool.payments, id) == nullptr) return not_found("payment");
    const auto rejected = treasury::reject_payment(pool, id, cause, change.step);
    if (!rejected) return base::fail(rejected);
    treasury::statements::note_rejected(change.services.statements, id, change.step);
    return ok(bank_payment_json(change, change.step.at(pool.payments, id)));
  };
}

Query list_expected_credits(Call& call) {
  using Shown = treasury::CreditStatus;
  return [paging = Paging::by_tenant(call),
          status = call.query.optional("status").one_of({Shown::expected, Shown::received})](
             const View& view) {
    return treasury_page<treasury::ExpectedCredit>(
        view, paging, tenants_list(view, paging, treasury::List::credits),
        [&](const treasury::ExpectedCredit& credit) -> Json {
          if (status && credit.status != status) return {};
          return JsonObject{{"id", view.show(credit.id)},
                            {"tenant_id", view.show(credit.tenant)},
                            {"reference", treasury::reference_of(credit.id)},
                            {"status", name_of(credit.status)},
                            {"amount", credit.amount.minor_units},
                            {"currency", Context::show(credit.amount.currency)},
                            {"description", Context::show(credit.description)},
                            {"transfer_id", view.show(credit.transfer)},
                            {"created_at", Context::show(credit.created)}};
        });
  };
}

JsonObject payment_file_json(const Context& context, const treasury::PaymentFile& file) {
  return {{"id", context.show(file.id)},
          {"tenant_id", context.show(file.tenant)},
          {"message_id", treasury::message_id_of(file)},
          {"payments", file.payments.size()},
          {"total", file.total.minor_units},
          {"currency", Context::show(file.total.currency)},
          {"created_at", Context::show(file.created)}};
}

Preparation make_payment_file(Call& call) {
  return [slug = call.body.required("tenant_id").slug(),
          currency = call.body.required("currency").currency()](
             const View& view) -> base::Result<Command, Refusal> {
    const auto tenant = view.tenant(slug);
    if (!tenant) return base::fail(tenant);
    const treasury::PoolKey key{*tenant, currency};
    return Command([key, found = treasury::find_waiting_payments(view.stored, key)](
                       Change& change) -> Outcome {
      treasury::PaymentTables& pool = change.services.payments;
      const auto filing = treasury::file_payments(pool, key, found, change.step);
      if (!filing) return base::fail(filing);
      JsonObject reply = payment_file_json(change, *change.find(pool.files, filing->file));
      reply["has_more"] = filing->has_more;
      return created(std::move(reply));
    });
  };
}

Query list_payment_files(Call& call) {
  return [paging = Paging::by_tenant(call)](const View& view) {
    return treasury_page<treasury::PaymentFile>(
        view, paging, tenants_list(view, paging, treasury::List::payment_files),
        [&](const treasury::PaymentFile& file) { return Json(payment_file_json(view, file)); });
  };
}

Stream download_payment_file(Call& call) {
  return
      [id = call.path_id<treasury::PaymentFileId>()](Lines& lines) -> base::Result<void, Refusal> {
        std::optional<treasury::PaymentFile> file;
        base::Result<std::string> xml;
        const auto read = lines.with_view([&](const View& view) {
          file = view.find<treasury::PaymentFile>(id);
          if (file) xml = treasury::write_pain001(view.stored, lines.services.keys, *file);
        });
        if (!read) return base::fail(read);
        if (!file) return not_found("payment file");
        if (!xml) return base::fail(xml);
        lines.begin_file("application/xml", treasury::message_id_of(*file) + ".xml");
        lines.send_text(*xml);
        return {};
      };
}

}  // namespace

void add_bank_payment_routes(Router& router) {
  constexpr Permission finance = Permission::manage_funds;
  router.query("GET", "/v1/bank-payments", Permission::read_books, list_bank_payments);
  router.query("GET", "/v1/bank-payments/{id}", Permission::read_books, get_bank_payment);
  Route& reject =
      router.command("POST", "/v1/bank-payments/{id}/reject", finance, reject_bank_payment);
  reject.needs_key = reject.needs_second_operator = true;
  router.query("GET", "/v1/expected-credits", Permission::read_books, list_expected_credits);
  router.prepared("POST", "/v1/payment-files", finance, make_payment_file).needs_key = true;
  router.query("GET", "/v1/payment-files", finance, list_payment_files);
  router.stream("GET", "/v1/payment-files/{id}/pain001", finance, download_payment_file);
}

}  // namespace admin_api
