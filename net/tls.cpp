#include "net/tls.hpp"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "base/file.hpp"
#include "net/address.hpp"

namespace net {
namespace {

using base::ErrorCode;
using std::filesystem::path;

constexpr std::size_t max_pem_bytes = std::size_t{16} << 20U;
/// For TLS 1.2: forward secrecy and authenticated encryption, which TLS 1.3 always has.
constexpr const char* ciphers = "ECDHE+AESGCM:ECDHE+CHACHA20";

/// Empties OpenSSL's error queue, whose first entry is the root cause.
tl::unexpected<base::Error> tls_error(const path& file, std::string_view what) {
  const char* reason = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  return base::fail(ErrorCode::invalid_value, file.string(),
                    fmt::format("{}: {}", what, reason ? reason : "unknown cause"));
}

/// Finds the common mistakes first, since OpenSSL's words for them ("no start line") help nobody.
base::Result<> check_pem(const path& file, std::string_view label, std::string_view noun) {
  auto content = base::read_file(file, max_pem_bytes);
  if (!content) return base::fail(content);
  const auto holds = [&](std::string_view text) {
    return content->find(text) != std::string::npos;
  };
  const bool found = holds(fmt::format("{}-----", label));
  const bool encrypted = holds("ENCRYPTED PRIVATE KEY-----") || holds("Proc-Type: 4,ENCRYPTED");
  OPENSSL_cleanse(content->data(), content->size());
  if (!found) {
    return base::fail(ErrorCode::invalid_format, file.string(),
                      fmt::format("the file holds no {} in PEM form", noun));
  }
  if (encrypted) {
    return base::fail(ErrorCode::invalid_format, file.string(),
                      "the private key has a passphrase; remove it with `openssl pkey`");
  }
  return {};
}

base::Result<> load_identity(SSL_CTX* context, const TlsSettings& settings) {
  const path& certificate = settings.certificate;
  const path& key = settings.private_key;
  if (certificate.empty() || key.empty()) {
    return base::fail(ErrorCode::required, certificate.empty() ? "certificate" : "private_key",
                      "TLS needs both a certificate and its private key");
  }
  if (auto pem = check_pem(certificate, "CERTIFICATE", "certificate"); !pem) return pem;
  if (auto pem = check_pem(key, "PRIVATE KEY", "private key"); !pem) return pem;
  // The key goes first: in this order a mismatch of any kind is left for the last check.
  if (SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM) != 1) {
    return tls_error(key, "cannot use the private key");
  }
  if (SSL_CTX_use_certificate_chain_file(context, certificate.c_str()) != 1) {
    return tls_error(certificate, "cannot use the certificate");
  }
  if (SSL_CTX_check_private_key(context) != 1) {
    ERR_clear_error();
    return base::fail(ErrorCode::invalid_value, key.string(),
                      "the private key does not match the certificate " + certificate.string());
  }
  return {};
}

base::Result<> load_authorities(SSL_CTX* context, const path& file) {
  if (auto pem = check_pem(file, "CERTIFICATE", "certificate"); !pem) return pem;
  if (SSL_CTX_load_verify_file(context, file.c_str()) != 1) {
    return tls_error(file, "cannot use the authority's certificate");
  }
  // The file may name an issuing authority without the root above it.
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
  return {};
}

base::Result<TlsContext> make_context(const SSL_METHOD* method) {
  ERR_clear_error();
  TlsContext context(SSL_CTX_new(method));
  if (!context || SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION) != 1 ||
      SSL_CTX_set_cipher_list(context.get(), ciphers) != 1) {
    return tls_error({}, "cannot set up TLS");
  }
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_COMPRESSION);
  // OpenSSL would otherwise ask for a passphrase on the terminal.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return -1; });
  return context;
}

base::Result<> expect_server(SSL_CTX* context, const std::string& name) {
  X509_VERIFY_PARAM* checks = SSL_CTX_get0_param(context);
  X509_VERIFY_PARAM_set_hostflags(checks, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  // To OpenSSL, an empty name turns the check off and a leading dot matches every subdomain.
  const bool set =
      !name.empty() && !name.starts_with('.') &&
      (Address::parse(name) ? X509_VERIFY_PARAM_set1_ip_asc(checks, name.c_str())
                            : X509_VERIFY_PARAM_set1_host(checks, name.data(), name.size())) == 1;
  if (!set) {
    return base::fail(ErrorCode::invalid_value, "server_name",
                      "TLS needs the host name or IP address that the server must prove");
  }
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  return {};
}

}  // namespace

void FreeTlsContext::operator()(SSL_CTX* context) const { SSL_CTX_free(context); }

base::Result<TlsContext> make_server_context(const TlsSettings& settings) {
  auto made = make_context(TLS_server_method());
  if (!made) return made;
  SSL_CTX* context = made->get();
  if (auto loaded = load_identity(context, settings); !loaded) return base::fail(loaded);
  if (settings.ca.empty()) return made;

  if (auto loaded = load_authorities(context, settings.ca); !loaded) return base::fail(loaded);
  SSL_CTX_set_client_CA_list(context, SSL_load_client_CA_file(settings.ca.c_str()));
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  // Without an id, the handshake fails for a verified client that resumes its session.
  constexpr std::string_view id = "holdfast";
  SSL_CTX_set_session_id_context(context, reinterpret_cast<const unsigned char*>(id.data()),
                                 id.size());
  return made;
}

base::Result<TlsContext> make_client_context(const TlsSettings& settings, std::string_view host) {
  auto made = make_context(TLS_client_method());
  if (!made) return made;
  SSL_CTX* context = made->get();
  if (!settings.certificate.empty() || !settings.private_key.empty()) {
    if (auto loaded = load_identity(context, settings); !loaded) return base::fail(loaded);
  }
  if (!settings.ca.empty()) {
    if (auto loaded = load_authorities(context, settings.ca); !loaded) return base::fail(loaded);
  } else if (SSL_CTX_set_default_verify_paths(context) != 1) {
    return tls_error({}, "cannot load the system's certificate authorities");
  }
  const std::string name = settings.server_name.empty() ? std::string(host) : settings.server_name;
  if (auto expected = expect_server(context, name); !expected) return base::fail(expected);
  return made;
}

void announce_server_name(SSL* connection) {
  const char* name = X509_VERIFY_PARAM_get0_host(SSL_get0_param(connection), 0);
  if (name != nullptr) SSL_set_tlsext_host_name(connection, name);
}

}  // namespace net
