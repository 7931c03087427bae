#include "net/address.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace net {
namespace {

constexpr std::array<std::uint8_t, 12> v4_prefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};
constexpr unsigned v4_prefix_bits = 96;
constexpr unsigned address_bits = 128;
constexpr std::size_t max_name_bytes = 253;
constexpr std::size_t max_label_bytes = 63;

tl::unexpected<base::Error> malformed(std::string message) {
  return base::fail(base::ErrorCode::invalid_format, "", std::move(message));
}

Address first_of_block(const Address& address, unsigned prefix_bits) {
  Address::Bytes bytes = address.bytes();
  for (std::uint8_t& byte : bytes) {
    const unsigned kept = std::min(prefix_bits, 8U);
    byte &= static_cast<std::uint8_t>(0xFF00U >> kept);
    prefix_bits -= kept;
  }
  return Address(bytes);
}

bool is_label(std::string_view label) {
  const auto allowed = [](char c) {
    return base::is_digit(c) || (c >= 'a' && c <= 'z') || c == '-' || c == '_';
  };
  return !label.empty() && label.size() <= max_label_bytes && std::ranges::all_of(label, allowed);
}

bool is_host_name(std::string_view name) {
  if (name.ends_with('.')) name.remove_suffix(1);
  if (name.size() > max_name_bytes) return false;
  for (auto dot = name.find('.'); dot != std::string_view::npos; dot = name.find('.')) {
    if (!is_label(name.substr(0, dot))) return false;
    name.remove_prefix(dot + 1);
  }
  // A resolver would read a mistyped address, such as 10.1 or 010.0.0.1, as some other address.
  return is_label(name) && !base::all_digits(name) && !name.starts_with("0x");
}

base::Result<std::string> parse_host(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) {
    const auto address = Address::parse(text.substr(1, text.size() - 2));
    if (!address) return malformed("the brackets do not hold an IPv6 address");
    return address->text();
  }
  if (text.find(':') != std::string_view::npos) {
    return malformed("an IPv6 address needs brackets, as in [::1]:8583");
  }
  if (text.empty()) return malformed("the host is missing; 0.0.0.0 stands for every interface");
  std::string host = base::to_lower(text);
  if (!Address::parse(host) && !is_host_name(host)) {
    return malformed("the host is neither an IP address nor a host name");
  }
  return host;
}

}  // namespace

Address::Address(const std::array<std::uint8_t, 4>& v4) {
  std::ranges::copy(v4, std::ranges::copy(v4_prefix, bytes_.begin()).out);
}

std::optional<Address> Address::parse(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) return std::nullopt;
  const std::string terminated(text);
  std::array<std::uint8_t, 4> v4{};
  if (::inet_pton(AF_INET, terminated.c_str(), v4.data()) == 1) return Address(v4);
  Bytes v6{};
  if (::inet_pton(AF_INET6, terminated.c_str(), v6.data()) == 1) return Address(v6);
  return std::nullopt;
}

bool Address::is_v4() const {
  return std::equal(v4_prefix.begin(), v4_prefix.end(), bytes_.begin());
}

bool Address::is_loopback() const {
  constexpr Bytes v6_loopback{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};
  return is_v4() ? bytes_[v4_prefix.size()] == 127 : bytes_ == v6_loopback;
}

std::string Address::text() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  ::inet_ntop(is_v4() ? AF_INET : AF_INET6, &bytes_[is_v4() ? v4_prefix.size() : 0], text.data(),
              text.size());
  return text.data();
}

base::Result<AddressRange> AddressRange::parse(std::string_view text) {
  text = base::trim(text);
  const std::size_t slash = text.find('/');
  const auto address = Address::parse(text.substr(0, slash));
  if (!address) return malformed("expected an IP address or a block such as 192.0.2.0/24");
  if (slash == std::string_view::npos) return AddressRange(*address, address_bits);

  const unsigned implied = text.find(':') == std::string_view::npos ? v4_prefix_bits : 0;
  const auto written = base::parse_digits(text.substr(slash + 1));
  if (!written || *written > address_bits - implied) {
    return malformed(fmt::format("the prefix must be from 0 to {}", address_bits - implied));
  }
  const unsigned bits = implied + static_cast<unsigned>(*written);
  const AddressRange range(first_of_block(*address, bits), bits);
  if (range.first_ != *address) {
    return malformed(
        fmt::format("bits are set after the prefix; write {} for the block or {} for the host",
                    range.text(), address->text()));
  }
  return range;
}

bool AddressRange::contains(const Address& address) const {
  return address.is_v4() == first_.is_v4() && first_of_block(address, prefix_bits_) == first_;
}

std::string AddressRange::text() const {
  if (prefix_bits_ == address_bits) return first_.text();
  return fmt::format("{}/{}", first_.text(), prefix_bits_ - (first_.is_v4() ? v4_prefix_bits : 0));
}

bool any_contains(std::span<const AddressRange> ranges, const Address& address) {
  return std::ranges::any_of(ranges, [&](const auto& range) { return range.contains(address); });
}

bool is_loopback_host(std::string_view host) {
  const auto address = Address::parse(host);
  return address ? address->is_loopback() : base::to_lower(host) == "localhost";
}

base::Result<Endpoint> Endpoint::parse(std::string_view text) {
  text = base::trim(text);
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || text.ends_with(']') ||
      text.find('/') != std::string_view::npos) {
    return malformed("expected host:port, such as 127.0.0.1:8583");
  }
  auto host = parse_host(text.substr(0, colon));
  if (!host) return base::fail(host);
  const auto port = base::parse_digits(text.substr(colon + 1));
  if (!port || *port > UINT16_MAX) return malformed("the port must be a number up to 65535");
  return Endpoint{std::move(*host), static_cast<std::uint16_t>(*port)};
}

std::string Endpoint::text() const {
  if (host.find(':') != std::string::npos) return fmt::format("[{}]:{}", host, port);
  return fmt::format("{}:{}", host, port);
}

}  // namespace net
