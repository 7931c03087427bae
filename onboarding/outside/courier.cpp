#include "onboarding/outside/courier.hpp"

#include <set>

#include "base/log.hpp"
#include "onboarding/accounts.hpp"

namespace onboarding {

using namespace std::chrono_literals;

Courier::Courier(store::Store& store, Errands& errands, std::function<base::Instant()> now)
    : store_(store), errands_(errands), now_(std::move(now)), thread_([this] { serve(); }) {}

Courier::~Courier() {
  is_stopping_ = true;
  wake();
  thread_.join();
  for (auto& [party, lane] : lanes_) {
    if (lane.round.valid()) lane.round.wait();
  }
}

void Courier::wake() {
  const std::lock_guard lock(mutex_);
  has_news_ = true;
  woken_.notify_one();
}

void Courier::serve() {
  while (!is_stopping_) {
    errands_.forget_old_cvvs();
    if (store_.is_accepting()) look_for_work();
    std::unique_lock lock(mutex_);
    woken_.wait_for(lock, 1s, [&] { return has_news_; });
    has_news_ = false;
  }
}

void Courier::look_for_work() {
  // Before the snapshot, which may still have errands that a busy lane is just ending.
  std::set<std::string> occupied;
  for (const auto& [party, lane] : lanes_) {
    if (lane.is_busy || Steady::now() < lane.resumes) occupied.insert(party);
  }
  std::map<std::string, std::vector<Errand>> due;
  std::vector<wallets::CustomerId> growing;
  const base::Instant now = now_();
  const auto read = store_.read([&](const tables::Reader& stored) {
    stored.all<Errand>([&](const Errand& errand) {
      if (errand.due <= now && !occupied.contains(errand.party)) {
        due[errand.party].push_back(errand);
      }
    });
    stored.all<wallets::NearLimit>([&](const auto& row) { growing.push_back(row.id.subject); });
  });
  if (!read) return;
  for (auto& [party, errands] : due) {
    Lane& lane = lanes_[party];
    lane.is_busy = true;
    lane.round = std::async(std::launch::async, &Courier::run_round, this, std::ref(lane),
                            std::move(errands));
  }
  for (const wallets::CustomerId customer : growing) {
    const auto ask = [&](const Registry& registry) { ask_to_visit_agent(registry, customer); };
    if (is_stopping_ || !errands_.commit(ask)) return;
  }
}

void Courier::run_round(Lane& lane, const std::vector<Errand>& due) {
  constexpr int failures_of_an_outage = 3;
  Setbacks setbacks;  // Without those of errands that have ended.
  std::vector<std::pair<Setback*, const Errand*>> ready;
  for (const Errand& errand : due) {
    const std::pair key{errand.id.kind, errand.id.number};
    Setback& setback = setbacks[key] = lane.setbacks[key];
    if (setback.until <= Steady::now()) ready.emplace_back(&setback, &errand);
  }
  std::ranges::stable_sort(ready, {}, [](const auto& each) { return each.first->until; });
  int failures = 0;
  bool any_done = false;
  for (const auto& [setback, errand] : ready) {
    if (failures == failures_of_an_outage || is_stopping_) break;
    if (const auto done = errands_.run(*errand)) {
      any_done = true;
      *setback = {};
    } else {
      base::log::warning("an errand will be tried again: {}", done.error().text());
      ++failures;
      setback->pause = std::clamp(2 * setback->pause, 1s, 30s);
      setback->until = Steady::now() + setback->pause;
    }
  }
  lane.setbacks = std::move(setbacks);
  lane.resumes = Steady::now() + (failures == failures_of_an_outage ? 1s : 0s);
  lane.is_busy = false;
  if (any_done) wake();
}

}  // namespace onboarding
