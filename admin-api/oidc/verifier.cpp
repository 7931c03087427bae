#include "admin-api/oidc/verifier.hpp"

#include <thread>

#include "admin-api/oidc/discovery.hpp"
#include "base/log.hpp"

namespace admin_api {

// Ages are absolute values, so that a clock that is set back cannot keep keys for ever.
bool OidcVerifier::Known::is_due(base::Instant now) const {
  if (std::chrono::abs(now - fetched) < fresh_time) return false;
  return !failed || std::chrono::abs(now - *failed) >= retry_time;
}

std::optional<base::Result<OidcClaims>> OidcVerifier::Known::judge(const UnverifiedJwt& token,
                                                                   base::Instant now) const {
  if (!keys || std::chrono::abs(now - fetched) >= outage_time) return std::nullopt;
  switch (keys->check(token)) {
    case KeySet::Signature::good: return token.claims;
    case KeySet::Signature::bad: return refuse_jwt("has a wrong signature");
    case KeySet::Signature::unknown_key: break;
  }
  return std::nullopt;
}

std::optional<base::Result<OidcClaims>> OidcVerifier::check_at_once(std::string_view token,
                                                                    base::Instant now) {
  const auto jwt = read_jwt(token, settings_.issuer, settings_.audience, now);
  if (!jwt) return base::fail(jwt);
  return judge_at_once(*jwt, now);
}

base::Result<OidcClaims> OidcVerifier::check(std::string_view token, base::Instant now) {
  const Clock::time_point arrived = Clock::now();
  const auto jwt = read_jwt(token, settings_.issuer, settings_.audience, now);
  if (!jwt) return base::fail(jwt);
  if (auto verdict = judge_at_once(*jwt, now)) return *std::move(verdict);

  const std::scoped_lock fetching(fetch_mutex_);
  if (auto verdict = judge_at_once(*jwt, now)) return *std::move(verdict);
  // Only a fetch that began after the token came is sure to have seen its key.
  if (fetch_began_ <= arrived) fetch(now);
  const Known latest = known();
  if (auto verdict = latest.judge(*jwt, now)) return *std::move(verdict);
  if (!latest.failed) return refuse_jwt("has a signature by a key that the issuer does not list");
  return base::fail(base::ErrorCode::unavailable, "Authorization",
                    "the sign-in provider's keys cannot be fetched; the log has the cause");
}

OidcVerifier::Known OidcVerifier::known() const {
  const std::scoped_lock lock(known_mutex_);
  return known_;
}

void OidcVerifier::remember(Known known) {
  const std::scoped_lock lock(known_mutex_);
  known_ = std::move(known);
}

std::optional<base::Result<OidcClaims>> OidcVerifier::judge_at_once(const UnverifiedJwt& token,
                                                                    base::Instant now) const {
  const Known latest = known();
  return latest.is_due(now) ? std::nullopt : latest.judge(token, now);
}

void OidcVerifier::fetch(base::Instant now) {
  const Known before = known();
  const Known in_outage{before.keys, before.fetched, now};
  // Noted first, so that nobody else waits for a provider that is likely still down.
  if (before.failed) remember(in_outage);
  std::this_thread::sleep_until(std::max(fetch_began_ + fetch_interval, Clock::now()));
  fetch_began_ = Clock::now();
  auto keys = discover_keys(settings_);
  if (!keys) {
    if (!before.failed) base::log::warning("oidc: no keys came: {}", keys.error().text());
    return remember(in_outage);
  }
  if (before.failed) base::log::info("oidc: the provider answers again");
  remember({std::make_shared<const KeySet>(*std::move(keys)), now});
}

}  // namespace admin_api
