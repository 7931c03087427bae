#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>

#include "admin-api/oidc/jwt.hpp"
#include "admin-api/oidc/key_set.hpp"
#include "admin-api/oidc/settings.hpp"

namespace admin_api {

/// Checks access tokens with the provider's keys, which it fetches when it needs them. Any thread
/// may call it. A bad token is `forbidden`, with the cause and nothing of the token; one that
/// cannot be judged without the provider, which does not answer, is `unavailable`.
class OidcVerifier {
 public:
  /// Older keys are fetched again, so that a withdrawn one stops working.
  static constexpr std::chrono::minutes fresh_time{5};
  /// While they cannot be, keys work until they are this old.
  static constexpr std::chrono::hours outage_time{1};
  /// Meanwhile, one token in this time waits for another try.
  static constexpr std::chrono::seconds retry_time{30};
  /// The least time between fetches, since anybody can name an unknown key.
  static constexpr std::chrono::milliseconds fetch_interval{500};

  /// Does no I/O.
  explicit OidcVerifier(OidcSettings settings) : settings_(std::move(settings)) {}

  /// Never waits. Nothing if the keys must be fetched first: then call `check`.
  [[nodiscard]] std::optional<base::Result<OidcClaims>> check_at_once(std::string_view token,
                                                                      base::Instant now);
  /// May wait for the fetch in progress, for `fetch_interval`, and for a fetch of its own, which
  /// all who are waiting share.
  [[nodiscard]] base::Result<OidcClaims> check(std::string_view token, base::Instant now);

  [[nodiscard]] const OidcSettings& settings() const { return settings_; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Known {
    std::shared_ptr<const KeySet> keys;
    base::Instant fetched;
    std::optional<base::Instant> failed;  ///< When the last try began, during an outage.

    /// Nothing if the keys are too old or lack the token's.
    [[nodiscard]] std::optional<base::Result<OidcClaims>> judge(const UnverifiedJwt& token,
                                                                base::Instant now) const;
    [[nodiscard]] bool is_due(base::Instant now) const;
  };

  [[nodiscard]] Known known() const;
  void remember(Known known);
  [[nodiscard]] std::optional<base::Result<OidcClaims>> judge_at_once(const UnverifiedJwt& token,
                                                                      base::Instant now) const;
  void fetch(base::Instant now);

  const OidcSettings settings_;

  mutable std::mutex known_mutex_;  ///< Never held while waiting.
  Known known_;

  std::mutex fetch_mutex_;  ///< Taken first. Only its holder changes `known_`.
  Clock::time_point fetch_began_ = Clock::time_point::min();
};

}  // namespace admin_api
