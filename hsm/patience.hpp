#pragma once

#include <future>
#include <thread>

#include "hsm/crew.hpp"
#include "hsm/custody.hpp"

// Inside hsm/ only.
namespace hsm {

/// For rare work on a token that has no Device to go through. `work` returns a Result, and must own
/// all that it touches: if it is not done in time, it is left running.
template <class Work>
auto within(std::chrono::milliseconds patience, const Work& work) -> decltype(work()) {
  std::packaged_task<decltype(work())()> task([work] { return catching_failure(work); });
  auto outcome = task.get_future();
  std::thread runner(std::move(task));
  if (outcome.wait_for(patience) == std::future_status::ready) {
    runner.join();
    return outcome.get();
  }
  abandon(runner);
  return base::fail(base::ErrorCode::unavailable, "", "the HSM did not answer in time");
}

}  // namespace hsm
