#include "tests/simulation/host.hpp"

#include "store/folder.hpp"
#include "store/recovery.hpp"

namespace simulation {
namespace {

constexpr std::uint64_t journal_file_bytes = 1U << 20U;

template <class T>
T take_any(std::vector<T>& all, Dice& dice) {
  std::swap(dice.any_of(all), all.back());
  T taken = std::move(all.back());
  all.pop_back();
  return taken;
}

}  // namespace

Host::Host(const std::filesystem::path& folder, Dice& dice)
    : dice_(dice),
      state_(store::state_in(folder), schema_.catalog, store::lmdb::Access::write),
      next_(store::recover(folder, state_, schema_.catalog, [](store::Group) { return true; })),
      journal_(store::journal_in(folder), journal_file_bytes),
      writer_(schema_.catalog, {.last_time = next_.time,
                                .id_floor = next_.id_floor,
                                .seed = dice.roll(),
                                .cached_rows = dice.below(2) * 100}) {
  schema_.api.idempotency.open(stored());
}

const tables::Reader& Host::stored() {
  if (!snapshot_) snapshot_ = state_.snapshot();
  return *snapshot_;
}

bool Host::is_idle() const {
  return !writer_.has_work() && !writer_.is_waiting() && uncommitted_.empty();
}

void Host::turn(base::Instant now, bool is_disk_full) {
  if (!writer_.has_work()) return;
  uncommitted_.push_back(writer_.turn({.now = now,
                                       .disk_full = is_disk_full,
                                       .logs_stored = state_.stored_turn(store::Group::log),
                                       .rows_stored = state_.stored_turn(store::Group::cached)}));
  std::ranges::move(writer_.take_loads(), std::back_inserter(loads_));
}

void Host::load() {
  if (!loads_.empty() && (loaded_.empty() || dice_.one_in(2))) {
    const store::Load load = take_any(loads_, dice_);
    loaded_.emplace_back(load.ticket, load.miss.load(*state_.checkpointed()));
  } else if (!loaded_.empty()) {
    const auto [ticket, install] = take_any(loaded_, dice_);
    writer_.loaded(ticket, install);
  }
}

store::Works Host::commit() {
  if (uncommitted_.empty()) return {};
  const std::size_t count = dice_.one_in(4) ? 1 : uncommitted_.size();
  std::vector<std::string_view> changes;
  store::Works works;
  for (std::size_t i = 0; i < count; ++i) {
    if (!uncommitted_[i].changes.empty()) changes.emplace_back(uncommitted_[i].changes);
    std::ranges::move(uncommitted_[i].works, std::back_inserter(works));
  }
  if (!changes.empty()) {
    snapshot_.reset();
    next_.time = uncommitted_[count - 1].time;
    const auto batch = std::make_shared<const store::Batch>(next_, changes);
    journal_.append(*batch);
    next_ = batch->next();
    state_.follow(batch, uncommitted_[count - 1].turn);
    if (dice_.one_in(8)) state_.merge_runs();
  }
  uncommitted_.erase(uncommitted_.begin(), uncommitted_.begin() + static_cast<long>(count));
  return works;
}

// A checkpoint is begun by one call and written by a later one, so commits come between.
void Host::checkpoint() {
  snapshot_.reset();
  const store::Group group = dice_.any_of(store::groups);
  state_.is_checkpointing(group) ? state_.write_slice(group) : state_.begin_checkpoint(group);
}

store::Works Host::abandon() {
  store::Works works = writer_.abandon();
  for (store::Decided& turn : std::exchange(uncommitted_, {})) {
    std::ranges::move(turn.works, std::back_inserter(works));
  }
  return works;
}

}  // namespace simulation
