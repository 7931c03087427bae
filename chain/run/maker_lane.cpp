#include "chain/run/maker_lane.hpp"

#include <fmt/core.h>
#include <pthread.h>

#include <boost/json/parse.hpp>

#include "base/file.hpp"
#include "base/text.hpp"
#include "chain/funding/watching.hpp"

namespace chain {
namespace {

constexpr std::size_t max_token_bytes = 8'192;
/// Few enough to leave room for the holds.
constexpr std::size_t max_balance_requests = 32;
constexpr std::chrono::seconds balance_retry{2};

std::optional<std::int64_t> amount_named(std::string_view name, const net::HttpReply& reply) {
  boost::json::error_code error;
  const rpc::Json json = boost::json::parse(reply.body, error);
  const rpc::Json* value = json.is_object() ? json.get_object().if_contains(name) : nullptr;
  if (value == nullptr || !value->is_int64() || value->get_int64() < 0) return std::nullopt;
  return std::min(value->get_int64(), base::max_amount);
}

net::HttpPool::Post request_for(const Call& call) {
  const bool holds = call.order.kind == OrderKind::hold;
  if (holds ? call.order.is_unwanted() : call.order.standing == 0) return {.method = "DELETE"};
  return {
      .headers = {{"Content-Type", "application/json"}},
      .body = fmt::format(R"({{"amount":{}}})", holds ? call.order.amount : call.order.standing),
      .method = holds ? "PUT" : "PATCH"};
}

MakerAnswer answer_in(const net::HttpReply& reply, bool burns) {
  if (reply.status == 200 || reply.status == 204)
    return burns ? MakerAnswer::burnt : MakerAnswer::confirmed;
  const bool refuses = !burns && (reply.status == 422 || reply.status == 410);
  return refuses ? MakerAnswer::refused : MakerAnswer::unknown;
}

}  // namespace

base::Result<Maker> load_maker(const MakerSettings& settings) {
  const auto text = base::read_file(settings.token_file, max_token_bytes);
  if (!text) return base::fail(text);
  std::string_view token = *text;
  if (token.starts_with("\xEF\xBB\xBF")) token.remove_prefix(3);
  token = base::trim(token);
  if (token.empty() || !std::ranges::all_of(token, [](char c) { return c >= ' ' && c <= '~'; })) {
    return base::fail(base::ErrorCode::invalid_format, settings.token_file.string(),
                      "must hold the maker's token: one line of ASCII");
  }
  return Maker{settings, std::string(token)};
}

void MakerLane::run() {
  pthread_setname_np(pthread_self(), "chain-makers");
  while (!stop_.stop_requested()) {
    const auto turned =
        note_replies().and_then([&] { return ask_due(); }).and_then([&] { return ask_balances(); });
    hub_.publish({.lane = Lane::maker,
                  .pending = asked_.size(),
                  .error = turned ? error_ : turned.error().text()});
    hub_.maker_bell.sleep_until(Clock::now() + hub_.settings.poll, stop_);
  }
  pool_->stop();
}

base::Result<> MakerLane::ask_due() {
  const auto calls = read_from(hub_.parts.store, [&](const tables::Reader& stored) {
    return due_calls(stored, {hub_.id, Lane::maker}, base::wall_clock(),
                     asked_.size() + max_requests / 4);
  });
  if (!calls) return base::fail(calls);
  for (const Call& call : *calls) {
    if (!asked_.insert(call.order.id).second) continue;
    const Word& hold = call.order.kind == OrderKind::hold ? call.id : call.hold_id;
    ask(call.profile, "holds/" + format_word(hold), request_for(call),
        {.order = call.order.id, .burns = call.order.is_unwanted()});
  }
  return {};
}

base::Result<> MakerLane::ask_balances() {
  if (Clock::now() < next_balances_) return {};
  base::Result<> outcome;
  for (const SourceId source :
       hub_.maker_balances.take(max_balance_requests - asked_balances_.size())) {
    // One at a time for each, or an older answer could overtake a newer.
    if (outcome && !asked_balances_.contains(source)) {
      outcome = ask_balance(source);
      if (outcome) continue;
    }
    hub_.maker_balances.add(source);
  }
  return outcome;
}

base::Result<> MakerLane::ask_balance(SourceId source) {
  const auto wallet = read_from(hub_.parts.store, [&](const tables::Reader& stored) {
    return stored.at<SourceProfile>({source});
  });
  if (!wallet) return base::fail(wallet);
  asked_balances_.insert(source);
  ask(*wallet, "balance", {.method = "GET"}, {});
  return {};
}

void MakerLane::ask(const SourceProfile& wallet, const std::string& path,
                    net::HttpPool::Post request, Reply reply) {
  reply.source = wallet.id.subject;
  auto done = [this, reply = std::move(reply)](base::Result<net::HttpReply> http) {
    {
      const std::lock_guard lock(mutex_);
      replies_.emplace_back(reply).http = std::move(http);
    }
    hub_.maker_bell.ring();
  };
  const auto maker =
      std::ranges::find(makers_, wallet.maker,
                        [](const Maker& one) -> const std::string& { return one.settings.name; });
  if (maker == makers_.end()) {
    return done(base::fail(base::ErrorCode::not_found, wallet.maker,
                           "no [[maker]] has this name any more"));
  }
  request.url = fmt::format("{}/wallets/{}/{}/{}", maker->settings.url, hub_.settings.chain_id,
                            format_address(wallet.address), path);
  request.headers.push_back({"Authorization", "Bearer " + maker->token});
  request.timeout = maker->settings.timeout;
  pool_->post(std::move(request), std::move(done));
}

base::Result<> MakerLane::note_replies() {
  std::unique_lock lock(mutex_);
  const std::vector<Reply> replies = std::exchange(replies_, {});
  lock.unlock();
  Tables& rows = hub_.parts.tables;
  std::vector<store::Decide> steps;
  std::vector<OrderId> settled;
  for (const Reply& reply : replies) {
    const net::HttpReply http = reply.http.value_or(net::HttpReply());
    const MakerAnswer answer = answer_in(http, reply.burns);
    const auto amount = amount_named(reply.order ? "shortfall" : "available", http);
    const bool is_known =
        reply.order ? answer != MakerAnswer::unknown : http.status == 200 && amount;
    if (reply.order) {
      asked_.erase(reply.order);
      if (is_known) settled.push_back(reply.order);
      steps.emplace_back([&, answer, amount](tables::Step& step) {
        note_maker_answer(rows, reply.order, answer, amount.value_or(0), step);
      });
    } else {
      asked_balances_.erase(reply.source);
      if (is_known)
        steps.emplace_back([&, amount](tables::Step& step) {
          note_balance(rows, reply.source, amount.value_or(0), step);
        });
      if (!is_known) next_balances_ = Clock::now() + balance_retry;
    }
    // A hold changes what is available, and a question that failed is asked again.
    if (is_known == static_cast<bool>(reply.order)) hub_.maker_balances.add(reply.source);
    error_ = is_known     ? ""
             : reply.http ? fmt::format("a maker answered with HTTP status {}", http.status)
                          : reply.http.error().text();
  }
  auto noted = run_steps(hub_.parts.store, steps);
  if (!noted) return noted;
  for (const OrderId order : settled) pledges_.settle(order);
  return {};
}

}  // namespace chain
