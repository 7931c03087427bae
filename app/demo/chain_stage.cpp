#include "app/demo/chain_stage.hpp"

#include <fmt/ostream.h>

#include <boost/json/serialize.hpp>
#include <fstream>

#include "app/config.hpp"
#include "app/replies.hpp"
#include "chain/evm/abi.hpp"
#include "chain/rpc/replies.hpp"
#include "hsm/keyring.hpp"
#include "net/http_client.hpp"

namespace app {

base::Result<std::unique_ptr<ChainStage>> ChainStage::start(const std::filesystem::path& contracts,
                                                            std::uint16_t control,
                                                            std::uint16_t bank) {
  std::unique_ptr<ChainStage> stage(new ChainStage);
  if (const auto started = stage->start_chain(contracts); !started) return base::fail(started);
  stage->maker_address_ = fmt::format("127.0.0.1:{}", control);
  auto sandbox = Sandbox::start({.control = stage->maker_address_,
                                 .bank = fmt::format("127.0.0.1:{}", bank),
                                 .rpc = stage->rpc(),
                                 .chain_id = count_in(stage->settings_, "chain_id"),
                                 .token = text_at(stage->settings_, "/token")});
  if (!sandbox) return base::fail(sandbox);
  stage->sandbox_ = *std::move(sandbox);
  return stage;
}

base::Result<> ChainStage::start_chain(const std::filesystem::path& contracts) {
  std::error_code unreadable;
  if (!exists(contracts / "node_modules", unreadable)) {
    return base::fail(base::ErrorCode::not_found, contracts.string(),
                      "the local chain is not installed here; run scripts/demo --chain in a "
                      "checkout, or name its contracts folder with --contracts");
  }
  auto node = Child::start({"node", contracts / "tools/local-chain.js"});
  if (!node) return base::fail(node);
  chain_ = *std::move(node);
  auto viem = Child::start({"node", contracts / "test/remote.js"});
  if (!viem) return base::fail(viem);
  viem_ = *std::move(viem);
  return chain_->read_line().map(
      [&](const std::string& line) { settings_ = parse_object(line).value_or(settings_); });
}

std::string ChainStage::rpc() const { return text_at(settings_, "/rpc/0"); }

std::string ChainStage::offramp() const { return text_at(settings_, "/offramp"); }

base::Result<> ChainStage::configure(const std::filesystem::path& folder) const {
  std::ofstream file(folder / config_file_name, std::ios::app);
  // The link's table is the last so far. Its usual deadline could pass on a busy machine.
  file << "deadline = \"20s\"\n\n[[chain]]\n";
  for (const auto& member : settings_) {
    file << member.key() << " = " << serialize(member.value()) << '\n';
  }
  fmt::print(file, R"(confirm_after = "200ms"
settle_every = "200ms"
max_head_age = "1m"

[[maker]]
name = "{}"
url = "http://{}"
token_file = "maker.token"
cosigner = "{}"
)",
             maker_name, maker_address_, sandbox_->cosigner());
  if (!file.flush()) return base::file_error(folder / config_file_name, "write");
  return base::create_private_file(folder / "maker.token", "demo\n");
}

base::Result<> ChainStage::ask_node(std::string method, boost::json::array parameters) {
  const std::array requests{chain::rpc::Request{std::move(method), std::move(parameters)}};
  const std::string body = chain::rpc::write_requests(requests);
  auto http = net::HttpClient::create();
  if (!http) return base::fail(http);
  const auto answers = http->send({.method = "POST",
                                   .url = rpc(),
                                   .headers = {{"Content-Type", "application/json"}},
                                   .body = body})
                           .and_then([](const net::HttpReply& reply) {
                             return chain::rpc::read_answers(reply.body, 1);
                           });
  if (!answers) return base::fail(answers);
  if (answers->front()) return {};
  return base::fail(base::ErrorCode::unavailable, requests[0].method,
                    answers->front().error().message);
}

base::Result<> ChainStage::give_gas(const std::string& address) {
  constexpr std::uint64_t one_coin = 1'000'000'000'000'000'000;
  return ask_node("anvil_setBalance", {address, chain::rpc::write_quantity(one_coin)});
}

base::Result<> ChainStage::mint(const std::string& address, std::int64_t amount) {
  return chain::parse_address(address).and_then([&](const chain::Address& to) {
    const std::string data =
        chain::abi::call("mint(address,uint256)", {to, static_cast<std::uint64_t>(amount)});
    const boost::json::object call{{"from", text_at(settings_, "/owner")},
                                   {"to", text_at(settings_, "/token")},
                                   {"data", chain::format_hex(data)}};
    return ask_node("eth_sendTransactionSync", boost::json::array(1, call));
  });
}

base::Result<boost::json::value> ChainStage::ask_viem(std::string_view call,
                                                      boost::json::array arguments) {
  const boost::json::object asked{{"call", call}, {"args", std::move(arguments)}};
  const auto line =
      viem_->write_line(serialize(asked)).and_then([&] { return viem_->read_line(); });
  if (!line) return base::fail(line);
  const auto answer = parse_object(*line).value_or(boost::json::object());
  if (const boost::json::value* result = answer.if_contains("result")) return *result;
  if (const auto refusal = error_in(answer)) {
    return base::fail(base::ErrorCode::forbidden, refusal->field, refusal->message);
  }
  return base::fail(base::ErrorCode::unavailable, "the wallet", text_at(answer, "/error"));
}

base::Result<std::string> ChainStage::new_wallet(const std::string& issuer) {
  return ask_viem("connect", {rpc(), chain::format_hex(hsm::random_bytes(32)), issuer})
      .map([](const boost::json::value& address) { return text_at(address, ""); });
}

base::Result<boost::json::value> ChainStage::ask_wallet(const std::string& address,
                                                        std::string_view method,
                                                        const boost::json::array& arguments) {
  boost::json::array all{address, method};
  all.insert(all.end(), arguments.begin(), arguments.end());
  return ask_viem("wallet", std::move(all));
}

}  // namespace app
