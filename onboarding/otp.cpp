#include "onboarding/otp.hpp"

#include <fmt/core.h>

namespace onboarding {
namespace {

tl::unexpected<base::Error> no_live_code() {
  return base::fail(base::ErrorCode::invalid_value, "otp",
                    "no code is waiting: it has expired or been used; ask for another");
}

}  // namespace

bool Allowance::take(std::uint32_t most, std::chrono::seconds window, base::Instant now) {
  if (now >= since + window) *this = {now};
  if (used >= most) return false;
  ++used;
  return true;
}

base::Result<> Otp::order(base::Instant now) {
  if (!sends.take(sends_per_hour, std::chrono::hours(1), now)) {
    return base::fail(base::ErrorCode::limit_exceeded, "otp",
                      fmt::format("at most {} codes are sent in an hour", sends_per_hour));
  }
  expires = {};
  tries = excused = 0;
  return {};
}

base::Result<> Otp::take_try(base::Instant now) {
  if (now >= expires) return no_live_code();
  if (tries >= max_tries) {
    return base::fail(base::ErrorCode::limit_exceeded, "otp",
                      "this code has been tried too often; ask for another");
  }
  ++tries;
  return {};
}

void Otp::excuse_try() {
  if (tries == 0 || excused == max_excused) return;
  --tries;
  ++excused;
}

base::Result<> Otp::use() {
  if (expires == base::Instant{}) return no_live_code();
  expires = {};
  return {};
}

base::Error Otp::wrong_code() const {
  return {base::ErrorCode::invalid_value, "otp",
          fmt::format("the code is wrong; tries left: {}", max_tries - tries)};
}

}  // namespace onboarding
