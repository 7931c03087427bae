#include "wallets/transfer.hpp"

namespace wallets {
namespace {

std::int64_t moved_in(const ledger::Posting& posting, ledger::AccountId account) {
  const auto line = std::ranges::find(posting.lines, account, &ledger::Line::account);
  return line != posting.lines.end() ? line->amount : 0;
}

/// Only a customer's line is held against the order: a system account may also be a fee's.
void verify_posted(const tables::Reader& stored, const Transfer& transfer,
                   tables::Findings& findings) {
  const auto posting = stored.find<ledger::Posting>(transfer.posting);
  const Order& order = transfer.order;
  const auto agrees = [&](ledger::AccountId account, std::int64_t amount) {
    if (account == transfer.payer) amount -= transfer.charge.total();
    return stored.at<ledger::Account>(account).role != ledger::Role::wallet ||
           (posting && moved_in(*posting, account) == amount);
  };
  findings.expect(posting && posting->cause == transfer.id.number &&
                      agrees(order.from, -order.amount) && agrees(order.to, order.amount),
                  "transfer {} is not what its posting says", transfer.id.number);
}

}  // namespace

void verify_transfers(const tables::Reader& stored, ledger::ClaimedHolds& holds,
                      tables::Findings& findings) {
  using enum TransferStatus;
  std::int64_t postings = 0;
  stored.all<Transfer>([&](const Transfer& transfer) {
    const bool has_moved = transfer.status == completed || transfer.status == reversed;
    const bool may_be_empty = transfer.order.from == transfer.order.to;
    findings.expect(transfer.posting ? has_moved : !has_moved || may_be_empty,
                    "transfer {} has a status that its posting does not", transfer.id.number);
    if (transfer.status == pending) holds[transfer.order.from] += transfer.debit();
    if (transfer.posting) verify_posted(stored, transfer, findings);
    postings += (transfer.posting ? 1 : 0) + (transfer.reversal ? 1 : 0);
  });
  stored.all<ledger::Posting>([&](const ledger::Posting& posting) {
    using ledger::Purpose;
    postings -=
        posting.purpose == Purpose::transfer || posting.purpose == Purpose::transfer_reversal ? 1
                                                                                              : 0;
  });
  findings.expect(postings == 0, "transfers and their postings differ in number by {}", postings);
}

}  // namespace wallets
