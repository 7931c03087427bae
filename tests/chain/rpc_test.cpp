#include <gmock/gmock.h>

#include <future>

#include "chain/rpc/client.hpp"
#include "tests/chain/fake_node.hpp"

namespace chain::rpc {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;

constexpr std::uint64_t base_chain = 8453;

/// Has 100 blocks with a log in each, and gives no more than ten blocks' logs at once.
Answer capped_node(std::string_view method, const Json& params) {
  if (method == "eth_getBlockByNumber") {
    const std::uint64_t number = read_number(params.at(0)).value_or(100);
    return number <= 100 ? fake_block(number) : Json();
  }
  const std::uint64_t from = read_number(params.at(0).at("fromBlock")).value();
  const std::uint64_t to = read_number(params.at(0).at("toBlock")).value();
  if (to - from >= 10)
    return FakeNode::fault(-32600, "You can make eth_getLogs requests with up to a 10 block range");
  boost::json::array logs;
  for (std::uint64_t number = from; number <= std::min<std::uint64_t>(to, 100); ++number) {
    logs.push_back({{"address", format_address({})},
                    {"topics", boost::json::array()},
                    {"data", "0x"},
                    {"blockNumber", write_quantity(number)},
                    {"blockHash", fake_block(number).at("hash")},
                    {"transactionHash", format_word({})},
                    {"logIndex", "0x0"}});
  }
  return Json(logs);
}

struct Connected {
  explicit Connected(std::vector<Url> urls, Options options = {})
      : endpoints("base", base_chain, std::move(urls)),
        client(Client::create(endpoints, options, stop.get_token()).value()) {}

  std::stop_source stop;
  Endpoints endpoints;
  Client client;
};

TEST(Rpc, MatchesABatchByIdAndSplitsALongOne) {
  FakeNode node(base_chain, capped_node);
  Connected connected({node.url()}, {.batch = 3});
  const std::vector<std::uint64_t> numbers{9, 2, 77, 5, 6, 1, 40};
  const std::vector<Block> blocks = connected.client.blocks(numbers).value();
  for (std::size_t i = 0; i < numbers.size(); ++i)
    EXPECT_EQ(blocks.at(i).hash, word_of(1'000'000 + numbers[i]));
  EXPECT_EQ(node.messages(), 1 + 3);
}

TEST(Rpc, AsksNothingOfAnotherChain) {
  FakeNode wrong(1, capped_node);
  FakeNode right(base_chain, capped_node);
  Connected connected({wrong.url(), right.url()});
  EXPECT_TRUE(connected.client.block("latest"));
  EXPECT_TRUE(connected.client.block("latest"));
  EXPECT_EQ(wrong.messages(), 1);
  EXPECT_EQ(connected.endpoints.status()[0].error, "it serves chain 1, but chain_id is 8453");
  EXPECT_TRUE(connected.endpoints.status()[1].in_use);
}

TEST(Rpc, FailsOverFromEveryKindOfBadReply) {
  FakeNode spare(base_chain, capped_node);
  for (const std::string& bytes :
       {FakeNode::http(200, ""), FakeNode::http(200, "<html>"), FakeNode::http(502, "{}"),
        FakeNode::http(401, ""), FakeNode::http(200, R"({"id":7,"result":null})"),
        FakeNode::http(200, R"({"id":0,"result":{}})"),
        FakeNode::http(400, R"({"id":null,"error":{"code":-32600,"message":"no"}})"),
        FakeNode::http(200, R"({"id":0,"error":{"code":429,"message":"slow down"}})"),
        std::string()}) {
    FakeNode node(base_chain, capped_node);
    Connected connected({node.url(), spare.url()}, {.timeout = bytes.empty() ? 1s : 20s});
    connected.endpoints.checked(0);
    node.break_with(bytes);
    EXPECT_EQ(connected.client.block("latest").value().number, 100U) << bytes;
    EXPECT_EQ(connected.endpoints.status()[0].failures, 1U) << bytes;
    EXPECT_FALSE(connected.endpoints.is_checked(0));
  }
}

TEST(Rpc, ObeysRetryAfterButForAuthorizations) {
  FakeNode node(base_chain, capped_node);
  node.break_with(FakeNode::http(429, "", "Retry-After: 3600\r\n"));
  Connected connected({node.url()});
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(connected.client.block("latest").error().text(),
              node.host() + ": it answered with HTTP status 429");
  }
  EXPECT_EQ(node.messages(), 1);
  EXPECT_EQ(connected.endpoints.available(true, Clock::now() + 200ms).size(), 1U);
  EXPECT_EQ(connected.endpoints.available(false, Clock::now() + 30s).size(), 1U);
}

TEST(Rpc, RestsLongerAfterEachFailure) {
  Endpoints endpoints("base", base_chain, {Url::parse("http://127.0.0.1:1").value()});
  Clock::time_point now = Clock::now();
  for (const auto most : {50ms, 100ms, 200ms, 400ms, 800ms, 1600ms, 2000ms, 2000ms}) {
    endpoints.failed(0, "down", now);
    EXPECT_TRUE(endpoints.available(false, now + most / 2 - 1ms).empty());
    endpoints.failed(0, "down for an urgent caller too", now + most / 2 - 1ms);
    now += most;
    EXPECT_FALSE(endpoints.available(false, now).empty());
  }
}

TEST(Rpc, ShowsNoMoreOfAUrlThanItsHost) {
  FakeNode node(base_chain, [](std::string_view, const Json&) {
    return FakeNode::fault(-32000, "unknown key s3cr3t-key\x1b[2J");
  });
  Connected connected({node.url()});
  EXPECT_THAT(connected.client.block("latest").error().text(),
              testing::AllOf(HasSubstr("unknown key ***"), Not(HasSubstr("\x1b"))));
  const Url url = Url::parse("https://user:hunter22@node.example/rpc?apikey=abcdef12").value();
  EXPECT_EQ(url.host(), "node.example");
  EXPECT_EQ(url.scrub("hunter22, abcdef12 at " + url.reveal()), "***, *** at ***");
  EXPECT_THAT(Url::parse("wss://node.example/abcdef12").error().text(), Not(HasSubstr("abcdef")));
}

TEST(Rpc, HalvesARangeOfLogsAndMissesNone) {
  FakeNode node(base_chain, capped_node);
  Connected connected({node.url()});
  const std::vector<Filter> overlapping(2);
  std::uint64_t next = 1;
  while (next <= 100) {
    const Scan scan = connected.client.scan(overlapping, next, 100).value();
    for (const Log& log : scan.logs) ASSERT_EQ(log.block, next++);
    ASSERT_EQ(scan.last.number + 1, next);
  }
  EXPECT_EQ(connected.endpoints.status()[0].failures, 0U);
  EXPECT_THAT(connected.client.scan(overlapping, 100, 101).error().message,
              HasSubstr("lacks the block"));
}

TEST(Rpc, RefusesLogsOfABlockThatChangedMeanwhile) {
  FakeNode node(base_chain, [asked = 0U](std::string_view method, const Json& params) mutable {
    Answer answer = capped_node(method, params);
    if (++asked == 3) answer->at("hash") = format_word(word_of(42));
    return answer;
  });
  Connected connected({node.url()});
  EXPECT_THAT(connected.client.scan(std::vector<Filter>(1), 5, 5).error().message,
              HasSubstr("changed"));
}

TEST(Rpc, PinsCallsAndNeverTakesNothingForZero) {
  FakeNode node(base_chain, [](std::string_view, const Json& params) {
    EXPECT_EQ(params.at(1),
              (Json{{"blockHash", format_word(word_of(5))}, {"requireCanonical", true}}));
    const Json& data = params.at(0).at("data");
    return data == "0x03" ? FakeNode::fault(3, "execution reverted") : Answer(data);
  });
  Connected connected({node.url()});
  const std::vector<Call> calls{{.data = "\1"}, {.data = ""}, {.data = "\3"}};
  EXPECT_THAT(connected.client.call(calls, word_of(5)).value(),
              testing::ElementsAre("\1", std::nullopt, std::nullopt));
}

TEST(Rpc, AReceiptThatIsBeingIndexedIsPending) {
  FakeNode node(base_chain, [](std::string_view, const Json&) {
    return FakeNode::fault(-32000, "transaction indexing is in progress");
  });
  Connected connected({node.url()});
  EXPECT_FALSE(connected.client.receipts(std::vector<Word>(1)).value().at(0));
}

TEST(Rpc, ACostIsRoundedUpAndIncludesTheFeeOnL1) {
  const Json receipt{{"transactionHash", format_word({})},
                     {"blockNumber", "0x1"},
                     {"blockHash", format_word({})},
                     {"status", "0x0"},
                     {"gasUsed", "0x5208"},
                     {"effectiveGasPrice", "0x77359400"},
                     {"l1Fee", "0x1"},
                     {"logs", boost::json::array()}};
  EXPECT_EQ(read_receipt(receipt).value().cost_gwei, 21'000 * 2 + 1);
  EXPECT_FALSE(read_receipt(receipt).value().succeeded);
}

TEST(Rpc, ClassifiesWhatNodesSayToATransaction) {
  for (const auto& [message, sent] : std::initializer_list<std::pair<const char*, Sent>>{
           {"already known", Sent::accepted},
           {"transaction already imported", Sent::accepted},
           {"nonce too low: next nonce 5, tx nonce 4", Sent::nonce_used},
           {"nonce too high", Sent::nonce_ahead},
           {"replacement transaction underpriced", Sent::underpriced},
           {"transaction underpriced", Sent::underpriced},
           {"max fee per gas less than block base fee", Sent::underpriced},
           {"txpool is full", Sent::pool_full},
           {"Insufficient funds for gas * price + value", Sent::no_gas_money},
           {"internal error", Sent::unknown}}) {
    FakeNode node(base_chain, [text = message](std::string_view, const Json&) {
      return FakeNode::fault(-32000, text);
    });
    EXPECT_EQ(Connected({node.url()}).client.send("bytes").sent, sent) << message;
  }
}

TEST(Rpc, AStopEndsACallThatHangs) {
  FakeNode node(base_chain, capped_node);
  node.break_with("");
  Connected connected({node.url(), node.url()}, {.timeout = 1h});
  auto asked = std::async(std::launch::async, [&] { return connected.client.block("latest"); });
  while (node.messages() == 0) std::this_thread::sleep_for(1ms);
  connected.stop.request_stop();
  EXPECT_EQ(asked.get().error().message, "the server is stopping");
  EXPECT_EQ(node.messages(), 1);
}

}  // namespace
}  // namespace chain::rpc
