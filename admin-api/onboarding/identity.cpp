#include "onboarding/identity.hpp"

#include "admin-api/onboarding/common.hpp"
#include "onboarding/files.hpp"
#include "onboarding/sign_in.hpp"

namespace admin_api::signup {
namespace {

struct Pictures {
  IdKind kind{};
  FileId document;
  FileId selfie;
};

/// Counts an examination, and finds what there is to examine.
Answer<Pictures> begin_examination(
    const Desk& desk,
    base::FunctionRef<std::vector<base::Error>(const Account&, const Dossier&)> faults_in) {
  return desk.change([&](Change& change) -> Answer<Pictures> {
    const Registry registry = registry_of(change);
    const Account account = own_account(change);
    if (const auto open = check_signing_up(account); !open) return base::fail(open);
    const Dossier dossier = registry.dossier(account.customer);
    if (const auto faults = faults_in(account, dossier); !faults.empty()) return refuse_all(faults);
    const Dossier::Filed document = dossier.identity_card();
    return take_examination(registry, account.customer).map([&] {
      return Pictures{document.kind == FileKind::bi ? IdKind::bi : IdKind::voter_card, document.id,
                      dossier.latest({FileKind::selfie}).id};
    });
  });
}

base::Result<std::string> read_card(const Desk& desk, IdKind kind, const std::string& picture) {
  if (identify_file(picture) == FileType::pdf) {
    return base::fail(base::ErrorCode::invalid_value, "", "a PDF cannot be read; take a photo");
  }
  return read_card_text(desk.services.office.tesseract, kind, picture);
}

/// A card that cannot be read is no refusal: its holder types the facts, and goes to review.
Consultation read_identity(Call& /*call*/) {
  return [](const Desk& desk) -> Answer<Command> {
    const auto pictures = begin_examination(desk, [](const Account&, const Dossier& dossier) {
      auto faults = missing_pictures(dossier);
      std::erase_if(faults, [](const auto& fault) { return fault.field == "documents.selfie"; });
      return faults;
    });
    if (!pictures) return base::fail(pictures);
    const auto picture = load_file(desk, pictures->document);
    if (!picture) return base::fail(picture);
    const auto text = read_card(desk, pictures->kind, *picture);
    const IdFacts facts = find_id_facts(pictures->kind, text.value_or(""));
    const bool is_whole = !facts.name.empty() && !facts.birth_date.empty() && !facts.number.empty();
    const std::string advice =
        is_whole ? "" : "not all could be read; send another photo of the front, straight and near";
    const JsonObject found{{"document", pictures->kind == IdKind::bi ? "bi" : "voter_card"},
                           {"name", Context::show(facts.name)},
                           {"birth_date", Context::show(facts.birth_date)},
                           {"number", Context::show(facts.number)},
                           {"comment", Context::show(text ? advice : text.error().message)}};
    return Command([found](Change& change) {
      change.person = own_account(change).person;
      return ok(found);
    });
  };
}

Check check_reading(const base::Result<std::string>& text, const Identity& identity) {
  if (!text) {
    const bool is_missing = text.error().code == base::ErrorCode::unavailable;
    return {"document", is_missing ? Verdict::not_run : Verdict::review, text.error().message};
  }
  const auto unconfirmed = unconfirmed_facts(identity.document, *text, identity.facts);
  if (unconfirmed.empty()) return {"document", Verdict::pass};
  return {"document", Verdict::review,
          fmt::format("the card does not bear out: {}", fmt::join(unconfirmed, ", "))};
}

Answer<Examined> examine(const Desk& desk, Identity identity, bool has_pin) {
  const auto pictures =
      begin_examination(desk, [&](const Account& account, const Dossier& dossier) {
        auto faults = missing_pictures(dossier);
        if (!has_pin && account.pin.hash.empty()) {
          faults.push_back({base::ErrorCode::required, "pin", "is required"});
        }
        const auto number = parse_bi(identity.facts.number);
        if (dossier.identity_card().kind == FileKind::bi && !number) {
          faults.push_back({number.error().code, "number", number.error().message});
        }
        return faults;
      });
  if (!pictures) return base::fail(pictures);
  identity.document = pictures->kind;
  if (identity.document == IdKind::bi) identity.facts.number = *parse_bi(identity.facts.number);
  const auto card = load_file(desk, pictures->document);
  const auto selfie = card ? load_file(desk, pictures->selfie) : card;
  if (!selfie) return base::fail(selfie);
  return Examined{identity, pictures->document, pictures->selfie,
                  check_reading(read_card(desk, pictures->kind, *card), identity),
                  desk.services.office.parties->match_faces(*card, *selfie)};
}

Consultation confirm_identity(Call& call) {
  constexpr std::size_t max_number_bytes = 40;
  const auto optional = [&](const char* name,
                            base::Result<std::string> (*parse)(std::string_view)) {
    const Field field = call.body.optional(name);
    return field.is_blank() ? "" : field.parsed(max_field_bytes, parse);
  };
  const Identity identity{
      .facts = {call.body.required("name").parsed(max_field_bytes, parse_name),
                call.body.required("birth_date").parsed(max_field_bytes, parse_birth_date),
                call.body.required("number").parsed(max_number_bytes, parse_id_number)},
      .trade_name = optional("trade_name", parse_name),
      .city = optional("city", parse_name),
      .mcc = optional("mcc", parse_mcc)};
  return [identity, pin = optional("pin", parse_access_pin)](const Desk& desk) -> Answer<Command> {
    const auto examined = examine(desk, identity, !pin.empty());
    if (!examined) return base::fail(examined);
    return Command(
        [found = *examined, hash = pin.empty() ? "" : hash_access_pin(desk.services.keys, pin)](
            Change& change) -> Outcome {
          Account account = own_account(change);
          if (!hash.empty()) account.pin = {hash};
          const auto sent = submit_identity(registry_with_errands(change), account, found);
          if (!sent) return base::fail(sent);
          return ok(application_json(change, account));
        });
  };
}

}  // namespace

void add_identity_routes(Router& router) {
  constexpr Permission person = Permission::use_phone;
  router.consulted("POST", "/v1/account/identity/read", person, read_identity).slow = true;
  Route& confirm = router.consulted("POST", "/v1/account/identity", person, confirm_identity);
  confirm.slow = confirm.carries_secrets = true;
}

}  // namespace admin_api::signup
