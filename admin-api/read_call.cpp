#include "admin-api/read_call.hpp"

#include "admin-api/json_text.hpp"

namespace admin_api {
namespace {

base::Result<Json, Fault> parse_query(const net::Query& query) {
  JsonObject parameters;
  for (const auto& [name, value] : query) {
    if (parameters.emplace(name, value).second) continue;
    return tl::unexpected(Fault{member_place("", name), "is given twice", "DUPLICATE_FIELD"});
  }
  return Json(std::move(parameters));
}

}  // namespace

base::Result<void, Refusal> with_call(const Services& services, const Caller& caller,
                                      const Route& route, const Request& request,
                                      base::FunctionRef<void(Call&)> read) {
  auto parameters = parse_query(request.query);
  if (!parameters) return tl::unexpected(Refusal(400, {parameters.error()}));
  auto document = parse_body(route.raw_body ? std::string_view() : request.body);
  if (!document) return tl::unexpected(Refusal(400, {document.error()}));

  Input query(*std::move(parameters), Input::Source::query, services.ids);
  Input body(*std::move(document), Input::Source::body, services.ids);
  Call call(services, caller, route, request, query, body);
  read(call);

  std::vector<Fault> faults = query.finish();
  const int status = faults.empty() ? 422 : 400;
  for (Fault& fault : body.finish()) faults.push_back(std::move(fault));
  if (!faults.empty()) return tl::unexpected(Refusal(status, std::move(faults)));
  return {};
}

}  // namespace admin_api
