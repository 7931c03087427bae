#pragma once

#include "admin-api/access.hpp"

// The token of someone who has signed in by phone. It is their Caller, sealed, so it takes no row
// and no memory. See standing.hpp for how one ends early.
namespace admin_api {

inline constexpr std::string_view session_prefix = "hfs_";
inline constexpr std::chrono::hours session_lifetime{12};

[[nodiscard]] std::string make_session(const hsm::Keyring& keys, const Caller& caller,
                                       base::Instant expires);
[[nodiscard]] std::optional<Caller> read_session(const hsm::Keyring& keys, std::string_view token,
                                                 base::Instant now);

}  // namespace admin_api
