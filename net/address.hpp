#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/result.hpp"

// Values only: nothing here resolves a name or opens a socket. Errors leave `field` to the caller.
namespace net {

/// An IP address. An IPv4 address equals its IPv4-mapped form (::ffff:a.b.c.d), which is how a
/// dual-stack socket reports it.
class Address {
 public:
  using Bytes = std::array<std::uint8_t, 16>;

  Address() = default;
  /// Both take network order, as Asio's `to_bytes()` gives it.
  explicit Address(const Bytes& v6) : bytes_(v6) {}
  explicit Address(const std::array<std::uint8_t, 4>& v4);

  /// Takes no brackets, port or zone.
  [[nodiscard]] static std::optional<Address> parse(std::string_view text);

  [[nodiscard]] const Bytes& bytes() const { return bytes_; }
  [[nodiscard]] bool is_v4() const;
  [[nodiscard]] bool is_loopback() const;
  [[nodiscard]] std::string text() const;

  friend bool operator==(const Address&, const Address&) = default;

 private:
  Bytes bytes_{};
};

/// An entry of an allow-list. An IPv6 range, even ::/0, holds no IPv4 address.
class AddressRange {
 public:
  /// Takes an address or a CIDR block. A block with bits set after its prefix is refused, because
  /// 10.1.2.3/8 may as well be meant as one host.
  [[nodiscard]] static base::Result<AddressRange> parse(std::string_view text);

  [[nodiscard]] bool contains(const Address& address) const;
  [[nodiscard]] std::string text() const;

  friend bool operator==(const AddressRange&, const AddressRange&) = default;

 private:
  AddressRange(const Address& first, unsigned prefix_bits)
      : first_(first), prefix_bits_(prefix_bits) {}

  Address first_;
  unsigned prefix_bits_;  ///< Of all 128, for IPv4 too.
};

/// False for an empty list.
[[nodiscard]] bool any_contains(std::span<const AddressRange> ranges, const Address& address);

/// True for `localhost` and loopback addresses. Any other name could resolve to anything.
[[nodiscard]] bool is_loopback_host(std::string_view host);

struct Endpoint {
  std::string host;        ///< A name in lower case, or an address without brackets.
  std::uint16_t port = 0;  ///< A listener takes 0 as any free port.

  /// Takes "127.0.0.1:8583", "[::1]:8583" or "switch.example.com:8583".
  [[nodiscard]] static base::Result<Endpoint> parse(std::string_view text);

  [[nodiscard]] bool is_loopback() const { return is_loopback_host(host); }
  [[nodiscard]] std::string text() const;

  friend bool operator==(const Endpoint&, const Endpoint&) = default;
};

}  // namespace net
