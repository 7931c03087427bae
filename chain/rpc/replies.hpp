#pragma once

#include <boost/json/value.hpp>
#include <span>
#include <vector>

#include "base/time.hpp"
#include "chain/evm/word.hpp"

// JSON-RPC as Ethereum's nodes speak it. Pure, and safe with whatever a node sends.
namespace chain::rpc {

using Json = boost::json::value;

struct Request {
  std::string method;
  boost::json::array params;
};

/// A node's refusal of one request.
struct Fault {
  std::int64_t code = 0;
  std::string message;  ///< As the node wrote it.
};
using Answer = base::Result<Json, Fault>;

struct Block {
  std::uint64_t number = 0;
  Word hash{};
  Word parent{};
  base::Instant time;
  std::uint64_t base_fee_wei = 0;
};

struct Log {
  Address emitter{};
  std::vector<Word> topics;
  std::string data;
  std::uint64_t block = 0;
  Word block_hash{};
  Word transaction{};
  std::uint64_t index = 0;  ///< Within its block.

  friend bool operator==(const Log&, const Log&) = default;
};

struct Receipt {
  Word transaction{};
  std::uint64_t block = 0;
  Word block_hash{};
  bool succeeded = false;
  std::int64_t cost_gwei = 0;  ///< Rounded up, with a rollup's fee for its data on L1.
  std::vector<Log> logs;
};

/// What became of a signed transaction that was sent.
enum class Sent : std::uint8_t {
  unknown,      ///< It may be in a pool. Send the same bytes again.
  accepted,     ///< Now or earlier.
  nonce_used,   ///< Perhaps by these very bytes: look for the receipt of each version.
  nonce_ahead,  ///< An earlier nonce is missing, and this node keeps no gaps.
  underpriced,  ///< For the pool, for the base fee, or to replace another.
  pool_full,
  no_gas_money,
};

/// A request's id is its index. One alone is not written as a batch.
[[nodiscard]] std::string write_requests(std::span<const Request> requests);
/// One answer for each of `count` requests, in their order. An error with no id answers them all.
[[nodiscard]] base::Result<std::vector<Answer>> read_answers(std::string_view body,
                                                             std::size_t count);

/// 0x and hex digits with no leading zero.
[[nodiscard]] std::string write_quantity(std::uint64_t number);
[[nodiscard]] base::Result<Word> read_quantity(const Json& json);
/// A quantity below 2^63.
[[nodiscard]] base::Result<std::uint64_t> read_number(const Json& json);
[[nodiscard]] base::Result<std::string> read_data(const Json& json);
[[nodiscard]] base::Result<Block> read_block(const Json& json);
/// Leaves out those that are marked as removed.
[[nodiscard]] base::Result<std::vector<Log>> read_logs(const Json& json);
[[nodiscard]] base::Result<Receipt> read_receipt(const Json& json);

/// These go by the words, since nodes differ in their codes.
[[nodiscard]] Sent classify_send(const Fault& fault);
[[nodiscard]] bool is_rate_limit(const Fault& fault);
[[nodiscard]] bool is_revert(const Fault& fault);
/// geth's answer in place of a null receipt, for a while after it starts.
[[nodiscard]] bool is_still_indexing(const Fault& fault);

}  // namespace chain::rpc
