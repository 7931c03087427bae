#pragma once

#include <gtest/gtest.h>

#include "switch/switch.hpp"
#include "tests/issuing/live_issuer.hpp"

namespace test {

/// For links whose programs have no webhook.
inline switching::Dependencies link_dependencies(LiveIssuer& issuer) {
  static struct NoReferee final : switching::Referee {
    void ask(const issuing::Question&, std::chrono::milliseconds, Done done) override {
      ADD_FAILURE() << "a program was asked";
      done(issuing::Ruling::declined);
    }
  } referee;
  return {*issuer.store, issuer.issuing, issuer.keys(), issuer.hsm, issuer.device(), referee};
}

}  // namespace test
