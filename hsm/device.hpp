#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <memory>

#include "hsm/session.hpp"

namespace hsm {

/// The back end, and the threads that wait for it. Any thread may call it, and only `call` waits.
class Device {
 public:
  using Use = std::function<void(Session&)>;
  using Done = std::function<void(bool in_time)>;

  virtual ~Device() = default;

  /// Runs `use` on one of the device's threads, and then calls `done` exactly once, from any
  /// thread, also this one. That is with false, within the device's timeout, if the device is slow,
  /// stuck, overloaded or stopped. Then `use` may never run, or may still be running: it must own
  /// all that it touches, and its results must not be read. `done` must not wait.
  virtual void submit(Use use, Done done) = 0;

  /// Submits a function that returns a Result, and waits. It too must own all that it touches.
  template <class Function>
  [[nodiscard]] auto call(Function function) {
    using Outcome = std::invoke_result_t<Function, Session&>;
    const auto outcome = std::make_shared<std::optional<Outcome>>();
    const auto in_time = std::make_shared<std::promise<bool>>();
    std::future<bool> finished = in_time->get_future();
    submit([outcome, function](Session& session) { outcome->emplace(function(session)); },
           [in_time](bool ran) { in_time->set_value(ran); });
    if (finished.get() && outcome->has_value()) return std::move(**outcome);
    return Outcome(base::fail(base::ErrorCode::unavailable, "", "the HSM did not answer in time"));
  }

  /// How many messages' checks to put in one `use`. A hand-over costs more than a check in
  /// software, while a real device should get them one at a time, on all its threads.
  [[nodiscard]] virtual std::size_t batch_size() const = 0;

  /// Takes a key's row into use, once it is durable. It ignores a revision that it has passed.
  virtual void learn(const Key& key) = 0;
};

}  // namespace hsm
