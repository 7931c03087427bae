#pragma once

#include <span>

#include "base/result.hpp"
#include "chain/funding/order_rows.hpp"
#include "tables/step.hpp"

// The lanes' steps. Only the watcher says that an order on a chain is done.
//
//   due_calls; sign them as one transaction; record_sent; once that is durable, send it.
//   While it has no receipt:  send it again, or record_replacement and send that.
//   With a receipt, and with each other one that a reorganization gives it:  note_receipt.
//   Once its receipt's block is at or below `Watch::final`:  retire.
//
// Nothing is signed while the chain is paused or halted, and no new order while it is blocked.
// The settlement lane also waits for `Chain::settles_from`.
namespace chain {

struct Tables;

/// All that an order's calldata, or its request to a maker, is made from.
struct Call {
  Order order;
  Word id{};
  Word hold_id{};
  Source source;  ///< This and the next are empty for a deployment.
  SourceProfile profile;
  bool is_met_by_strays = false;
};

/// Oldest first. A deployment comes alone, since it is not sent to `batch`.
[[nodiscard]] std::vector<Call> due_calls(const tables::Reader& stored, const LaneKey& lane,
                                          base::Instant now, std::size_t most);

/// In place of sending them, if any `is_met_by_strays`. Ask for the due ones again afterwards.
void meet_due_from_strays(Tables& tables, std::span<const Call> calls, tables::Step& step);

/// Those that have not been retired, by sender and nonce.
[[nodiscard]] std::vector<SentTransaction> open_transactions(const tables::Reader& stored,
                                                             const LaneKey& lane);

/// A `conflict`, with nothing changed, if an order has been called off since `due_calls`, or the
/// chain is paused or halted. Then the bytes must be thrown away. The nonce is the lane's next, or
/// a later one if the node knows of more, or any for a new sender.
[[nodiscard]] base::Result<> record_sent(Tables& tables, const SentTransaction& sent,
                                         tables::Step& step);
/// The same orders and nonce, with other fees and one more hash. Or one with no orders, which uses
/// up the nonce of a transaction that is lost.
void record_replacement(Tables& tables, const SentTransaction& sent, tables::Step& step);

/// What a receipt says of one order.
struct Verdict {
  OrderId order;
  /// None only with a status of 1 and the order's own log: for a hold, by our escrow, with its id,
  /// payer and amount. An order that was done already is `refused`.
  Cause cause{};
  std::int64_t shortfall = 0;
};

/// Only holds need it. Once it is durable, whoever awaits one of them can be told.
void note_receipt(Tables& tables, const SentTransaction::Key& key,
                  std::span<const Verdict> verdicts, tables::Step& step);
/// For the receipt of a deployment.
void note_deployed(Tables& tables, OrderId order, const Contracts& contracts, const Word& hash,
                   tables::Step& step);

/// Books its gas, and queues again, or gives up, each order that is not done. With no verdicts and
/// no gas, it is for a nonce that a transaction which we do not know has used.
void retire(Tables& tables, const SentTransaction::Key& key, std::span<const Verdict> verdicts,
            std::int64_t gas_gwei, tables::Step& step);

/// While the hold lane is stuck or has no gas, escrow cards decline at once.
void set_stuck(Tables& tables, const LaneKey& lane, bool is_stuck, tables::Step& step);

// The maker lane has no transactions: an order stays queued until its answer is noted. A hold is a
// PUT or, if it `is_unwanted`, a DELETE. A release is a PATCH of its hold to `standing`, or a
// DELETE if that is zero.

enum class MakerAnswer : std::uint8_t {
  unknown,  ///< It is due again after a while.
  confirmed,
  refused,
  burnt,  ///< The DELETE of a hold that was not wanted.
};
void note_maker_answer(Tables& tables, OrderId order, MakerAnswer answer, std::int64_t shortfall,
                       tables::Step& step);

}  // namespace chain
