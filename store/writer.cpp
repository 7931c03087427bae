#include "store/writer.hpp"

#include <limits>

namespace store {

Writer::Writer(const tables::Catalog& catalog, const Start& start)
    : catalog_(catalog), start_(start), random_(start.seed), now_(start.last_time) {}

std::deque<Writer::Queued>& Writer::queue_of(const Work& work) {
  return work.priority == Priority::live ? live_ : background_;
}

void Writer::submit(std::unique_ptr<Work> work) {
  auto& queue = queue_of(*work);
  queue.push_back({.work = std::move(work)});
}

void Writer::loaded(std::uint64_t ticket, const tables::Miss::Install& install) {
  install(turn_);
  Queued resumed = std::move(deferred_.extract(ticket).mapped());
  // Both go to the front: later work of the same lane may be in the queue already.
  if (auto lane = blocked_lanes_.extract(resumed.work->lane)) {
    for (auto& behind = lane.mapped(); !behind.empty(); behind.pop_back()) {
      queue_of(*behind.back().work).push_front(std::move(behind.back()));
    }
  }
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
  if (!background_.empty() && has_room()) {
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
  if (!blocked_lanes_.empty()) {
    const auto lane = blocked_lanes_.find(work.lane);
    if (lane != blocked_lanes_.end()) return lane->second.push_back(std::move(queued));
  }
  try {
    work.decide(step);
  } catch (tables::Miss& miss) {
    step.undo();
    return defer(std::move(queued), std::move(miss));
  }
  work.fate = step.changed() && disk_full              ? Fate::disk_full
              : step.bytes() > tables::Step::max_bytes ? Fate::too_large
                                                       : Fate::durable;
  work.fate == Fate::durable ? step.keep() : step.undo();
  if (queued.waiting_since != 0 && --waiting_since_[queued.waiting_since] == 0) {
    waiting_since_.erase(queued.waiting_since);
  }
  decided.push_back(std::move(queued.work));
}

void Writer::defer(Queued queued, tables::Miss miss) {
  if (queued.waiting_since == 0) {
    queued.waiting_since = turn_;
    ++waiting_since_[turn_];
  }
  if (queued.work->lane != 0) blocked_lanes_.try_emplace(queued.work->lane);
  deferred_.emplace(++last_ticket_, std::move(queued));
  loads_.push_back({last_ticket_, std::move(miss)});
}

Works Writer::abandon() {
  Works works;
  const auto take = [&](std::deque<Queued>& queue) {
    for (Queued& queued : std::exchange(queue, {})) works.push_back(std::move(queued.work));
  };
  for (auto& [ticket, queued] : std::exchange(deferred_, {}))
    works.push_back(std::move(queued.work));
  for (auto& [lane, behind] : std::exchange(blocked_lanes_, {})) take(behind);
  take(live_);
  take(background_);
  return works;
}

}  // namespace store
