#include "acquiring/remote.hpp"
#include "admin-api/acquiring/common.hpp"
#include "wallets/tables.hpp"

namespace admin_api::takings {
namespace {

constexpr std::size_t max_payload_bytes = 2'048;

template <class Where>
JsonObject payment_json(const Where& where, const Payment& payment) {
  const bool is_of_bill = static_cast<bool>(payment.bill);
  const bool is_of_invoice = is_of_bill && payment.priced_as == wallets::Flow::bill_acceptance;
  const bool has_reason = payment.reason != Reason::none;
  return {{"id", where.show(payment.id)},
          {"tenant_id", where.show(payment.tenant)},
          {"account_id", show_merchant(where, payment.customer)},
          {"kind", name_of(payment.kind)},
          {"means", name_of(payment.means)},
          {"status", name_of(payment.status)},
          {"reason", has_reason ? Json(text_of(payment.reason).name) : Json()},
          {"currency", Context::show(payment.amount.currency)},
          {"amount", payment.amount.minor_units},
          {"tip", payment.tip},
          {"fee", payment.fee.total()},
          {"refunded", payment.refunded},
          {"original_id", where.show(payment.original)},
          {"approval_code", Context::show(payment.approval_code.view())},
          {"reference", Context::show(payment.terminal ? reference_of(payment.id).view()
                                                       : payment.payers_reference.view())},
          {"terminal_id", where.show(payment.terminal)},
          {"batch_id", where.show(payment.batch)},
          {"last_digits", Context::show(payment.last_digits.view())},
          {"link", show_link(where, payment.counterparty.link)},
          {"issuers_code", Context::show(payment.issuers_code.view())},
          {"qr_code_id", is_of_invoice ? Json() : where.show(payment.bill)},
          {"collection_request_id", is_of_invoice ? where.show(payment.bill) : Json()},
          {"fit", payment.fit != Fit::none ? Json(name_of(payment.fit)) : Json()},
          {"late", payment.is_late},
          {"created_at", Context::show(payment.created)}};
}

struct PaymentFilter {
  explicit PaymentFilter(const Field& query)
      : terminal(query.optional("terminal_id").id<TerminalId>()),
        batch(query.optional("batch_id").id<BatchId>()),
        bill(query.optional("collection_request_id").id<BillId>()),
        status(query.optional("status").one_of({Status::pending, Status::declined,
                                                Status::authorized, Status::completed, Status::paid,
                                                Status::voided, Status::reversed})) {}

  [[nodiscard]] bool admits(const Payment& payment) const {
    return (!terminal || payment.terminal == terminal) && (!batch || payment.batch == batch) &&
           (!bill || payment.bill == bill) && (!status || payment.status == *status);
  }

  TerminalId terminal;
  BatchId batch;
  BillId bill;
  std::optional<Status> status;
};

Query list_payments(Call& call) {
  return [page = MerchantPaging(call),
          filter = PaymentFilter(call.query)](const View& view) -> Outcome {
    const Listing<Payment> listing(view, page.paging, [&](const Payment& payment) {
      return filter.admits(payment) ? payment_json(view, payment) : Json();
    });
    if (!page.account) return listing.all();
    const auto account = view.find<onboarding::Account>(page.account);
    if (!account) return not_found("account", "account_id");
    return listing.of([&](Listing<Payment>::Offer offer) {
      PaymentId next{page.paging.from};
      if (!next)
        next = view.stored.find<Merchant>({account->customer}).value_or(Merchant{}).last_payment;
      while (next) {
        const auto payment = view.stored.at<Payment>(next);
        next = offer(next.number, payment) ? payment.previous : PaymentId{};
      }
    });
  };
}

Query get_payment(Call& call) {
  return [id = call.path_id<PaymentId>()](const View& view) -> Outcome {
    const auto payment = view.find<Payment>(id);
    if (!payment) return not_found("payment");
    return ok(payment_json(view, *payment));
  };
}

Command refund_payment(Call& call) {
  return [id = call.path_id<PaymentId>(),
          amount = call.body.optional("amount").amount()](Change& change) -> Outcome {
    const Payment* sale = change.find(change.services.acquiring.payments, id);
    if (sale == nullptr) return not_found("payment");
    const auto refund =
        refund_to_wallet(change.services.acquiring, Payment(*sale), amount, change.step);
    if (!refund) return base::fail(refund);
    return created(payment_json(change, *refund));
  };
}

/// What a payer has scanned or typed, and the field that it came in.
struct NamedPayee {
  explicit NamedPayee(const Call& call) {
    const Field payload = call.body.optional("payload");
    const Field code = call.body.optional("biller_code");
    const Field reference = call.body.optional("reference");
    if (!payload) {
      if (!code) payload.refuse("is required, unless biller_code is given", "REQUIRED");
      address = typed_address(code.text(64), reference.is_blank() ? "" : reference.text(64));
      return;
    }
    for (const Field& typed : {code, reference}) {
      if (typed) typed.refuse("cannot go with a payload");
    }
    field = "payload";
    auto read = read_code(payload.lines(max_payload_bytes));
    if (!read) call.refuse(read.error());
    address = std::move(read).value_or(Address{});
  }

  [[nodiscard]] Answer<Payee> find(const Change& change) const {
    acquiring::Tables& tables = change.services.acquiring;
    auto payee = find_payee(tables, change.services.keys, address, change.step);
    const Reason refusal = payee ? check_payee(tables, *payee, change.step.now()) : payee.error();
    if (refusal != Reason::none) return tl::unexpected(Refusal(to_error(refusal, field)));
    return *std::move(payee);
  }

  Address address;
  std::string field = "biller_code";
};

JsonObject payee_json(const Change& change, const Merchant& merchant) {
  change.person = change.step.at(change.services.office.tables.accounts, merchant.account).person;
  const onboarding::Sticker shop =
      sticker_of(change.services.acquiring, change.services.office.persons, merchant, change.step);
  return {{"name", Context::show(shop.name)},
          {"city", Context::show(shop.city)},
          {"biller_code", shop.biller_code},
          {"wallet_id", change.show(merchant.wallet)}};
}

Command preview_payment(Call& call) {
  return [named = NamedPayee(call)](Change& change) -> Outcome {
    const auto payee = named.find(change);
    if (!payee) return base::fail(payee);
    const std::optional<Bill>& bill = payee->bill;
    return ok(
        {{"payee", payee_json(change, payee->merchant)},
         {"currency", Context::show(payee->merchant.currency)},
         {"amount", payee->amount != 0 ? Json(payee->amount) : Json()},
         {"allows_partial", bill && bill->allows_partial},
         {"description", bill ? Context::show(bill->description) : Json()},
         {"due_date",
          bill && bill->kind == BillKind::invoice ? Json(base::format_date(bill->due)) : Json()}});
  };
}

Command pay_merchant(Call& call) {
  const WalletOrder order{
      call.body.required("wallet_id").id<wallets::WalletId>(),
      call.body.optional("amount").amount(),
      call.body.optional("biometric_approval_id").id<onboarding::ChallengeId>()};
  return [named = NamedPayee(call), order](Change& change) -> Outcome {
    acquiring::Tables& tables = change.services.acquiring;
    if (change.find(tables.wallets.wallets, order.wallet) == nullptr)
      return not_found("wallet", "wallet_id");
    const auto payee = named.find(change);
    if (!payee) return base::fail(payee);
    const auto payment = pay_from_wallet(tables, signup::registry_with_errands(change).persons,
                                         *payee, order, change.step);
    if (!payment) return base::fail(payment);
    return created(
        {{"id", change.show(payment->id)},
         {"transfer_id", change.show(payment->transfer)},
         {"wallet_id", change.show(payment->wallet)},
         {"payee", payee_json(change, payee->merchant)},
         {"currency", Context::show(payment->amount.currency)},
         {"amount", payment->amount.minor_units},
         {"charge", change.step.at(tables.wallets.transfers, payment->transfer).charge.total()},
         {"approval_code", payment->approval_code.view()},
         {"created_at", Context::show(payment->created)}});
  };
}

}  // namespace

void add_payment_routes(Router& router) {
  router.query("GET", "/v1/merchant-payments", Permission::read_customer, list_payments);
  router.query("GET", "/v1/merchant-payments/{id}", Permission::read_customer, get_payment);
  router.command("POST", "/v1/merchant-payments/{id}/refunds", Permission::pay, refund_payment)
      .needs_key = true;
  // A command, since a merchant's first payer opens its takings.
  router.command("POST", "/v1/qr-payments/preview", Permission::pay, preview_payment);
  router.command("POST", "/v1/qr-payments", Permission::pay, pay_merchant).needs_key = true;
}

}  // namespace admin_api::takings
