#include "store/state.hpp"

#include <fmt/core.h>

namespace store {

State::State(const std::filesystem::path& file, const tables::Catalog& catalog, lmdb::Access access)
    : file_(file, catalog, access) {}

std::uint64_t State::resume(const Positions& stored) {
  resumed_from_ = stored_ = stored;
  stored_sequence_ = stored.earliest();
  // The batch at the position is read again, to prove that this state is of this journal.
  return std::max<std::uint64_t>(stored_sequence_, 1);
}

void State::follow(std::shared_ptr<const Batch> batch, tables::Turn turn) {
  for (const Group group : groups) {
    const Position& position = resumed_from_.of(group);
    if (position.sequence == batch->header().sequence && position.hash != batch->hash()) {
      throw_damaged(file_.environment().file(), "it was written from another journal");
    }
  }
  const std::scoped_lock lock(followed_mutex_);
  journal_bytes_ += batch->bytes().size();
  followed_.emplace_back(std::move(batch), turn);
}

[[gnu::flatten]] void State::split_by_table(const Batch& batch) {
  const std::uint64_t sequence = batch.header().sequence;
  for (tables::Source in(batch.changes()); !in.rest().empty();) {
    const std::string_view start = in.rest();
    const tables::TableNumber table = tables::take_change(in).table;
    const tables::Spec* spec = file_.spec(table);
    tables::Source::expect(spec != nullptr, "it has a table that only a later release knows");
    if (sequence <= resumed_from_.of(spec->residency).sequence) continue;
    unsorted_[table].push_back(start.substr(1, start.size() - in.rest().size() - 1));
  }
}

void State::sort_followed() {
  decltype(followed_) batches;
  {
    const std::scoped_lock lock(followed_mutex_);
    batches.swap(followed_);
  }
  for (const auto& [batch, turn] : batches) {
    try {
      split_by_table(*batch);
    } catch (const tables::Damaged& damage) {
      throw tables::Damaged(fmt::format("batch {}: {}", batch->header().sequence, damage.what()));
    }
    sorted_ = {{batch->header().sequence, batch->hash()},
               turn,
               sorted_.journal_bytes + batch->bytes().size()};
  }
  for (std::size_t number = 0; number < runs_.size(); ++number) {
    const auto table = static_cast<tables::TableNumber>(number);
    if (unsorted_[table].empty()) continue;
    runs_[table].push_back(std::make_shared<const Run>(std::span(std::as_const(unsorted_[table]))));
    of(file_.spec(table)->residency).own_bytes += runs_[table].back()->bytes();
    unsorted_[table].clear();
  }
}

void State::sort() {
  const std::scoped_lock lock(runs_mutex_);
  sort_followed();
}

std::unique_ptr<StateFile::Snapshot> State::snapshot() {
  sort();
  return checkpointed();
}

std::unique_ptr<StateFile::Snapshot> State::checkpointed() {
  // Under the lock no run can be dropped, so whatever the file lacks is in the runs.
  const std::scoped_lock lock(runs_mutex_);
  auto snapshot = std::make_unique<StateFile::Snapshot>(file_);
  snapshot->overlay(runs_);
  return snapshot;
}

void State::overlay(StateFile::Snapshot& snapshot) {
  const std::scoped_lock lock(runs_mutex_);
  sort_followed();
  snapshot.overlay(runs_);
}

State::Backlog State::backlog(Group group) const {
  const std::uint64_t stored = of(group).stored_journal_bytes;  // First, as it is the smaller.
  return {journal_bytes_ - stored, of(group).own_bytes};
}

void State::begin_checkpoint(Group group) {
  if (is_checkpointing(group)) return;
  const std::scoped_lock lock(runs_mutex_);
  sort_followed();
  Checkpoint& checkpoint = of(group).under_way.emplace();
  checkpoint.target = sorted_;
  checkpoint.own_bytes = of(group).own_bytes;
  for (std::size_t number = 0; number < runs_.size(); ++number) {
    const auto table = static_cast<tables::TableNumber>(number);
    if (runs_[table].empty() || file_.spec(table)->residency != group) continue;
    checkpoint.tables.emplace_back(table, runs_[table]);
    runs_in_checkpoint_[table] = runs_[table].size();
  }
}

void State::write_slice(Group group) {
  std::optional<Checkpoint>& checkpoint = of(group).under_way;
  if (!checkpoint) return;
  StateFile::Slice slice(file_);
  for (; checkpoint->tables_written < checkpoint->tables.size(); ++checkpoint->tables_written) {
    const auto& [table, runs] = checkpoint->tables[checkpoint->tables_written];
    std::optional<Merge>& changes = checkpoint->changes;
    if (!slice.write(table,
                     changes ? *changes : changes.emplace(runs, "", tables::Order::ascending))) {
      return slice.commit();
    }
    changes.reset();
  }
  Position& position = stored_.of(group);
  if (checkpoint->target.position.sequence > position.sequence) {
    position = checkpoint->target.position;
    slice.write(stored_);
  }
  slice.commit();
  finish_checkpoint(group, *checkpoint);
  checkpoint.reset();
}

void State::finish_checkpoint(Group group, const Checkpoint& done) {
  {
    const std::scoped_lock lock(runs_mutex_);
    for (const auto& [table, runs] : done.tables) {
      runs_[table].erase(runs_[table].begin(), runs_[table].begin() + std::ssize(runs));
      runs_in_checkpoint_[table] = 0;
    }
  }
  of(group).stored_turn = done.target.turn;
  of(group).stored_journal_bytes = done.target.journal_bytes;
  of(group).own_bytes -= done.own_bytes;
  stored_sequence_ = stored_.earliest();
}

void State::checkpoint(Group group) {
  while (is_checkpointing(group)) write_slice(group);
  begin_checkpoint(group);
  while (is_checkpointing(group)) write_slice(group);
}

void State::merge_runs() {
  std::unique_lock lock(runs_mutex_);
  sort_followed();
  for (std::size_t table = 0; table < runs_.size(); ++table) {
    Runs& runs = runs_[table];
    const std::size_t count = runs_to_merge(std::span(runs).subspan(runs_in_checkpoint_[table]));
    if (count == 0) continue;
    const auto first = static_cast<std::ptrdiff_t>(runs.size() - count);
    const Runs parts(runs.begin() + first, runs.end());
    // Other threads only add runs at the end, so these keep their places.
    lock.unlock();
    auto merged = std::make_shared<const Run>(std::span(parts));
    lock.lock();
    runs[static_cast<std::size_t>(first)] = std::move(merged);
    runs.erase(runs.begin() + first + 1, runs.begin() + first + std::ssize(parts));
  }
}

}  // namespace store
