#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "base/result.hpp"
#include "tables/step.hpp"

namespace store {

enum class Priority {
  live,        ///< Someone is waiting: an authorization, or an API call.
  background,  ///< A slice of a job. One runs in each turn, after the live work.
};

enum class Fate {
  durable,     ///< Its changes, and all that it read, are on disk.
  disk_full,   ///< Undone: free space is below the reserve. Work that changes nothing still runs.
  too_large,   ///< Undone: it changed more than Step::max_bytes.
  unreadable,  ///< Undone: it needed a key that the vault has lost.
  stopped,     ///< The store stopped or failed first. Whether it took effect is unknown: send no
               ///< reply.
};

/// Nothing for Fate::durable, and otherwise the reason in words.
[[nodiscard]] base::Result<> to_result(Fate fate);

class Work;
using Works = std::vector<std::unique_ptr<Work>>;

/// Takes work back once its fate is known.
class Client {
 public:
  virtual ~Client() = default;
  /// Called once for all its work in a commit, on one of the store's threads. It must not block.
  virtual void finished(Works works) = 0;
};

/// Does what a decision needs done first and the writer must not wait for, such as an HSM's check.
class Errands {
 public:
  virtual ~Errands() = default;
  /// Called on the writer, once for all its work in a turn, so it must not block. Each piece goes
  /// back by Store::submit within a bounded time: its lane waits for that, and so does Store::stop.
  virtual void take(Works works) = 0;
};

/// One decision to be made. The store owns it from `submit` until it goes back to its client.
class Work {
 public:
  static constexpr int prefetch_stages = 4;

  virtual ~Work() = default;

  /// Runs on the writer, perhaps more than once, and the last run counts. It does no I/O.
  virtual void decide(tables::Step& step) = 0;
  /// Lets the writer overlap the cache misses of several decisions. It calls each stage in order,
  /// on the writer, shortly before `decide`, and may skip them.
  virtual void prefetch(int /*stage*/) {}

  Client* client = nullptr;  ///< Must outlive the work.
  /// `decide` sets it to have its changes undone, and to be run again after that errand.
  Errands* errand = nullptr;
  Priority priority = Priority::live;
  /// Work in one lane, such as a card's, is decided in the order submitted even when some of it has
  /// to wait for the disk or an errand. Zero is no lane.
  std::uint64_t lane = 0;
  Fate fate = Fate::stopped;
};

using Decide = std::function<void(tables::Step&)>;
using WhenDone = std::function<void(Fate)>;

/// Work made of two functions. `done` runs on one of the store's threads and must not block.
[[nodiscard]] std::unique_ptr<Work> make_work(Decide decide, WhenDone done,
                                              Priority priority = Priority::live);

/// Hands each piece of work back to its client.
void finish(Works works);
/// Hands each piece of work to its errand.
void send_on_errands(Works works);

}  // namespace store
