#pragma once

#include "chain/run/runner.hpp"
#include "switch/referee.hpp"

namespace app {

/// Has a referral wait for its hold on a chain or at a maker, or else asks its program. Both must
/// outlive it.
class PledgeReferee final : public switching::Referee {
 public:
  PledgeReferee(chain::Runner& runner, switching::Referee& programs)
      : runner_(runner), programs_(programs) {}

  void ask(const issuing::Question& question, std::chrono::milliseconds time_left,
           Done done) override {
    if (!question.pledge) return programs_.ask(question, time_left, std::move(done));
    // The step reads the hold's fate from its row, so only the program's ruling goes back.
    runner_.await(
        question.pledge, time_left,
        [done = std::move(done), ruling = question.event.referral.ruling] { done(ruling); });
  }

 private:
  chain::Runner& runner_;
  switching::Referee& programs_;
};

}  // namespace app
