#include "net/address.hpp"

#include "base/invariant.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  if (const auto endpoint = net::Endpoint::parse(text)) {
    base::invariant(net::Endpoint::parse(endpoint->text()) == *endpoint, "an endpoint reads back");
  }
  if (const auto range = net::AddressRange::parse(text)) {
    const std::string written = range->text();
    base::invariant(net::AddressRange::parse(written) == *range, "a range reads back");
    const auto first = net::Address::parse(written.substr(0, written.find('/')));
    base::invariant(first && range->contains(*first), "a range holds its first address");
  }
  return 0;
}
