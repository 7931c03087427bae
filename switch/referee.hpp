#pragma once

#include <chrono>
#include <functional>

#include "issuing/referral.hpp"

namespace switching {

/// Puts a question to a program.
class Referee {
 public:
  using Done = std::function<void(issuing::Ruling)>;

  virtual ~Referee() = default;

  /// Never waits. It calls `done` exactly once, from any thread: with the program's ruling or,
  /// after the webhook's timeout or `time_left`, with its fallback.
  virtual void ask(const issuing::Question& question, std::chrono::milliseconds time_left,
                   Done done) = 0;
};

}  // namespace switching
