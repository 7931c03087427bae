#include <gmock/gmock.h>
#include <sys/resource.h>

#include "tests/net/test_ca.hpp"
#include "tests/switch/live_switch.hpp"

// How connections begin, behave badly and end.
namespace switching {
namespace {

using namespace std::chrono_literals;
using namespace test;
using testing::HasSubstr;
using Connections = LiveSwitch;

bool answers_echo(IsoClient& client) {
  client.send_bytes(client.frame(network_request("301", 1)));
  return client.next().has_value();
}

bool is_served(std::uint16_t port) {
  IsoClient client(port);
  return answers_echo(client);
}

std::string dialling(std::uint16_t port, const std::string& more) {
  return fmt::format(
      "[[link]]\nname = 'out'\nconnect = '127.0.0.1:{}'\nreconnect_min = '10ms'\n"
      "reconnect_max = '40ms'\n{}",
      port, more);
}

std::string tls_lines(const net::TlsSettings& tls) {
  return fmt::format("[link.tls]\ncertificate = '{}'\nprivate_key = '{}'\nca = '{}'",
                     tls.certificate.string(), tls.private_key.string(), tls.ca.string());
}

std::string purchases(const IsoClient& client, const std::string& pan, int count) {
  std::string stream;
  for (int stan = 1; stan <= count; ++stan) stream += client.frame(purchase(pan, 1, stan));
  return stream;
}

TEST_F(Connections, StartingNamesTheLinkAtFault) {
  const auto taken = net::TestSocket::bound();
  taken.listen();
  const std::string clash =
      fmt::format("[[link]]\nname = 'visa'\nlisten = '127.0.0.1:{}'", taken.port());
  EXPECT_EQ(try_start(listening() + clash).error().text(),
            fmt::format("link visa: cannot listen on 127.0.0.1:{}: Address already in use",
                        taken.port()));
  EXPECT_THAT(try_start(listening() + listening()).error().text(), HasSubstr("the same name"));
  EXPECT_THAT(
      try_start(listening("tls = { certificate = 'a.pem', private_key = 'a.key' }")).error().text(),
      testing::AllOf(HasSubstr("link processor: "), HasSubstr("a.pem")));
}

TEST_F(Connections, OnlyAllowedAddressesAreServed) {
  start(listening("allow = ['127.0.0.2']") + listening("allow = ['127.0.0.0/8']", "open"));
  EXPECT_FALSE(is_served(port()));
  EXPECT_TRUE(is_served(port("open")));
  EXPECT_EQ(status().counters.connections_refused, 1U);
}

TEST_F(Connections, AreLimitedInNumber) {
  for (const std::string limit : {"connections", "connections_per_address"}) {
    start(listening("limits." + limit + " = 1"));
    {
      IsoClient first(port());
      EXPECT_TRUE(answers_echo(first));
      EXPECT_FALSE(is_served(port())) << limit;
    }
    EXPECT_TRUE(eventually([&] { return is_served(port()); })) << limit;
  }
}

TEST_F(Connections, AcceptingSurvivesALackOfDescriptors) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizers need descriptors too";
#endif
  start();
  // Asio has opened all its own once it has served a connection.
  IsoClient earlier(port());
  ASSERT_TRUE(answers_echo(earlier));
  net::TestSocket socket;
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &usual), 0);
  const rlimit none{0, usual.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &none), 0);
  socket.connect(port());
  const bool noticed = eventually([&] { return !last_error().empty(); });
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &usual), 0);
  EXPECT_TRUE(noticed);
  IsoClient client(std::move(socket));
  EXPECT_TRUE(answers_echo(client));
}

TEST_F(Connections, MutualTlsServesOnlyTheAuthoritysClients) {
  net::TestCa ca;
  start(listening("deadline = '1m'\n" + tls_lines(ca.mutual_server())));
  IsoClient client(port());
  ASSERT_TRUE(client.start_tls(ca.mutual_client()));
  constexpr int count = 500;  // Several records each way.
  ASSERT_TRUE(client.send_bytes(purchases(client, pan, count)));
  client.half_close();
  int approved = 0;
  while (const auto reply = client.next()) approved += reply->at(39) == "00" ? 1 : 0;
  EXPECT_EQ(approved, count);

  net::TestCa other;
  net::TlsSettings stranger = other.mutual_client();
  stranger.ca = ca.ca();
  for (const net::TlsSettings& settings : {ca.client(), stranger}) {
    IsoClient refused(port());
    EXPECT_FALSE(refused.start_tls(settings) && answers_echo(refused));
  }
  EXPECT_FALSE(is_served(port()));
  EXPECT_THAT(last_error(), HasSubstr("TLS"));
}

TEST_F(Connections, AHandshakeHasATimeLimit) {
  net::TestCa ca;
  start(listening("limits.handshake_time = '30ms'\n" + tls_lines(ca.mutual_server())));
  EXPECT_EQ(IsoClient(port()).next(), std::nullopt);
  EXPECT_THAT(last_error(), HasSubstr("handshake took too long"));
}

TEST_F(Connections, ALinkDialsSignsOnAndDialsAgain) {
  const auto host = net::TestSocket::bound();
  start(dialling(host.port(), "profile.session.send_sign_on = true"));
  ASSERT_TRUE(eventually([&] { return last_error().starts_with("cannot connect to 127.0.0.1"); }));
  host.listen();
  for (int stan = 1; stan <= 2; ++stan) {
    IsoClient peer(host.accept());
    const Fields sign_on = peer.receive();
    EXPECT_EQ(sign_on.at(70), "001");
    EXPECT_FALSE(status().connections.at(0).signed_on);
    peer.send(with(sign_on, {{0, "0810"}, {39, "00"}}));
    EXPECT_EQ(peer.ask(purchase(pan, 1, stan)).at(39), "00");
    EXPECT_TRUE(status().connections.at(0).signed_on);
    if (stan == 1) continue;
    running->stop();
    EXPECT_EQ(peer.receive().at(70), "002");
  }
}

TEST_F(Connections, ALinkThatDialsChecksTheServersCertificate) {
  net::TestCa ca;
  const auto host = net::TestSocket::bound();
  host.listen();
  const net::TlsSettings misnamed = ca.issue("DNS:other.test");
  const net::TlsSettings proper = ca.mutual_server();
  start(dialling(host.port(), tls_lines(ca.mutual_client())));
  EXPECT_FALSE(IsoClient(host.accept()).start_tls(misnamed, true));
  IsoClient peer(host.accept());
  ASSERT_TRUE(peer.start_tls(proper, true));
  EXPECT_EQ(peer.ask(purchase(pan, 1, 1)).at(39), "00");
}

TEST_F(Connections, APeerThatMissesEchoesIsDropped) {
  start(listening(
      "profile.session = { send_echo = true, echo_interval = '20ms', missed_echoes = 2 }"));
  IsoClient client(port());
  EXPECT_EQ(client.receive().at(70), "301");
  EXPECT_EQ(client.receive().at(70), "301");
  EXPECT_EQ(client.next(), std::nullopt);
  EXPECT_THAT(last_error(), HasSubstr("does not answer echoes"));
}

TEST_F(Connections, ABrokenFrameClosesOnlyItsOwnAfterTheEarlierReplies) {
  start();
  IsoClient good(port());
  IsoClient bad(port());
  bad.send_bytes(bad.frame(purchase(pan, 1, 1)) + "\xFF\xFF" + bad.frame(purchase(pan, 20, 2)));
  EXPECT_EQ(bad.receive().at(39), "00");
  EXPECT_EQ(bad.next(), std::nullopt);
  EXPECT_FALSE(bad.was_reset());
  EXPECT_TRUE(answers_echo(good));
  EXPECT_EQ(status().counters.frame_errors, 1U);
  EXPECT_EQ(held(), 1);
}

TEST_F(Connections, ATricklerIsClosedAndAnIdlePeerIsNot) {
  start(listening("limits.frame_time = '100ms'"));
  IsoClient idle(port());
  IsoClient trickler(port());
  trickler.send_bytes("\x3F\xFF");
  EXPECT_TRUE(eventually([&] { return trickler.send_bytes("0") && !trickler.stays_silent(5ms); }));
  EXPECT_EQ(trickler.next(), std::nullopt);
  EXPECT_THAT(last_error(), HasSubstr("took too long to arrive"));
  EXPECT_TRUE(answers_echo(idle));
}

TEST_F(Connections, AFloodIsHeldBackLosesNothingAndShutsNobodyOut) {
  start(listening("deadline = '1m'\nlimits = { in_flight_per_connection = 20, in_flight = 30 }"));
  constexpr int count = 1'000;
  IsoClient flooder(port());
  IsoClient second(port());
  IsoClient modest(port());
  std::optional<BlockedWriter> writer(*issuer.store);
  std::jthread flood([&] { flooder.send_bytes(purchases(flooder, pan, count)); });
  EXPECT_TRUE(comes_to_have_in_flight(20));
  second.send_bytes(purchases(second, "5500000000000004", 50));
  EXPECT_TRUE(comes_to_have_in_flight(30));
  EXPECT_TRUE(answers_echo(modest));
  modest.send(purchase(pan, 1, count + 1));
  EXPECT_TRUE(comes_to_have_in_flight(31));

  writer.reset();
  EXPECT_EQ(modest.receive().at(39), "00");
  for (int i = 0; i < 50; ++i) EXPECT_EQ(second.receive().at(39), "14");
  for (int i = 0; i < count; ++i) ASSERT_EQ(flooder.receive().at(39), "00");
  EXPECT_EQ(held(), count + 1);
}

/// Echoes whose replies are large, so that few of them fill the sockets' buffers.
std::string large_echoes(const IsoClient& client, int count) {
  const std::string echo =
      client.frame(with(network_request("301", 1), {{59, std::string(999, 'x')}}));
  std::string stream;
  for (int i = 0; i < count; ++i) stream += echo;
  return stream;
}

TEST_F(Connections, APeerThatNeverReadsIsClosedAndDelaysNobody) {
  start(listening("limits = { unsent_bytes = 4096, unread_time = '200ms' }"));
  IsoClient deaf(port());
  IsoClient other(port());
  std::jthread flood([&, stream = large_echoes(deaf, 100)] {
    while (deaf.send_bytes(stream)) {
    }
  });
  EXPECT_TRUE(eventually([&] { return answers_echo(other) && !last_error().empty(); }));
  EXPECT_THAT(last_error(), HasSubstr("does not read its replies"));
  EXPECT_EQ(status().connections.size(), 1U);
}

TEST_F(Connections, APeerThatReadsLateLosesNothing) {
  start(listening("limits.unsent_bytes = 1024"));
  constexpr int count = 12'000;
  IsoClient client(port());
  std::jthread flood([&] { client.send_bytes(large_echoes(client, count)); });
  std::uint64_t before = 0;
  ASSERT_TRUE(eventually([&] {
    std::this_thread::sleep_for(50ms);
    const std::uint64_t sent = status().counters.sent;
    return std::exchange(before, sent) == sent && sent != 0;
  }));
  for (int i = 0; i < count; ++i) ASSERT_EQ(client.receive().at(39), "00");
}

TEST_F(Connections, StoppingAnswersWhatIsInFlightAndTakesNothingMore) {
  start(listening("deadline = '1m'"));
  constexpr int count = 200;
  IsoClient client(port());
  IsoClient idle(port());
  ASSERT_TRUE(answers_echo(idle));
  std::jthread stopping;
  BlockedWriter writer(*issuer.store);
  client.send_bytes(purchases(client, pan, count));
  ASSERT_TRUE(comes_to_have_in_flight(count));
  stopping = std::jthread([&] { running->stop(1min); });
  EXPECT_EQ(idle.next(), std::nullopt);
  client.send(purchase(pan, 5'000, count + 1));

  writer.release();
  int approved = 0;
  while (const auto reply = client.next()) approved += reply->at(39) == "00" ? 1 : 0;
  EXPECT_EQ(approved, count);
  EXPECT_FALSE(client.was_reset());
  stopping.join();
  EXPECT_EQ(held(), count);
  EXPECT_EQ(status().counters.sent, count + 1U);
}

TEST_F(Connections, StoppingGivesUpAtItsLimitAndTheStoreMayOutliveIt) {
  start(listening("deadline = '1m'"));
  IsoClient client(port());
  BlockedWriter writer(*issuer.store);
  client.send(purchase(pan, 10'000, 1));
  ASSERT_TRUE(comes_to_have_in_flight(1));
  running->stop(20ms);
  running.reset();
  EXPECT_EQ(client.next(), std::nullopt);
  writer.release();
  EXPECT_TRUE(eventually([&] { return held() == 10'000; }));
}

}  // namespace
}  // namespace switching
