#include "ledger/past.hpp"

#include <algorithm>
#include <unordered_map>

#include "tables/seek.hpp"

namespace ledger {
namespace {

using tables::Order;

const Line* find_line(const Posting& posting, AccountId account) {
  const auto line = std::ranges::find(posting.lines, account, &Line::account);
  return line != posting.lines.end() ? &*line : nullptr;
}

Line chained_line(const Posting& posting, AccountId account) {
  const Line* line = find_line(posting, account);
  if (line == nullptr) throw tables::Damaged("an account's chain leads to another's posting");
  return *line;
}

PostingId first_after(const tables::Reader& stored, base::Instant at) {
  return tables::seek_time(stored, &Posting::at, at + base::Instant::duration(1));
}

/// Three ways to an account's balance just before the posting `cut`. Each call reads one slice.
class PastSearch {
 public:
  static constexpr std::size_t slice = 64;

  PastSearch(const tables::Reader& stored, const Account& account, PostingId cut)
      : stored_(stored),
        account_(account.id),
        cut_(cut),
        chain_{account.posted, account.last_posting},
        earlier_{cut.number - 1},
        later_(cut) {}

  std::optional<PastBalance> along_chain() {
    for (std::size_t read = 0; read < slice; ++read) {
      if (chain_.last_posting < cut_) return chain_;
      const Line line = chained_line(stored_.at<Posting>(chain_.last_posting), account_);
      chain_ = {line.balance - line.amount, line.previous};
    }
    return std::nullopt;
  }

  std::optional<PastBalance> backward() {
    std::optional<PastBalance> found;
    std::size_t read = 0;
    stored_.each<Posting>(earlier_, Order::descending, [&](const Posting& posting) {
      if (const Line* line = find_line(posting, account_)) found = {line->balance, posting.id};
      earlier_ = {posting.id.number - 1};
      return !found && ++read < slice;
    });
    return found || read == slice ? found : PastBalance{};
  }

  std::optional<PastBalance> forward() {
    std::optional<PastBalance> found;
    std::size_t read = 0;
    stored_.each<Posting>(later_, Order::ascending, [&](const Posting& posting) {
      if (const Line* line = find_line(posting, account_)) {
        found = {line->balance - line->amount, line->previous};
      }
      later_ = {posting.id.number + 1};
      return !found && ++read < slice;
    });
    return found;
  }

 private:
  const tables::Reader& stored_;
  AccountId account_;
  PostingId cut_;
  PastBalance chain_;
  PostingId earlier_;
  PostingId later_;
};

}  // namespace

base::Result<PastBalance> balance_at(const tables::Reader& stored, const Account& account,
                                     base::Instant at) {
  PastSearch search(stored, account, first_after(stored, at));
  for (std::size_t read = 0; read < max_postings_searched; read += 3 * PastSearch::slice) {
    if (const auto found = search.along_chain()) return *found;
    if (const auto found = search.backward()) return *found;
    if (const auto found = search.forward()) return *found;
  }
  return base::fail(base::ErrorCode::limit_exceeded, "at",
                    "the account was idle for too long around that time; ask for a time nearer to "
                    "one of its postings");
}

base::Result<TrialBalance> trial_balance_at(const tables::Reader& stored,
                                            std::optional<base::TenantId> tenant,
                                            base::Instant at) {
  const PostingId cut = first_after(stored, at);
  const PostingId end = tables::seek_time(stored, &Posting::at, base::Instant::max());
  const bool from_start = cut.number < end.number - cut.number;
  std::unordered_map<std::uint64_t, std::int64_t> balances;
  stored.each<Posting>(from_start ? PostingId{} : cut, Order::ascending,
                       [&](const Posting& posting) {
                         if (from_start && posting.id >= cut) return false;
                         for (const Line& line : posting.lines) {
                           if (from_start) {
                             balances[line.account.number] = line.balance;
                           } else {
                             balances.try_emplace(line.account.number, line.balance - line.amount);
                           }
                         }
                         return true;
                       });
  return trial_balance(stored, tenant, [&](Account account) {
    const auto then = balances.find(account.id.number);
    if (from_start) account.posted = 0;
    if (then != balances.end()) account.posted = then->second;
    account.held = 0;
    return account;
  });
}

base::Instant overdrawn_since(const tables::Reader& stored, const Account& account) {
  for (PostingId id = account.last_posting;;) {
    const auto posting = stored.at<Posting>(id);
    const Line line = chained_line(posting, account.id);
    if (line.balance - line.amount >= 0) return posting.at;
    id = line.previous;
  }
}

}  // namespace ledger
