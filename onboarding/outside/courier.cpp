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
  int failures = 0;
  bool any_done = false;
  const std::size_t first = lane.first;
  for (std::size_t i = 0; i < due.size() && failures < failures_of_an_outage && !is_stopping_;
       ++i) {
    base::Result<> done;
    try {
      done = errands_.run(due[(first + i) % due.size()]);
    } catch (const tables::Damaged& damage) {
      done = base::fail(base::ErrorCode::damaged, "", damage.what());
    }
    any_done = any_done || done;
    if (done) continue;
    base::log::warning("an errand will be tried again: {}", done.error().text());
    ++failures;
    lane.first = first + i + 1;
  }
  if (failures == 0) lane.first = 0;
  lane.pause = any_done ? 0s : std::clamp(2 * lane.pause, 1s, 16s);
  lane.resumes = Steady::now() + lane.pause;
  lane.is_busy = false;
  if (any_done) wake();
}

}  // namespace onboarding
