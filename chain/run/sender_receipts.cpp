#include "chain/run/events.hpp"
#include "chain/run/second_node.hpp"
#include "chain/run/sender.hpp"

// What becomes of a lane's transactions once they have been sent.
namespace chain {
namespace {

/// So many receipts are asked for at once, outside the path of an authorization.
constexpr std::size_t receipts_page = 32;

}  // namespace

base::Result<Sender::Receipts> Sender::receipts_of(std::span<const Flight> flights) {
  std::vector<Word> hashes;
  for (const Flight& flight : flights)
    hashes.insert(hashes.end(), flight.sent.hashes.begin(), flight.sent.hashes.end());
  auto of_versions = client_.receipts(hashes);
  if (!of_versions) return of_versions;
  Receipts found;
  auto next = of_versions->begin();
  for (const Flight& flight : flights) {
    found.emplace_back();
    for (std::size_t i = 0; i < flight.sent.hashes.size(); ++i, ++next) {
      if (*next) found.back() = std::move(*next);
    }
  }
  return found;
}

base::Result<std::vector<Verdict>> Sender::verdicts_of(const Flight& flight,
                                                       const rpc::Receipt& receipt) {
  return read_from(hub_.parts.store, [&](const tables::Reader& stored) {
    std::vector<Verdict> verdicts;
    for (const OrderId id : flight.sent.orders) {
      const auto order = stored.at<Order>(id);
      const Address payer = order.kind == OrderKind::hold
                                ? stored.at<SourceProfile>({order.source}).address
                                : Address{};
      verdicts.push_back(verdict_of(chain_, order, payer, receipt));
    }
    return verdicts;
  });
}

void Sender::note(const Flight& flight, const rpc::Receipt& receipt,
                  std::span<const Verdict> verdicts, tables::Step& step) const {
  if (lane_.lane == Lane::hold)
    return note_receipt(hub_.parts.tables, flight.sent.id, verdicts, step);
  // Until there are contracts, a lane's only order is to deploy them.
  if (chain_.is_deployed() || verdicts.empty()) return;
  if (const auto contracts = deployed_by(receipt)) {
    note_deployed(hub_.parts.tables, verdicts.front().order, *contracts, receipt.transaction, step);
  }
}

base::Result<> Sender::poll_receipts() {
  if (pending_.empty() || Clock::now() < next_poll_) return {};
  next_poll_ = Clock::now() + (is_overdue(pending_.back()) ? settings_.poll : settings_.poll / 4);
  auto receipts =
      receipts_of(std::span(pending_).first(std::min(pending_.size(), 2 * max_pending)));
  if (!receipts) return base::fail(receipts);

  std::vector<store::Decide> steps;
  for (std::size_t i = 0; i < receipts->size(); ++i) {
    std::optional<rpc::Receipt>& receipt = (*receipts)[i];
    // The watcher tells the operator, if the second node goes on lacking it.
    if (receipt && lane_.lane == Lane::hold &&
        !ask_second_node(hub_, client_, chain_, receipt->logs)) {
      receipt.reset();
    }
    if (!receipt) continue;
    auto verdicts = verdicts_of(pending_[i], *receipt);
    if (!verdicts) return base::fail(verdicts);
    steps.emplace_back([this, i, &found = *receipt, all = *std::move(verdicts)](
                           tables::Step& step) { note(pending_[i], found, all, step); });
  }
  if (auto noted = run_steps(hub_.parts.store, steps); !noted) return noted;

  std::vector<Flight> left;
  for (std::size_t i = 0; i < pending_.size(); ++i) {
    Flight& flight = pending_[i];
    const bool was_asked = i < receipts->size();
    const std::optional<rpc::Receipt>& receipt = (*receipts)[was_asked ? i : 0];
    if (was_asked && receipt) {
      if (lane_.lane == Lane::hold) {
        for (const OrderId hold : flight.sent.orders) pledges_.settle(hold);
      }
      landed_.push_back({.sent = std::move(flight.sent),
                         .block = receipt->block,
                         .block_hash = receipt->block_hash,
                         .hash = receipt->transaction});
    } else if (was_asked && is_used(flight) && is_overdue(flight)) {
      landed_.push_back({.sent = std::move(flight.sent), .block = looked_at_block_});
    } else {
      left.push_back(std::move(flight));
    }
  }
  pending_ = std::move(left);
  return {};
}

/// One receipt tells whether any before it can have changed. What has changed is pending again.
base::Result<> Sender::notice_reorganization() {
  const auto is_as_before = [&](const Flight& flight, const std::optional<rpc::Receipt>& receipt) {
    if (flight.hash == Word{}) return receipt || is_used(flight);
    return receipt && receipt->block_hash == flight.block_hash;
  };
  bool goes_deeper = false;
  std::uint64_t anchor_block = 0;
  if (anchor_) {
    const Flight& anchor = *anchor_;
    anchor_block = anchor.block;
    const auto receipt = receipts_of({&anchor, 1});
    if (!receipt) return base::fail(receipt);
    goes_deeper = !is_as_before(anchor, receipt->front());
  }
  for (std::size_t end = landed_.size(); goes_deeper && end > 0;) {
    const std::size_t start = end - std::min(end, receipts_page);
    const auto at = [&](std::size_t index) {
      return landed_.begin() + static_cast<std::ptrdiff_t>(index);
    };
    const std::vector<Flight> page(at(start), at(end));
    const auto receipts = receipts_of(page);
    if (!receipts) return base::fail(receipts);
    goes_deeper =
        page.front().block >= anchor_block || !is_as_before(page.front(), receipts->front());
    for (; end > start; --end) {
      if (is_as_before(page[end - 1 - start], (*receipts)[end - 1 - start])) continue;
      add_pending(page[end - 1 - start].sent);
      landed_.erase(at(end - 1));
    }
    next_look_ = {};
  }
  anchor_ = landed_.empty() ? std::nullopt : std::optional(landed_.back());
  return {};
}

/// Each receipt is asked for once more, since only a final one says what the gas has cost.
base::Result<> Sender::retire_final() {
  std::vector<Flight> page;
  for (const Flight& flight : landed_) {
    if (flight.block > watch_.final.number || page.size() == receipts_page || chain_.is_halted)
      break;
    page.push_back(flight);
  }
  const auto receipts = receipts_of(page);
  if (!receipts) return base::fail(receipts);
  std::vector<store::Decide> steps;
  std::vector<SentTransaction> moved;
  for (std::size_t i = 0; i < page.size(); ++i) {
    const Flight& flight = page[i];
    const std::optional<rpc::Receipt>& receipt = (*receipts)[i];
    if (receipt ? receipt->block > watch_.final.number
                : flight.hash != Word{} || !is_used(flight)) {
      moved.push_back(flight.sent);
      continue;
    }
    auto verdicts = receipt ? verdicts_of(flight, *receipt) : std::vector<Verdict>();
    if (!verdicts) return base::fail(verdicts);
    steps.emplace_back([this, &flight, &receipt, all = *std::move(verdicts)](tables::Step& step) {
      if (receipt && receipt->block_hash != flight.block_hash) note(flight, *receipt, all, step);
      retire(hub_.parts.tables, flight.sent.id, all, receipt ? receipt->cost_gwei : 0, step);
    });
  }
  if (auto retired = run_steps(hub_.parts.store, steps); !retired) {
    is_loaded_ = false;  // Only the store knows which of them are gone.
    return retired;
  }
  landed_.erase(landed_.begin(), landed_.begin() + static_cast<std::ptrdiff_t>(page.size()));
  for (SentTransaction& sent : moved) add_pending(std::move(sent));
  if (page.size() == receipts_page) next_chores_ = Clock::now() + settings_.poll / 4;
  return {};
}

}  // namespace chain
