#include <boost/json/serialize.hpp>

#include "admin-api/routes/link_json.hpp"
#include "admin-api/routes/routes.hpp"
#include "switch/switch.hpp"

namespace admin_api {
namespace {

using switching::LinkStatus;

/// A link may have thousands.
constexpr std::size_t max_connections_shown = 100;
constexpr std::chrono::milliseconds watch_patience{100};

JsonObject counters_json(const LinkStatus& link) {
  const switching::LinkCounters& counters = link.counters;
  JsonObject received;
  for (const switching::MessageKind kind : switching::message_kinds) {
    received[name_of(kind)] = counters.received_of(kind);
  }
  JsonObject answers;
  for (const auto& [reason, count] : link.answers) answers[issuing::text_of(reason).name] = count;
  return {{"received", std::move(received)},
          {"answers", std::move(answers)},
          {"sent", counters.sent},
          {"repeats", counters.repeats},
          {"decode_errors", counters.decode_errors},
          {"frame_errors", counters.frame_errors},
          {"dropped", counters.dropped},
          {"connections_opened", counters.connections_opened},
          {"connections_refused", counters.connections_refused}};
}

JsonObject link_json(const LinkStatus& link) {
  JsonArray connections;
  for (const switching::ConnectionStatus& connection : link.connections) {
    if (connections.size() == max_connections_shown) break;
    connections.push_back(JsonObject{{"id", connection.id},
                                     {"peer", connection.peer},
                                     {"since", Context::show(connection.since)},
                                     {"signed_on", connection.signed_on},
                                     {"in_flight", connection.in_flight}});
  }
  Json last_error;
  if (link.last_error) {
    last_error = JsonObject{{"at", Context::show(link.last_error->at)},
                            {"message", Context::show(link.last_error->message)}};
  }
  return {{"name", link.name},
          {"direction", name_of(link.direction)},
          {"address", link.address},
          {"dialect", link.dialect},
          {"tls", link.tls},
          {"simulator", link.takes_simulator},
          {"in_flight", link.in_flight},
          {"connection_count", link.connections.size()},
          {"connections", std::move(connections)},
          {"last_error", std::move(last_error)},
          {"counters", counters_json(link)}};
}

std::vector<LinkStatus> status_of(switching::Switch* links) {
  return links != nullptr ? links->status() : std::vector<LinkStatus>();
}

Probe list_links(Call& call) {
  return [links = call.services.links] {
    JsonArray data;
    for (const LinkStatus& link : status_of(links)) data.push_back(link_json(link));
    return to_response(only_page(std::move(data)));
  };
}

Probe get_link(Call& call) {
  return [links = call.services.links, name = call.path("name")] {
    for (const LinkStatus& link : status_of(links)) {
      if (link.name == name) return to_response(ok(link_json(link)));
    }
    return to_response(not_found("link", "name").value());
  };
}

JsonObject traffic_json(const switching::TrafficLine& line) {
  Json error;
  if (line.fault) {
    error = JsonObject{{"field", line.fault->field_name()},
                       {"offset", line.fault->offset},
                       {"message", line.fault->cause()}};
  }
  return {{"at", Context::show(line.at)},
          {"way", line.way == switching::Way::in ? "in" : "out"},
          {"connection", line.connection},
          {"peer", line.peer},
          {"fields", iso_fields_json(line.rows)},
          {"error", std::move(error)},
          {"note", Context::show(line.note)}};
}

void relay(switching::Watch& watch, Lines& lines) {
  lines.begin();
  for (bool ended = false; !ended;) {
    const switching::Traffic traffic = watch.take(watch_patience);
    std::string text;
    for (const auto& line : traffic.lines) (text += serialize(traffic_json(line))) += '\n';
    if (traffic.lost > 0) (text += serialize(JsonObject{{"lost", traffic.lost}})) += '\n';
    ended = !lines.is_open() || !lines.send_text(text) || traffic.ended;
  }
}

Stream watch_link(Call& call) {
  return [name = call.path("name")](Lines& lines) -> base::Result<void, Refusal> {
    if (lines.services.links == nullptr) return not_found("link", "name");
    const auto watch = lines.services.links->watch(name);
    if (!watch && watch.error().code == base::ErrorCode::not_found)
      return not_found("link", "name");
    if (!watch) return refuse(503, "UNAVAILABLE", "", watch.error().message);
    relay(**watch, lines);
    return {};
  };
}

}  // namespace

void add_link_routes(Router& router) {
  router.probe("/v1/links", Permission::read_links, list_links);
  router.probe("/v1/links/{name}", Permission::read_links, get_link);
  router.stream("GET", "/v1/links/{name}/traffic", Permission::watch_links, watch_link).slow = true;
}

}  // namespace admin_api
