#include <unordered_map>

#include "clearing/interchange/tables.hpp"

namespace clearing::interchange {
namespace {

/// Adds each figure as one kind of row has it, and takes it off as another has it.
template <class Key>
class Residues {
 public:
  void add(const Key& key, std::string_view what, std::int64_t amount) {
    // Unsigned, since a sum over many months may wrap on the way.
    residues_[key][what] += static_cast<std::uint64_t>(amount);
  }

  void expect_none(tables::Findings& findings, const auto& name) const {
    for (const auto& [key, figures] : residues_) {
      for (const auto& [what, residue] : figures) {
        findings.expect(residue == 0, "{} is out by {} in its {}", name(key),
                        static_cast<std::int64_t>(residue), what);
      }
    }
  }

 private:
  std::unordered_map<Key, std::map<std::string_view, std::uint64_t>, tables::KeyHash> residues_;
};

using BookResidues = Residues<treasury::PoolKey>;

std::string name_book(const treasury::PoolKey& book) {
  return fmt::format("the {} interchange of tenant {}", base::currency_code(book.currency),
                     book.tenant.number);
}

std::string name_month(const MonthKey& key) {
  return fmt::format("{} for {}", name_book(key.book()), format_month(key.month));
}

void take_record(BookResidues& books, const Record& record, std::int64_t sign) {
  const Facts& facts = record.facts;
  if (!facts.moves_money()) return;
  books.add({record.cleared.tenant, facts.settlement.currency}, "net", -sign * facts.interchange);
  if (facts.kind != Kind::fee) return;
  books.add({record.cleared.tenant, facts.billing.currency}, "network fees",
            -sign * facts.sign() * facts.billing.minor_units);
}

void take_transfer(const tables::Reader& stored, BookResidues& books,
                   const wallets::Transfer& transfer) {
  const wallets::Order& order = transfer.order;
  const bool is_reward = order.flow == wallets::Flow::reward;
  if (!is_reward && order.flow != wallets::Flow::interchange_share) return;
  for (const auto& [account, amount] :
       {std::pair{order.from, order.amount}, std::pair{order.to, -order.amount}}) {
    const ledger::Role role = stored.at<ledger::Account>(account).role;
    if (is_reward && role != ledger::Role::wallet) continue;
    books.add({transfer.tenant, transfer.currency}, is_reward ? "rewards paid" : name_of(role),
              amount);
  }
}

void add_split(BookResidues& books, const Statement& statement, const Split& split,
               tables::Findings& findings) {
  using ledger::Role;
  const treasury::PoolKey book = statement.id.book();
  const Sums& sums = statement.sums;
  const std::int64_t shared = split.sponsor + split.issuer + split.tenant;
  findings.expect(shared - split.loss_carried == sums.net() - split.loss_brought,
                  "the parts of {} do not add up", name_month(statement.id));
  books.add(book, "loss", split.loss_carried - split.loss_brought);
  books.add(book, name_of(Role::interchange), -shared);
  books.add(book, name_of(Role::sponsor_payable), split.sponsor);
  books.add(book, name_of(Role::platform_revenue), split.issuer);
  books.add(book, name_of(Role::tenant_payable), split.tenant - sums.network_fees - sums.rewards());
  books.add(book, name_of(Role::network_fees), sums.network_fees);
  books.add(book, name_of(Role::rewards), sums.rewards());
}

void verify_books(const tables::Reader& stored, tables::Findings& findings) {
  BookResidues books;
  stored.all<Statement>([&](const Statement& statement) {
    const treasury::PoolKey book = statement.id.book();
    books.add(book, "net", statement.sums.net());
    books.add(book, "network fees", statement.sums.network_fees);
    books.add(book, "rewards paid", statement.sums.rewards());
    if (statement.split) add_split(books, statement, *statement.split, findings);
  });
  stored.all<Agreement>([&](const Agreement& row) { books.add(row.id, "loss", -row.loss); });
  stored.all<Record>([&](const Record& record) {
    take_record(books, record, 1);
    if (record.replaces) take_record(books, stored.at<Record>(record.replaces), -1);
  });
  stored.all<wallets::Transfer>(
      [&](const wallets::Transfer& transfer) { take_transfer(stored, books, transfer); });
  books.expect_none(findings, name_book);
}

void verify_comparisons(const tables::Reader& stored, tables::Findings& findings) {
  Residues<MonthKey> months;
  stored.all<Statement>([&](const Statement& row) {
    months.add(row.id, "designators", row.sums.net() - row.sums.on_others);
  });
  stored.all<DesignatorSums>([&](const DesignatorSums& row) {
    months.add(row.id.month, "designators", -row.sums.paid);
    months.add(row.id.month, "differences", row.sums.differing);
  });
  stored.all<Difference>([&](const Difference& row) {
    months.add(row.id.month, "differences", row.is_withdrawn ? 1 : -1);
  });
  months.expect_none(findings, name_month);
}

void verify_earners(const tables::Reader& stored, tables::Findings& findings) {
  std::unordered_map<EarnerKey, Earner, tables::KeyHash> counted;
  stored.all<Reward>([&](const Reward& reward) { counted[reward.earner].earned += reward.amount; });
  stored.all<PointsEntry>([&](const PointsEntry& entry) {
    Earner& earner = counted[entry.earner];
    if (entry.is_redemption) {
      earner.redeemed -= entry.points;
    } else {
      earner.adjusted += entry.points;
    }
  });
  stored.all<Earner>([&](const Earner& earner) {
    const Earner sums = counted[earner.id];
    counted.erase(earner.id);
    findings.expect(earner.earned >= 0 && earner.earned == sums.earned &&
                        earner.redeemed == sums.redeemed && earner.adjusted == sums.adjusted,
                    "the rewards of wallet {} differ from their entries", earner.id.wallet.number);
  });
  findings.expect(counted.empty(), "{} wallets have rewards and no balance", counted.size());
}

}  // namespace

void verify(const tables::Reader& stored, tables::Findings& findings) {
  verify_books(stored, findings);
  verify_comparisons(stored, findings);
  verify_earners(stored, findings);
}

}  // namespace clearing::interchange
