#include "chain/run/hub.hpp"

#include "base/log.hpp"

namespace chain {

base::Result<> run_steps(store::Store& store, const std::vector<store::Decide>& steps) {
  struct Tally {
    std::mutex mutex;
    std::condition_variable ended;
    std::size_t count = 0;
    store::Fate worst = store::Fate::durable;
  };
  if (steps.empty()) return {};
  const auto tally = std::make_shared<Tally>();
  store::Works works;
  works.reserve(steps.size());
  for (const store::Decide& step : steps) {
    works.push_back(store::make_work(step, [tally](store::Fate fate) {
      const std::lock_guard lock(tally->mutex);
      ++tally->count;
      tally->worst = std::max(tally->worst, fate);
      tally->ended.notify_one();
    }));
  }
  store.submit(std::move(works));
  std::unique_lock lock(tally->mutex);
  tally->ended.wait(lock, [&] { return tally->count == steps.size(); });
  return store::to_result(tally->worst);
}

Block stored_form(const rpc::Block& block) {
  return {block.number, block.hash, std::chrono::floor<std::chrono::seconds>(block.time)};
}

void Bell::ring() {
  const std::lock_guard lock(mutex_);
  if (!std::exchange(is_rung_, true)) rung_.notify_one();
}

void Bell::sleep_until(Clock::time_point time, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  rung_.wait_until(lock, stop, time, [&] { return is_rung_; });
  is_rung_ = false;
}

void Backlog::add(SourceId source) {
  const std::lock_guard lock(mutex_);
  if (members_.insert(source).second) queue_.push_back(source);
}

std::vector<SourceId> Backlog::take(std::size_t most) {
  const std::lock_guard lock(mutex_);
  std::vector<SourceId> taken;
  for (; !queue_.empty() && taken.size() < most; queue_.pop_front()) {
    taken.push_back(queue_.front());
    members_.erase(queue_.front());
  }
  return taken;
}

std::size_t Backlog::size() const {
  const std::lock_guard lock(mutex_);
  return queue_.size();
}

base::Result<rpc::Client> Hub::connect(std::stop_token stop, Caller caller) {
  // Early enough for the next endpoint to answer inside an authorization's deadline.
  constexpr std::chrono::milliseconds urgent_timeout{1'500};
  const bool hurries = caller == Caller::authorization && settings.rpc.size() > 1;
  return rpc::Client::create(
      endpoints,
      {.timeout = hurries ? std::min(settings.rpc_timeout, urgent_timeout) : settings.rpc_timeout,
       .batch = settings.rpc_batch,
       .log_range = settings.log_range,
       .urgent = caller != Caller::routine},
      std::move(stop));
}

std::optional<Hub::Head> Hub::head() const {
  const std::lock_guard lock(mutex_);
  return head_;
}

void Hub::set_head(const rpc::Block& block) {
  const std::lock_guard lock(mutex_);
  if (!head_ || head_->block.hash != block.hash) head_ = {block, Clock::now()};
}

LiveStatus Hub::status() const {
  const std::lock_guard lock(mutex_);
  LiveStatus status = status_;
  status.endpoints = endpoints.status();
  return status;
}

void Hub::log_new_error(std::string_view who, const std::string& before, const std::string& now) {
  if (now.empty() || now == before || Clock::now() < quiet_until_[who]) return;
  quiet_until_[who] = Clock::now() + std::chrono::seconds(30);
  base::log::warning("chain {}: {}: {}", settings.name, who, now);
}

void Hub::publish(LaneStatus lane) {
  const std::lock_guard lock(mutex_);
  const auto place = static_cast<std::size_t>(lane.lane);
  status_.lanes.resize(std::max(status_.lanes.size(), place + 1));
  const LaneStatus& before = status_.lanes[place];
  log_new_error(name_of(lane.lane), before.error, lane.error);
  if (lane.is_low_on_gas && !before.is_low_on_gas && lane.sender) {
    base::log::warning("chain {}: the {} key {} is low on gas", settings.name, name_of(lane.lane),
                       format_address(*lane.sender));
  }
  status_.lanes[place] = std::move(lane);
}

void Hub::publish_watcher(std::string error, std::uint64_t reorganizations) {
  const auto rows = read_from(parts.store, [&](const tables::Reader& stored) {
    return std::tuple(stored.at<Chain>(id), stored.at<Watch>({id}), stored.at<Exposure>({id}));
  });
  const std::lock_guard lock(mutex_);
  if (rows) std::tie(status_.chain, status_.watch, status_.exposure) = *rows;
  log_new_error("watcher", status_.error, error);
  status_.error = std::move(error);
  status_.reorganizations = reorganizations;
}

}  // namespace chain
