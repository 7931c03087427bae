#include "tests/simulation/cast.hpp"

#include "acquiring/days.hpp"
#include "acquiring/terminals.hpp"
#include "chain/funding/chains.hpp"
#include "chain/funding/enrolment.hpp"
#include "chain/funding/sending.hpp"
#include "chain/funding/tables.hpp"
#include "onboarding/accounts.hpp"
#include "store/failure.hpp"

namespace simulation {
namespace {

issuing::CardId card_id_of(app::Schema& schema, Card card) {
  return find_card(schema.issuing, fingerprint_of(card))->id;
}

void add_cards(app::Schema& schema, Cast& cast, tables::Step& step) {
  const issuing::Program program = *find_program(schema.issuing, "default");
  cast.tenant = program.tenant;
  for (Card card = 0; card < unknown_card; ++card) {
    ledger::AccountId& account = cast.accounts.at(card_accounts[card]);
    if (!account)
      account =
          account_of(open_wallet(schema.wallets, {cast.tenant, mzn(0).currency}, step).value());
    add_card(schema.issuing, {{fingerprint_of(card)}, program.id, {account.number}, {}, 4912}, step)
        .value();
  }
}

void open_shop(app::Schema& schema, const hsm::PersonKeys& persons, Cast& cast,
               tables::Step& step) {
  const onboarding::Registry registry{*schema.onboarding, persons, step};
  onboarding::Account account =
      open_account(registry, cast.tenant, onboarding::AccountKind::business, {1}, "");
  onboarding::Application application;
  const wallets::VerificationLevel with_no_limit = onboarding::level_of_companies + 1;
  store::or_throw(
      activate(registry, account, application, {onboarding::Verifier::tenant, {}, with_no_limit}));
  const acquiring::Merchant shop = open_merchant(*schema.acquiring, account.id, step).value();
  cast.shop = shop.customer();
  cast.accounts[shop_wallet] = account_of(shop.wallet);
  cast.accounts[takings] = shop.takings;

  // Messages reach the writer with their MACs checked, so the key needs only a name.
  step.put(schema.keys.keys, hsm::Key{"base", hsm::KeyUsage::bdk, {{.number = 1}}});
  const acquiring::Terminal terminal{.keys = {.base_key = "base", .serial = "1"},
                                     .tip_percent = acquiring::Terminal::usual_tip_percent};
  cast.terminal = add_terminal(*schema.acquiring, persons, shop, terminal, step).value().id;
  register_link(*schema.acquiring,
                {.id = {cast.other_issuer}, .institution = "other", .is_issuer = true}, step);
}

void deploy_chain(app::Schema& schema, Cast& cast, tables::Step& step) {
  using std::chrono::days;
  chain::Tables& tables = *schema.chain;
  cast.chain = register_chain(schema, step);
  order_deployment(tables, cast.chain, {.delay_seconds = 45 * 86'400}, step);
  note_deployed(tables, {1}, {.issuer = {9}}, {}, step);
  rewind(tables, cast.chain, {0, {1}}, step);
  const chain::Rate rate{1'000'000'000'000 / tokens_per_centavo};
  step.put(tables.rates,
           chain::TokenRate{mzn(0).currency, rate, step.now(), step.now() + days(366)});
  const auto enrol_card = [&](Card card, chain::Strategy strategy) {
    const issuing::CardId id = card_id_of(schema, card);
    const auto proof = offer_challenge(tables, id, "card", cast.chain, holders_address, "1", step);
    return enrol(tables, {id, strategy, proof.value().message, holders_address}, step).value();
  };
  cast.vault = enrol_card(vault_card, chain::Strategy::prepaid);
  enrol_card(escrow_card, chain::Strategy::escrow);
}

}  // namespace

hsm::Fingerprint fingerprint_of(Card card) { return {{1}, {static_cast<char>(card + 1)}}; }

std::uint64_t digits_of(Instant time) { return std::stoull(base::format_stamp(time).substr(2)); }

chain::ChainId register_chain(app::Schema& schema, tables::Step& step) {
  const chain::Policy policy{.max_head_age = std::chrono::hours(2)};
  return register_chain(*schema.chain, {"local", 1, {8}, {7}, policy, 1}, step).value();
}

Cast set_up(app::Schema& schema, const hsm::PersonKeys& persons, tables::Step& step) {
  store::or_throw(create_defaults(schema.issuing, step));
  Cast cast{.processor = register_source(schema.issuing, "processor", step),
            .terminals = register_source(schema.issuing, "terminals", step),
            .other_issuer = register_source(schema.issuing, "other", step)};
  add_cards(schema, cast, step);
  open_shop(schema, persons, cast, step);
  deploy_chain(schema, cast, step);
  return cast;
}

}  // namespace simulation
