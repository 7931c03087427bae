#include "app/timers.hpp"

#include <latch>

#include "base/log.hpp"

namespace app {

Timers::Timers(store::Store& store, Schema& schema, ClockGuard& clock)
    : store_(store),
      schema_(schema),
      clock_(clock),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Timers::run(const std::stop_token& stop) {
  constexpr std::chrono::seconds tick{1};
  std::mutex mutex;
  std::condition_variable_any never;
  for (bool was_paused = false; !stop.stop_requested();) {
    const base::Instant now = clock_.now();
    const auto jump = clock_.jump();
    if (jump && !was_paused) {
      base::log::error(
          "the clock has jumped {} s ahead, and no hold will expire until it is put back or "
          "accepted with POST /v1/clock/accept",
          jump->count());
    }
    was_paused = jump.has_value();
    if (!jump && store_.is_accepting()) {
      const bool more_holds = expire_holds(now);
      if (expire_idempotency_keys() || more_holds) continue;
    }
    std::unique_lock lock(mutex);
    never.wait_for(lock, stop, tick, [] { return false; });
  }
}

bool Timers::expire_holds(base::Instant now) {
  std::vector<issuing::DueHolds> slices;
  const auto read =
      store_.read([&](const tables::Reader& stored) { slices = issuing::find_due(stored, now); });
  if (!read) return false;
  bool more = false;
  for (const issuing::DueHolds& due : slices) more = (expire(due) && due.is_full) || more;
  return more;
}

bool Timers::expire(const issuing::DueHolds& due) {
  struct Outcome {
    explicit Outcome(std::ptrdiff_t steps) : done(steps) {}
    std::latch done;
    std::atomic<bool> all_durable = true;
  };
  const auto outcome = std::make_shared<Outcome>(std::ssize(due.events));
  for (const issuing::EventId event : due.events) {
    store_.submit(
        [this, event](tables::Step& step) { issuing::expire(schema_.issuing, event, step); },
        [outcome](store::Fate fate) {
          if (fate != store::Fate::durable) outcome->all_durable = false;
          outcome->done.count_down();
        },
        store::Priority::background);
  }
  outcome->done.wait();
  const auto advance = [&](tables::Step& step) { issuing::advance(schema_.issuing, due, step); };
  return outcome->all_durable && store_.run(advance, store::Priority::background);
}

bool Timers::expire_idempotency_keys() {
  return schema_.api.idempotency.erase_expired(store_) == admin_api::Idempotency::erase_slice;
}

}  // namespace app
