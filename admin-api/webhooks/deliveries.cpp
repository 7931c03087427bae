#include "admin-api/webhooks/deliveries.hpp"

#include <boost/json/serialize.hpp>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "admin-api/webhooks/round.hpp"
#include "admin-api/webhooks/secrets.hpp"
#include "admin-api/webhooks/signature.hpp"
#include "admin-api/webhooks/watch.hpp"
#include "base/log.hpp"
#include "net/http_pool.hpp"
#include "store/store.hpp"

namespace admin_api {

class Deliveries::Courier {
 public:
  explicit Courier(const Services& services) : services_(services) {}

  base::Result<> start() {
    auto pool = net::HttpPool::start({.tls = services_.webhook_tls,
                                      .max_reply_bytes = max_reply_bytes,
                                      .reach = services_.webhook_reach},
                                     max_per_origin);
    if (!pool) return base::fail(pool);
    pool_ = *std::move(pool);
    thread_ = std::thread([this] { run(); });
    return {};
  }

  void wake() {
    tell([&] { mail_.woken = true; });
  }

  void stop() {
    if (!thread_.joinable()) return;
    tell([&] { mail_.stopping = true; });
    thread_.join();
    pool_->stop();
  }

 private:
  static constexpr std::size_t max_reply_bytes = std::size_t{1} << 20U;
  static constexpr std::size_t max_per_origin = 1'024;
  static constexpr std::size_t rounds_per_step = 4;  ///< Within Step::max_bytes, at any size.
  static constexpr std::chrono::milliseconds poll_time{200};

  /// What other threads leave for this one.
  struct Mail {
    std::vector<std::pair<EndpointId, base::Result<net::HttpReply>>> replies;
    bool woken = false;
    bool stopping = false;
  };

  void tell(base::FunctionRef<void()> write) {
    const std::lock_guard lock(mutex_);
    write();
    has_mail_.notify_one();
  }

  Mail take_mail() {
    std::unique_lock lock(mutex_);
    has_mail_.wait_for(lock, is_behind_ ? std::chrono::milliseconds(0) : poll_time,
                       [&] { return mail_.woken || mail_.stopping || !mail_.replies.empty(); });
    return std::exchange(mail_, {});
  }

  void run() {
    for (bool stopping = false; !stopping;) {
      const Mail mail = take_mail();
      stopping = mail.stopping;
      if (mail.woken) watch_ = {};
      for (const auto& [id, reply] : mail.replies) note_reply(rounds_.at(id), reply, stopping);
      if (!stopping && (mail.woken || is_behind_ || has_news())) begin_rounds();
      end_rounds(stopping);
    }
  }

  [[nodiscard]] bool has_news() const {
    if (!any_enabled_ || std::chrono::steady_clock::now() - looked_ < poll_time) return false;
    return services_.store.statistics().sequence != seen_sequence_ ||
           base::wall_clock() >= next_retry_;
  }

  void begin_rounds() {
    is_behind_ = false;
    looked_ = std::chrono::steady_clock::now();
    next_retry_ = base::Instant::min();  // Until a look succeeds.
    any_enabled_ = true;
    // With no way to store a cursor, the same events would be sent over and over.
    if (!services_.store.is_accepting()) return;
    seen_sequence_ = services_.store.statistics().sequence;
    std::vector<WebhookEndpoint> due;
    if (!services_.store.read([&](const tables::Reader& stored) { due = find_due(stored); }))
      return;
    for (const WebhookEndpoint& endpoint : due) begin_round(endpoint);
  }

  std::vector<WebhookEndpoint> find_due(const tables::Reader& stored) {
    std::vector<WebhookEndpoint> due;
    const base::Instant now = base::wall_clock();
    next_retry_ = base::Instant::max();
    for (const EndpointId id : watch_.update(stored)) {
      const auto endpoint = stored.at<WebhookEndpoint>(id);
      if (endpoint.status != EndpointStatus::enabled) continue;
      if (endpoint.retry_at > now) {
        next_retry_ = std::min(next_retry_, endpoint.retry_at);
      } else if (!rounds_.contains(endpoint.id)) {
        due.push_back(endpoint);
      }
    }
    any_enabled_ = !watch_.is_empty();
    return due;
  }

  void begin_round(const WebhookEndpoint& endpoint) {
    DeliveryRound round;
    const auto read = services_.store.read([&](const tables::Reader& stored) {
      round = plan_round(View(services_, Caller{.tenant = endpoint.tenant}, stored), endpoint);
    });
    if (!read) return;
    if (!round.is_replay && round.page.next == endpoint.position) return watch_.rest(endpoint);
    const auto begun = rounds_.emplace(endpoint.id, std::move(round)).first;
    begun->second.is_complete() ? over_.push_back(endpoint.id) : send_next(begun->second);
  }

  void send_next(const DeliveryRound& round) {
    const WebhookEndpoint& endpoint = round.endpoint;
    const auto done = [this, id = endpoint.id](base::Result<net::HttpReply> reply) {
      tell([&] { mail_.replies.emplace_back(id, std::move(reply)); });
    };
    const base::Instant now = base::wall_clock();
    const auto secrets = signing_secrets(services_.keys, endpoint.secret_context(), endpoint, now);
    if (!secrets) return done(base::fail(secrets));
    net::HttpPool::Post post{.url = endpoint.url,
                             .body = serialize(round.page.events[round.delivered].json),
                             .timeout = timeout};
    post.headers = webhook_headers(round.next_id(), now, post.body, *secrets);
    post.headers.push_back({"Content-Type", "application/json"});
    pool_->post(std::move(post), done);
  }

  void note_reply(DeliveryRound& round, const base::Result<net::HttpReply>& reply, bool stopping) {
    if (reply && reply->status / 100 == 2) {
      ++round.delivered;
    } else {
      round.failure = {base::wall_clock(), round.next_id(),
                       static_cast<std::uint16_t>(reply ? reply->status : 0),
                       reply ? fmt::format("it answered {}", reply->status) : reply.error().text()};
      base::log::warning("webhook endpoint {}: {}", services_.ids.format(round.endpoint.id),
                         round.failure->cause);
    }
    if (stopping) return;
    round.is_over() ? over_.push_back(round.endpoint.id) : send_next(round);
  }

  void end_rounds(bool all) {
    if (all) {
      over_.clear();
      for (const auto& entry : rounds_) over_.push_back(entry.first);
    }
    for (std::span<const EndpointId> rest = over_; !rest.empty();) {
      const auto ids = rest.first(std::min(rest.size(), rounds_per_step));
      rest = rest.subspan(ids.size());
      // If this fails, the events are sent again.
      const auto stored = services_.store.run([&](tables::Step& step) {
        for (const EndpointId id : ids) store_round(services_.tables, rounds_.at(id), step);
      });
      for (const EndpointId id : ids) {
        const DeliveryRound round = std::move(rounds_.extract(id).mapped());
        const bool has_more = round.page.has_more || round.is_replay || !round.is_complete();
        is_behind_ = is_behind_ || (stored && has_more);
      }
      seen_sequence_ = 0;  // What came meanwhile was not looked at for these.
    }
    over_.clear();
  }

  const Services& services_;
  std::mutex mutex_;
  std::condition_variable has_mail_;
  Mail mail_{.woken = true};

  // The thread's own.
  std::map<EndpointId, DeliveryRound> rounds_;
  std::vector<EndpointId> over_;
  EndpointWatch watch_;
  bool any_enabled_ = false;
  bool is_behind_ = false;
  std::uint64_t seen_sequence_ = 0;
  base::Instant next_retry_;
  std::chrono::steady_clock::time_point looked_;

  std::unique_ptr<net::HttpPool> pool_;
  std::thread thread_;
};

Deliveries::Deliveries(const Services& services) : courier_(std::make_unique<Courier>(services)) {}

Deliveries::~Deliveries() { stop(); }

base::Result<> Deliveries::start() { return courier_->start(); }

void Deliveries::wake() { courier_->wake(); }

void Deliveries::stop() { courier_->stop(); }

}  // namespace admin_api
