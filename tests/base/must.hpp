#pragma once

#include <stdexcept>

#include "base/result.hpp"

namespace test {

/// The value of a result that a test's set-up cannot do without.
template <class T>
T must(base::Result<T> result) {
  if (!result) throw std::runtime_error(result.error().text());
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

}  // namespace test
