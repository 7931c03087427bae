#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "base/result.hpp"
#include "store/work.hpp"
#include "tables/catalog.hpp"
#include "tables/reader.hpp"

namespace store {

class Vault;

struct Settings {
  std::filesystem::path folder;  ///< Holds `journal/`, `state/`, `vault/` and `lock`.
  /// Below this much free space, nothing new is changed. By default a twentieth of the file
  /// system, and at most 1 GiB.
  std::optional<std::uint64_t> reserve_bytes;
  /// A start reads through all of the last file, so it is kept short.
  std::uint64_t journal_file_bytes = std::uint64_t{128} << 20U;
  /// Every changed row is written to the state after this much journal, or this long.
  std::uint64_t checkpoint_bytes = std::uint64_t{1} << 30U;
  std::chrono::seconds checkpoint_age{300};
  std::size_t cached_rows = 50'000;  ///< For each table that is not resident.
  std::function<base::Instant()> clock = base::wall_clock;
  /// Called once, from any thread, when a write fails or stored data is damaged. By then the store
  /// has stopped acknowledging. Memory is ahead of the disk, so the process must exit.
  std::function<void(const base::Error&)> on_failure;
};

struct Statistics {
  std::uint64_t epoch = 0;
  std::uint64_t sequence = 0;        ///< Of the last durable batch.
  std::uint64_t state_sequence = 0;  ///< The state on disk has every change up to this batch.
  std::uint64_t decisions = 0;       ///< This and the counts below are since the start.
  std::uint64_t deferrals = 0;
  std::uint64_t commits = 0;
  std::uint64_t journal_bytes = 0;
  std::chrono::nanoseconds commit_time{};
  std::uint64_t free_bytes = 0;
  bool disk_full = false;
};

/// The tables' durable home: it runs the writer, the journal, the checkpoints and the loads, each
/// on a thread of its own. Any thread may call it.
class Store {
 public:
  /// Makes an empty store, and refuses a folder that has one.
  [[nodiscard]] static base::Result<> create(const std::filesystem::path& folder);

  /// Locks the folder, recovers, fills the catalog's empty tables and starts. From then on they
  /// may be touched only inside work. It refuses a folder that is in use or damaged.
  [[nodiscard]] static base::Result<std::unique_ptr<Store>> open(Settings settings,
                                                                 const tables::Catalog& catalog);

  virtual ~Store() = default;

  /// Never blocks, so callers limit what they have in flight. All work goes back to its client.
  virtual void submit(Works works) = 0;
  void submit(Decide decide, WhenDone done, Priority priority = Priority::live);

  /// Submits and waits. Never call it from a thread of the store.
  [[nodiscard]] base::Result<> run(Decide decide, Priority priority = Priority::live);

  /// As `run`, for a function that returns a Result. Its changes are undone if that is an error.
  template <class Function>
  [[nodiscard]] auto attempt(Function function, Priority priority = Priority::live) {
    using Outcome = std::invoke_result_t<Function, tables::Step&>;
    Outcome outcome = base::fail(base::ErrorCode::unavailable, "", "the step did not run");
    const auto ran = run(
        [&](tables::Step& step) {
          outcome = function(step);
          if (!outcome) step.undo();
        },
        priority);
    return ran ? outcome : Outcome(base::fail(ran));
  }

  /// Calls `use` on this thread with all that was acknowledged before now, and nothing that is not
  /// durable. Keep it short: the state file cannot reuse pages meanwhile. Damage fails the store.
  [[nodiscard]] virtual base::Result<> read(base::FunctionRef<void(const tables::Reader&)> use) = 0;

  [[nodiscard]] virtual Vault& vault() = 0;
  /// Files are refused well before changes are, so that uploads cannot stop authorizations.
  [[nodiscard]] virtual bool has_room_for_files() const = 0;

  /// Whether changes are being taken: not stopped, failed or short of disk.
  [[nodiscard]] virtual bool is_accepting() const = 0;
  [[nodiscard]] virtual Statistics statistics() const = 0;
  /// This deployment's random mark, for base::PublicIds.
  [[nodiscard]] virtual std::uint64_t deployment() const = 0;

  /// Finishes the work that it has, writes a checkpoint and ends its threads. Later work gets
  /// Fate::stopped. The destructor calls it too.
  virtual void stop() = 0;
};

}  // namespace store
