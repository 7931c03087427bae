#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <memory>

#include "hsm/master_key.hpp"
#include "hsm/session.hpp"

namespace hsm {

class Keyring;

/// The counts are since the start.
struct DeviceHealth {
  Backend backend{};
  bool stuck = false;  ///< Every thread has been in one call for a whole timeout.
  std::size_t waiting = 0;
  std::uint64_t calls = 0;     ///< Submissions that were queued.
  std::uint64_t timeouts = 0;  ///< Those of them that did not end in time.
  std::uint64_t refused = 0;   ///< Submissions while it was stuck or full.
  std::uint64_t failures = 0;  ///< Calls of a Session that the back end failed.
};

/// The back end, and the threads that wait for it. Any thread may call it, and only `call` waits.
class Device {
 public:
  using Use = std::function<void(Session&)>;
  using Done = std::function<void(bool in_time)>;

  static constexpr std::size_t max_waiting = 4096;

  /// It has learnt every stored key. `master` must be the one that `keyring` was opened with.
  [[nodiscard]] static std::unique_ptr<Device> start(const Settings& settings,
                                                     const MasterKey& master,
                                                     const Keyring& keyring,
                                                     const tables::Reader& stored);

  /// It stops first.
  virtual ~Device() = default;

  /// Calls every `done` that is still owed, and refuses all work from then on. It takes no longer
  /// than the timeout, and leaves a thread behind if that is stuck. Only its owner calls this.
  virtual void stop() = 0;

  /// Runs `use` on one of the device's threads, and then calls `done` exactly once, from any
  /// thread, also this one. That is with false, within the device's timeout, if the device is slow,
  /// stuck, overloaded or stopped. Then `use` may never run, or may still be running: it must own
  /// all that it touches, and its results must not be read. `done` must not wait.
  virtual void submit(Use use, Done done) = 0;

  /// Submits a function that returns a Result, and waits. It too must own all that it touches.
  template <class Function>
  [[nodiscard]] auto call(const Function& function) {
    using Outcome = std::invoke_result_t<Function, Session&>;
    const auto outcome = std::make_shared<std::optional<Outcome>>();
    const auto in_time = std::make_shared<std::promise<bool>>();
    std::future<bool> finished = in_time->get_future();
    submit([outcome, function](Session& session) { outcome->emplace(function(session)); },
           [in_time](bool ran) { in_time->set_value(ran); });
    const Outcome too_late =
        base::fail(base::ErrorCode::unavailable, "", "the HSM did not answer in time");
    return finished.get() ? std::move(*outcome).value_or(too_late) : too_late;
  }

  /// How many messages' checks to put in one `use`. A hand-over costs more than a check in
  /// software, while a real device should get them one at a time, on all its threads.
  [[nodiscard]] virtual std::size_t batch_size() const = 0;

  /// Takes a key's row into use, once it is durable. It ignores a revision that it has passed.
  virtual void learn(const Key& key) = 0;

  [[nodiscard]] virtual DeviceHealth health() const = 0;
  [[nodiscard]] virtual const Settings& settings() const = 0;

  /// For rotate_master. Keys can be under a master key that was added, and new ones go under the
  /// one in use.
  virtual void add_master(const MasterKey& master) = 0;
  virtual void use_master(const MasterKey& master) = 0;
};

/// Whether a thread was ever left behind in a call that did not return. If so, end the process
/// without running destructors: the module's own would pull its state from under that thread.
[[nodiscard]] bool has_abandoned_thread();

}  // namespace hsm
