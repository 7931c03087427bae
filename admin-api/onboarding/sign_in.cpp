#include "onboarding/sign_in.hpp"

#include "admin-api/onboarding/common.hpp"
#include "admin-api/sessions.hpp"
#include "base/text.hpp"
#include "onboarding/accounts.hpp"

namespace admin_api::signup {
namespace {

struct AskedLogin {
  explicit AskedLogin(const Field& body)
      : tenant(body.optional("tenant_id").slug()),
        kind(body.required("kind")
                 .one_of({AccountKind::vendor, AccountKind::customer})
                 .value_or(AccountKind::none)),
        phone(body.required("phone").parsed(max_field_bytes, parse_mobile)) {}

  [[nodiscard]] Answer<PhoneLogin> in(const Context& context) const {
    return context.tenant_or_default(tenant).map(
        [&](base::TenantId id) { return PhoneLogin{id, kind, phone}; });
  }

  std::string tenant;
  AccountKind kind;
  std::string phone;
};

/// Its answer is the same whether or not the phone has an account.
Consultation send_sign_in_code(Call& call) {
  return [asked = AskedLogin(call.body)](const Desk& desk) -> Answer<Command> {
    const Parties& parties = *desk.services.office.parties;
    if (const auto known = parties.check(sms_party); !known) return base::fail(known);
    const std::string code = random_code();
    PhoneLogin login;
    const auto expires = desk.change([&](Change& change) {
      return asked.in(change).and_then([&](const PhoneLogin& found) -> Answer<base::Instant> {
        return issue_code(registry_of(change), login = found, code);
      });
    });
    if (!expires) return base::fail(expires);
    const auto sent = parties.send_sms(
        "otp-" + base::to_lower(base::to_hex(hsm::random_bytes(12))), login.phone,
        fmt::format("{} e o seu codigo para entrar. Nao o partilhe com ninguem.", code));
    if (!sent) {
      std::ignore = desk.services.office.errands->commit(
          [&](const Registry& registry) { withdraw_code(registry, login, code); });
      return base::fail(sent);
    }
    return Command([at = *expires](Change& /*change*/) -> Outcome {
      return Success{202, {{"expires_at", Context::show(at)}}};
    });
  };
}

Outcome begin_session(const Change& change, const Account& account) {
  const Caller caller{.role = account.is_merchant() ? Role::vendor : Role::customer,
                      .tenant = account.tenant,
                      .account = account.id,
                      .customer = account.customer,
                      .sessions = account.sessions};
  const base::Instant expires = change.step.now() + session_lifetime;
  return ok({{"token", make_session(change.services.keys, caller, expires)},
             {"expires_at", Context::show(expires)},
             {"account", account_json(change, account)}});
}

/// Commits the try, and only then looks at the guess. It gives the hash that was guessed right.
Answer<std::string> try_pin(const Desk& desk, AccountId id, const std::string& pin,
                            const char* field) {
  auto hash = desk.change([&](Change& change) -> Answer<std::string> {
    const Registry registry = registry_of(change);
    Account account = change.step.at(registry.tables.accounts, id);
    if (account.pin.hash.empty()) return std::string();
    if (pin.empty()) return refuse(422, "REQUIRED", field, "is required");
    return take_pin_try(account.pin, registry.now()).map([&] {
      registry.put(account);
      return account.pin.hash;
    });
  });
  if (!hash || hash->empty() || is_access_pin(desk.services.keys, *hash, pin)) return hash;
  return refuse(422, "INVALID_VALUE", field, "the PIN is wrong");
}

struct PinProof {
  std::string known;  ///< The account's hash, which was guessed right. Empty if it had none.
  std::string next;
};

Answer<> take_proof(Account& account, const PinProof& proof) {
  if (account.pin.hash != proof.known) {
    return refuse(409, "CONFLICT", "pin", "it has just been changed; try again");
  }
  account.pin = {proof.next.empty() ? proof.known : proof.next};
  return {};
}

/// Only who has the code may try the PIN, so a stranger cannot lock it.
Answer<AccountId> try_sign_in_code(const Desk& desk, const AskedLogin& asked,
                                   const std::string& code) {
  AccountId account;
  const auto verdict = desk.change([&](Change& change) {
    return asked.in(change).and_then([&](const PhoneLogin& login) -> Answer<base::Result<>> {
      const Registry registry = registry_of(change);
      account = registry.claimant(login.claim(registry.persons.keys));
      const auto tried = try_code(registry, login, code);
      if (!tried) return base::fail(tried);
      return Answer<base::Result<>>(tl::in_place, *tried);
    });
  });
  if (!verdict) return base::fail(verdict);
  if (!*verdict) return base::fail(*verdict);
  return account;
}

Consultation sign_in(Call& call) {
  const Field typed = call.body.optional("pin");
  return [asked = AskedLogin(call.body),
          code = call.body.required("otp").parsed(max_field_bytes, parse_otp),
          pin = typed.is_blank() ? "" : typed.text(max_field_bytes)](
             const Desk& desk) -> Answer<Command> {
    const auto id = try_sign_in_code(desk, asked, code);
    if (!id) return base::fail(id);
    const auto known = *id ? try_pin(desk, *id, pin, "pin") : std::string();
    if (!known) return base::fail(known);
    PinProof proof{*known};
    if (proof.known.empty() && !pin.empty()) {
      const auto fit = parse_access_pin(pin);
      if (!fit) return base::fail(fit.error().code, "pin", fit.error().message);
      proof.next = hash_access_pin(desk.services.keys, pin);
    }
    return Command([asked, code, proof](Change& change) -> Outcome {
      const Registry registry = registry_of(change);
      const PhoneLogin login = *asked.in(change);
      if (const auto used = use_code(registry, login, code); !used) return base::fail(used);
      Account account = open_account(registry, login.tenant, login.kind,
                                     login.claim(registry.persons.keys), login.phone);
      if (const auto proven = take_proof(account, proof); !proven) return base::fail(proven);
      if (account.pin.hash.empty() && account.was_approved()) {
        return refuse(422, "REQUIRED", "pin", "choose a new PIN, and send it here");
      }
      registry.put(account);
      change.target = change.services.ids.format(account.id);
      return begin_session(change, account);
    });
  };
}

Consultation change_pin(Call& call) {
  return [current = call.body.optional("current_pin").text(max_field_bytes),
          next = call.body.required("pin").parsed(max_field_bytes, parse_access_pin)](
             const Desk& desk) -> Answer<Command> {
    const auto known = try_pin(desk, desk.caller.account, current, "current_pin");
    if (!known) return base::fail(known);
    return Command([proof = PinProof{*known, hash_access_pin(desk.services.keys, next)}](
                       Change& change) -> Outcome {
      Account account = own_account(change);
      if (const auto proven = take_proof(account, proof); !proven) return base::fail(proven);
      ++account.sessions;
      registry_of(change).put(account);
      return begin_session(change, account);
    });
  };
}

Command sign_out(Call& /*call*/) {
  return [](Change& change) {
    Account account = own_account(change);
    ++account.sessions;
    registry_of(change).put(account);
    return ok({});
  };
}

/// Whoever next signs in with that phone chooses the PIN, so support must know who is asking.
Command reset_pin(Call& call) {
  return [id = call.path_id<AccountId>(),
          reason = call.body.required("reason").label(wallets::max_description_bytes)](
             Change& change) -> Outcome {
    auto account = find_account(change, id);
    if (!account) return base::fail(account);
    if (account->kind == AccountKind::business) {
      return refuse(409, "CONFLICT", "kind", "a business signs in by OpenID Connect");
    }
    account->pin = {};
    ++account->sessions;
    registry_of(change).put(*account);
    change.reason = reason;
    return ok(account_json(change, *account));
  };
}

}  // namespace

void add_sign_in_routes(Router& router) {
  Route& send = router.consulted("POST", "/v1/sign-in/otp", Permission::anyone, send_sign_in_code);
  send.calls_out = true;
  for (Route* route :
       {&send, &router.consulted("POST", "/v1/sign-in", Permission::anyone, sign_in),
        &router.consulted("PUT", "/v1/account/pin", Permission::use_phone, change_pin)}) {
    route->carries_secrets = true;
  }
  router.command("POST", "/v1/sign-out", Permission::use_phone, sign_out);
  router.command("POST", "/v1/accounts/{id}/reset-pin", Permission::manage_customers, reset_pin);
}

}  // namespace admin_api::signup
