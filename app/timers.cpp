#include "app/timers.hpp"

#include <latch>

#include "base/log.hpp"
#include "treasury/flows/chores.hpp"

namespace app {

namespace {

/// Runs one step for each item, and returns whether all were committed.
template <class Item>
bool run_for_each(store::Store& store, const std::vector<Item>& items, const auto& decide) {
  struct Outcome {
    explicit Outcome(std::ptrdiff_t steps) : done(steps) {}
    std::latch done;
    std::atomic<bool> all_durable = true;
  };
  const auto outcome = std::make_shared<Outcome>(std::ssize(items));
  for (const Item& item : items) {
    store.submit([&decide, &item](tables::Step& step) { decide(item, step); },
                 [outcome](store::Fate fate) {
                   if (fate != store::Fate::durable) outcome->all_durable = false;
                   outcome->done.count_down();
                 },
                 store::Priority::background);
  }
  outcome->done.wait();
  return outcome->all_durable;
}

}  // namespace

void abandon_referrals(store::Store& store, Schema& schema, base::Instant made_by) {
  std::vector<issuing::Referral::Key> keys;
  const auto read = store.read(
      [&](const tables::Reader& stored) { keys = issuing::find_referrals(stored, made_by); });
  if (!read) return;
  run_for_each(store, keys, [&](const issuing::Referral::Key& key, tables::Step& step) {
    issuing::abandon_referral(schema.issuing, key, step);
  });
}

Timers::Timers(store::Store& store, Schema& schema, const hsm::Keyring& keys, ClockGuard& clock)
    : store_(store),
      schema_(schema),
      persons_(keys, store.vault()),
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
      abandon_referrals(store_, schema_, now - issuing::max_referral_age);
      follow_transfers();
      const bool more_holds = expire_holds(now);
      const bool more_chores = move_funds(now);
      const bool more_payouts = acquiring::do_chores(store_, *schema_.acquiring, persons_, now);
      if (expire_idempotency_keys() || more_chores || more_holds || more_payouts) continue;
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
  const bool all_durable =
      run_for_each(store_, due.events, [&](issuing::EventId event, tables::Step& step) {
        issuing::expire(schema_.issuing, event, step);
      });
  const auto advance = [&](tables::Step& step) { issuing::advance(schema_.issuing, due, step); };
  return all_durable && store_.run(advance, store::Priority::background);
}

bool Timers::move_funds(base::Instant now) {
  std::vector<treasury::Chore> chores;
  const auto read = store_.read(
      [&](const tables::Reader& stored) { chores = treasury::find_chores(stored, now); });
  // One that changes nothing must not keep this thread from resting.
  std::atomic<bool> changed = false;
  const auto work = [&](const treasury::Chore& chore, tables::Step& step) {
    treasury::do_chore(schema_.flows, chore, step);
    if (step.changed()) changed = true;
  };
  return read && run_for_each(store_, chores, work) && changed;
}

void Timers::follow_transfers() {
  std::vector<ledger::AccountId> mirrors;
  const auto read = store_.read([&](const tables::Reader& stored) {
    stored.all<wallets::StirredMirror>([&](const auto& row) { mirrors.push_back(row.id.subject); });
  });
  if (!read) return;
  run_for_each(store_, mirrors, [&](ledger::AccountId wallet, tables::Step& step) {
    chain::follow_transfers(*schema_.chain, wallet, step);
  });
}

bool Timers::expire_idempotency_keys() {
  return schema_.api.idempotency.erase_expired(store_) == admin_api::Idempotency::erase_slice;
}

}  // namespace app
