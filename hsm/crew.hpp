#pragma once

#include <thread>

#include "hsm/device.hpp"

// Inside hsm/ only.
namespace hsm {

/// Lets go of a thread that is stuck in the device.
void abandon(std::thread& thread);

/// The threads that wait for a back end, and one more that keeps their deadlines. A call into a
/// device cannot be interrupted, so a thread that is stuck in one is left behind at the end.
class Crew {
 public:
  /// Runs on each thread, which then owns the session. It must own all that it touches.
  using MakeSession = std::function<std::shared_ptr<Session>()>;

  Crew(std::size_t threads, std::chrono::milliseconds timeout, const MakeSession& make_session);
  ~Crew() { stop(); }

  /// Both are as in Device.
  void stop();
  void submit(Device::Use use, Device::Done done);
  /// All but the failures, which the sessions count.
  [[nodiscard]] DeviceHealth health() const;

 private:
  class Queue;

  std::shared_ptr<Queue> queue_;
  std::vector<std::thread> workers_;
  std::thread timekeeper_;
};

}  // namespace hsm
