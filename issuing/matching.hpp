#pragma once

#include <boost/container/small_vector.hpp>

#include "issuing/draft.hpp"

// Inside issuing/: which earlier events a message is about. Pointers last until the step ends.
namespace issuing {

/// How long a repeat is known as one, and how long a follow-up waits for its original.
inline constexpr std::chrono::days repeat_window{45};
/// How long a reversal or an advice can find its original.
inline constexpr std::chrono::days follow_up_window{180};

[[nodiscard]] History::Search search_for(const Case& on, Clue clue, std::uint64_t hash,
                                         std::chrono::days window);

struct Repeat {
  const CardEvent* first_copy = nullptr;
  bool key_is_taken = false;  ///< By a message that differs in amount or type.
};

[[nodiscard]] Repeat find_repeat(const Case& on, const Message& message);

struct Original {
  const CardEvent* event = nullptr;
  bool by_name = false;  ///< By trace number and time, rather than by a fallback.
};

/// Tries the original's name, then acquirer and reference, the approval code, the scheme's trace
/// id, and last the trace number at the same terminal.
[[nodiscard]] Original find_original(const Case& on, const Message& message);

/// The open authorization that a request adds to or completes; else null. It must be for the same
/// thing at the same merchant, since it is spared the checks that the first one has passed.
[[nodiscard]] const CardEvent* find_open_authorization(const Case& on, const Message& request);

/// The presentment of a sale that was cleared before its advice came; else null.
[[nodiscard]] const CardEvent* find_force_post(const Case& on, const Message& advice);

using Events = boost::container::small_vector<const CardEvent*, 2>;

/// Reversals and advices of this message that came before it, oldest first.
[[nodiscard]] Events find_early_follow_ups(const Case& on, const Message& message);

/// The events of `member`'s transaction, newest first, while `visit` returns true.
void each_in_transaction(const Case& on, const CardEvent& member, History::Visit visit);
[[nodiscard]] const CardEvent& latest_in_transaction(const Case& on, const CardEvent& member);

}  // namespace issuing
