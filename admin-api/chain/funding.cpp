#include "admin-api/chain/evm_json.hpp"
#include "admin-api/chain/funding_json.hpp"
#include "admin-api/chain/routes.hpp"
#include "admin-api/routes/card_json.hpp"
#include "base/text.hpp"
#include "chain/funding/chains.hpp"
#include "chain/funding/cosigning.hpp"
#include "chain/funding/enrolment.hpp"
#include "chain/funding/requests.hpp"
#include "chain/funding/tables.hpp"
#include "chain/run/runner.hpp"
#include "hsm/session_key.hpp"

// What a holder's app asks for.
namespace admin_api {
namespace card_funding {
namespace {

using chain::Strategy;
using issuing::CardId;
using Prepared = base::Result<Command, Refusal>;

/// Empty also for another tenant's.
std::optional<issuing::Card> find_card(const View& view, CardId id) {
  if (!view.find<issuing::CardProfile>(id)) return std::nullopt;
  return view.stored.at<issuing::Card>(id);
}

/// One of a card's sources: the one that is named, or else the newest that fits.
struct Wanted {
  explicit Wanted(const Call& call)
      : card(call.path_id<CardId>()),
        named(call.body.optional("source_id").id<chain::SourceId>()) {}

  [[nodiscard]] base::Result<chain::Source, Refusal> find(const View& view,
                                                          std::initializer_list<Strategy> fitting,
                                                          std::string_view what) const {
    const auto found = find_card(view, card);
    if (!found) return not_found("card");
    const auto purse = view.stored.find<chain::Purse>({account_of(found->wallet)});
    const std::vector<chain::SourceId> ids = purse.value_or(chain::Purse{}).sources;
    for (auto id = ids.rbegin(); id != ids.rend(); ++id) {
      const auto source = view.stored.at<chain::Source>(*id);
      if ((!named || *id == named) && std::ranges::count(fitting, source.strategy) > 0) {
        return source;
      }
    }
    return refuse(409, "CONFLICT", named ? "source_id" : "id",
                  fmt::format("the card has no {}{}", named ? "such " : "", what));
  }

  CardId card;
  chain::SourceId named;
};

chain::SessionKey new_session_key(const Services& services) {
  const hsm::SessionKey key = hsm::make_session_key(services.keys);
  return {key.sealed, chain::address_of_key(key.public_key)};
}

Query get(Call& call) {
  return [id = call.path_id<CardId>()](const View& view) -> Outcome {
    const auto card = find_card(view, id);
    if (!card) return not_found("card");
    return ok(funding_json(view, *card));
  };
}

Preparation challenge(Call& call) {
  return [id = call.path_id<CardId>(), name = call.body.required("chain").slug(),
          address = read_evm_address(call.body.required("address"))](const View& view) -> Prepared {
    if (!find_card(view, id)) return not_found("card");
    const auto on = chain::find_chain(view.stored, name);
    if (!on) return refuse(422, "INVALID_VALUE", "chain", "there is no such chain");
    return [id, address, on = on->id,
            nonce = base::to_hex(hsm::random_bytes(16))](Change& change) -> Outcome {
      const Services& all = change.services;
      if (change.find(all.issuing.card_profiles, id) == nullptr) return not_found("card");
      const auto made =
          offer_challenge(all.chains, id, all.ids.format(id), on, address, nonce, change.step);
      if (!made) return base::fail(made);
      return ok({{"message", made->message}, {"expires_at", Context::show(made->expires)}});
    };
  };
}

chain::Enrolment read_enrolment(const Call& call) {
  using enum Strategy;
  const auto strategy = call.body.required("strategy").one_of({prepaid, escrow, cosigner});
  const Field cap = strategy == cosigner ? call.body.required("cap") : call.body.optional("cap");
  const Field makers_name = call.body.optional("maker");
  for (const Field& field : {cap, makers_name}) {
    if (field && strategy && strategy != cosigner)
      field.refuse("is only for the cosigner strategy");
  }
  return {.card = call.path_id<CardId>(),
          .strategy = makers_name ? maker : strategy.value_or(none),
          .cap = cap.amount(),
          .maker = makers_name.slug()};
}

base::Result<chain::Address, Refusal> cosigner_for(const View& view, const chain::Enrolment& asked,
                                                   chain::ChainId on) {
  if (asked.strategy == Strategy::maker) {
    const chain::MakerSettings* maker = view.services.runner.settings().find_maker(asked.maker);
    if (maker == nullptr) return refuse(422, "INVALID_VALUE", "maker", "there is no such maker");
    return maker->cosigner;
  }
  const auto keys = chain::key_addresses(view.stored, view.stored.at<chain::Chain>(on).name);
  if (keys.cosigner) return *keys.cosigner;
  return refuse(409, "CONFLICT", "strategy", "the chain has no cosigner key");
}

Command enrol_proved(chain::Enrolment proved) {
  return [proved = std::move(proved)](Change& change) -> Outcome {
    issuing::Tables& cards = change.services.issuing;
    if (change.find(cards.card_profiles, proved.card) == nullptr) return not_found("card");
    if (const auto open = check_not_final(cards.cards.at(proved.card)); !open) {
      return base::fail(open);
    }
    const auto source = chain::enrol(change.services.chains, proved, change.step);
    if (!source) return base::fail(source);
    return created(source_json(change, *source));
  };
}

Preparation enrol(Call& call) {
  return [asked = read_enrolment(call),
          signature =
              read_evm_signature(call.body.required("signature"))](const View& view) -> Prepared {
    if (!find_card(view, asked.card)) return not_found("card");
    const auto offered = view.stored.find<chain::Challenge>({asked.card});
    if (!offered) {
      return refuse(409, "CONFLICT", "signature", "the card has no challenge: ask for a new one");
    }
    chain::Enrolment proved = asked;
    proved.message = offered->message;
    proved.signer =
        recover(chain::personal_message_hash(proved.message), signature).value_or(chain::Address{});
    if (asked.strategy == Strategy::cosigner || asked.strategy == Strategy::maker) {
      const auto cosigner = cosigner_for(view, asked, offered->chain);
      if (!cosigner) return base::fail(cosigner);
      proved.cosigner = *cosigner;
      proved.session_key = new_session_key(view.services);
    }
    return enrol_proved(std::move(proved));
  };
}

/// The card was the caller's in the preparation, and never changes its tenant.
void note_subject(Change& change, CardId card) {
  std::ignore = change.find(change.services.issuing.card_profiles, card);
}

Preparation withdraw(Call& call) {
  return [wanted = Wanted(call),
          amount = call.body.required("amount").amount()](const View& view) -> Prepared {
    const auto source = wanted.find(view, {Strategy::prepaid}, "prepaid source");
    if (!source) return base::fail(source);
    return [wanted, amount, id = source->id](Change& change) -> Outcome {
      note_subject(change, wanted.card);
      const auto order = chain::withdraw(change.services.chains, id, amount, change.step);
      if (!order) return base::fail(order);
      return created(chain_order_json(change, *order));
    };
  };
}

/// Our signature is made first, and leaves only in the reply of the step that reserves its amount.
Preparation cosign(Call& call) {
  return [wanted = Wanted(call), transaction = read_safe_transaction(call.body),
          signature =
              read_evm_signature(call.body.required("signature"))](const View& view) -> Prepared {
    const auto source = wanted.find(view, {Strategy::cosigner}, "Safe that we cosign");
    if (!source) return base::fail(source);
    if (!source->is_open) return refuse(409, "CONFLICT", "id", "its Safe is not open yet");
    const auto profile = view.stored.at<chain::SourceProfile>({source->id});
    const auto on = view.stored.at<chain::Chain>(source->chain);
    const chain::Word hash = safe_transaction_hash(on.chain_id, profile.address, transaction);
    if (recover(hash, signature) != profile.holder) {
      return refuse(422, "INVALID_VALUE", "signature",
                    "is not the holder's EIP-712 signature of this transaction");
    }
    const auto ours = view.services.runner.sign_as_cosigner(on.name, profile.cosigner,
                                                            profile.address, transaction);
    if (!ours) return hsm_refusal(ours.error());
    return [wanted, transaction, id = source->id,
            reply = cosigned_json(hash, {profile.holder, signature}, {profile.cosigner, *ours})](
               Change& change) -> Outcome {
      note_subject(change, wanted.card);
      const auto allowed = chain::cosign(change.services.chains, id, transaction, change.step);
      if (!allowed) return base::fail(allowed);
      return ok(reply);
    };
  };
}

Preparation renew_session_key(Call& call) {
  return [wanted = Wanted(call)](const View& view) -> Prepared {
    const auto source = wanted.find(view, {Strategy::cosigner, Strategy::maker}, "Safe");
    if (!source) return base::fail(source);
    return
        [wanted, id = source->id, key = new_session_key(view.services)](Change& change) -> Outcome {
          note_subject(change, wanted.card);
          const auto offered = offer_session_key(change.services.chains, id, key, change.step);
          if (!offered) return base::fail(offered);
          return ok(source_json(change, id));
        };
  };
}

Preparation collect(Call& call) {
  return [id = call.path_id<CardId>()](const View& view) -> Prepared {
    if (!find_card(view, id)) return not_found("card");
    const ledger::AccountId wallet = account_of(view.stored.at<issuing::Card>(id).wallet);
    if (!view.stored.at<ledger::Account>(wallet).is_mirror) {
      return refuse(409, "CONFLICT", "id", "the card is not funded from a chain");
    }
    return
        [id, wallet, postponed = chain::postponed_orders(view.stored, wallet, base::wall_clock())](
            Change& change) -> Outcome {
          note_subject(change, id);
          collect_debt(change.services.chains, wallet, postponed, change.step);
          return ok(funding_json(change, change.services.issuing.cards.at(id)));
        };
  };
}

}  // namespace
}  // namespace card_funding

void add_card_funding_routes(Router& router) {
  using enum Permission;
  namespace own = card_funding;
  router.query("GET", "/v1/cards/{id}/funding", read, own::get);
  router.prepared("POST", "/v1/cards/{id}/funding", move_money, own::enrol);
  router.prepared("POST", "/v1/cards/{id}/funding/challenge", move_money, own::challenge);
  router.prepared("POST", "/v1/cards/{id}/funding/cosign", move_money, own::cosign);
  router.prepared("POST", "/v1/cards/{id}/funding/session-key", move_money, own::renew_session_key);
  router.prepared("POST", "/v1/cards/{id}/funding/withdrawals", move_money, own::withdraw)
      .needs_key = true;
  router.prepared("POST", "/v1/cards/{id}/funding/collect", move_money, own::collect).needs_key =
      true;
}

}  // namespace admin_api
