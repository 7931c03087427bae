#include "chain/rpc/client.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "base/text.hpp"

namespace chain::rpc {
namespace {

using boost::json::array;
using boost::json::object;

/// After this many full ranges without a refusal, a range twice as long is tried.
constexpr int scans_before_doubling = 16;

Json hex_json(std::string_view bytes) { return Json(format_hex(bytes)); }

Json pinned(const Word& block) {
  return object{{"blockHash", format_word(block)}, {"requireCanonical", true}};
}

Request block_request(std::string_view tag) { return {"eth_getBlockByNumber", {tag, false}}; }

template <class Array>
Json choices(const std::vector<Array>& values) {
  if (values.empty()) return nullptr;
  array list;
  for (const Array& value : values) list.push_back(hex_json(bytes_of(value)));
  return list;
}

Request logs_request(const Filter& filter, std::uint64_t from, std::uint64_t to) {
  array topics;
  for (const std::vector<Word>& place : filter.topics) topics.push_back(choices(place));
  Request request{"eth_getLogs"};
  request.params.emplace_back(object{{"fromBlock", write_quantity(from)},
                                     {"toBlock", write_quantity(to)},
                                     {"address", choices(filter.emitters)},
                                     {"topics", std::move(topics)}});
  return request;
}

template <class T>
base::Result<T> read_answer(const Answer& answer, base::Result<T> (*read)(const Json&)) {
  if (!answer) return base::fail(base::ErrorCode::unavailable, "", answer.error().message);
  return read(*answer);
}

base::Result<Block> read_numbered_block(const Answer& answer, std::uint64_t number) {
  auto block = read_answer(answer, read_block);
  if (!block || block->number == number) return block;
  return base::fail(base::ErrorCode::unavailable, "", "it gave another block than was asked for");
}

/// Sorts the logs and drops repeats. False if one is not of the scan's blocks.
bool put_in_order(Scan& scan) {
  const auto place = [](const Log& log) { return std::pair(log.block, log.index); };
  std::ranges::sort(scan.logs, {}, place);
  scan.logs.erase(std::ranges::unique(scan.logs, {}, place).begin(), scan.logs.end());
  return std::ranges::all_of(scan.logs, [&](const Log& log) {
    if (log.block == scan.first.number) return log.block_hash == scan.first.hash;
    if (log.block == scan.last.number) return log.block_hash == scan.last.hash;
    return log.block > scan.first.number && log.block < scan.last.number;
  });
}

std::chrono::seconds retry_after_in(const net::HttpReply& reply) {
  const auto seconds = base::parse_digits(reply.headers.find("Retry-After").value_or(""));
  return std::chrono::seconds(
      std::min<std::uint64_t>(seconds.value_or(0), Endpoints::longest_retry_after.count()));
}

}  // namespace

base::Result<Client> Client::create(Endpoints& endpoints, Options options, std::stop_token stop) {
  auto http = net::HttpClient::create();
  if (!http) return base::fail(http);
  return Client(endpoints, options, std::move(stop), *std::move(http));
}

Client::Answers Client::post(std::span<const Request> requests) {
  if (stop_.stop_requested()) return tl::unexpected(Trouble{});
  const std::string body = write_requests(requests);
  const auto reply =
      http_.send({.method = "POST",
                  .url = endpoints_.url(asked_).reveal(),
                  .headers = {{"Content-Type", "application/json"}},
                  .body = body,
                  .timeout = options_.timeout,
                  .on_progress = [this](std::uint64_t) { return !stop_.stop_requested(); }});
  if (!reply) {
    return tl::unexpected(
        Trouble{.message = reply.error().message,
                .too_large = reply.error().code == base::ErrorCode::limit_exceeded});
  }
  auto answers = read_answers(reply->body, requests.size());
  const bool is_busy = reply->status == 429 || reply->status >= 500;
  if (is_busy || (!answers && reply->status != 200)) {
    return tl::unexpected(Trouble{fmt::format("it answered with HTTP status {}", reply->status),
                                  retry_after_in(*reply), reply->status == 413});
  }
  if (!answers) return tl::unexpected(Trouble{answers.error().message});
  for (const Answer& answer : *answers) {
    if (!answer && is_rate_limit(answer.error())) {
      return tl::unexpected(
          Trouble{"rate limited: " + answer.error().message, retry_after_in(*reply)});
    }
  }
  return *std::move(answers);
}

Client::Answers Client::exchange(std::span<const Request> requests) {
  std::vector<Answer> all;
  while (all.size() < requests.size()) {
    Answers some =
        post(requests.subspan(all.size(), std::min(options_.batch, requests.size() - all.size())));
    if (!some) return some;
    std::ranges::move(*some, std::back_inserter(all));
  }
  return all;
}

base::Result<void, Client::Trouble> Client::check_chain() {
  if (endpoints_.is_checked(asked_)) return {};
  const Answers answers = post(std::array{Request{"eth_chainId"}});
  if (!answers) return base::fail(answers);
  const auto id = read_answer(answers->front(), read_number);
  if (!id) return tl::unexpected(Trouble{id.error().message});
  if (*id != endpoints_.chain_id()) {
    return tl::unexpected(
        Trouble{fmt::format("it serves chain {}, but chain_id is {}", *id, endpoints_.chain_id())});
  }
  endpoints_.checked(asked_);
  return {};
}

base::Result<> Client::with_failover(base::FunctionRef<base::Result<void, Trouble>()> attempt) {
  std::vector<std::size_t> order = endpoints_.available(options_.urgent, Clock::now());
  // An urgent caller would rather wait out a short rest than fail for another's trouble.
  const Clock::time_point patience = Clock::now() + Endpoints::longest_urgent_rest;
  while (options_.urgent && order.empty() && Clock::now() <= patience) {
    std::this_thread::sleep_for(Endpoints::first_rest / 5);
    order = endpoints_.available(true, Clock::now());
  }
  for (const std::size_t index : order) {
    if (only_.value_or(index) != index) continue;
    asked_ = index;
    auto outcome = check_chain();
    if (outcome) outcome = attempt();
    if (outcome) {
      endpoints_.succeeded(index);
      return {};
    }
    if (stop_.stop_requested()) {
      return base::fail(base::ErrorCode::unavailable, "", "the server is stopping");
    }
    endpoints_.failed(index, endpoints_.url(index).scrub(outcome.error().message), Clock::now(),
                      outcome.error().retry_after);
  }
  return tl::unexpected(endpoints_.last_error());
}

void Client::distrust(std::string reason) {
  endpoints_.failed(asked_, std::move(reason), Clock::now());
}

template <class T, class Read>
base::Result<std::vector<T>> Client::ask_all(const std::vector<Request>& requests, Read read) {
  std::vector<T> values;
  if (requests.empty()) return values;
  const auto asked = with_failover([&]() -> base::Result<void, Trouble> {
    const Answers answers = exchange(requests);
    if (!answers) return base::fail(answers);
    values.clear();
    for (const Answer& answer : *answers) {
      base::Result<T> value = read(answer, values.size());
      if (!value)
        return tl::unexpected(
            Trouble{requests[values.size()].method + ": " + value.error().message});
      values.push_back(*std::move(value));
    }
    return {};
  });
  if (!asked) return base::fail(asked);
  return values;
}

template <class T>
base::Result<T> Client::ask(Request request, base::Result<T> (*read)(const Json&)) {
  const auto values = ask_all<T>({std::move(request)}, [&](const Answer& answer, std::size_t) {
    return read_answer(answer, read);
  });
  if (!values) return base::fail(values);
  return values->front();
}

base::Result<Block> Client::block(std::string_view tag) {
  return ask(block_request(tag), read_block);
}

base::Result<Block> Client::block(std::uint64_t number) {
  const auto found = blocks({&number, 1});
  if (!found) return base::fail(found);
  return found->front();
}

base::Result<std::vector<Block>> Client::blocks(std::span<const std::uint64_t> numbers) {
  std::vector<Request> requests;
  for (const std::uint64_t number : numbers)
    requests.push_back(block_request(write_quantity(number)));
  return ask_all<Block>(requests, [&](const Answer& answer, std::size_t index) {
    return read_numbered_block(answer, numbers[index]);
  });
}

base::Result<std::vector<std::optional<std::string>>> Client::call(std::span<const Call> calls,
                                                                   const Word& block) {
  using Output = std::optional<std::string>;
  std::vector<Request> requests;
  for (const Call& call : calls) {
    const object message{{"to", format_hex(bytes_of(call.to))}, {"data", format_hex(call.data)}};
    requests.push_back({"eth_call", {message, pinned(block)}});
  }
  return ask_all<Output>(requests, [](const Answer& answer, std::size_t) -> base::Result<Output> {
    if (!answer && is_revert(answer.error())) return Output();
    auto bytes = read_answer(answer, read_data);
    if (!bytes) return base::fail(bytes);
    return bytes->empty() ? Output() : Output(*std::move(bytes));
  });
}

base::Result<Word> Client::balance(const Address& account, const Word& block) {
  return ask({"eth_getBalance", {hex_json(bytes_of(account)), pinned(block)}}, read_quantity);
}

base::Result<std::uint64_t> Client::nonce(const Address& account, const Word& block) {
  return ask({"eth_getTransactionCount", {hex_json(bytes_of(account)), pinned(block)}},
             read_number);
}

base::Result<std::vector<std::optional<Receipt>>> Client::receipts(
    std::span<const Word> transactions) {
  using Found = std::optional<Receipt>;
  std::vector<Request> requests;
  for (const Word& hash : transactions) {
    requests.push_back({"eth_getTransactionReceipt", array(1, hex_json(bytes_of(hash)))});
  }
  return ask_all<Found>(
      requests, [&](const Answer& answer, std::size_t index) -> base::Result<Found> {
        if (answer ? answer->is_null() : is_still_indexing(answer.error())) return Found();
        auto receipt = read_answer(answer, read_receipt);
        if (!receipt) return base::fail(receipt);
        if (receipt->transaction != transactions[index]) {
          return base::fail(base::ErrorCode::unavailable, "",
                            "it gave another transaction's receipt");
        }
        // A sequencer's promise of a place in a block that is still being built has no hash.
        return receipt->block_hash == Word{} ? Found() : Found(*std::move(receipt));
      });
}

bool Client::is_seconded(std::span<const Log> logs) {
  std::vector<Word> transactions;
  for (const Log& log : logs) {
    if (transactions.empty() || transactions.back() != log.transaction) {
      transactions.push_back(log.transaction);
    }
  }
  const auto has_all = [&](const std::vector<std::optional<Receipt>>& found) {
    return std::ranges::all_of(logs, [&](const Log& log) {
      return std::ranges::any_of(found, [&](const std::optional<Receipt>& receipt) {
        return receipt && receipt->transaction == log.transaction && receipt->succeeded &&
               std::ranges::count(receipt->logs, log) > 0;
      });
    });
  };
  const std::size_t first = asked_;
  bool agrees = logs.empty();
  for (const std::size_t index : endpoints_.available(options_.urgent, Clock::now())) {
    if (agrees || index == first) continue;
    only_ = index;
    agrees = receipts(transactions).map(has_all).value_or(false);
  }
  only_.reset();
  asked_ = first;
  return agrees;
}

/// Past its head a node may give no logs and no error. So the last block is asked for before and
/// after them, in one batch, and must be there and the same.
base::Result<Scan, Client::Trouble> Client::scan_once(std::span<const Filter> filters,
                                                      std::uint64_t from, std::uint64_t to) {
  std::vector<Request> requests{block_request(write_quantity(to))};
  if (from != to) requests.push_back(block_request(write_quantity(from)));
  const std::size_t first_filter = requests.size();
  for (const Filter& filter : filters) requests.push_back(logs_request(filter, from, to));
  requests.push_back(block_request(write_quantity(to)));
  const Answers answers = exchange(requests);
  if (!answers) return base::fail(answers);

  const auto before = read_numbered_block(answers->front(), to);
  const auto first = read_numbered_block((*answers)[first_filter - 1], from);
  const auto last = read_numbered_block(answers->back(), to);
  for (const auto* block : {&before, &first, &last}) {
    if (!*block) return tl::unexpected(Trouble{"eth_getBlockByNumber: " + block->error().message});
  }
  Scan scan{*first, *last};
  for (const Answer& answer : std::span(*answers).subspan(first_filter, filters.size())) {
    auto logs = read_answer(answer, read_logs);
    if (!logs)
      return tl::unexpected(
          Trouble{.message = "eth_getLogs: " + logs.error().message, .too_large = !answer});
    std::ranges::move(*logs, std::back_inserter(scan.logs));
  }
  if (before->hash == last->hash && put_in_order(scan)) return scan;
  return tl::unexpected(Trouble{"its blocks changed while their logs were read"});
}

base::Result<Scan> Client::scan(std::span<const Filter> filters, std::uint64_t from,
                                std::uint64_t to) {
  Scan found;
  const auto asked = with_failover([&]() -> base::Result<void, Trouble> {
    for (;;) {
      const std::uint64_t count = std::min(to - from + 1, log_range_);
      auto scanned = scan_once(filters, from, from + count - 1);
      if (scanned) {
        found = *std::move(scanned);
        if (count == log_range_ && ++full_scans_ % scans_before_doubling == 0) {
          log_range_ = std::min(2 * log_range_, options_.log_range);
        }
        return {};
      }
      // A range that is too much work may also show as a timeout, so any failure shortens the next.
      log_range_ = count > 1 ? count / 2 : log_range_;
      full_scans_ = 0;
      if (!scanned.error().too_large || count == 1) return base::fail(scanned);
    }
  });
  if (!asked) return base::fail(asked);
  return found;
}

base::Result<std::uint64_t> Client::estimate_gas(const Address& from,
                                                 const std::optional<Address>& to,
                                                 std::string_view data) {
  object message{{"from", format_hex(bytes_of(from))}, {"data", format_hex(data)}};
  if (to) message["to"] = format_hex(bytes_of(*to));
  return ask({"eth_estimateGas", array(1, message)}, read_number);
}

SendOutcome Client::send(std::string_view signed_bytes) {
  const std::array request{Request{"eth_sendRawTransaction", array(1, hex_json(signed_bytes))}};
  SendOutcome outcome;
  const auto asked = with_failover([&]() -> base::Result<void, Trouble> {
    const Answers answers = post(request);
    if (!answers) return base::fail(answers);
    const Answer& answer = answers->front();
    outcome.sent = answer ? Sent::accepted : classify_send(answer.error());
    if (outcome.sent == Sent::unknown) {
      return tl::unexpected(Trouble{"eth_sendRawTransaction: " + answer.error().message});
    }
    if (outcome.sent != Sent::accepted)
      outcome.cause = endpoints_.url(asked_).scrub(answer.error().message);
    return {};
  });
  return asked ? outcome : SendOutcome{Sent::unknown, asked.error().text()};
}

}  // namespace chain::rpc
