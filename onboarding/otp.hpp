#pragma once

#include <tuple>

#include "base/result.hpp"
#include "base/time.hpp"

namespace onboarding {

/// Counts in a fixed window that opens with the first use.
struct Allowance {
  base::Instant since;
  std::uint32_t used = 0;

  /// False, and nothing is counted, if the window has had `most`.
  [[nodiscard]] bool take(std::uint32_t most, std::chrono::seconds window, base::Instant now);
  void give_back() { used -= used > 0 ? 1 : 0; }

  static auto fields(auto& self) { return std::tie(self.since, self.used); }
};

/// The limits of a one-time code, whoever makes and checks it. Errors name the field `otp`. Pure.
struct Otp {
  static constexpr std::chrono::minutes lifetime{5};
  static constexpr std::uint32_t max_tries = 5;
  static constexpr std::uint32_t max_excused = 10;
  static constexpr std::uint32_t sends_per_hour = 5;

  Allowance sends;
  base::Instant expires;  ///< Zero if there is no code, or it has been used.
  std::uint32_t tries = 0;
  std::uint32_t excused = 0;

  /// Voids the code before.
  [[nodiscard]] base::Result<> order(base::Instant now);
  void note_sent(base::Instant now) { expires = now + lifetime; }
  /// Commit it before the code is looked at, so that parallel guesses each cost a try.
  [[nodiscard]] base::Result<> take_try(base::Instant now);
  /// For a try that got no answer. It is limited, lest a checker fail on wrong codes alone.
  void excuse_try();
  /// Fails if it has been used.
  [[nodiscard]] base::Result<> use();
  [[nodiscard]] base::Error wrong_code() const;

  static auto fields(auto& self) {
    return std::tie(self.sends, self.expires, self.tries, self.excused);
  }
};

}  // namespace onboarding
