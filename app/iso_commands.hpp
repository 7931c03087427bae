#pragma once

#include <filesystem>
#include <string>

#include "app/command.hpp"
#include "net/tls.hpp"

namespace app {

struct IsoOptions {
  std::filesystem::path file;  ///< Empty for standard input.
  std::string dialect = "iso87-ascii";
  std::string framing;  ///< Empty for bare messages.
  std::string tpdu;
  bool json = false;
  bool reveal = false;
};

struct IsoSendOptions {
  IsoOptions iso{.framing = "binary2"};
  std::string peer;
  double timeout_seconds = 10;
  bool use_tls = false;
  net::TlsSettings tls;
};

struct IsoDialectOptions {
  std::string dialect;  ///< A name or a file. Empty to list the names.
};

/// These three go on after a bad line, and fail at the end if there was one.
[[nodiscard]] ExitStatus iso_decode(const IsoOptions& options, const Streams& streams);
[[nodiscard]] ExitStatus iso_encode(const IsoOptions& options, const Streams& streams);
/// Waits for each request's reply before it sends the next, and stops if none comes.
[[nodiscard]] ExitStatus iso_send(const IsoSendOptions& options, const Streams& streams);

[[nodiscard]] ExitStatus iso_dialect(const IsoDialectOptions& options, const Streams& streams);

}  // namespace app
