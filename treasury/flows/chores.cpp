#include "treasury/flows/chores.hpp"

#include "treasury/flows/batches.hpp"
#include "treasury/flows/cash_tokens.hpp"
#include "treasury/flows/settlement.hpp"
#include "treasury/flows/top_ups.hpp"

namespace treasury {
namespace {

constexpr std::size_t shares_at_once = 8;
constexpr std::size_t chores_at_once = 256;

void find_due_shares(const tables::Reader& stored, std::vector<Chore>& chores) {
  tables::each_member<Listing>(
      stored, {List::open_shares}, {}, tables::Order::ascending, [&](auto member) {
        const auto share = stored.at<Share>({member.number});
        if (share.opened < share.lines ||
            stored.at<ExpectedCredit>(share.credit).status == CreditStatus::received) {
          chores.emplace_back(share.id);
        }
        return chores.size() < shares_at_once;
      });
}

void find_expired_tokens(const tables::Reader& stored, base::Instant now,
                         std::vector<Chore>& chores) {
  const auto second = std::chrono::floor<std::chrono::seconds>(now).time_since_epoch().count();
  stored.each<Listing>(
      Listing::Key{{List::expiring_tokens}}, tables::Order::ascending, [&](const Listing& row) {
        const ListOwner& owner = row.id.owner;
        if (owner.list != List::expiring_tokens || std::cmp_greater(owner.number, second)) {
          return false;
        }
        chores.emplace_back(WithdrawalId{row.id.member.number});
        return chores.size() < chores_at_once;
      });
}

}  // namespace

std::vector<Chore> find_chores(const tables::Reader& stored, base::Instant now) {
  std::vector<Chore> chores;
  find_due_shares(stored, chores);
  find_expired_tokens(stored, now, chores);
  for (const auto id : first_listed<TopUpId>(stored, {List::unreturned_top_ups}, chores_at_once)) {
    chores.emplace_back(id);
  }
  stored.all<PoolAccount>([&](const PoolAccount& pool) {
    if (is_float_low(stored, pool)) chores.emplace_back(pool.id);
  });
  return chores;
}

void do_chore(FlowTables& tables, const Chore& chore, tables::Step& step) {
  if (const auto* share = std::get_if<ShareId>(&chore)) {
    advance_share(tables, *share, step);
  } else if (const auto* token = std::get_if<WithdrawalId>(&chore)) {
    expire_cash_token(tables, *token, step);
  } else if (const auto* top_up = std::get_if<TopUpId>(&chore)) {
    reopen_top_up(tables, *top_up, step);
  } else if (!top_up_float(tables.payments, std::get<PoolKey>(chore), step)) {
    step.undo();
  }
}

}  // namespace treasury
