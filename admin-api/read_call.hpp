#pragma once

#include "admin-api/router.hpp"
#include "base/function_ref.hpp"

namespace admin_api {

/// Gives `read` the request as a Call. A fault of syntax or in the query is 400, and one in the
/// body 422.
[[nodiscard]] base::Result<void, Refusal> with_call(const Services& services, const Caller& caller,
                                                    const Route& route, const Request& request,
                                                    base::FunctionRef<void(Call&)> read);

/// Runs a route's first half.
template <class SecondHalf>
[[nodiscard]] base::Result<SecondHalf, Refusal> read_call(const Services& services,
                                                          const Caller& caller, const Route& route,
                                                          const Request& request,
                                                          const Handler<SecondHalf>& handler) {
  SecondHalf second_half;
  const auto read =
      with_call(services, caller, route, request, [&](Call& call) { second_half = handler(call); });
  if (!read) return tl::unexpected(read.error());
  return second_half;
}

}  // namespace admin_api
