#include "admin-api/webhooks/watch.hpp"

namespace admin_api {

void EndpointWatch::begin(const tables::Reader& stored) {
  stored.all<WebhookEndpoint>([&](const WebhookEndpoint& endpoint) {
    if (endpoint.status != EndpointStatus::enabled) return;
    awake_.insert(endpoint.id);
    if (endpoint.customer) by_merchant_.emplace(endpoint.customer, endpoint.id);
  });
  unread_ = seek_feed(stored, base::Instant::max());
}

std::set<EndpointId> EndpointWatch::update(const tables::Reader& stored) {
  if (unread_.empty()) begin(stored);
  const std::span<const EventSource> sources = event_sources();
  for (std::size_t place = 0; place < sources.size() && !by_merchant_.empty(); ++place) {
    const EventSource& source = sources[place];
    if (source.merchants == nullptr) continue;
    source.scan(stored, unread_[place], [&](const EventHead& head) {
      for (const wallets::CustomerId merchant : source.merchants(stored, head.number)) {
        for (auto [each, end] = by_merchant_.equal_range(merchant); each != end; ++each) {
          awake_.insert(each->second);
        }
      }
      unread_[place] = head.number + 1;
      return true;
    });
  }
  return awake_;
}

void EndpointWatch::rest(const WebhookEndpoint& endpoint) {
  if (endpoint.customer) awake_.erase(endpoint.id);
}

}  // namespace admin_api
