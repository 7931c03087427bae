#pragma once

#include <vector>

#include "net/address.hpp"

namespace net {

/// Where a URL that a user gave may lead. Without this, such a URL could reach whatever trusts this
/// machine. Pure.
struct Reach {
  std::vector<AddressRange> allowed;  ///< With or without TLS.

  /// Any other address must be on the public internet, and be reached with TLS.
  [[nodiscard]] bool includes(const Address& address, bool with_tls) const;
};

}  // namespace net
