#include "store/writer.hpp"

#include <limits>

#include "store/vault.hpp"

namespace store {

Writer::Writer(const tables::Catalog& catalog, const Start& start)
    : catalog_(catalog), start_(start), random_(start.seed), now_(start.last_time) {}

std::deque<Writer::Queued>& Writer::queue_of(const Work& work) {
  return work.priority == Priority::live ? live_ : background_;
}

void Writer::submit(std::unique_ptr<Work> work) {
  auto& queue = queue_of(*work);
  if (std::exchange(work->errand, nullptr) == nullptr) {
    return queue.push_back({.work = std::move(work)});
  }
  --on_errands_;
  const bool holds_lane = work->lane != 0;
  queue.push_front({.work = std::move(work), .holds_lane = holds_lane});
}

void Writer::loaded(std::uint64_t ticket, const tables::Miss::Install& install) {
  install(turn_);
  Queued resumed = std::move(deferred_.extract(ticket).mapped());
  queue_of(*resumed.work).push_front(std::move(resumed));
}

Decided Writer::turn(const Conditions& conditions) {
  now_ = std::max(now_, conditions.now);
  Decided decided{.turn = ++turn_, .time = now_};
  decided.works.reserve(std::min(live_.size(), turn_decisions) + 1);
  changes_.truncate(0);
  tables::Step step({.now = now_, .turn = turn_, .id_floor = start_.id_floor}, random_, changes_);

  const auto has_room = [&] { return changes_.size() < turn_bytes; };
  prefetched_ = 0;
  for (std::size_t made = 0; made < turn_decisions && !live_.empty() && has_room(); ++made) {
    if (prefetched_ == 0) prefetch();
    --prefetched_;
    decide_first(live_, step, conditions.disk_full, decided.works);
  }
  if (!background_.empty() && has_room() && !conditions.background_waits) {
    decide_first(background_, step, conditions.disk_full, decided.works);
  }

  const tables::Horizon horizon{.turn = turn_,
                                .now = now_,
                                .recent_since = now_ - start_.recent_time,
                                .logs_stored = conditions.logs_stored,
                                .rows_stored = conditions.rows_stored,
                                .waiting_since = waiting_since_.empty()
                                                     ? std::numeric_limits<tables::Turn>::max()
                                                     : waiting_since_.begin()->first,
                                .rows_to_keep = start_.cached_rows};
  for (tables::AnyTable* table : catalog_.tables()) table->end_turn(changes_, horizon);
  decided.changes = changes_.view();
  return decided;
}

void Writer::prefetch() {
  constexpr std::size_t together = 32;  // So many that a stage's first line has come by its end.
  prefetched_ = std::min(live_.size(), together);
  if (prefetched_ == 1) return;
  for (int stage = 0; stage < Work::prefetch_stages; ++stage) {
    for (std::size_t i = 0; i < prefetched_; ++i) live_[i].work->prefetch(stage);
  }
}

void Writer::decide_first(std::deque<Queued>& queue, tables::Step& step, bool disk_full,
                          Works& decided) {
  Queued queued = std::move(queue.front());
  queue.pop_front();
  Work& work = *queued.work;
  if (!held_lanes_.empty() && !queued.holds_lane) {
    const auto lane = held_lanes_.find(work.lane);
    if (lane != held_lanes_.end()) return lane->second.push_back(std::move(queued));
  }
  bool is_unreadable = false;
  try {
    work.decide(step);
  } catch (tables::Miss& miss) {
    step.undo();
    work.errand = nullptr;
    return defer(std::move(queued), std::move(miss));
  } catch (const Vault::LostShare&) {
    is_unreadable = true;
  }
  stop_waiting(queued);
  if (work.errand != nullptr) {
    step.undo();
    hold_lane(queued);
    ++on_errands_;
    return errands_.push_back(std::move(queued.work));
  }
  work.fate = is_unreadable                            ? Fate::unreadable
              : step.changed() && disk_full            ? Fate::disk_full
              : step.bytes() > tables::Step::max_bytes ? Fate::too_large
                                                       : Fate::durable;
  work.fate == Fate::durable ? step.keep() : step.undo();
  if (queued.holds_lane) pass_lane_on(work.lane);
  decided.push_back(std::move(queued.work));
}

void Writer::defer(Queued queued, tables::Miss miss) {
  if (queued.waiting_since == 0) {
    queued.waiting_since = turn_;
    ++waiting_since_[turn_];
  }
  hold_lane(queued);
  deferred_.emplace(++last_ticket_, std::move(queued));
  loads_.push_back({last_ticket_, std::move(miss)});
}

void Writer::stop_waiting(const Queued& queued) {
  if (queued.waiting_since != 0 && --waiting_since_[queued.waiting_since] == 0) {
    waiting_since_.erase(queued.waiting_since);
  }
}

void Writer::hold_lane(Queued& queued) {
  if (queued.work->lane == 0 || std::exchange(queued.holds_lane, true)) return;
  held_lanes_.try_emplace(queued.work->lane);
}

// Only the next one is let go. If all were, a busy card's would queue again at every errand.
void Writer::pass_lane_on(std::uint64_t lane) {
  const auto held = held_lanes_.find(lane);
  std::list<Queued>& behind = held->second;
  if (behind.empty()) {
    held_lanes_.erase(held);
    return;
  }
  behind.front().holds_lane = true;
  queue_of(*behind.front().work).push_front(std::move(behind.front()));
  behind.pop_front();
}

Works Writer::abandon() {
  Works works;
  const auto take = [&](auto& queue) {
    for (Queued& queued : std::exchange(queue, {})) works.push_back(std::move(queued.work));
  };
  for (auto& [ticket, queued] : std::exchange(deferred_, {}))
    works.push_back(std::move(queued.work));
  for (auto& [lane, behind] : std::exchange(held_lanes_, {})) take(behind);
  take(live_);
  take(background_);
  return works;
}

}  // namespace store
