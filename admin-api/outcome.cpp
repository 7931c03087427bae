#include "admin-api/outcome.hpp"

#include <boost/json/serialize.hpp>

#include "base/text.hpp"

namespace admin_api {
namespace {

struct Meaning {
  int status;
  std::string_view code;
};

Meaning meaning_of(base::ErrorCode code) {
  using enum base::ErrorCode;
  switch (code) {
    case required: return {422, "REQUIRED"};
    case cut_short:
    case invalid_format: return {422, "INVALID_FORMAT"};
    case invalid_value: return {422, "INVALID_VALUE"};
    case limit_exceeded: return {422, "LIMIT_EXCEEDED"};
    case insufficient_funds: return {422, "INSUFFICIENT_FUNDS"};
    case base::ErrorCode::not_found: return {404, "NOT_FOUND"};
    case conflict: return {409, "CONFLICT"};
    case forbidden: return {403, "FORBIDDEN"};
    case unavailable: return {503, "UNAVAILABLE"};
    case damaged:
    case io: break;
  }
  return {500, "INTERNAL"};
}

}  // namespace

Fault to_fault(const base::Error& error) {
  return {error.field, error.message, meaning_of(error.code).code};
}

Refusal::Refusal(const base::Error& error)
    : status(meaning_of(error.code).status), faults{to_fault(error)} {}

Outcome ok(JsonObject body) { return Success{200, std::move(body)}; }

Outcome created(JsonObject body) { return Success{201, std::move(body)}; }

Outcome only_page(JsonArray data) {
  return ok({{"data", std::move(data)}, {"next", nullptr}, {"has_more", false}});
}

tl::unexpected<Refusal> refuse(int status, std::string_view code, std::string_view field,
                               std::string_view message) {
  return tl::unexpected(Refusal(status, {{std::string(field), std::string(message), code}}));
}

tl::unexpected<Refusal> not_found(std::string_view thing, std::string_view field) {
  return refuse(404, "NOT_FOUND", field, "there is no such " + std::string(thing));
}

JsonObject to_json(const Refusal& refusal) {
  JsonArray errors;
  for (const Fault& fault : refusal.faults) {
    errors.push_back(JsonObject{{"field", base::printable(fault.field)},
                                {"message", base::printable(fault.message)},
                                {"code", fault.code}});
  }
  return {{"errors", std::move(errors)}};
}

Response to_response(const Refusal& refusal) {
  Response response{.status = refusal.status, .body = serialize(to_json(refusal))};
  if (refusal.status == 401) response.headers.push_back({"WWW-Authenticate", "Bearer"});
  if (refusal.status == 503) response.headers.push_back({"Retry-After", "1"});
  return response;
}

Response to_response(const Outcome& outcome) {
  if (!outcome) return to_response(outcome.error());
  return {.status = outcome->status, .body = serialize(outcome->body)};
}

}  // namespace admin_api
