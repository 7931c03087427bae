#pragma once

#include <chrono>
#include <cstdint>

#include "switch/profile.hpp"

namespace switching {

using Moment = std::chrono::steady_clock::time_point;

/// Sign-on and echo for one connection. It is told what happened and when, and says what to do.
class Session {
 public:
  enum class Action : std::uint8_t { none, send_sign_on, send_sign_off, send_echo, drop };

  /// `rules` must outlive it.
  Session(const SessionRules& rules, Moment now);

  /// Call it when the connection opens, and then often.
  [[nodiscard]] Action tick(Moment now);
  /// Call it when we end the connection.
  [[nodiscard]] Action leave();

  /// Any message shows that the peer is alive.
  void heard(Moment now) {
    echo_due_ = now + rules_->echo_interval;
    missed_ = 0;
  }
  void peer_signed_on() { state_ = State::signed_on; }
  void peer_signed_off() { state_ = State::signed_off; }
  /// A network response came. False if it answers nothing of ours.
  bool responded(std::uint32_t stan, bool accepted);

  /// The trace number for the message that the last action asked for.
  [[nodiscard]] std::uint32_t stan() const { return stan_; }
  [[nodiscard]] bool is_signed_on() const { return state_ == State::signed_on; }
  [[nodiscard]] bool takes_requests() const { return is_signed_on() || !rules_->require_sign_on; }

 private:
  enum class State : std::uint8_t { signing_on, signed_on, signed_off };

  Action send(Action action);

  const SessionRules* rules_;
  State state_;
  Moment sign_on_due_;
  Moment echo_due_;
  int missed_ = 0;
  std::uint32_t stan_ = 0;
  std::uint32_t sign_on_stan_ = 0;  ///< Zero when none awaits its response.
  std::uint32_t echo_stan_ = 0;
};

}  // namespace switching
