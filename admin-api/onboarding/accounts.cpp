#include "onboarding/accounts.hpp"

#include "admin-api/onboarding/common.hpp"
#include "onboarding/media/sticker.hpp"
#include "onboarding/sign_in.hpp"
#include "wallets/iban.hpp"

namespace admin_api::signup {
namespace {

enum class StickerFormat { pdf, png, json };

std::string_view name_of(StickerFormat format) {
  return format == StickerFormat::pdf ? "pdf" : format == StickerFormat::png ? "png" : "json";
}

/// The caller's own, on a route with no id.
AccountId account_in(const Call& call) {
  return call.caller.account && call.route.segments[1] == "account" ? call.caller.account
                                                                    : call.path_id<AccountId>();
}

Query get_account(Call& call) {
  return [id = account_in(call)](const View& view) -> Outcome {
    const auto account = view.find<Account>(id);
    if (!account) return not_found("account");
    return ok(account_json(view, *account));
  };
}

Query get_application(Call& call) {
  return [id = account_in(call)](const View& view) -> Outcome {
    const auto account = view.find<Account>(id);
    if (!account) return not_found("account");
    return ok(application_json(view, *account));
  };
}

Query list_accounts(Call& call) {
  using Kind = AccountKind;
  using Status = AccountStatus;
  return [paging = Paging::by_tenant(call),
          kind = call.query.optional("kind").one_of({Kind::business, Kind::vendor, Kind::customer}),
          status = call.query.optional("status").one_of({Status::pending, Status::pending_review,
                                                         Status::active, Status::rejected,
                                                         Status::suspended, Status::erased}),
          is_queue = call.query.optional("in_review").boolean()](const View& view) {
    const auto show = [&](const Account& account) -> Json {
      if ((kind && account.kind != kind) || (status && account.status != status)) return {};
      return account_json(view, account);
    };
    if (!is_queue && status != Status::pending_review) {
      return Listing<Account>(view, paging, show).all();
    }
    return Listing<Account>(view, paging, show).members<Listed>({List::accounts_in_review});
  };
}

/// By POST, so that no phone number is in a URL.
Query find_accounts(Call& call) {
  const Field phone = call.body.optional("phone");
  const Field code = call.body.optional("biller_code");
  if (!phone == !code) phone.refuse("give either phone or biller_code");
  return [mobile = phone.parsed(max_field_bytes, parse_mobile),
          biller = wallets::compact_account(code.text(max_field_bytes)),
          slug = call.body.optional("tenant_id").slug()](const View& view) -> Outcome {
    const auto tenant = view.tenant_or_default(slug);
    if (!tenant) return base::fail(tenant);
    const hsm::Keyring& keys = view.services.keys;
    JsonArray found;
    for (const hsm::Digest& claim :
         {biller_claim(keys, biller), PhoneLogin{*tenant, AccountKind::vendor, mobile}.claim(keys),
          PhoneLogin{*tenant, AccountKind::customer, mobile}.claim(keys)}) {
      const auto account =
          view.find<Account>(view.stored.find<Claim>(claim).value_or(Claim{}).account);
      if (account) found.push_back(account_json(view, *account));
    }
    return only_page(std::move(found));
  };
}

Answer<Sticker> find_sticker(const View& view, AccountId id) {
  const auto account = view.find<Account>(id);
  if (!account) return not_found("account");
  if (!account->is_merchant() || account->status != AccountStatus::active) {
    return refuse(409, "CONFLICT", "status", "only an active merchant has a sticker");
  }
  return sticker_in(view, *account);
}

Download get_sticker(Call& call) {
  return download_sticker(
      call, [id = account_in(call)](const View& view) { return find_sticker(view, id); });
}

}  // namespace

Sticker sticker_in(const View& view, const Account& account) {
  return sticker_of(view.services.office.persons, account,
                    view.stored.find<Policy>({account.tenant}).value_or(Policy{}),
                    view.stored.at<ledger::Account>(account_of(account.wallet)).currency);
}

Download download_sticker(const Call& call, std::function<Answer<Sticker>(const View&)> find) {
  using enum StickerFormat;
  return [find = std::move(find),
          format = call.query.optional("format").one_of({pdf, png, json}).value_or(pdf)](
             const Desk& desk) -> Answer<Response> {
    const auto sticker = desk.read(find);
    if (!sticker) return base::fail(sticker);
    auto made = format == pdf   ? sticker_pdf(*sticker)
                : format == png ? sticker_png(*sticker)
                                : payload_of(*sticker);
    if (!made) return base::fail(made);
    if (format == json) return to_response(ok({{"payload", *made}}));
    const std::string& number =
        sticker->reference.empty() ? sticker->biller_code : sticker->reference;
    return attachment(media_type_of(format == pdf ? FileType::pdf : FileType::png),
                      fmt::format("sticker-{}.{}", number, name_of(format)), *std::move(made));
  };
}

void add_account_routes(Router& router) {
  router.query("GET", "/v1/account", Permission::use_account, get_account);
  router.query("GET", "/v1/account/onboarding", Permission::apply, get_application);
  router.download("/v1/account/sticker", Permission::collect, get_sticker);
  router.query("GET", "/v1/accounts", Permission::read, list_accounts);
  router.query("POST", "/v1/accounts/find", Permission::read, find_accounts);
  router.query("GET", "/v1/accounts/{id}", Permission::read_customer, get_account);
  router.query("GET", "/v1/accounts/{id}/onboarding", Permission::read_documents, get_application);
  router.download("/v1/accounts/{id}/sticker", Permission::read_customer, get_sticker);
}

}  // namespace admin_api::signup
