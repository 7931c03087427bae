#pragma once

#include <boost/json/value.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "admin-api/http.hpp"
#include "base/result.hpp"

// What a route answers.
namespace admin_api {

using Json = boost::json::value;
using JsonObject = boost::json::object;
using JsonArray = boost::json::array;

/// One item of `errors`. It never repeats a value: a caller may have pasted a card number.
struct Fault {
  std::string field;
  std::string message;
  std::string_view code;  ///< A literal, such as "INVALID_FORMAT".
};
[[nodiscard]] Fault to_fault(const base::Error& error);

struct Refusal {
  Refusal(int http_status, std::vector<Fault> all) : status(http_status), faults(std::move(all)) {}
  /// Implicit, so that a route can pass on a domain error: `return base::fail(result);`
  Refusal(const base::Error& error);

  int status;
  std::vector<Fault> faults;
};

struct Success {
  int status = 200;
  JsonObject body;
};

using Outcome = base::Result<Success, Refusal>;

[[nodiscard]] Outcome ok(JsonObject body);
[[nodiscard]] Outcome created(JsonObject body);
/// A list in the form of a page, for one that never has a second.
[[nodiscard]] Outcome only_page(JsonArray data);

[[nodiscard]] tl::unexpected<Refusal> refuse(int status, std::string_view code,
                                             std::string_view field, std::string_view message);
/// "there is no such `thing`", which is also the answer for another tenant's.
[[nodiscard]] tl::unexpected<Refusal> not_found(std::string_view thing,
                                                std::string_view field = "id");

/// {"errors":[...]}
[[nodiscard]] JsonObject to_json(const Refusal& refusal);
[[nodiscard]] Response to_response(const Refusal& refusal);
[[nodiscard]] Response to_response(const Outcome& outcome);

}  // namespace admin_api
