#pragma once

#include "base/result.hpp"
#include "issuing/event.hpp"

namespace issuing {

struct Tables;

/// Ends a pending transaction now, as its expiry would later: so a completion that still comes is
/// posted. It is a `conflict` for any other status. `first` is the transaction's first event.
[[nodiscard]] base::Result<EventId> release_hold(Tables& tables, const CardEvent& first,
                                                 tables::Step& step);

}  // namespace issuing
