#pragma once

#include <atomic>
#include <mutex>
#include <set>

#include "net/http_pool.hpp"
#include "switch/referee.hpp"

namespace admin_api {

struct WebhookSettings {
  net::Reach reach;
  net::TlsSettings tls;
};

/// What a program's secret is sealed as.
[[nodiscard]] std::string decision_secret_context(issuing::ProgramId program);

/// Asks programs' decision webhooks. Any thread may call it.
class DecisionWebhooks final : public switching::Referee {
 public:
  /// For each host and port. Past it, the fallback applies at once.
  static constexpr std::size_t max_questions = 1'024;
  static constexpr std::size_t max_reply_bytes = std::size_t{64} << 10U;

  [[nodiscard]] static base::Result<std::unique_ptr<DecisionWebhooks>> start(
      const WebhookSettings& settings, hsm::Keyring keys, base::PublicIds ids);
  ~DecisionWebhooks() override { stop(); }

  void ask(const issuing::Question& question, std::chrono::milliseconds time_left,
           Done done) override;

  /// Declines all that is open, since its link has gone. Call it before the store stops.
  void stop();

 private:
  DecisionWebhooks(hsm::Keyring keys, base::PublicIds ids) : keys_(std::move(keys)), ids_(ids) {}

  [[nodiscard]] base::Result<net::HttpPool::Post> post_of(const issuing::Question& question) const;
  /// Logs only a change, so that an outage is two lines.
  void note_health(const std::string& program, const base::Result<bool>& answer);

  hsm::Keyring keys_;
  base::PublicIds ids_;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  std::set<std::string> failing_;
  std::unique_ptr<net::HttpPool> pool_;
};

}  // namespace admin_api
