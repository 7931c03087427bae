#include "tests/admin-api/every_route.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "admin-api/sessions.hpp"
#include "base/text.hpp"
#include "onboarding/accounts.hpp"

namespace admin_api {

const Json& EveryRoute::document() {
  if (document_.is_null()) document_ = boost::json::parse(send("", "GET", "/openapi.json").body);
  return document_;
}

std::set<Operation> EveryRoute::described() {
  std::set<Operation> operations;
  for (const auto& path : document().at("paths").as_object()) {
    for (const auto& method : path.value().as_object()) {
      operations.insert({base::to_upper(method.key()), path.key(),
                         std::string(method.value().at("x-permission").as_string())});
    }
  }
  return operations;
}

bool EveryRoute::names_a_private_row(const Operation& operation) {
  return operation.path.find('{') != std::string::npos && operation.path != "/v1/partners/{id}" &&
         operation.permission != "anyone";
}

Answer EveryRoute::ask(const std::string& token, const Operation& operation, const Ids& ids,
                       net::Headers headers) {
  std::string target = operation.path;
  if (target.ends_with("{flow}")) target.replace(target.size() - 6, 6, "transfer");
  for (std::size_t start = 0; (start = target.find('{')) != std::string::npos;) {
    const std::size_t before = target.rfind('/', start - 2) + 1;
    const std::string collection = target.substr(before, start - 1 - before);
    if (!ids.empty() && !ids.contains(collection)) ADD_FAILURE() << "furnish one of " << collection;
    target.replace(start, target.find('}') + 1 - start,
                   ids.contains(collection) ? ids.at(collection) : "none");
  }
  boost::json::error_code none;
  const Json* example = document()
                            .at("paths")
                            .at(operation.path)
                            .at(base::to_lower(operation.method))
                            .find_pointer("/requestBody/content/application~1json/example", none);
  const bool names_a_row = target != operation.path;
  headers.push_back({"Idempotency-Key", std::to_string(++made_)});
  return send(token, operation.method, target,
              example != nullptr && names_a_row ? serialize(*example) : "{}", std::move(headers));
}

EveryRoute::Holder EveryRoute::sign_up(Role role, bool is_active) {
  using namespace onboarding;
  const AccountKind kind = role == Role::vendor     ? AccountKind::vendor
                           : role == Role::customer ? AccountKind::customer
                                                    : AccountKind::business;
  const hsm::Digest login = claim_of(node->issuer.keys(), {"test", std::to_string(++made_)});
  Holder holder{role};
  test::must(node->issuer.store->run([&](tables::Step& step) {
    const Registry registry{*node->onboarding, node->office->persons, step};
    Account account = open_account(
        registry, wallets::find_tenant(node->issuer.wallets, "default")->id, kind, login, "");
    Application application;
    if (is_active) {
      test::must(activate(registry, account, application, {Verifier::tenant, Verdict::pass, 1}));
    }
    holder.account = account.id;
  }));
  return holder;
}

std::string EveryRoute::caller_of(const Holder& holder) {
  onboarding::Account account;
  test::must(node->issuer.store->run(
      [&](tables::Step& step) { account = step.at(node->onboarding->accounts, holder.account); }));
  return make_session(node->issuer.keys(),
                      {.role = holder.role,
                       .tenant = account.tenant,
                       .account = account.id,
                       .customer = account.customer,
                       .sessions = account.sessions},
                      base::wall_clock() + session_lifetime);
}

Answer EveryRoute::upload(const std::string& token, std::string_view kind,
                          std::string_view customer) {
  const auto part = [](std::string_view name, std::string_view content) {
    return fmt::format("--b\r\nContent-Disposition: form-data; name=\"{}\"\r\n\r\n{}\r\n", name,
                       content);
  };
  const std::string pdf =
      test::must(base::read_file(HOLDFAST_SOURCE_DIR "/tests/fuzz/onboarding/file_type/pdf", 1000));
  return send(token, "POST", "/v1/files",
              part("kind", kind) + part("file", pdf) +
                  (customer.empty() ? "" : part("customer_id", customer)) + "--b--\r\n",
              {{"Content-Type", "multipart/form-data; boundary=b"}});
}

EveryRoute::Ids EveryRoute::furnish_merchant(const std::string& business) {
  const auto made = [&](const char* target, const std::string& body) {
    return send(business, "POST", target, body)["/id"];
  };
  send(business, "PUT", "/v1/account/onboarding/details", R"({
      "business_details": {"legal_name": "A", "alvara": "1", "nuit": "499990022", "br": "1"},
      "bank_details": {"nib": "000199999990000000168"}, "contact": {"email": "a@example.com"}})");
  std::string file;
  for (const char* kind :
       {"alvara", "business_registration", "tax_certificate", "bank_statement", "selfie"}) {
    file = upload(business, kind)["/id"];
  }
  const Answer account =
      post("/v1/accounts/" + made("/v1/account/onboarding/finish", "{}") + "/approve", "{}");
  return {{"accounts", account["/id"]},
          {"customers", account["/customer_id"]},
          {"wallets", account["/wallet_id"]},
          {"payment_methods", account["/payout_method_id"]},
          {"files", file},
          {"events", send(business, "GET", "/v1/events")["/data/0/id"]},
          {"api-keys", made("/v1/account/api-keys", R"({"name":"till"})")},
          {"webhook-endpoints",
           made("/v1/webhook-endpoints",
                fmt::format(R"({{"url":"http://127.0.0.1:{}/healthz"}})", api->port()))},
          {"biometric-challenges",
           made("/v1/account/biometric-challenges", R"({"purpose":"verification"})")}};
}

EveryRoute::Ids EveryRoute::furnish_takings(const std::string& business,
                                            const std::string& account) {
  const auto made = [&](const std::string& token, const char* target, const JsonObject& body) {
    return send(token, "POST", target, serialize(body),
                {{"Idempotency-Key", std::to_string(++made_)}});
  };
  const issuing::Card payer = node->issuer.add_card("5555555555554444", {100, base::Currency::mzn});
  made(owner, "/v1/keys/terminals/generate", {{"usage", "bdk"}});
  made(business, "/v1/collection-methods", {{"type", "erv"}});
  const Answer code = made(business, "/v1/qr-codes", {{"amount", 100}});
  const Answer paid = made(owner, "/v1/qr-payments",
                           {{"wallet_id", show(payer.wallet)}, {"payload", code["/payload"]}});
  return {{"qr-codes", code["/id"]},
          {"merchant-payments", paid["/id"]},
          {"merchant-payouts", made(business, "/v1/merchant-payouts", {})["/id"]},
          {"collection-requests", made(business, "/v1/collection-requests",
                                       {{"amount", 1}, {"due_date", "2099-01-01"}})["/id"]},
          {"terminals", made(owner, "/v1/terminals",
                             {{"account_id", account},
                              {"keying", "session_keys"},
                              {"base_key", "terminals"}})["/id"]}};
}

}  // namespace admin_api
