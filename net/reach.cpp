#include "net/reach.hpp"

namespace net {
namespace {

std::vector<AddressRange> ranges_of(std::initializer_list<std::string_view> blocks) {
  std::vector<AddressRange> ranges;
  for (const std::string_view block : blocks) ranges.push_back(AddressRange::parse(block).value());
  return ranges;
}

/// After IANA's registries of special-purpose addresses.
bool is_public(const Address& address) {
  static const auto special =
      ranges_of({"0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16",
                 "172.16.0.0/12", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24",
                 "192.168.0.0/16", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24",
                 "224.0.0.0/3", "2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20"});
  static const auto global_unicast = ranges_of({"2000::/3"});
  return (address.is_v4() || any_contains(global_unicast, address)) &&
         !any_contains(special, address);
}

}  // namespace

bool Reach::includes(const Address& address, bool with_tls) const {
  return any_contains(allowed, address) || (with_tls && is_public(address));
}

}  // namespace net
