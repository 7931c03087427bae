#include "chain/rpc/replies.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "base/money.hpp"
#include "base/text.hpp"

namespace chain::rpc {
namespace {

constexpr std::size_t max_topics = 4;
constexpr std::uint64_t last_second = 253'402'300'799;  // Of the year 9999.

auto malformed(std::string_view what) {
  return base::fail(base::ErrorCode::invalid_format, "", fmt::format("its reply has {}", what));
}

/// Null if it is absent.
const Json& member(const Json& json, std::string_view name) {
  static const Json null;
  const Json* found = json.is_object() ? json.get_object().if_contains(name) : nullptr;
  return found != nullptr ? *found : null;
}

std::string_view text_in(const Json& json) {
  return json.is_string() ? std::string_view(json.get_string()) : std::string_view();
}

/// Reads an object's members, and remembers the first that is bad.
class Members {
 public:
  explicit Members(const Json& json) : json_(json) {}

  std::uint64_t number(std::string_view name) { return take(name, read_number(at(name))); }
  std::uint64_t number_or_zero(std::string_view name) {
    return at(name).is_null() ? 0 : number(name);
  }
  Word word(std::string_view name) { return take(name, parse_word(text_in(at(name)))); }
  std::string data(std::string_view name) { return take(name, read_data(at(name))); }
  std::vector<Log> logs(std::string_view name) { return take(name, read_logs(at(name))); }
  Address address(std::string_view name) {
    return take(name, parse_address(base::to_lower(text_in(at(name)))));
  }
  std::vector<Word> topics(std::string_view name) {
    std::vector<Word> words;
    const auto* list = at(name).if_array();
    if (!require(name, list != nullptr && list->size() <= max_topics)) return words;
    for (const Json& topic : *list) words.push_back(take(name, parse_word(text_in(topic))));
    return words;
  }

  bool require(std::string_view name, bool holds) {
    if (!holds && bad_.empty()) bad_ = name;
    return holds;
  }

  template <class T>
  [[nodiscard]] base::Result<T> give(T value) const {
    if (!bad_.empty()) return malformed(fmt::format("no valid `{}`", bad_));
    return value;
  }

 private:
  [[nodiscard]] const Json& at(std::string_view name) const { return member(json_, name); }

  template <class T>
  T take(std::string_view name, base::Result<T> value) {
    return require(name, value.has_value()) ? *std::move(value) : T{};
  }

  const Json& json_;
  std::string_view bad_;
};

std::optional<Answer> answer_in(Json& reply) {
  if (const Json& error = member(reply, "error"); !error.is_null()) {
    const auto* code = member(error, "code").if_int64();
    const std::string_view message = text_in(error.is_string() ? error : member(error, "message"));
    return Answer(tl::unexpect, Fault{code != nullptr ? *code : 0, std::string(message)});
  }
  Json* result = reply.is_object() ? reply.get_object().if_contains("result") : nullptr;
  if (result == nullptr) return std::nullopt;
  return Answer(tl::in_place, std::move(*result));
}

bool mentions(const Fault& fault, std::initializer_list<std::string_view> phrases) {
  const std::string message = base::to_lower(fault.message);
  return std::ranges::any_of(
      phrases, [&](std::string_view phrase) { return message.find(phrase) != std::string::npos; });
}

}  // namespace

std::string write_requests(std::span<const Request> requests) {
  std::string body;
  for (std::size_t id = 0; id < requests.size(); ++id) {
    body += fmt::format(R"({}{{"jsonrpc":"2.0","id":{},"method":"{}","params":{}}})",
                        id == 0 ? "" : ",", id, requests[id].method,
                        boost::json::serialize(requests[id].params));
  }
  return requests.size() == 1 ? body : "[" + body + "]";
}

base::Result<std::vector<Answer>> read_answers(std::string_view body, std::size_t count) {
  boost::json::error_code error;
  Json json = boost::json::parse(body, error);
  if (error) return malformed("no JSON");
  const std::span<Json> replies =
      json.is_array() ? std::span<Json>(json.get_array().data(), json.get_array().size())
                      : std::span<Json>(&json, 1);
  std::vector<std::optional<Answer>> by_id(count);
  for (Json& reply : replies) {
    std::optional<Answer> answer = answer_in(reply);
    if (!answer) return malformed("neither a result nor an error");
    const Json& id = member(reply, "id");
    if (id.is_null() && !*answer) return std::vector<Answer>(count, *answer);
    const auto index = id.is_int64() ? static_cast<std::uint64_t>(id.get_int64()) : count;
    if (index >= count || by_id[index]) return malformed("an id that answers no request");
    by_id[index] = std::move(answer);
  }
  std::vector<Answer> answers;
  for (std::optional<Answer>& answer : by_id) {
    if (!answer) return malformed("too few answers; rpc_batch may be too high for it");
    answers.push_back(*std::move(answer));
  }
  return answers;
}

std::string write_quantity(std::uint64_t number) { return fmt::format("{:#x}", number); }

base::Result<Word> read_quantity(const Json& json) {
  constexpr std::size_t most_digits = 2 * sizeof(Word);
  const std::string_view text = text_in(json);
  if (text.starts_with("0x") && text.size() > 2 && text.size() <= 2 + most_digits) {
    if (auto word = parse_word(fmt::format("0x{:0>{}}", text.substr(2), most_digits))) return word;
  }
  return malformed("a malformed number");
}

base::Result<std::uint64_t> read_number(const Json& json) {
  const auto word = read_quantity(json);
  if (!word) return base::fail(word);
  const std::uint64_t number = number_of(*word).value_or(UINT64_MAX);
  if (number > INT64_MAX) return malformed("too large a number");
  return number;
}

base::Result<std::string> read_data(const Json& json) {
  auto bytes = parse_hex(text_in(json));
  if (!bytes) return malformed("malformed hex");
  return bytes;
}

base::Result<Block> read_block(const Json& json) {
  if (json.is_null()) return base::fail(base::ErrorCode::not_found, "", "it lacks the block");
  Members members(json);
  const std::uint64_t seconds = members.number("timestamp");
  members.require("timestamp", seconds <= last_second);
  return members.give(Block{members.number("number"), members.word("hash"),
                            members.word("parentHash"),
                            base::Instant(std::chrono::seconds(std::min(seconds, last_second))),
                            members.number_or_zero("baseFeePerGas")});
}

base::Result<std::vector<Log>> read_logs(const Json& json) {
  if (!json.is_array()) return malformed("no list of logs");
  std::vector<Log> logs;
  for (const Json& item : json.get_array()) {
    if (member(item, "removed") == Json(true)) continue;
    Members members(item);
    auto log =
        members.give(Log{members.address("address"), members.topics("topics"), members.data("data"),
                         members.number("blockNumber"), members.word("blockHash"),
                         members.word("transactionHash"), members.number("logIndex")});
    if (!log) return base::fail(log);
    logs.push_back(*std::move(log));
  }
  return logs;
}

base::Result<Receipt> read_receipt(const Json& json) {
  __extension__ using Wide = unsigned __int128;
  constexpr std::uint64_t wei_per_gwei = 1'000'000'000;
  Members members(json);
  const Wide wei = Wide{members.number("gasUsed")} * members.number("effectiveGasPrice") +
                   members.number_or_zero("l1Fee");
  const Wide gwei = std::min<Wide>((wei + wei_per_gwei - 1) / wei_per_gwei, base::max_amount);
  return members.give(Receipt{members.word("transactionHash"), members.number("blockNumber"),
                              members.word("blockHash"), members.number("status") == 1,
                              static_cast<std::int64_t>(gwei), members.logs("logs")});
}

Sent classify_send(const Fault& fault) {
  if (mentions(fault, {"already known", "already imported"})) return Sent::accepted;
  if (mentions(fault, {"nonce too low"})) return Sent::nonce_used;
  if (mentions(fault, {"nonce too high"})) return Sent::nonce_ahead;
  if (mentions(fault, {"underpriced", "less than block base fee", "gas price below minimum"})) {
    return Sent::underpriced;
  }
  if (mentions(fault, {"txpool is full"})) return Sent::pool_full;
  return mentions(fault, {"insufficient funds"}) ? Sent::no_gas_money : Sent::unknown;
}

bool is_rate_limit(const Fault& fault) {
  return fault.code == 429 || mentions(fault, {"rate limit", "request rate", "too many requests"});
}

bool is_revert(const Fault& fault) { return fault.code == 3 || mentions(fault, {"revert"}); }

bool is_still_indexing(const Fault& fault) { return mentions(fault, {"indexing is in progress"}); }

}  // namespace chain::rpc
