#pragma once

#include "switch/link_work.hpp"
#include "switch/monitor.hpp"
#include "switch/services.hpp"

namespace switching {

/// Puts `Services::outgoing` on a connection, by way of the HSM if it needs a MAC. For the network
/// thread.
class Sender {
 public:
  /// The references must outlive it.
  Sender(const LinkSettings& settings, Services& services, Monitor& monitor)
      : settings_(settings), services_(services), monitor_(monitor) {}

  void send(Connection& connection, std::string_view request_header);

  /// The work that gets it its MAC, for `send_signed`. Null if it cannot be sent at all.
  [[nodiscard]] std::unique_ptr<SigningWork> prepare_signing(const MacSettings& mac,
                                                             Connection& connection,
                                                             std::string_view request_header,
                                                             hsm::VersionNumber key_version);
  /// If the HSM gave no MAC it goes without, which a peer may still act on if it is a decline.
  void send_signed(const SigningWork& work);

 private:
  void drop(const Connection& connection, std::string_view cause);

  const LinkSettings& settings_;
  Services& services_;
  Monitor& monitor_;
};

}  // namespace switching
