#include "chain/funding/enrolment.hpp"

#include "chain/funding/books.hpp"
#include "chain/funding/orders.hpp"
#include "chain/funding/purse.hpp"

namespace chain {
namespace {

using base::ErrorCode;

base::Result<Challenge> challenge_met(Tables& tables, const Enrolment& enrolment,
                                      tables::Step& step) {
  const Challenge* challenge = step.find(tables.challenges, {enrolment.card});
  if (challenge == nullptr || challenge->message != enrolment.message ||
      challenge->expires <= step.now()) {
    return base::fail(ErrorCode::conflict, "signature",
                      "the card has no challenge that is still good; ask for a new one");
  }
  if (challenge->address == enrolment.signer) return *challenge;
  return base::fail(ErrorCode::invalid_value, "signature",
                    "it is not that address's signature of the card's last challenge");
}

base::Result<> check_wallet(Tables& tables, const ledger::Account& wallet) {
  const auto unfit = [](std::string why) {
    return base::fail(ErrorCode::conflict, "wallet_id", std::move(why));
  };
  if (wallet.state != ledger::AccountState::open) return unfit("the wallet is blocked or closed");
  if (tables.rates.find(wallet.currency) == nullptr) {
    return unfit("there is no rate for " + currency_code(wallet.currency) + " yet");
  }
  if (wallet.is_mirror) {
    if (tables.purses.at({wallet.id}).sources.size() < Purse::max_sources) return {};
    return unfit(fmt::format("a wallet may have had {} sources", Purse::max_sources));
  }
  // A transaction from before could still be reversed, and would have no claim.
  if (wallet.posted == 0 && wallet.held == 0 && !wallet.last_posting) return {};
  return unfit("the card's wallet has had money of its own; give the card a new wallet");
}

base::Result<> check_address(const Tables& tables, const Challenge& proved, Strategy strategy) {
  const SourcesAt* entry = tables.addresses.find({proved.chain, proved.address});
  if (strategy != Strategy::escrow || entry == nullptr ||
      entry->sources.size() < SourcesAt::max_sources) {
    return {};
  }
  return base::fail(ErrorCode::limit_exceeded, "address",
                    fmt::format("an address may be enrolled {} times", SourcesAt::max_sources));
}

void add_to_purse(Tables& tables, const Source& source, tables::Step& step) {
  ledger::Account wallet = tables.ledger.accounts.at(source.wallet);
  Purse purse = wallet.is_mirror ? tables.purses.at({wallet.id}) : Purse{{wallet.id}};
  purse.sources.push_back(source.id);
  if (source.is_open) purse.source = source.id;
  step.put(tables.purses, purse);
  if (!std::exchange(wallet.is_mirror, true)) step.put(tables.ledger.accounts, wallet);
}

void open_escrow(Tables& tables, Source source, const Address& payer, tables::Step& step) {
  const SourcesAt* known = tables.addresses.find({source.chain, payer});
  SourcesAt entry = known != nullptr ? *known : SourcesAt{{source.chain, payer}};
  if (known != nullptr) {
    source.eldest = known->sources.front();
    step.put(tables.sources, source);
  }
  entry.sources.push_back(source.id);
  step.put(tables.addresses, entry);
  give_notice(tables, {.source = source.id, .type = NoticeType::opened}, step);
  square(tables, source.wallet, Arrears::collect, step);
}

}  // namespace

base::Result<Challenge> offer_challenge(Tables& tables, issuing::CardId card,
                                        std::string_view card_name, ChainId id,
                                        const Address& address, std::string_view nonce,
                                        tables::Step& step) {
  const Chain& chain = tables.chains.at(id);
  if (!chain.is_deployed()) {
    return base::fail(ErrorCode::conflict, "chain", "its contracts have not been deployed");
  }
  // It is also the signer of a signature that is nobody's.
  if (address == Address{}) {
    return base::fail(ErrorCode::invalid_value, "address", "must not be the zero address");
  }
  Challenge challenge{{card}, id, address, {}, step.now() + challenge_lifetime};
  challenge.message = fmt::format(
      "Link this address to a payment card.\n\nCard: {}\nAddress: {}\nChain ID: {}\n"
      "Issuer: {}\nEscrow: {}\nNonce: {}\nExpires: {}",
      card_name, format_address(address), chain.chain_id, format_address(chain.contracts.issuer),
      format_address(chain.contracts.escrow), nonce, base::format_instant(challenge.expires));
  step.put(tables.challenges, challenge);
  return challenge;
}

base::Result<SourceId> enrol(Tables& tables, const Enrolment& enrolment, tables::Step& step) {
  const ledger::Account wallet =
      tables.ledger.accounts.at(account_of(tables.issuing.cards.at(enrolment.card).wallet));
  const auto proved = challenge_met(tables, enrolment, step);
  if (!proved) return base::fail(proved);
  const auto fit = check_wallet(tables, wallet).and_then([&] {
    return check_address(tables, *proved, enrolment.strategy);
  });
  if (!fit) return base::fail(fit);

  const Source source{.id = step.next_id(tables.sources),
                      .chain = proved->chain,
                      .wallet = wallet.id,
                      .strategy = enrolment.strategy,
                      .cap = enrolment.cap,
                      .epoch = tables.chains.at(proved->chain).epoch,
                      .is_open = enrolment.strategy == Strategy::escrow};
  step.erase(tables.challenges, proved->id);
  step.put(tables.sources, source);
  step.put(tables.profiles, SourceProfile{.id = {source.id},
                                          .tenant = wallet.tenant,
                                          .card = enrolment.card,
                                          .holder = proved->address,
                                          .address = source.is_open ? proved->address : Address{},
                                          .cosigner = enrolment.cosigner,
                                          .maker = enrolment.maker,
                                          .session_key = enrolment.session_key,
                                          .created = step.now()});
  add_to_purse(tables, source, step);
  if (source.is_open) {
    open_escrow(tables, source, proved->address, step);
  } else {
    place_order(tables, {.source = source.id, .kind = OrderKind::open}, step);
  }
  return source.id;
}

}  // namespace chain
