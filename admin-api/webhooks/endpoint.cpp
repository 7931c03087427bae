#include "admin-api/webhooks/endpoint.hpp"

#include "base/names.hpp"

namespace admin_api {

std::string_view name_of(EndpointStatus status) {
  return base::name_among({"enabled", "disabled", "gone", "failed", "deleted"}, status);
}

void WebhookEndpoint::note_failure(DeliveryFailure failure) {
  using namespace std::chrono_literals;
  constexpr std::chrono::seconds waits[] = {5s, 5min, 30min, 2h, 5h, 10h, 14h, 20h, 24h};
  retry_at = {};
  if (failure.status == 410) {
    status = EndpointStatus::gone;
  } else if (attempts >= std::size(waits)) {
    status = EndpointStatus::failed;
  } else {
    retry_at = failure.at + waits[attempts];
  }
  ++attempts;
  failures.insert(failures.begin(), std::move(failure));
  if (failures.size() > failures_kept) failures.pop_back();
}

void WebhookEndpoint::start_afresh() {
  ++revision;
  attempts = 0;
  retry_at = {};
}

std::string WebhookEndpoint::secret_context() const {
  return "secret of webhook endpoint " + std::to_string(id.number);
}

}  // namespace admin_api
