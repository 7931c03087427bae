#include <gmock/gmock.h>
#include <openssl/ssl.h>

#include <thread>

#include "base/text.hpp"
#include "tests/app/run_command.hpp"
#include "tests/net/test_ca.hpp"
#include "tests/net/test_socket.hpp"

namespace app {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

constexpr std::string_view request = "002608000020000000000000000001";
constexpr std::string_view reply = "002608100020000000000000000001";
constexpr const char* request_json = R"({"mti":"0800","fields":{"11":"1"}})";
constexpr const char* reply_json = "{\"mti\":\"0810\",\"fields\":{\"11\":\"000001\"}}\n";

/// Runs `iso send` against a peer on loopback that `play` plays.
template <class Play>
Outcome send_to(Play play, std::vector<std::string> options, const std::string& input) {
  const auto listener = net::TestSocket::bound();
  listener.listen();
  const std::jthread peer([&] {
    net::TestSocket socket = listener.accept();
    play(socket);
  });
  options.insert(options.begin(), {"iso", "send", "127.0.0.1:" + std::to_string(listener.port()),
                                   "--json", "--framing", "ascii4"});
  return run_command(options, input);
}

TEST(IsoSend, ShowsWhatComesUntilEachReply) {
  const auto peer = [](net::TestSocket& socket) {
    EXPECT_EQ(socket.read(request.size()), request);
    socket.send(
        "0000"
        "002608000020000000000000000777");
    for (const char byte : reply) socket.send({&byte, 1});
    EXPECT_EQ(socket.read(7), "0003bad");
    socket.send(
        "0038"
        "01104000000000000000164111111111111111");
  };
  const Outcome outcome = send_to(peer, {}, request_json + "\n\n"s + base::to_hex("bad"));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "{\"mti\":\"0800\",\"fields\":{\"11\":\"000777\"}}\n"s + reply_json +
                             "{\"mti\":\"0110\",\"fields\":{\"2\":\"411111******1111\"}}\n");
}

TEST(IsoSend, SendsItsTpduAndAwaitsNoReplyToAResponse) {
  const auto peer = [](net::TestSocket& socket) {
    EXPECT_EQ(socket.read_to_end(), "0031\x60\x00\x01\x00\x02"s + std::string(reply.substr(4)));
  };
  EXPECT_EQ(send_to(peer, {"--tpdu", "6000010002"}, reply_json).status, 0);
}

TEST(IsoSend, SaysWhyNoReplyCame) {
  const auto silent = [](net::TestSocket& socket) { socket.read_to_end(); };
  const auto leaving = [](net::TestSocket& socket) { socket.read(request.size()); };
  const auto foreign = [](net::TestSocket& socket) {
    socket.send("HTTP/1.1 400");
    socket.read(request.size());
  };
  const auto refusing = net::TestSocket::bound();
  for (const auto& [cause, outcome] : std::map<std::string, Outcome>{
           {"timed out", send_to(silent, {"--timeout", "0.2"}, request_json)},
           {"closed the connection", send_to(leaving, {}, request_json)},
           {"valid length", send_to(foreign, {}, request_json)},
           {"cannot connect",
            run_command({"iso", "send", "127.0.0.1:" + std::to_string(refusing.port())})}}) {
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
  EXPECT_EQ(run_command({"iso", "send", "no-port"}).status, 2);
}

TEST(IsoSend, SpeaksMutualTlsOnlyToAPeerThatItTrusts) {
  net::TestCa ca;
  const net::TlsContext context = net::make_server_context(ca.mutual_server()).value();
  const auto peer = [&](net::TestSocket& socket) {
    const std::unique_ptr<SSL, void (*)(SSL*)> session(SSL_new(context.get()), SSL_free);
    SSL_set_fd(session.get(), socket.get());
    if (SSL_accept(session.get()) != 1) return;
    std::string received(request.size(), '\0');
    SSL_read(session.get(), received.data(), static_cast<int>(received.size()));
    EXPECT_EQ(received, request);
    SSL_write(session.get(), reply.data(), static_cast<int>(reply.size()));
  };
  const net::TlsSettings client = ca.mutual_client();
  const Outcome trusted =
      send_to(peer, {"--ca", client.ca, "--cert", client.certificate, "--key", client.private_key},
              request_json);
  EXPECT_EQ(trusted.out, reply_json) << trusted.err;

  const net::TestCa other;
  EXPECT_THAT(send_to(peer, {"--ca", other.ca()}, request_json).err,
              HasSubstr("certificate is refused"));
  EXPECT_EQ(send_to(peer, {"--ca", client.ca}, request_json).status, 1);
}

}  // namespace
}  // namespace app
