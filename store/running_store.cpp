#include "store/running_store.hpp"

#include <pthread.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <random>

#include "base/log.hpp"
#include "store/folder.hpp"
#include "store/recovery.hpp"

namespace store {
namespace {

using namespace std::chrono_literals;
using Steady = std::chrono::steady_clock;

constexpr std::uint64_t mebibyte = 1U << 20U;
/// The writer keeps cached rows in memory until their checkpoint, so those go soon too.
constexpr std::uint64_t cached_checkpoint_bytes = 8 * mebibyte;
constexpr auto log_checkpoint_age = 1s;
/// Past these the writer waits, and links stop reading.
constexpr std::uint64_t max_uncommitted_bytes = 8 * mebibyte;
constexpr std::uint64_t max_backlog_bytes = 64 * mebibyte;
/// Background work waits much sooner, so that a job never brings the writer to that.
constexpr std::uint64_t max_background_backlog_bytes = 24 * mebibyte;
/// From here on a writer at full load rests between commits, and so leaves the checkpoints a core.
/// Otherwise it would run into the limit, and then stop for a whole checkpoint.
constexpr std::uint64_t rest_backlog_bytes = 32 * mebibyte;
constexpr auto rest_time = 2ms;
/// A commit costs the cores as much as a hundred decisions. So while requests queue for the writer,
/// it keeps its turns from the journal until it has so many decisions, or for so long.
constexpr std::size_t decisions_to_gather = 3 * Writer::turn_decisions;
constexpr auto time_to_gather = 1ms;
/// A message of the same second as the card's last one is checked against it.
constexpr auto recent_log_time = 2s;

static_assert(Writer::turn_bytes + tables::Step::max_bytes < Batch::max_change_bytes);

void give_up(Works works) {
  for (const auto& work : works) work->fate = Fate::stopped;
  finish(std::move(works));
}

Works works_of(std::span<Decided> turns) {
  Works works;
  for (Decided& turn : turns) std::ranges::move(turn.works, std::back_inserter(works));
  return works;
}

}  // namespace

RunningStore::RunningStore(Settings settings, const tables::Catalog& catalog,
                           CommitPoint* commit_point)
    : settings_(std::move(settings)),
      catalog_(catalog),
      commit_point_(commit_point),
      lock_(lock_folder(settings_.folder)),
      vault_(settings_.folder),
      state_(state_in(settings_.folder), catalog, lmdb::Access::write),
      next_batch_(recover(settings_.folder, state_, catalog,
                          [this](Group group) { return is_far_behind(group); })),
      deployment_(next_batch_.deployment),
      journal_(journal_in(settings_.folder), settings_.journal_file_bytes) {
  for (tables::AnyTable* table : catalog.tables()) tables_[table->spec().number] = table;
  statistics_.epoch = next_batch_.epoch;
  statistics_.sequence = next_batch_.sequence - 1;
  check_disk();
  start(checkpoint_thread_, "checkpoint", &RunningStore::checkpoint_forever);
}

base::Result<> RunningStore::follow(std::shared_ptr<const Batch> batch) {
  const BatchHeader& header = batch->header();
  if (header.sequence != next_batch_.sequence || header.previous != next_batch_.previous) {
    return base::fail(base::ErrorCode::conflict, settings_.folder.string(),
                      "its journal has batches that the cluster's does not");
  }
  return guarded([&] {
    // First, so that a batch which this release cannot read does not reach its journal.
    for (tables::Source in(batch->changes()); !in.rest().empty();) {
      const tables::Change change = tables::take_change(in);
      tables::Source::expect(tables_[change.table] != nullptr,
                             "the cluster has a table that only a later release knows");
      tables_[change.table]->follow(change);
    }
    keep(batch, 0, Steady::now());
    Lock lock(mutex_);
    wake_writer_.wait(lock, [&] { return failed_ || !must_slow_intake(); });
  });
}

void RunningStore::lead() {
  // The writer's memory lacks the rows that were followed, so its loads must find them all.
  static_cast<void>(state_.snapshot());
  writer_ = std::make_unique<Writer>(
      catalog_,
      Writer::Start{.last_time = next_batch_.time,
                    .id_floor = next_batch_.id_floor,
                    .seed = std::uint64_t{std::random_device()()} << 32U | std::random_device()(),
                    .cached_rows = settings_.cached_rows,
                    .recent_time = recent_log_time});
  if (commit_point_ != nullptr) {
    vault_.set_witness([this](std::string_view note) { commit_point_->attach(note); });
  }
  {
    const Lock lock(mutex_);
    leads_ = true;
    closed_ = failed_;
  }
  start(writer_thread_, "writer", &RunningStore::decide_forever);
  start(journal_thread_, "journal", &RunningStore::commit_forever);
  start(loader_thread_, "loader", &RunningStore::load_forever);
}

void RunningStore::confirm() {
  if (commit_point_ != nullptr && leads_) commit_point_->confirm();
}

RunningStore::~RunningStore() { RunningStore::stop(); }

void RunningStore::start(std::thread& thread, const char* name, void (RunningStore::*loop)()) {
  thread = std::thread([this, name, loop] {
    pthread_setname_np(pthread_self(), name);
    const auto ran = guarded([&] { (this->*loop)(); });
    if (!ran) fail(ran.error());
  });
}

void RunningStore::fail(const base::Error& error) {
  {
    const Lock lock(mutex_);
    if (std::exchange(failed_, true)) return;
    closed_ = true;
  }
  for (auto* wake : {&wake_writer_, &wake_journal_, &wake_loader_, &wake_checkpointer_}) {
    wake->notify_one();
  }
  if (settings_.on_failure) settings_.on_failure(error);
}

bool RunningStore::check_disk() {
  struct statvfs disk{};
  if (::fstatvfs(lock_.get(), &disk) != 0) return disk_full_;
  const std::uint64_t free = std::uint64_t{disk.f_bavail} * disk.f_frsize;
  const std::uint64_t reserve = settings_.reserve_bytes.value_or(
      std::min(std::uint64_t{disk.f_blocks} * disk.f_frsize / 20, 1024 * mebibyte));
  free_bytes_ = free;
  disk_low_ = free / 2 < reserve;
  const bool full = free < reserve;
  if (disk_full_.exchange(full) == full) return full;
  if (full) {
    base::log::error(
        "only {} MiB of disk are free, under the reserve of {} MiB: nothing is approved",
        free / mebibyte, reserve / mebibyte);
  } else {
    base::log::info("there is free disk again");
  }
  return full;
}

void RunningStore::submit(Works works) {
  Lock lock(mutex_);
  const bool are_awaited = !failed_ && !works.empty() && works.front()->errand != nullptr;
  if (closed_ && !are_awaited) {
    lock.unlock();
    return give_up(std::move(works));
  }
  std::ranges::move(works, std::back_inserter(submitted_));
  // Once the last errand is back the store may stop and go, so it is not touched unlocked.
  if (!closed_) lock.unlock();
  wake_writer_.notify_one();
}

base::Result<> RunningStore::read(base::FunctionRef<void(const tables::Reader&)> use) {
  if (const Lock lock(mutex_); failed_) return to_result(Fate::stopped);
  confirm();
  auto done = guarded([&] { use(*state_.snapshot()); });
  if (!done && done.error().code == base::ErrorCode::damaged) fail(done.error());
  return done;
}

Statistics RunningStore::statistics() const {
  const Lock lock(mutex_);
  Statistics statistics = statistics_;
  statistics.state_sequence = state_.stored_sequence();
  statistics.free_bytes = free_bytes_;
  statistics.disk_full = disk_full_;
  return statistics;
}

void RunningStore::stop() {
  std::call_once(stopped_, [&] {
    {
      const Lock lock(mutex_);
      closed_ = true;
      journal_done_ = journal_done_ || !leads_;
    }
    wake_writer_.notify_one();
    wake_checkpointer_.notify_one();
    for (auto* thread : {&writer_thread_, &journal_thread_, &loader_thread_, &checkpoint_thread_}) {
      if (thread->joinable()) thread->join();
    }
  });
}

bool RunningStore::is_far_behind(Group group) const {
  const auto [journal_bytes, own_bytes] = state_.backlog(group);
  if (group == Group::log) return journal_bytes > max_backlog_bytes;
  return journal_bytes > max_backlog_bytes + 2 * settings_.checkpoint_bytes ||
         (group == Group::cached && own_bytes > max_backlog_bytes);
}

bool RunningStore::must_slow_intake() const {
  const auto far_behind = [&](Group group) { return is_far_behind(group); };
  return uncommitted_bytes_ > max_uncommitted_bytes ||
         (!disk_full_ && std::ranges::any_of(groups, far_behind));
}

bool RunningStore::must_slow_background() const {
  constexpr std::uint64_t most = max_background_backlog_bytes;
  const auto is_behind = [&](Group group) {
    return state_.backlog(group).journal_bytes >
           most + (group == Group::log ? 0 : settings_.checkpoint_bytes / 2 * 3);
  };
  return !disk_full_ &&
         (std::ranges::any_of(groups, is_behind) || state_.backlog(Group::cached).own_bytes > most);
}

bool RunningStore::must_rest() const {
  return !disk_full_ && state_.backlog(Group::log).journal_bytes > rest_backlog_bytes;
}

/// Gives the gathered turns to the journal, unless there are more to gather.
void RunningStore::pace(Gathered& gathered, Lock& lock) {
  const bool has_queue = (!submitted_.empty() || writer_->has_live_work()) && !must_slow_intake();
  const bool is_full = gathered.decisions >= decisions_to_gather;
  if (has_queue && !is_full && Steady::now() - gathered.since < time_to_gather) return;
  give_to_journal(gathered, lock);
  if (is_full && must_rest()) wake_writer_.wait_for(lock, rest_time, [&] { return failed_; });
}

void RunningStore::decide_forever() {
  Works submitted;
  decltype(loaded_) loaded;
  Steady::time_point disk_checked;
  Gathered gathered;
  for (bool failed = false; !failed;) {
    Lock lock(mutex_);
    const auto has_work = [&] {
      return !submitted_.empty() || !loaded_.empty() || writer_->has_work();
    };
    const auto is_done = [&] { return closed_ && !has_work() && !writer_->is_waiting(); };
    const auto may_work = [&] {
      const bool has_news = !submitted_.empty() || !loaded_.empty() || writer_->has_live_work();
      return (has_news || (writer_->has_work() && !must_slow_background())) && !must_slow_intake();
    };
    pace(gathered, lock);
    if (gathered.turns.empty()) {
      wake_writer_.wait(lock, [&] { return failed_ || is_done() || may_work(); });
    }
    if (is_done()) break;
    failed = failed_;
    submitted.swap(submitted_);
    loaded.swap(loaded_);
    lock.unlock();

    for (auto& work : submitted) writer_->submit(std::move(work));
    for (const auto& [ticket, install] : loaded) writer_->loaded(ticket, install);
    submitted.clear();
    loaded.clear();
    if (failed) break;
    const auto now = Steady::now();
    if (now - disk_checked > 1ms) {
      disk_checked = now;
      check_disk();
    }
    if (gathered.turns.empty()) gathered.since = now;
    gathered.turns.push_back(
        writer_->turn({.now = settings_.clock(),
                       .disk_full = disk_full_,
                       .logs_stored = state_.stored_turn(Group::log),
                       .rows_stored = state_.stored_turn(Group::cached),
                       .background_waits = !gathered.turns.empty() || must_slow_background()}));
    gathered.decisions += gathered.turns.back().works.size();
    send_on_errands(writer_->take_errands());
    give_to_loader(writer_->take_loads());
  }
  give_up(works_of(gathered.turns));
  give_up(writer_->abandon());
  const Lock lock(mutex_);
  writer_done_ = true;
  wake_journal_.notify_one();
  wake_loader_.notify_one();
}

void RunningStore::give_to_journal(Gathered& gathered, Lock& lock) {
  if (gathered.turns.empty()) return;
  statistics_.decisions += std::exchange(gathered.decisions, 0);
  for (Decided& turn : gathered.turns) {
    uncommitted_bytes_ += turn.changes.size();
    uncommitted_.push_back(std::move(turn));
  }
  gathered.turns.clear();
  // The journal's thread takes this core at once, and must not then find the mutex held.
  lock.unlock();
  wake_journal_.notify_one();
  lock.lock();
}

void RunningStore::give_to_loader(std::vector<Load> loads) {
  if (loads.empty()) return;
  {
    const Lock lock(mutex_);
    statistics_.deferrals += loads.size();
    std::ranges::move(loads, std::back_inserter(loads_));
  }
  wake_loader_.notify_one();
}

void RunningStore::commit_forever() {
  // A commit mostly waits for the disk, and every reply waits for it. So where it is
  // allowed, this thread does not queue for a core each time that the disk answers.
  const sched_param lowest_real_time{.sched_priority = 1};
  ::pthread_setschedparam(::pthread_self(), SCHED_RR, &lowest_real_time);
  for (std::vector<Decided> turns;; turns.clear()) {
    Lock lock(mutex_);
    wake_journal_.wait(lock, [&] { return writer_done_ || !uncommitted_.empty(); });
    if (uncommitted_.empty()) break;
    std::size_t bytes = 0;
    while (!uncommitted_.empty() && (turns.empty() || bytes + uncommitted_.front().changes.size() <=
                                                          Batch::max_change_bytes)) {
      bytes += uncommitted_.front().changes.size();
      turns.push_back(std::move(uncommitted_.front()));
      uncommitted_.pop_front();
    }
    if (std::exchange(uncommitted_bytes_, uncommitted_bytes_ - bytes) > max_uncommitted_bytes) {
      wake_writer_.notify_one();
    }
    bool durable = !failed_;
    lock.unlock();

    if (durable && bytes > 0) {
      const auto committed = guarded([&] { commit(turns); });
      if (!committed) fail(committed.error());
      durable = committed.has_value();
    } else if (durable &&
               std::ranges::any_of(turns, [](const auto& turn) { return !turn.works.empty(); })) {
      // What changed nothing has still read, perhaps what another node has changed since.
      confirm();
    }
    durable ? finish(works_of(turns)) : give_up(works_of(turns));
  }
  if (commit_point_ != nullptr) commit_point_->release();
  const Lock lock(mutex_);
  journal_done_ = true;
  wake_checkpointer_.notify_one();
}

void RunningStore::commit(std::span<const Decided> turns) {
  std::vector<std::string_view> changes;
  changes.reserve(turns.size());
  for (const Decided& turn : turns) changes.emplace_back(turn.changes);
  next_batch_.time = turns.back().time;
  const auto batch = std::make_shared<const Batch>(next_batch_, changes);
  const auto began = Steady::now();
  if (commit_point_ != nullptr) commit_point_->commit(*batch);
  keep(batch, turns.back().turn, began);
}

void RunningStore::keep(const std::shared_ptr<const Batch>& batch, tables::Turn turn,
                        Steady::time_point began) {
  journal_.append(*batch);
  const auto took = Steady::now() - began;
  next_batch_ = batch->next();
  // Before any reply, so that a list shows whatever has been acknowledged.
  state_.follow(batch, turn);

  const Lock lock(mutex_);
  statistics_.epoch = batch->header().epoch;
  statistics_.sequence = batch->header().sequence;
  ++statistics_.commits;
  statistics_.journal_bytes += batch->bytes().size();
  statistics_.commit_time += took;
  if (!is_due(Group::log, {})) return;
  last_busy_ = began;
  wake_checkpointer_.notify_one();
}

void RunningStore::load_forever() {
  for (;;) {
    Lock lock(mutex_);
    wake_loader_.wait(lock, [&] { return writer_done_ || !loads_.empty(); });
    if (writer_done_) return;
    std::deque<Load> loads = std::exchange(loads_, {});
    lock.unlock();
    const auto snapshot = state_.checkpointed();
    for (const Load& load : loads) {
      auto install = load.miss.load(*snapshot);
      lock.lock();
      loaded_.emplace_back(load.ticket, std::move(install));
      lock.unlock();
      wake_writer_.notify_one();
    }
  }
}

bool RunningStore::is_due(Group group, Steady::duration since_last) const {
  const auto [journal_bytes, own_bytes] = state_.backlog(group);
  if (journal_bytes == 0) return false;
  if (group == Group::log)
    return journal_bytes >= log_checkpoint_bytes || since_last >= log_checkpoint_age;
  // A quiet moment after a burst, such as an import, is a better time than the next burst.
  const bool is_quiet =
      std::chrono::steady_clock::now() - last_busy_.load() > 2 * log_checkpoint_age;
  return journal_bytes >= settings_.checkpoint_bytes / (is_quiet ? 4 : 1) ||
         since_last >= settings_.checkpoint_age ||
         (group == Group::cached && own_bytes >= cached_checkpoint_bytes);
}

void RunningStore::checkpoint_forever() {
  // On Linux this lowers only this thread. If it falls too far behind, the writer waits for it.
  ::setpriority(PRIO_PROCESS, static_cast<id_t>(::gettid()), 10);
  std::map<Group, Steady::time_point> begun;
  for (const Group group : groups) begun[group] = Steady::now();
  const auto has_work = [&](Group group) {
    return state_.is_checkpointing(group) || is_due(group, Steady::now() - begun[group]);
  };
  for (;;) {
    const bool disk_full = check_disk();
    {
      Lock lock(mutex_);
      wake_writer_.notify_one();  // It may be waiting for the backlog to fall.
      wake_checkpointer_.wait_for(lock, 100ms, [&] {
        return failed_ || journal_done_ || (!disk_full && std::ranges::any_of(groups, has_work));
      });
      if (failed_) return;
      if (journal_done_) break;
    }
    for (const Group group : groups) {
      if (disk_full || !has_work(group)) continue;
      if (!state_.is_checkpointing(group)) begun[group] = Steady::now();
      state_.begin_checkpoint(group);
      state_.write_slice(group);
      if (group != Group::log) continue;
      state_.merge_runs();
      state_.file().environment().forget_dead_readers();
    }
  }
  if (check_disk()) return;
  for (const Group group : groups) state_.checkpoint(group);
}

}  // namespace store
