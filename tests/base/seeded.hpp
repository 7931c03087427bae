#pragma once

#include <cstdint>
#include <random>

namespace test {

/// The same numbers on every run, so that a failure can be repeated.
inline std::mt19937_64 seeded(std::uint64_t seed) { return std::mt19937_64(seed); }

}  // namespace test
