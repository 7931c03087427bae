#pragma once

#include <cstddef>
#include <cstdint>

namespace issuing::imports {

inline constexpr std::size_t max_file_bytes = std::size_t{1} << 30U;
inline constexpr std::uint64_t max_rows = 20'000'000;
inline constexpr std::size_t max_listed_faults = 100;

}  // namespace issuing::imports
