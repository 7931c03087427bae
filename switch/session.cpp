#include "switch/session.hpp"

namespace switching {

Session::Session(const SessionRules& rules, Moment now)
    : rules_(&rules),
      state_(rules.send_sign_on      ? State::signing_on
             : rules.require_sign_on ? State::signed_off
                                     : State::signed_on),
      sign_on_due_(now),
      echo_due_(now + rules.echo_interval) {}

Session::Action Session::send(Action action) {
  constexpr std::uint32_t last_stan = 999'999;
  stan_ = stan_ % last_stan + 1;
  if (action == Action::send_sign_on) sign_on_stan_ = stan_;
  if (action == Action::send_echo) echo_stan_ = stan_;
  return action;
}

Session::Action Session::tick(Moment now) {
  if (rules_->send_echo && now >= echo_due_) {
    if (missed_ >= rules_->missed_echoes) return Action::drop;
    ++missed_;
    echo_due_ = now + rules_->echo_interval;
    return send(Action::send_echo);
  }
  if (state_ == State::signing_on && now >= sign_on_due_) {
    sign_on_due_ = now + rules_->sign_on_retry;
    return send(Action::send_sign_on);
  }
  return Action::none;
}

Session::Action Session::leave() {
  const bool signed_on_by_us = rules_->send_sign_on && is_signed_on();
  state_ = State::signed_off;
  return signed_on_by_us ? send(Action::send_sign_off) : Action::none;
}

bool Session::responded(std::uint32_t stan, bool accepted) {
  if (stan == 0) return false;
  if (stan == sign_on_stan_) {
    sign_on_stan_ = 0;
    if (accepted && state_ == State::signing_on) state_ = State::signed_on;
    return true;
  }
  if (stan != echo_stan_) return false;
  echo_stan_ = 0;
  return true;
}

}  // namespace switching
