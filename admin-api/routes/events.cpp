#include "admin-api/page.hpp"
#include "admin-api/routes/routes.hpp"
#include "admin-api/webhooks/feed.hpp"

namespace admin_api {
namespace {

Query list_feed_events(Call& call) {
  return [paging = Paging::by_tenant(call),
          type = read_event_type(call, call.query.optional("type")),
          since = call.query.optional("since").instant()](const View& view) -> Outcome {
    const auto tenant = view.tenant(paging.tenant);
    if (!tenant) return base::fail(tenant);
    EventFilter filter{*tenant, {}, view.caller.customer};
    if (!type.empty()) filter.types.push_back(type);
    FeedPage page =
        read_feed(view, paging.bookmarks.empty() ? seek_feed(view.stored, since) : paging.bookmarks,
                  filter, paging.limit);
    JsonArray data;
    for (FeedEvent& event : page.events) data.push_back(std::move(event.json));
    return ok({{"data", std::move(data)},
               {"next", paging.cursor_for(0, page.next)},
               {"has_more", page.has_more}});
  };
}

Query get_feed_event(Call& call) {
  return [id = call.path()](const View& view) -> Outcome {
    auto event = find_event(view, id, {view.caller.tenant, {}, view.caller.customer});
    if (!event) return not_found("event");
    return ok(*std::move(event));
  };
}

Response list_event_types(Call& call) {
  JsonArray types;
  for (const std::string& type : event_types(call.services.router)) types.emplace_back(type);
  return to_response(ok({{"types", std::move(types)}}));
}

}  // namespace

void add_event_routes(Router& router) {
  router.query("GET", "/v1/events", Permission::read_events, list_feed_events);
  router.query("GET", "/v1/events/{id}", Permission::read_events, get_feed_event);
  router.at_once("/v1/event-types", Permission::read_customer, list_event_types);
}

}  // namespace admin_api
