#include "net/tls.hpp"

#include <gmock/gmock.h>
#include <openssl/ssl.h>

#include "tests/net/test_ca.hpp"

namespace net {
namespace {

using testing::HasSubstr;

struct Handshake {
  bool done = false;
  std::string announced_name;
};

Handshake shake(const TlsContext& server_context, const TlsContext& client_context) {
  const std::shared_ptr<SSL> server(SSL_new(server_context.get()), SSL_free);
  const std::shared_ptr<SSL> client(SSL_new(client_context.get()), SSL_free);
  BIO* server_end = nullptr;
  BIO* client_end = nullptr;
  BIO_new_bio_pair(&server_end, 0, &client_end, 0);
  SSL_set_bio(server.get(), server_end, server_end);
  SSL_set_bio(client.get(), client_end, client_end);
  announce_server_name(client.get());
  for (int flight = 0; flight < 5; ++flight) {
    const int connected = SSL_connect(client.get());
    if (SSL_accept(server.get()) == 1 && connected == 1) {
      const char* name = SSL_get_servername(server.get(), TLSEXT_NAMETYPE_host_name);
      return {true, name ? name : ""};
    }
  }
  return {};
}

Handshake shake(const TlsSettings& server, const TlsSettings& client, std::string_view host) {
  return shake(make_server_context(server).value(), make_client_context(client, host).value());
}

TEST(Tls, ClientChecksTheAuthorityAndTheName) {
  TestCa ca;
  EXPECT_EQ(shake(ca.server(), ca.client(), "localhost").announced_name, "localhost");
  EXPECT_TRUE(shake(ca.server(), ca.client(), "127.0.0.1").done);
  EXPECT_TRUE(shake(ca.server(), ca.client(), "::1").done);
  EXPECT_FALSE(shake(ca.server(), ca.client(), "127.0.0.2").done);
  EXPECT_FALSE(shake(ca.server(), ca.client(), "other.test").done);
  EXPECT_FALSE(shake(ca.server(), {}, "localhost").done);
  EXPECT_FALSE(make_client_context(ca.client(), ""));

  TlsSettings named = ca.client();
  named.server_name = "switch.test";
  EXPECT_TRUE(shake(ca.issue("DNS:switch.test"), named, "127.0.0.1").done);
  EXPECT_FALSE(shake(ca.server(), named, "127.0.0.1").done);
}

TEST(Tls, MutualServerTakesOnlyItsAuthoritysClients) {
  TestCa ca;
  TestCa other;
  TlsSettings stranger = other.mutual_client();
  stranger.ca = ca.ca();
  EXPECT_TRUE(shake(ca.mutual_server(), ca.mutual_client(), "localhost").done);
  EXPECT_FALSE(shake(ca.mutual_server(), ca.client(), "localhost").done);
  EXPECT_FALSE(shake(ca.mutual_server(), stranger, "localhost").done);
}

TEST(Tls, StartsAtVersion12) {
  TestCa ca;
  const TlsContext server = make_server_context(ca.server()).value();
  const TlsContext client = make_client_context(ca.client(), "localhost").value();
  EXPECT_EQ(SSL_CTX_get_min_proto_version(server.get()), TLS1_2_VERSION);
  EXPECT_EQ(SSL_CTX_get_min_proto_version(client.get()), TLS1_2_VERSION);
  SSL_CTX_set_max_proto_version(client.get(), TLS1_2_VERSION);
  EXPECT_TRUE(shake(server, client).done);
}

TEST(Tls, ErrorsNameTheFileAndTheCause) {
  TestCa ca;
  const base::TempFolder folder;
  const auto [certificate, key, no_ca, no_name] = ca.server();
  const auto other_key = ca.server().private_key;
  const auto locked = folder.write("locked", "-----BEGIN ENCRYPTED PRIVATE KEY-----\n");
  const auto cut = folder.write("cut", "-----BEGIN CERTIFICATE-----\nAAAA\n");
  struct Row {
    TlsSettings settings;
    std::string place;
    const char* cause;
  };
  for (const Row& row : {
           Row{{certificate, {}}, "private_key", "both"},
           Row{{folder / "none", key}, folder / "none", "No such file"},
           Row{{key, key}, key, "no certificate"},
           Row{{certificate, certificate}, certificate, "no private key"},
           Row{{certificate, other_key}, other_key, "does not match"},
           Row{{certificate, locked}, locked, "passphrase"},
           Row{{cut, key}, cut, "cannot use the certificate"},
           Row{{certificate, key, cut}, cut, "cannot use the authority"},
       }) {
    const auto context = make_server_context(row.settings);
    ASSERT_FALSE(context) << row.cause;
    EXPECT_EQ(context.error().field, row.place);
    EXPECT_THAT(context.error().message, HasSubstr(row.cause));
  }
}

}  // namespace
}  // namespace net
