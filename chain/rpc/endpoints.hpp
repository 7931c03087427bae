#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "base/result.hpp"

namespace chain::rpc {

using Clock = std::chrono::steady_clock;

/// A node's URL, any part of which but its host may be a secret.
class Url {
 public:
  /// Takes http and https. An error does not repeat the text.
  [[nodiscard]] static base::Result<Url> parse(std::string_view text);

  [[nodiscard]] const std::string& reveal() const { return text_; }
  /// With the port, if one was written.
  [[nodiscard]] const std::string& host() const { return host_; }
  /// A node's words, fit to be shown: short, printable, and with no key that it may have echoed.
  [[nodiscard]] std::string scrub(std::string_view message) const;

 private:
  std::string text_;
  std::string host_;
  std::vector<std::string> secrets_;
};

struct EndpointStatus {
  std::string host;
  bool in_use = false;   ///< The next request goes here first.
  bool healthy = false;  ///< Its last request was answered well.
  std::uint64_t requests = 0;
  std::uint64_t failures = 0;
  std::string error;  ///< Of the last failure, until the next success.
};

/// Which of a chain's nodes to ask. One is used until it fails, since two seldom agree on the head.
/// Then it rests, twice as long each time. Any thread may call it, and none waits.
class Endpoints {
 public:
  static constexpr std::chrono::milliseconds first_rest{50};
  static constexpr std::chrono::milliseconds longest_rest{2'000};
  /// The most of a Retry-After that is obeyed.
  static constexpr std::chrono::seconds longest_retry_after{30};
  /// The most that an urgent request waits, so that scans cannot starve authorizations.
  static constexpr std::chrono::milliseconds longest_urgent_rest{200};

  Endpoints(std::string chain_name, std::uint64_t chain_id, std::vector<Url> urls);

  [[nodiscard]] std::uint64_t chain_id() const { return chain_id_; }
  [[nodiscard]] const Url& url(std::size_t index) const { return urls_[index]; }

  /// Those that are not resting, in the order to try them.
  [[nodiscard]] std::vector<std::size_t> available(bool urgent, Clock::time_point now) const;
  /// Whether it has named the right chain, and has not failed since.
  [[nodiscard]] bool is_checked(std::size_t index) const;
  void checked(std::size_t index);
  void succeeded(std::size_t index);
  void failed(std::size_t index, std::string error, Clock::time_point now,
              std::chrono::seconds retry_after = {});

  /// Why none is available.
  [[nodiscard]] base::Error last_error() const;
  [[nodiscard]] std::vector<EndpointStatus> status() const;

 private:
  struct Health {
    EndpointStatus status;
    bool checked = false;
    Clock::time_point failed_at;
    Clock::time_point logged_at;
    std::chrono::milliseconds backoff{};
    Clock::time_point rests_until;
  };

  const std::string chain_name_;
  const std::uint64_t chain_id_;
  const std::vector<Url> urls_;
  mutable std::mutex mutex_;  ///< Guards the rest.
  std::vector<Health> health_;
  std::size_t in_use_ = 0;
  std::minstd_rand jitter_{std::random_device()()};
};

}  // namespace chain::rpc
