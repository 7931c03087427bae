#include "chain/rpc/endpoints.hpp"

#include <algorithm>
#include <boost/url/parse.hpp>

#include "base/invariant.hpp"
#include "base/log.hpp"
#include "base/text.hpp"

namespace chain::rpc {
namespace {

/// Shorter parts of a URL, such as "v2", are no keys, and would match ordinary words.
constexpr std::size_t shortest_secret = 6;
constexpr std::size_t longest_message = 200;
constexpr std::chrono::seconds log_every{30};

}  // namespace

base::Result<Url> Url::parse(std::string_view text) {
  text = base::trim(text);
  const auto parsed = boost::urls::parse_uri(text);
  const bool is_http = parsed && (parsed->scheme_id() == boost::urls::scheme::http ||
                                  parsed->scheme_id() == boost::urls::scheme::https);
  if (!is_http || parsed->encoded_host().empty()) {
    return base::fail(base::ErrorCode::invalid_format, "", "must be an http:// or https:// URL");
  }
  Url url;
  url.text_ = text;
  url.host_ = std::string(parsed->encoded_host_and_port());
  url.secrets_ = {parsed->user(), parsed->password()};
  for (const auto& segment : parsed->segments()) url.secrets_.push_back(segment);
  for (const auto& parameter : parsed->params()) {
    url.secrets_.push_back(parameter.has_value ? parameter.value : parameter.key);
  }
  std::erase_if(url.secrets_,
                [](const std::string& part) { return part.size() < shortest_secret; });
  url.secrets_.insert(url.secrets_.begin(), url.text_);
  return url;
}

std::string Url::scrub(std::string_view message) const {
  std::string shown;
  while (!message.empty() && shown.size() < longest_message) {
    const auto secret = std::ranges::find_if(
        secrets_, [&](const std::string& part) { return message.starts_with(part); });
    shown += secret == secrets_.end() ? message.substr(0, 1) : "***";
    message.remove_prefix(secret == secrets_.end() ? 1 : secret->size());
  }
  return base::printable(shown);
}

Endpoints::Endpoints(std::string chain_name, std::uint64_t chain_id, std::vector<Url> urls)
    : chain_name_(std::move(chain_name)), chain_id_(chain_id), urls_(std::move(urls)) {
  base::invariant(!urls_.empty(), "a chain has an endpoint");
  for (const Url& url : urls_) health_.push_back({.status = {.host = url.host()}});
}

std::vector<std::size_t> Endpoints::available(bool urgent, Clock::time_point now) const {
  const std::lock_guard lock(mutex_);
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < health_.size(); ++i) {
    const std::size_t index = (in_use_ + i) % health_.size();
    const Health& health = health_[index];
    const bool has_rested = now >= health.rests_until;
    if (has_rested || (urgent && now >= health.failed_at + longest_urgent_rest))
      order.push_back(index);
  }
  return order;
}

bool Endpoints::is_checked(std::size_t index) const {
  const std::lock_guard lock(mutex_);
  return health_[index].checked;
}

void Endpoints::checked(std::size_t index) {
  const std::lock_guard lock(mutex_);
  health_[index].checked = true;
}

void Endpoints::succeeded(std::size_t index) {
  const std::lock_guard lock(mutex_);
  Health& health = health_[index];
  ++health.status.requests;
  health.status.healthy = true;
  health.status.error.clear();
  health.backoff /= 2;  // Not to zero: a rate limit lets some requests through.
  if (!health_[in_use_].status.healthy) in_use_ = index;
}

void Endpoints::failed(std::size_t index, std::string error, Clock::time_point now,
                       std::chrono::seconds retry_after) {
  std::unique_lock lock(mutex_);
  Health& health = health_[index];
  ++health.status.requests;
  ++health.status.failures;
  health.status.healthy = health.checked = false;
  health.status.error = error;
  health.failed_at = now;
  // What an urgent caller meets during a rest does not lengthen it, or no other would get a turn.
  if (now >= health.rests_until) {
    health.backoff = std::clamp(2 * health.backoff, first_rest, longest_rest);
    std::uniform_int_distribution spread(health.backoff.count() / 2, health.backoff.count());
    health.rests_until = now + std::chrono::milliseconds(spread(jitter_));
  }
  health.rests_until =
      std::max(health.rests_until, now + std::min(retry_after, longest_retry_after));
  if (index == in_use_) in_use_ = (index + 1) % health_.size();
  if (health.status.failures > 1 && now < health.logged_at + log_every) return;
  health.logged_at = now;
  lock.unlock();
  base::log::warning("chain {}: {}: {}", chain_name_, urls_[index].host(), std::move(error));
}

base::Error Endpoints::last_error() const {
  const std::lock_guard lock(mutex_);
  const EndpointStatus& last = std::ranges::max_element(health_, {}, &Health::failed_at)->status;
  return {base::ErrorCode::unavailable, last.host,
          last.error.empty() ? "it is resting" : last.error};
}

std::vector<EndpointStatus> Endpoints::status() const {
  const std::lock_guard lock(mutex_);
  std::vector<EndpointStatus> all;
  all.reserve(health_.size());
  for (const Health& health : health_) all.push_back(health.status);
  all[in_use_].in_use = true;
  return all;
}

}  // namespace chain::rpc
