#include <gmock/gmock.h>

#include <numeric>
#include <set>

#include "base/text.hpp"
#include "tests/switch/live_switch.hpp"

// What messages do over real sockets, with the real store.
namespace switching {
namespace {

using namespace std::chrono_literals;
using namespace test;
using issuing::Reason;
using testing::HasSubstr;
using testing::Not;
using Messages = LiveSwitch;

TEST_F(Messages, APurchaseItsRepeatItsReversalAndAnInquiry) {
  start();
  IsoClient client(port());
  const Fields sale = purchase(pan, 10'000, 1);
  const Fields approval = client.ask(sale);
  EXPECT_EQ(approval.at(0), "0110");
  EXPECT_EQ(approval.at(39), "00");
  EXPECT_EQ(approval.at(38).size(), 6U);
  EXPECT_EQ(client.ask(with(sale, {{0, "0101"}})), approval);
  EXPECT_EQ(client.ask(purchase(pan, balance, 2)).at(39), "51");
  const std::string remaining = amount_field(6'000) + std::string(30, '0');
  EXPECT_EQ(client.ask(with(follow_up("0400", sale, 3), {{95, remaining}})).at(39), "00");
  EXPECT_EQ(client.ask(with(purchase(pan, 0, 4), {{3, "310000"}})).at(54),
            "0001943C0001000000000002943C000099994000");

  const LinkStatus link = status();
  EXPECT_EQ(link.counters.received_of(MessageKind::authorization), 4U);
  EXPECT_EQ(link.counters.received_of(MessageKind::reversal), 1U);
  EXPECT_EQ(link.counters.sent, 5U);
  EXPECT_EQ(link.counters.repeats, 1U);
  EXPECT_EQ(link.answers.at(Reason::insufficient_funds), 1U);
  const auto& counts = link.counters.latency.counts;
  EXPECT_EQ(std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}), 5U);
  ASSERT_EQ(link.connections.size(), 1U);
  EXPECT_THAT(link.connections[0].peer, HasSubstr("127.0.0.1:"));
}

TEST_F(Messages, FramesMayBeSplitAnywhereAndPipelined) {
  start();
  IsoClient client(port());
  constexpr int count = 300;
  std::string stream(2, '\0');  // A keep-alive.
  for (int stan = 1; stan <= count; ++stan) stream += client.frame(purchase(pan, 1, stan));
  std::size_t at = 0;
  for (std::size_t size = 1; at < stream.size(); at += size, size = at < 400 ? 1 : size + 37) {
    ASSERT_TRUE(client.send_bytes(std::string_view(stream).substr(at, size)));
    std::this_thread::sleep_for(100us);
  }
  client.half_close();
  std::set<std::string> approved;
  while (const auto reply = client.next()) {
    if (reply->at(39) == "00") approved.insert(reply->at(11));
  }
  EXPECT_EQ(approved.size(), count);
  EXPECT_EQ(held(), count);
}

TEST_F(Messages, LinksOfEachDialectShareTheCard) {
  start(listening("dialect = 'iso87-binary'\nframing = 'binary2+tpdu'", "pos") +
        listening("dialect = 'iso87-ebcdic'\nframing = 'bcd2'", "host") +
        listening("dialect = 'iso93-ascii'\nframing = 'ascii4'", "newer") +
        listening("profile.processor_id = '102'", "tokens"));
  IsoClient pos(port("pos"), "iso87-binary", "binary2+tpdu=6000010002");
  EXPECT_EQ(pos.ask(purchase(pan, 1, 1)).at(39), "00");
  EXPECT_EQ(base::to_hex(pos.header()), "6000020001");
  EXPECT_EQ(IsoClient(port("host"), "iso87-ebcdic", "bcd2").ask(purchase(pan, 20, 2)).at(39), "00");
  const Fields by_id = with(purchase(pan, 300, 3), {{2, ""}, {102, "CARD-77"}});
  EXPECT_EQ(IsoClient(port("tokens")).ask(by_id).at(39), "00");

  IsoClient newer(port("newer"), "iso93-ascii", "ascii4");
  const Fields sale = purchase_1993(pan, 9'000, 4);
  EXPECT_EQ(newer.ask(sale).at(39), "000");
  const Fields part{
      {24, "401"}, {4, amount_field(5'000)}, {30, amount_field(9'000) + amount_field(0)}};
  EXPECT_EQ(newer.ask(with(follow_up("1420", sale, 5), part)).at(39), "400");
  EXPECT_EQ(held(), 4'321);
  EXPECT_EQ(newer.ask({{0, "1820"}, {11, "000006"}, {24, "831"}}),
            (Fields{{0, "1830"}, {11, "000006"}, {24, "831"}, {39, "800"}}));
}

TEST_F(Messages, AtTheDeadlineOnlyARequestIsDeclinedAndItLeavesNoHold) {
  start(listening("deadline = '50ms'"));
  IsoClient client(port());
  BlockedWriter writer(*issuer.store);
  client.send(with(purchase(pan, 700, 1), {{0, "0120"}}));
  const Fields late = client.ask(purchase(pan, 10'000, 2));
  EXPECT_EQ(late.at(11), "000002");
  EXPECT_EQ(late.at(39), "91");

  writer.release();
  EXPECT_EQ(client.receive().at(0), "0130");
  ASSERT_TRUE(comes_to_have_in_flight(0));
  EXPECT_EQ(client.ask(network_request("301", 3)).at(0), "0810") << "it was answered twice";
  EXPECT_EQ(client.ask(with(purchase(pan, 10'000, 2), {{0, "0101"}})), late);
  EXPECT_EQ(held(), 700);
}

TEST_F(Messages, EveryRequestNearItsDeadlineHasOneAnswerThatMatchesItsHold) {
  start(listening("deadline = '10ms'"));
  IsoClient client(port());
  constexpr int burst = 400;
  std::int64_t approved = 0;
  for (int round = 0; round < 6; ++round) {
    std::string stream;
    for (int i = 1; i <= burst; ++i) stream += client.frame(purchase(pan, 1, round * burst + i));
    BlockedWriter writer(*issuer.store);
    client.send_bytes(stream);
    std::this_thread::sleep_for(round * 3ms);
    writer.release();
    for (int i = 0; i < burst; ++i) approved += client.receive().at(39) == "00" ? 1 : 0;
  }
  client.half_close();
  EXPECT_EQ(client.next(), std::nullopt);
  EXPECT_EQ(held(), approved);
}

TEST_F(Messages, ARepeatOfARequestInFlightGetsTheSameAnswer) {
  start(listening("deadline = '1m'"));
  IsoClient first(port());
  IsoClient second(port());
  BlockedWriter writer(*issuer.store);
  first.send(purchase(pan, 10'000, 1));
  second.send(with(purchase(pan, 10'000, 1), {{0, "0101"}}));
  ASSERT_TRUE(comes_to_have_in_flight(2));
  writer.release();
  EXPECT_EQ(first.receive(), second.receive());
  EXPECT_EQ(held(), 10'000);
}

TEST_F(Messages, WorkIsDecidedAfterItsPeerHasGone) {
  start(listening("deadline = '1m'"));
  BlockedWriter writer(*issuer.store);
  IsoClient(port()).send(purchase(pan, 10'000, 1));
  ASSERT_TRUE(comes_to_have_in_flight(1));
  writer.release();
  EXPECT_TRUE(eventually([&] { return status().connections.empty(); }));
  EXPECT_EQ(held(), 10'000);
}

TEST_F(Messages, AStoppedStoreAnswersNothing) {
  start();
  IsoClient client(port());
  issuer.store->stop();
  client.send(purchase(pan, 10'000, 1));
  client.half_close();
  EXPECT_EQ(client.next(), std::nullopt);
}

TEST_F(Messages, AFullDiskIsASystemFault) {
  start();
  running.reset();
  issuer.store.reset();
  LiveIssuer full(folder.path());
  full.settings.reserve_bytes = std::uint64_t{1} << 62U;
  full.open();
  const auto links = must(Switch::start(parse_links(listening()), link_dependencies(full)));
  EXPECT_EQ(IsoClient(links->port("processor").value_or(0)).ask(purchase(pan, 1, 1)).at(39), "96");
  EXPECT_EQ(full.account(card).held, 0);
}

TEST_F(Messages, ABrokenMessageGetsThirtyOrNothingAndTheConnectionLives) {
  start();
  IsoClient client(port());
  const std::string whole = client.pack(purchase(pan, 1, 7));
  client.send_bytes(client.frame("garbage"));
  client.send(with(purchase(pan, 1, 6), {{0, "0110"}}));
  client.send_bytes(client.frame(whole.substr(0, whole.size() - 2)));
  const Fields refusal = client.receive();
  EXPECT_EQ(refusal.at(11), "000007");
  EXPECT_EQ(refusal.at(39), "30");
  EXPECT_THAT(last_error(), HasSubstr(fmt::format("field 49 at offset {}", whole.size() - 3)));
  EXPECT_EQ(client.ask(with(purchase(pan, 1, 8), {{0, "0600"}})).at(39), "12");
  EXPECT_EQ(client.ask(with(purchase(pan, 1, 9), {{52, "PINBLOCK"}})).at(39), "63");
  EXPECT_EQ(status().counters.decode_errors, 2U);
  EXPECT_EQ(status().counters.dropped, 2U);
  EXPECT_EQ(held(), 0);
}

TEST_F(Messages, ARequiredSignOnHoldsBackRequestsButNotAdvices) {
  start(listening("profile.session.require_sign_on = true"));
  IsoClient client(port());
  EXPECT_EQ(client.ask(purchase(pan, 1, 1)).at(39), "91");
  EXPECT_EQ(client.ask(with(purchase(pan, 20, 2), {{0, "0120"}})).at(39), "00");
  EXPECT_FALSE(status().connections.at(0).signed_on);
  EXPECT_EQ(client.ask(network_request("001", 3)),
            with(network_request("001", 3), {{0, "0810"}, {39, "00"}}));
  EXPECT_TRUE(status().connections.at(0).signed_on);
  EXPECT_EQ(client.ask(purchase(pan, 300, 4)).at(39), "00");
  EXPECT_EQ(client.ask(network_request("002", 5)).at(39), "00");
  EXPECT_EQ(client.ask(purchase(pan, 1, 6)).at(39), "91");
  EXPECT_EQ(held(), 320);
}

Fields debit_totals(int stan, int count, std::int64_t amount) {
  return {{0, "0500"}, {7, "0314235900"},           {11, fmt::format("{:06}", stan)},
          {50, "943"}, {76, std::to_string(count)}, {88, std::to_string(amount)}};
}

TEST_F(Messages, TotalsCoverThePeriodThatACutoverClosed) {
  start();
  IsoClient client(port());
  client.ask(with(purchase(pan, 1'000, 1), {{0, "0200"}}));
  client.ask(with(purchase(pan, 250, 2), {{0, "0200"}, {3, "200000"}}));
  const Fields wrong = client.ask(debit_totals(3, 1, 999));
  EXPECT_EQ(wrong.at(66), "2");
  EXPECT_EQ(wrong.at(88), "0000000000001000");
  EXPECT_EQ(wrong.at(97), "D0000000000000750");

  EXPECT_EQ(client.ask(network_request("201", 4)).at(39), "00");
  client.ask(with(purchase(pan, 40, 5), {{0, "0200"}}));
  EXPECT_EQ(client.ask(with(network_request("201", 4), {{0, "0801"}})).at(39), "00");
  EXPECT_EQ(client.ask(debit_totals(6, 1, 1'000)).at(66), "1");
  EXPECT_EQ(client.ask(debit_totals(7, 1, 40)).at(66), "1");
}

TEST_F(Messages, AgreedTotalsMayCloseThePeriod) {
  start(listening("profile.totals_close_period = true"));
  IsoClient client(port());
  client.ask(with(purchase(pan, 1'000, 1), {{0, "0200"}}));
  EXPECT_EQ(client.ask(debit_totals(2, 1, 1'000)).at(66), "1");
  client.ask(with(purchase(pan, 40, 3), {{0, "0200"}}));
  EXPECT_EQ(client.ask(debit_totals(4, 1, 40)).at(66), "1");
}

TEST_F(Messages, AWatcherSeesMaskedTrafficAndDecodeErrors) {
  start();
  IsoClient client(port());
  client.ask(network_request("301", 1));
  const auto watch = must(running->watch("processor"));
  const std::string whole = client.pack(with(purchase(pan, 1, 2), {{35, pan + "=35122019876"}}));
  client.send_bytes(client.frame(whole.substr(0, whole.size() - 1)));
  client.receive();

  const Traffic traffic = watch->take();
  ASSERT_EQ(traffic.lines.size(), 2U);
  EXPECT_EQ(traffic.lines[0].way, Way::in);
  EXPECT_EQ(traffic.lines[0].fault,
            (iso8583::Fault{iso8583::FaultKind::truncated, 49, whole.size() - 3}));
  EXPECT_EQ(traffic.lines[1].way, Way::out);
  for (const TrafficLine& line : traffic.lines) {
    const std::string shown = format_table(line.rows);
    EXPECT_THAT(shown, HasSubstr("411111******1111"));
    EXPECT_THAT(shown, Not(testing::AnyOf(HasSubstr(pan), HasSubstr("9876"))));
  }
  client.half_close();
  running->stop();
  EXPECT_TRUE(watch->take().ended);
}

TEST_F(Messages, ASlowWatcherLosesLinesAndIsToldHowMany) {
  start();
  IsoClient client(port());
  client.ask(network_request("301", 1));
  std::vector<std::shared_ptr<Watch>> watches(max_watchers);
  for (auto& watch : watches) watch = must(running->watch("processor"));
  EXPECT_EQ(running->watch("processor").error().code, base::ErrorCode::limit_exceeded);
  EXPECT_EQ(running->watch("nobody").error().code, base::ErrorCode::not_found);
  watches.resize(1);
  EXPECT_TRUE(running->watch("processor"));

  const std::size_t echoes = Watch::max_queued_lines / 2 + 5;
  for (std::size_t i = 0; i < echoes; ++i) client.send(network_request("301", 2));
  for (std::size_t i = 0; i < echoes; ++i) client.receive();
  const Traffic traffic = watches[0]->take();
  EXPECT_EQ(traffic.lines.size(), Watch::max_queued_lines);
  EXPECT_EQ(traffic.lost, 10U);
}

}  // namespace
}  // namespace switching
