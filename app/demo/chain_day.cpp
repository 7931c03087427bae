#include "app/demo/chain_day.hpp"

#include <fmt/core.h>

#include <thread>

#include "app/chain/commands.hpp"
#include "app/chain/words.hpp"
#include "app/demo/evening.hpp"
#include "base/log.hpp"
#include "base/money.hpp"
#include "base/pan.hpp"

namespace app {
namespace chain_day {
namespace {

using boost::json::array;
using boost::json::object;
using boost::json::value;
using chain_words::number;
using chain_words::usdc;
using iso8583::Message;

constexpr std::int64_t one_usdc = 1'000'000;
constexpr std::int64_t centavos_per_usdc = 6391;
constexpr std::string_view chain_path = "/v1/chains/local";

constexpr SampleCard prepaid{demo_pan, "Prepaid card"};
constexpr SampleCard escrow{travel_pan, "Escrow card"};
constexpr SampleCard cosigned{"4000000000000044", "Safe card"};
constexpr SampleCard makers{"4000000000000051", "Maker card"};

std::string meticais(std::int64_t centavos) {
  return base::format_money({centavos, base::Currency::mzn});
}

/// Like its narrator, it does nothing more after a failure, and then gives null for any value.
class Play {
 public:
  Play(Narrator& day, Processor& processor, ChainStage& stage, const ApiSettings& server)
      : day_(day), processor_(processor), stage_(stage), server_(server) {}

  void run() {
    deploy();
    day_.show_cards_by([this](std::string_view pan) { show(pan); });
    day_.load_cards(std::array{prepaid, escrow, cosigned, makers});
    play_prepaid();
    play_escrow();
    play_cosigner();
    play_maker();
    play_clearing();
    play_offramp();
  }

 private:
  struct Holder {
    std::string wallet;
    value source;

    [[nodiscard]] std::string address() const { return text_at(source, "/address"); }
  };

  void deploy() {
    day_.say(
        fmt::format("A local chain at {} has a test USDC and Safe's contracts.", stage_.rpc()));
    base::log::set_level(base::log::Level::error);  // Each new key would warn of its gas.
    const value keys = send("POST", fmt::format("{}/keys", chain_path), {});
    for (const char* key : {"/hold", "/settlement"}) {
      day_.arrange([&](ApiClient& /*api*/) { return stage_.give_gas(text_at(keys, key)); });
    }
    day_.run("Holdfast's keys are given gas, and `holdfast chain deploy` runs.", "",
             [](ApiClient& api, const Streams& streams) { return chain_deploy({}, api, streams); });
    base::log::set_level(base::log::Level::warning);
    contracts_ = get(chain_path);
    send("PUT", "/v1/token-rates/MZN",
         {{"price", "63.91"}, {"spread_bps", 100}, {"valid_seconds", 86'400}});
    day_.say("\nOne USDC costs MZN 63.91, and holders pay a spread of 1%.\n");
  }

  void play_prepaid() {
    day_.say("\n1. PREPAID. The holder signs a challenge, and gets a vault for this card alone.");
    const Holder holder = enrol(prepaid, {{"strategy", "prepaid"}});
    deposit(prepaid, holder);
    buy("A shop asks for MZN 1250.00. That is decided from memory, with no transaction.", prepaid,
        125'000);
    day_.tell("Another asks for MZN 6000.00.", processor_.request("0100", prepaid.pan, 600'000),
              "51");
    show_shortfall();
    day_.say("\nOnce the deposit is final, the holder takes USDC 30 back.");
    await("/v1/events?type=funding.deposit", "/data/0/data/amount", 100 * one_usdc);
    send("POST", funding_path(prepaid.pan) + "/withdrawals", {{"amount", 30 * one_usdc}});
    settle();
    show(prepaid.pan);
  }

  void play_escrow() {
    day_.say(
        "\n2. ESCROW. The USDC stays in an ordinary wallet, which sets an allowance and a cap.");
    const Holder holder = enrol(escrow, {{"strategy", "escrow"}});
    wallet(holder, "approve", {500 * one_usdc});
    wallet(holder, "setCap", {holder.source, 500 * one_usdc});
    show(escrow.pan);
    buy("A shop asks for MZN 2000.00. The answer waits until the money is in escrow.", escrow,
        200'000);
    const Message mistake = day_.tell("A cashier rings up MZN 300.00 by mistake.",
                                      processor_.request("0100", escrow.pan, 30'000));
    day_.tell("The terminal reverses it.", processor_.follow_up("0420", mistake));
    settle();
    day_.say("Once the hold is final, its USDC goes back.");
    show(escrow.pan);
    wallet(holder, "transfer", {elsewhere, 60 * one_usdc});
    day_.tell("The holder sends USDC 60 elsewhere, and at once tries to spend MZN 2000.00 of it.",
              processor_.request("0100", escrow.pan, 200'000), "51");
    show_shortfall();
  }

  void play_cosigner() {
    day_.say("\n3. COSIGNER. The holder gets a new Safe, of which Holdfast is the second owner.");
    const Holder holder = enrol(cosigned, {{"strategy", "cosigner"}, {"cap", 1000 * one_usdc}});
    deposit(cosigned, holder);
    buy("A shop asks for MZN 4000.00. The hold needs no transaction.", cosigned, 400'000);
    const auto payment = [&](std::int64_t amount) {
      return array{card_handle(cosigned), holder.address(),
                   wallet(holder, "payment", {elsewhere, amount * one_usdc})};
    };
    day_.say("\nOnce the deposit is final, the holder asks us to cosign a transfer of USDC 90.");
    await("/v1/events?type=funding.deposit", "/data/1/data/amount", 100 * one_usdc);
    day_.arrange([&, arguments = payment(90)](ApiClient& /*api*/) -> base::Result<> {
      const auto refused = stage_.ask_wallet(holder.wallet, "cosign", arguments);
      if (refused) return base::fail(base::ErrorCode::invalid_value, "cosign", "it was signed");
      if (refused.error().code != base::ErrorCode::forbidden) return base::fail(refused);
      day_.say("  refused: " + refused.error().message);
      return {};
    });
    day_.say("\nA transfer of USDC 20 leaves the hold covered, so it is signed, and runs.");
    wallet(holder, "execute", array(1, wallet(holder, "cosign", payment(20))));
    await(funding_path(cosigned.pan), "/source/balance", 80 * one_usdc);
    await(funding_path(cosigned.pan), "/source/cosigned", 0);
    show(cosigned.pan);
  }

  void play_maker() {
    day_.say("\n   The same, where the wallet's maker is the cosigner. The sandbox plays it.");
    const Holder holder = enrol(
        makers,
        {{"strategy", "cosigner"}, {"cap", 1000 * one_usdc}, {"maker", ChainStage::maker_name}});
    deposit(makers, holder);
    buy("A shop asks for MZN 750.00. The answer waits until the maker confirms its hold.", makers,
        75'000);
  }

  void play_clearing() {
    clear_sales(day_, "In the evening the network's clearing file comes.");
    settle();
    day_.say("\nEach purchase is collected at the rate of its hold, and goes to the offramp.");
    day_.show_all_balances();
    if (holders_.empty()) return;
    const value tokens = wallet(holders_.begin()->second, "balance", {stage_.offramp()});
    day_.say("  the offramp has " + usdc(number(tokens, "")));
  }

  void play_offramp() {
    const std::int64_t tokens =
        number(get(fmt::format("{}/report", chain_path)), "/at_offramp/0/token_amount");
    const std::int64_t paid = tokens * centavos_per_usdc / one_usdc;
    const value payment = send("POST", fmt::format("{}/offramp-payments", chain_path),
                               {{"currency", "MZN"}, {"token_amount", tokens}, {"amount", paid}});
    const std::string reference = text_at(payment, "/reference");
    day_.say(
        fmt::format("\nThe offramp sells that for {}, of which {} is the spread.\n"
                    "It pays the card float, under the reference {}.",
                    meticais(paid), meticais(number(payment, "/gain")), reference));
    pay_net(day_, {reference, paid});
    day_.say(fmt::format(
        "  the offramp's payment: {}",
        text_at(get(fmt::format("{}/offramp-payments", chain_path)), "/data/0/status")));
    day_.run("`holdfast chain report` holds the chain against the ledger.", "",
             [](ApiClient& api, const Streams& streams) { return chain_report({}, api, streams); });
    close_day(day_);
  }

  /// A new wallet with USDC 100.
  Holder enrol(const SampleCard& card, object terms) {
    Holder& holder = holders_[card.pan];
    day_.arrange([&](ApiClient& /*api*/) {
      return stage_.new_wallet(text_at(contracts_, "/contracts/issuer"))
          .and_then([&](const std::string& address) {
            holder.wallet = address;
            return stage_.give_gas(address);
          })
          .and_then([&] { return stage_.mint(holder.wallet, 100 * one_usdc); });
    });
    holder.source =
        wallet(holder, "enrol", {card_handle(card), ChainStage::chain_name, std::move(terms)});
    return holder;
  }

  void deposit(const SampleCard& card, const Holder& holder) {
    day_.say(fmt::format("   The holder sends USDC 100 to it, at {}.", holder.address()));
    wallet(holder, "transfer", {holder.address(), 100 * one_usdc});
    await(funding_path(card.pan), "/source/spendable", 100 * one_usdc);
    show(card.pan);
  }

  void buy(std::string_view story, const SampleCard& card, std::int64_t centavos) {
    day_.will_clear(day_.tell(story, processor_.request("0100", card.pan, centavos)), centavos);
  }

  /// The balances are the chain's own, as the holder's wallet reads them.
  void show(std::string_view pan) {
    const auto found = holders_.find(pan);
    if (found == holders_.end()) return;
    const Holder& holder = found->second;
    const auto balance = [&](const std::string& address) {
      return usdc(number(wallet(holder, "balance", {address}), ""));
    };
    const value mirror = get("/v1/wallets/" + day_.id_of(pan, "wallet_id"));
    const std::string strategy = text_at(holder.source, "/strategy");
    const bool is_escrow = strategy == "escrow";
    day_.say(fmt::format(
        "  card {}: held {}; {} {}, own wallet {}", base::mask_pan(pan),
        meticais(number(mirror, "/held")),
        is_escrow               ? "in escrow"
        : strategy == "prepaid" ? "vault"
                                : "Safe",
        balance(is_escrow ? text_at(contracts_, "/contracts/escrow") : holder.address()),
        balance(holder.wallet)));
  }

  void show_shortfall() {
    const array events = chain_words::items(get("/v1/events?type=funding.shortfall"), "/data");
    day_.say(fmt::format("  the event funding.shortfall tells the wallet to find {} more",
                         usdc(events.empty() ? 0 : number(events.back(), "/data/amount"))));
  }

  void settle() { await(chain_path, "/open_orders", 0); }

  void await(std::string_view path, std::string_view pointer, std::int64_t wanted) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
    while (number(get(path), pointer) != wanted && day_.outcome()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      if (std::chrono::steady_clock::now() < deadline) continue;
      day_.arrange([&](ApiClient& /*api*/) -> base::Result<> {
        return base::fail(base::ErrorCode::unavailable, std::string(path),
                          fmt::format("{} did not become {}", pointer, wanted));
      });
    }
  }

  value result_of(const std::function<base::Result<value>(ApiClient&)>& step) {
    value result;
    day_.arrange(
        [&](ApiClient& api) { return step(api).map([&](const value& it) { result = it; }); });
    return result;
  }

  value get(std::string_view path) {
    return result_of([&](ApiClient& api) -> base::Result<value> { return api.get(path); });
  }

  value send(std::string_view method, std::string_view path, const object& body) {
    return result_of([&](ApiClient& api) -> base::Result<value> {
      return api.send(method, path, body, fmt::format("demo-{}", ++requests_));
    });
  }

  value wallet(const Holder& holder, std::string_view method, const array& arguments) {
    return result_of(
        [&](ApiClient& /*api*/) { return stage_.ask_wallet(holder.wallet, method, arguments); });
  }

  std::string funding_path(std::string_view pan) {
    return "/v1/cards/" + day_.id_of(pan, "card_id") + "/funding";
  }

  object card_handle(const SampleCard& card) {
    return {
        {"url", server_.url}, {"token", server_.token}, {"id", day_.id_of(card.pan, "card_id")}};
  }

  static constexpr std::string_view elsewhere = "0x000000000000000000000000000000000000dEaD";

  Narrator& day_;
  Processor& processor_;
  ChainStage& stage_;
  const ApiSettings& server_;
  value contracts_;
  std::map<std::string_view, Holder> holders_;  ///< By card number.
  int requests_ = 0;
};

}  // namespace
}  // namespace chain_day

base::Result<> play_chain_day(ApiClient& api, const net::Endpoint& link, ChainStage& stage,
                              std::ostream& out) {
  auto processor = Processor::connect(link);
  if (!processor) return base::fail(processor);
  Narrator day(api, *processor, out);
  chain_day::Play(day, *processor, stage, api.settings()).run();
  return day.outcome();
}

}  // namespace app
