#pragma once

#include <cstring>

#include "base/inline_string.hpp"

namespace hsm {

/// A PIN, a PIN block or a CVV. It has no formatter and no stored form, so it cannot reach a log or
/// a row by accident, and it is wiped when it goes.
template <std::size_t N>
class Secret {
 public:
  Secret() = default;
  /// Keeps the first N bytes.
  explicit Secret(std::string_view bytes) : bytes_(bytes) {}
  Secret(const Secret&) = default;
  Secret& operator=(const Secret&) = default;
  ~Secret() { ::explicit_bzero(&bytes_, sizeof bytes_); }

  [[nodiscard]] std::string_view reveal() const { return bytes_.view(); }
  [[nodiscard]] bool empty() const { return bytes_.empty(); }

 private:
  base::InlineString<N> bytes_;
};

}  // namespace hsm
