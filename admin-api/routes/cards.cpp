#include <fmt/core.h>

#include "admin-api/page.hpp"
#include "admin-api/routes/routes.hpp"
#include "base/text.hpp"
#include "issuing/tables.hpp"
#include "wallets/wallets.hpp"

namespace admin_api {
namespace {

using issuing::Card;
using issuing::CardId;
using issuing::CardProfile;
using issuing::CardStatus;
using wallets::CustomerId;
using wallets::WalletId;

JsonObject to_json(const Context& context, const Card& card, const CardProfile& profile,
                   const issuing::Program& program) {
  const auto secrets = issuing::secrets_of(context.services.keys, profile);
  if (!secrets) throw tables::Damaged(secrets.error().text());
  return {{"id", context.show(card.id)},
          {"tenant_id", context.show(profile.tenant)},
          {"program_id", program.slug.view()},
          {"wallet_id", context.show(card.wallet)},
          {"customer_id", context.show(profile.customer)},
          {"masked_pan", profile.masked_pan},
          {"processor_id", Context::show(profile.processor_id)},
          {"holder", Context::show(secrets->holder)},
          {"expiry", fmt::format("{:04}", card.expiry)},
          {"status", name_of(card.status)},
          {"created_at", Context::show(profile.created)}};
}

JsonObject to_json(const View& view, const CardProfile& profile) {
  const auto card = view.stored.at<Card>(profile.id);
  return to_json(view, card, profile, view.stored.at<issuing::Program>(card.program));
}

JsonObject to_json(const Change& change, CardId id) {
  issuing::Tables& tables = change.services.issuing;
  const Card& card = tables.cards.at(id);
  return to_json(change, card, change.step.at(tables.card_profiles, id),
                 tables.programs.at(card.program));
}

/// Takes it as it is printed on the card, too.
std::string read_pan(const Field& field) {
  std::string digits = field.text(2 * base::Pan::max_digits);
  std::erase_if(digits, [](char c) { return c == ' ' || c == '-'; });
  if (field && !base::Pan::parse(digits)) field.refuse("must be 8 to 19 digits", "INVALID_FORMAT");
  return digits;
}

issuing::Expiry read_expiry(const Field& field) {
  const std::string text = field.text(16);
  const std::uint64_t yymm = text.size() == 4 ? base::parse_digits(text).value_or(0) : 0;
  if (field && !issuing::is_expiry(yymm)) {
    field.refuse("must be YYMM, such as \"3012\" for December 2030", "INVALID_FORMAT");
  }
  return static_cast<issuing::Expiry>(yymm);
}

std::string read_digits(const Field& field, std::size_t fewest, std::size_t most) {
  std::string digits = field.text(most);
  if (field && (!base::all_digits(digits) || digits.size() < fewest)) {
    field.refuse(fewest == most ? fmt::format("must be digits, exactly {}", most)
                                : fmt::format("must be {} to {} digits", fewest, most),
                 "INVALID_FORMAT");
  }
  return digits;
}

issuing::NewCard read_card(const Call& call) {
  const Field& body = call.body;
  const issuing::CardSecrets secrets{
      .pan = read_pan(body.required("pan")),
      .holder = body.optional("holder").label(wallets::max_name_bytes),
      .psn = read_digits(body.optional("psn"), 1, 3),
      .pvki = read_digits(body.optional("pvki"), 1, 1),
      .pvv = read_digits(body.optional("pvv"), 4, 4)};
  hsm::CardHasher hasher = call.services.keys.card_hasher();
  const auto card =
      issuing::protect_card(call.services.keys, hasher, secrets,
                            body.optional("processor_id").label(issuing::max_processor_id_bytes));
  if (!card) call.refuse(card.error());
  const auto status = body.optional("status").one_of({CardStatus::active, CardStatus::inactive});
  return {.card = card.value_or(issuing::ProtectedCard{}),
          .wallet = body.required("wallet_id").id<WalletId>(),
          .customer = body.optional("customer_id").id<CustomerId>(),
          .expiry = read_expiry(body.required("expiry")),
          .status = status.value_or(CardStatus::active)};
}

base::Result<issuing::ProgramId, Refusal> program_for(const Change& change, std::string_view slug,
                                                      base::TenantId tenant) {
  const issuing::Program* program =
      issuing::find_program(change.services.issuing, slug.empty() ? wallets::default_slug : slug);
  if (program != nullptr && program->tenant == tenant) return program->id;
  if (slug.empty()) {
    return refuse(422, "REQUIRED", "program_id", "is required outside the tenant `default`");
  }
  return not_found("program in the wallet's tenant", "program_id");
}

Command register_card(Call& call) {
  return [asked = read_card(call),
          slug = call.body.optional("program_id").slug()](Change& change) -> Outcome {
    issuing::Tables& tables = change.services.issuing;
    const wallets::Wallet* wallet = change.find(tables.wallets.wallets, asked.wallet);
    if (wallet == nullptr) return not_found("wallet", "wallet_id");
    if (asked.customer && change.find(tables.wallets.customers, asked.customer) == nullptr) {
      return not_found("customer", "customer_id");
    }
    const auto program = program_for(change, slug, wallet->tenant);
    if (!program) return base::fail(program);

    issuing::NewCard card = asked;
    card.program = *program;
    if (!card.customer) card.customer = wallet->customer;
    const auto id = issuing::add_card(tables, card, change.step);
    if (!id) return base::fail(id);
    return created(to_json(change, *id));
  };
}

/// With `from`, only a card of that status changes: unfreezing must not activate a card.
Handler<Command> set_status(CardStatus to, std::optional<CardStatus> from = {}) {
  return [=](Call& call) -> Command {
    return [=, id = call.path_id<CardId>()](Change& change) -> Outcome {
      issuing::Tables& tables = change.services.issuing;
      if (change.find(tables.card_profiles, id) == nullptr) return not_found("card");
      const CardStatus now = tables.cards.at(id).status;
      if (now == to) return ok(to_json(change, id));
      if (from && now != *from) {
        return refuse(409, "CONFLICT", "status",
                      fmt::format("the card is {}, not {}", name_of(now), name_of(*from)));
      }
      const auto set = issuing::set_card_status(tables, id, to, change.step);
      if (!set) return base::fail(set);
      return ok(to_json(change, id));
    };
  };
}

Query list_cards(Call& call) {
  using enum CardStatus;
  return
      [paging = Paging::by_tenant(call), wallet = call.query.optional("wallet_id").id<WalletId>(),
       customer = call.query.optional("customer_id").id<CustomerId>(),
       status = call.query.optional("status").one_of(
           {active, inactive, frozen, lost, stolen, closed})](const View& view) -> Outcome {
        if (wallet && !view.find<wallets::Wallet>(wallet)) return not_found("wallet", "wallet_id");
        if (customer && !view.find<wallets::Customer>(customer)) {
          return not_found("customer", "customer_id");
        }
        const Listing<CardProfile> listing(view, paging, [&](const CardProfile& profile) -> Json {
          if (customer && profile.customer != customer) return {};
          if (status && view.stored.at<Card>(profile.id).status != status) return {};
          return to_json(view, profile);
        });
        if (wallet) return listing.members<issuing::WalletCard>(wallet);
        return customer ? listing.members<issuing::CustomerCard>(customer) : listing.all();
      };
}

Query get_card(Call& call) {
  return [id = call.path_id<CardId>()](const View& view) -> Outcome {
    const auto profile = view.find<CardProfile>(id);
    if (!profile) return not_found("card");
    return ok(to_json(view, *profile));
  };
}

/// A POST, because a URL ends up in the logs of clients and proxies.
Query find_card(Call& call) {
  const Field number = call.body.optional("pan");
  const Field name = call.body.optional("processor_id");
  if (!number && !name) number.refuse("give pan or processor_id", "REQUIRED");
  if (number && name) name.refuse("give pan or processor_id, not both");
  const auto pan = base::Pan::parse(read_pan(number));
  const std::string processor_id = name.text(issuing::max_processor_id_bytes);
  hsm::CardHasher hasher = call.services.keys.card_hasher();
  return [hash = pan ? hasher.of_pan(*pan) : hasher.of_processor_id(processor_id),
          field = pan ? "pan" : "processor_id"](const View& view) -> Outcome {
    const auto entry = view.stored.find<issuing::CardIndex>(hash.digest);
    const auto profile = entry ? view.find<CardProfile>(entry->card) : std::nullopt;
    if (!profile) return not_found("card", field);
    return ok(to_json(view, *profile));
  };
}

}  // namespace

void add_card_routes(Router& router) {
  using enum CardStatus;
  using enum Permission;
  router.command("POST", "/v1/cards", register_cards, register_card);
  router.query("GET", "/v1/cards", read, list_cards);
  router.query("POST", "/v1/cards/find", read, find_card);
  router.query("GET", "/v1/cards/{id}", read, get_card);
  router.command("POST", "/v1/cards/{id}/activate", block_cards, set_status(active, inactive));
  router.command("POST", "/v1/cards/{id}/freeze", block_cards, set_status(frozen, active));
  router.command("POST", "/v1/cards/{id}/unfreeze", block_cards, set_status(active, frozen));
  router.command("POST", "/v1/cards/{id}/report-lost", block_cards, set_status(lost));
  router.command("POST", "/v1/cards/{id}/report-stolen", block_cards, set_status(stolen));
  router.command("POST", "/v1/cards/{id}/close", block_cards, set_status(closed));
}

}  // namespace admin_api
