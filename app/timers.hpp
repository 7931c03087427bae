#pragma once

#include <condition_variable>
#include <thread>

#include "app/clock_guard.hpp"
#include "app/schema.hpp"
#include "hsm/person_keys.hpp"
#include "store/store.hpp"

namespace app {

/// Closes the referrals made by that time as too late, and waits. What the store cannot take now is
/// left for a later call.
void abandon_referrals(store::Store& store, Schema& schema, base::Instant made_by);

/// Does what time alone makes due, on a thread of its own: it expires holds, referrals and
/// idempotency keys, does the treasury's chores and pays merchants out. It pauses while the clock
/// is distrusted. Destroy it before the store stops.
class Timers {
 public:
  Timers(store::Store& store, Schema& schema, const hsm::Keyring& keys, ClockGuard& clock);

 private:
  void run(const std::stop_token& stop);
  void follow_transfers();
  /// Each does one slice, and returns whether there may be more.
  bool expire_holds(base::Instant now);
  bool expire_idempotency_keys();
  bool move_funds(base::Instant now);
  /// Returns whether it was all committed.
  bool expire(const issuing::DueHolds& due);

  store::Store& store_;
  Schema& schema_;
  hsm::PersonKeys persons_;
  ClockGuard& clock_;
  std::jthread thread_;
};

}  // namespace app
