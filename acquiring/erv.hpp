#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Entity, reference and value: how a bill is paid at one of SIMO's machines. Pure.
namespace acquiring::erv {

inline constexpr std::uint32_t first_entity = 10'000;
inline constexpr std::uint32_t last_entity = 99'999;

/// Whether a reference's check digits also cover its amount. The numbers are stored.
enum class Form : std::uint8_t { fixed_amount = 0, open_amount = 1 };
[[nodiscard]] std::string_view name_of(Form form);

/// Nine chosen digits, and two that check them.
[[nodiscard]] std::string reference(std::uint32_t entity, std::uint32_t chosen, Form form,
                                    std::int64_t amount);

}  // namespace acquiring::erv
