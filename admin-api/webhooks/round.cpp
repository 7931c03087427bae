#include "admin-api/webhooks/round.hpp"

namespace admin_api {

DeliveryRound plan_round(const View& view, const WebhookEndpoint& endpoint) {
  DeliveryRound round{.endpoint = endpoint, .is_replay = !endpoint.replays.empty()};
  if (!round.is_replay) {
    round.page =
        read_feed(view, endpoint.position, {endpoint.tenant, endpoint.types, endpoint.customer},
                  endpoint.attempts > 0 ? 1 : DeliveryRound::max_events);
  } else if (auto event = find_event(view, endpoint.replays.front(),
                                     {endpoint.tenant, {}, endpoint.customer})) {
    round.page.events.push_back({*std::move(event)});
  }
  return round;
}

void store_round(Tables& tables, const DeliveryRound& round, tables::Step& step) {
  WebhookEndpoint endpoint = tables.endpoints.at(round.endpoint.id);
  if (endpoint.revision != round.endpoint.revision) return;
  if (round.is_replay) {
    if (round.is_complete()) std::erase(endpoint.replays, round.endpoint.replays.front());
  } else if (round.is_complete()) {
    endpoint.position = round.page.next;
  } else if (round.delivered > 0) {
    endpoint.position = round.page.events[round.delivered - 1].after;
  }
  if (round.delivered > 0) {
    endpoint.attempts = 0;
    endpoint.retry_at = {};
    endpoint.last_success = step.now();
  }
  if (round.failure) endpoint.note_failure(*round.failure);
  step.put(tables.endpoints, endpoint);
}

}  // namespace admin_api
