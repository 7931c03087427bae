#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "base/result.hpp"

struct ssl_ctx_st;
struct ssl_st;

namespace net {

/// Every file is PEM.
struct TlsSettings {
  /// Our certificate, then any intermediates. A client needs one only for mutual TLS.
  std::filesystem::path certificate;
  std::filesystem::path private_key;  ///< Without a passphrase.
  /// The peer must present a certificate from one of these authorities. Without it, a server asks
  /// for no certificate and a client trusts the system's authorities.
  std::filesystem::path ca;
  /// For a client: the name that the server must prove, if that is not the host dialled.
  std::string server_name;
};

struct FreeTlsContext {
  void operator()(ssl_ctx_st* context) const;
};

/// Owns an SSL_CTX for TLS 1.2 or later. `asio::ssl::context(context.release())` takes it over.
using TlsContext = std::unique_ptr<ssl_ctx_st, FreeTlsContext>;

/// An error names the file and the cause: missing, not PEM, encrypted, or another key's.
[[nodiscard]] base::Result<TlsContext> make_server_context(const TlsSettings& settings);

/// Its handshakes fail unless the server proves `settings.server_name` or, without one, `host`.
/// Either may be a name or an IP address.
[[nodiscard]] base::Result<TlsContext> make_client_context(const TlsSettings& settings,
                                                           std::string_view host);

/// Call it before a client's handshake to send the name that its context expects (SNI). Only a
/// server with several certificates needs that; verification does not depend on it.
void announce_server_name(ssl_st* connection);

}  // namespace net
