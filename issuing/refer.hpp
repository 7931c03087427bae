#pragma once

#include "issuing/decide.hpp"
#include "issuing/draft.hpp"

// Inside issuing/: opening and closing a referral; see referral.hpp.
namespace issuing {

struct Returned {
  std::optional<std::int64_t> reserved;  ///< Empty if there was no such referral.
  PledgeId pledge;
};

/// Frees the funds of the referral that the request has come back from, if it is still open.
[[nodiscard]] Returned close_referral(Tables& tables, const Request& request, tables::Step& step);

/// For a request that we would approve. Refers it, or applies its ruling and its pledge to the
/// draft. Empty if the draft is then final.
[[nodiscard]] std::optional<Decision> refer(Case& on, const Request& request, Draft& draft);

/// Set if the request repeats one that is still referred.
[[nodiscard]] std::optional<Decision> find_open_referral(const Case& on, const Request& request);

}  // namespace issuing
