#pragma once

#include "admin-api/router.hpp"

namespace admin_api {

/// An admitted request, from its last byte to its reply.
struct Exchange {
  const Route& route;
  Caller caller;
  Request request;
  Reply reply;
};

/// 503, for a limit in ApiLimits.
[[nodiscard]] inline Refusal too_busy() {
  return refuse(503, "UNAVAILABLE", "", "too many such requests are in progress; try again")
      .value();
}

}  // namespace admin_api
