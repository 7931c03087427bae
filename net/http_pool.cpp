#include "net/http_pool.hpp"

#include <pthread.h>

#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "net/http_transfer.hpp"

namespace net {
namespace {

using base::ErrorCode;

constexpr long max_idle_connections = 256;
constexpr int longest_wait_ms = 1'000;

struct Call {
  HttpPool::Post post;
  HttpPool::Done done;
  HttpRequest request;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle{nullptr, curl_easy_cleanup};
  std::unique_ptr<Transfer> transfer;  // After the handle, so that it goes first.
};

class RunningPool final : public HttpPool {
 public:
  RunningPool(HttpClientSettings settings, std::size_t max_per_origin, CURLM* multi)
      : settings_(std::move(settings)),
        max_per_origin_(max_per_origin),
        multi_(multi, curl_multi_cleanup),
        thread_([this] { serve(); }) {}
  ~RunningPool() override { RunningPool::stop(); }

  void post(Post post, Done done) override {
    std::unique_lock lock(mutex_);
    if (stopping_) {
      lock.unlock();
      return done(stopped());
    }
    posted_.push_back(std::make_unique<Call>(Call{std::move(post), std::move(done)}));
    if (posted_.size() == 1) curl_multi_wakeup(multi_.get());
  }

  void stop() override {
    {
      const std::lock_guard lock(mutex_);
      if (std::exchange(stopping_, true)) return;
      curl_multi_wakeup(multi_.get());
    }
    thread_.join();
  }

 private:
  static tl::unexpected<base::Error> stopped() {
    return base::fail(ErrorCode::unavailable, "", "the server is stopping");
  }

  void serve() {
    pthread_setname_np(pthread_self(), "http-pool");
    curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, max_idle_connections);
    while (begin_posted()) {
      int count = 0;
      curl_multi_perform(multi_.get(), &count);
      while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &count)) {
        CURL* const handle = message->easy_handle;
        end(handle, running_.at(handle)->transfer->finish(message->data.result));
      }
      curl_multi_poll(multi_.get(), nullptr, 0, longest_wait_ms, nullptr);
    }
    while (!running_.empty()) end(running_.begin()->first, stopped());
  }

  /// False once it is to stop.
  bool begin_posted() {
    std::unique_lock lock(mutex_);
    const bool goes_on = !stopping_;
    auto posted = std::exchange(posted_, {});
    lock.unlock();
    for (auto& call : posted) {
      const base::Result<> begun = goes_on ? begin(*call) : stopped();
      if (!begun) {
        call->done(base::fail(begun));
        continue;
      }
      CURL* const handle = call->handle.get();
      running_[handle] = std::move(call);
    }
    return goes_on;
  }

  base::Result<> begin(Call& call) {
    call.request = {.method = call.post.method,
                    .url = call.post.url,
                    .headers = call.post.headers,
                    .body = call.post.body,
                    .timeout = call.post.timeout};
    call.handle.reset(curl_easy_init());
    if (!call.handle) return base::fail(ErrorCode::unavailable, "", "cannot start libcurl");
    auto transfer = Transfer::prepare(call.handle.get(), settings_, call.request);
    if (!transfer) return base::fail(transfer);
    call.transfer = *std::move(transfer);
    const std::string& origin = call.transfer->origin();
    if (const auto busy = by_origin_.find(origin);
        busy != by_origin_.end() && busy->second >= max_per_origin_) {
      return base::fail(ErrorCode::limit_exceeded, origin, "too many requests are waiting for it");
    }
    if (curl_multi_add_handle(multi_.get(), call.handle.get()) != CURLM_OK) {
      return base::fail(ErrorCode::unavailable, origin, "libcurl does not take the request");
    }
    ++by_origin_[origin];
    return {};
  }

  void end(CURL* handle, base::Result<HttpReply> outcome) {
    const std::unique_ptr<Call> call = std::move(running_.extract(handle).mapped());
    curl_multi_remove_handle(multi_.get(), handle);
    if (--by_origin_[call->transfer->origin()] == 0) by_origin_.erase(call->transfer->origin());
    call->done(std::move(outcome));
  }

  const HttpClientSettings settings_;
  const std::size_t max_per_origin_;
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_;
  std::map<CURL*, std::unique_ptr<Call>> running_;
  std::map<std::string, std::size_t> by_origin_;
  std::mutex mutex_;  ///< Guards the next two.
  std::vector<std::unique_ptr<Call>> posted_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace

base::Result<std::unique_ptr<HttpPool>> HttpPool::start(HttpClientSettings settings,
                                                        std::size_t max_per_origin) {
  if (const auto started = start_libcurl(settings.tls); !started) return base::fail(started);
  CURLM* const multi = curl_multi_init();
  if (multi == nullptr) return base::fail(ErrorCode::unavailable, "", "cannot start libcurl");
  return std::make_unique<RunningPool>(std::move(settings), max_per_origin, multi);
}

}  // namespace net
