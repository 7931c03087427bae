#include "app/sandbox/maker.hpp"

#include <fmt/core.h>

#include "admin-api/chain/evm_json.hpp"
#include "app/sandbox/behaviour.hpp"
#include "app/sandbox/maker_books.hpp"
#include "base/money.hpp"
#include "chain/evm/abi.hpp"
#include "chain/rpc/client.hpp"
#include "hsm/secp256k1.hpp"

namespace app::sandbox {
namespace wallet_maker {
namespace {

using admin_api::Field;
using admin_api::JsonObject;
using admin_api::Outcome;
using chain::Address;
using chain::Word;

class Maker final : public Party {
 public:
  Maker(switching::Reactor& reactor, const MakerChain& on,
        std::unique_ptr<chain::rpc::Endpoints> endpoints, chain::rpc::Client node)
      : chain_id_(on.chain_id),
        token_(on.token),
        endpoints_(std::move(endpoints)),
        node_(std::move(node)),
        agenda_(reactor) {}

  [[nodiscard]] Address cosigner() const { return chain::address_of_key(key_.public_key); }

  Action read(std::string_view route, const Field& body) override {
    if (route == "GET /maker") return [this](const Respond& respond) { respond(state()); };
    if (route == "PUT /maker/behaviour") return read_behaviour(body);
    const std::string_view method = take_segment(route);
    if (take_segment(route) != "wallets" || take_segment(route) != std::to_string(chain_id_)) {
      return nullptr;
    }
    const auto safe = chain::parse_address(take_segment(route));
    if (!safe) return nullptr;
    if (method == "POST " && route == "cosign") return read_cosign(*safe, body);
    if (method == "GET " && route == "balance") {
      return as_it_behaves([this, safe = *safe] { return balance(safe); });
    }
    if (take_segment(route) != "holds") return nullptr;
    const auto id = chain::parse_word(route);
    return id ? read_hold(method, *safe, *id, body) : nullptr;
  }

 private:
  Outcome state() const {
    JsonObject holds;
    std::size_t released = 0;
    for (const auto& [safe, books] : books_) {
      for (const auto& [id, amount] : books.holds()) {
        holds[chain::format_word(id)] =
            JsonObject{{"wallet", chain::format_address(safe)}, {"amount", amount}};
      }
      released += books.released();
    }
    return admin_api::ok({{"cosigner", chain::format_address(cosigner())},
                          {"holds", std::move(holds)},
                          {"released", released}});
  }

  Action read_behaviour(const Field& body) {
    return [this, asked = Behaviour::read(body)](const Respond& respond) {
      behaviour_ = asked;
      respond(state());
    };
  }

  Action read_hold(std::string_view method, const Address& safe, const Word& id,
                   const Field& body) {
    if (method == "PUT ") {
      return as_it_behaves([this, safe, id, amount = body.required("amount").amount()] {
        return hold(safe, id, amount);
      });
    }
    if (method != "PATCH " && method != "DELETE ") return nullptr;
    const std::int64_t amount =
        method == "PATCH " ? body.required("amount").integer(0, base::max_amount) : 0;
    return as_it_behaves([this, safe, id, amount] {
      books_[safe].lower(id, amount);
      return admin_api::ok({});
    });
  }

  Action read_cosign(const Address& safe, const Field& body) {
    return as_it_behaves([this, safe, transaction = admin_api::read_safe_transaction(body),
                          signature = admin_api::read_evm_signature(body.required("signature"))] {
      return cosign(safe, transaction, signature);
    });
  }

  Action as_it_behaves(Act act) {
    return [this, act = std::move(act)](const Respond& respond) {
      behaviour_.play(agenda_, act, respond);
    };
  }

  /// The first word of each result, all at the latest block.
  base::Result<std::vector<Word>> ask(const std::vector<chain::rpc::Call>& calls) {
    const auto results = node_.block("latest").and_then(
        [&](const chain::rpc::Block& head) { return node_.call(calls, head.hash); });
    if (!results) return base::fail(results);
    std::vector<Word> words;
    for (const std::optional<std::string>& result : *results) {
      const auto word = chain::abi::word_at(result.value_or(""), 0);
      if (!word) return base::fail(base::ErrorCode::not_found, "", "there is no such Safe");
      words.push_back(*word);
    }
    return words;
  }

  /// It must be a Safe that both this maker and `owner` own.
  base::Result<MakerBooks::OnChain> look_at(const Address& safe, const Address& owner) {
    using chain::abi::call;
    const std::vector<chain::rpc::Call> calls{{token_, call("balanceOf(address)", {safe})},
                                              {safe, call("nonce()")},
                                              {safe, call("isOwner(address)", {cosigner()})},
                                              {safe, call("isOwner(address)", {owner})}};
    auto words = ask(calls);
    // anvil answers for its newest block from a state that it may be mining on, so a new nonce can
    // come with the balance from before it.
    if (words && std::exchange(nonces_[safe], words->at(1)) != words->at(1)) words = ask(calls);
    if (!words) return base::fail(words);
    if (words->at(2) == Word{}) {
      return base::fail(base::ErrorCode::not_found, "", "this maker does not cosign that Safe");
    }
    if (words->at(3) == Word{}) {
      return base::fail(base::ErrorCode::invalid_value, "signature",
                        "is not the holder's EIP-712 signature of this transaction");
    }
    return MakerBooks::OnChain{chain::amount_of(words->at(0)),
                               chain::number_of(words->at(1)).value_or(0)};
  }

  Outcome balance(const Address& safe) {
    const auto found = look_at(safe, cosigner());
    if (!found) return base::fail(found);
    return admin_api::ok(
        {{"available", std::max<std::int64_t>(books_[safe].available(*found), 0)}});
  }

  Outcome hold(const Address& safe, const Word& id, std::int64_t amount) {
    MakerBooks& books = books_[safe];
    if (books.is_burnt(id)) return admin_api::refuse(410, "GONE", "id", "it has been released");
    if (books.has(id)) return admin_api::ok({});
    const auto found = look_at(safe, cosigner());
    if (!found) return base::fail(found);
    const std::int64_t shortfall = behaviour_.refuse ? amount : books.hold(id, amount, *found);
    if (shortfall == 0) return admin_api::ok({});
    return admin_api::Success{422, {{"shortfall", shortfall}}};
  }

  Outcome cosign(const Address& safe, const chain::SafeTransaction& transaction,
                 const chain::Signature& holders) {
    const Word hash = safe_transaction_hash(chain_id_, safe, transaction);
    const Address holder = recover(hash, holders).value_or(Address{});
    const auto allowed = look_at(safe, holder).and_then([&](const MakerBooks::OnChain& found) {
      return books_[safe].cosign(transaction, safe, token_, found);
    });
    if (!allowed) return base::fail(allowed);
    namespace curve = hsm::secp256k1;
    const auto ours = chain::with_parity(
        hash, curve::with_low_s(curve::sign(key_.private_key, chain::bytes_of(hash))), cosigner());
    base::invariant(ours.has_value(), "a signature is its signer's");
    return admin_api::ok(admin_api::cosigned_json(hash, {holder, holders},
                                                  {cosigner(), ours.value_or(chain::Signature{})}));
  }

  const hsm::secp256k1::KeyPair key_ = hsm::secp256k1::generate();
  std::uint64_t chain_id_;
  Address token_;
  std::unique_ptr<chain::rpc::Endpoints> endpoints_;
  chain::rpc::Client node_;
  Agenda agenda_;
  Behaviour behaviour_;  ///< It can refuse every new hold, whatever the balance.
  std::map<Address, MakerBooks> books_;
  std::map<Address, Word> nonces_;
};

}  // namespace
}  // namespace wallet_maker

base::Result<OpenedMaker> open_maker(switching::Reactor& reactor, const MakerChain& on) {
  auto endpoints = std::make_unique<chain::rpc::Endpoints>("sandbox", on.chain_id,
                                                           std::vector<chain::rpc::Url>{on.rpc});
  auto node = chain::rpc::Client::create(*endpoints, {.urgent = true}, {});
  if (!node) return base::fail(node);
  auto maker =
      std::make_unique<wallet_maker::Maker>(reactor, on, std::move(endpoints), *std::move(node));
  const chain::Address cosigner = maker->cosigner();
  return OpenedMaker{std::move(maker), cosigner};
}

}  // namespace app::sandbox
