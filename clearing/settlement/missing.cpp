#include <set>

#include "base/names.hpp"
#include "clearing/exceptions.hpp"
#include "clearing/ingest/files.hpp"
#include "clearing/settlement/day.hpp"
#include "clearing/settlement/payment.hpp"
#include "treasury/statements/rows.hpp"

namespace clearing::settlement {
namespace {

/// A network is usual if it has sent a file for one of so many days before.
constexpr std::chrono::days usual_within{7};

/// The last one before that date, or zero.
base::Date last_closed(const tables::Reader& stored, base::TenantId tenant, base::Date date) {
  base::Date last;
  stored.each<ClosedDay>(ClosedDay::Key{tenant, date - std::chrono::days(1)},
                         tables::Order::descending, [&](const ClosedDay& day) {
                           if (day.id.tenant == tenant) last = day.id.date;
                           return false;
                         });
  return last;
}

class Checklist {
 public:
  Checklist(const tables::Reader& stored, base::Date date) : stored_(stored), date_(date) {}

  void check_files() {
    const ingest::FilesOfDay day = ingest::files_of_day(stored_, date_);
    for (const ingest::File& file : day.unfinished) {
      if (file.date > date_) continue;
      note(Lack::unfinished_file, {}, "the {} file of {} has posted {} of its {} records",
           name_of(file.network), base::format_date(file.date), file.posted, file.records);
    }
    for (const ingest::Gap& gap : day.gaps) note(Lack::sequence_gap, {}, "{}", gap.text());
    std::set<Network> silent;
    stored_.all<ingest::File>([&](const ingest::File& file) {
      if (file.date < date_ && file.date >= date_ - usual_within) silent.insert(file.network);
    });
    for (const ingest::File& file : day.files) silent.erase(file.network);
    for (const Network network : silent) {
      note(Lack::no_file, {}, "no {} file has this date", name_of(network));
    }
  }

  /// A difference that an earlier close has passed over, or that came after it, stops no other.
  void check(const Settlement& settlement, base::Date closed) {
    const auto& [date, network, currency] = settlement.cycle;
    if (date > date_) return;
    const std::string name = fmt::format("{} ({}, {})", reference_of(settlement.id),
                                         name_of(network), base::format_date(date));
    const auto money = [&](std::int64_t amount) {
      return base::format_money({amount, settlement.cycle.currency});
    };
    if (date > closed && !settlement.stated()) {
      note(Lack::no_position, {}, "{} has no position record or advice", name);
    }
    if (settlement.difference() != 0 && (date > closed || date + paid_late >= date_)) {
      note(date > closed ? Lack::difference : Lack::earlier_difference, {},
           "{} nets to {}, and the network says {}", name, money(settlement.sums.net()),
           money(settlement.stated().value_or(0)));
    }
    if (const std::int64_t due = settlement.due(); due != 0) {
      note(Lack::unpaid, {}, "{} has {} to {}", name, money(std::abs(due)),
           due > 0 ? "pay" : "receive");
    } else if (settlement.payments.empty() && has_unpaid_share(settlement)) {
      note(Lack::unpaid, {},
           "{} nets to zero, and its shares wait for the network's figure or the day's rate", name);
    }
  }

  void check(const treasury::PoolAccount& pool) {
    const auto head = stored_.find<treasury::statements::PoolHead>(pool.id);
    if (head && head->closing_day >= date_) return;
    note(Lack::no_statement, pool.id.tenant, "the {} {} has no statement {}",
         base::currency_code(pool.id.currency),
         pool.id.float_number != 0 ? "card float " + pool.account.iban : "pool",
         head ? "after " + base::format_date(head->closing_day) : "yet");
  }

  void check(const ledger::SystemAccount& account) {
    using enum ledger::Role;
    const auto& [tenant, role, currency] = account.id;
    if (role != bank_suspense && role != card_suspense && role != dispute_suspense) return;
    const std::int64_t posted = stored_.at<ledger::Account>(account.account).posted;
    if (posted == 0) return;
    note(Lack::suspense, tenant, "{} has {}", name_of(role),
         base::format_money({posted, currency}));
  }

  void check_books(base::TenantId tenant, base::Date closed) {
    if (const std::uint64_t open = open_exceptions(stored_, tenant, date_); open > 0) {
      note(Lack::open_exceptions, tenant, "{} in the exception queue", open);
    }
    if (closed != base::Date{} && closed + std::chrono::days(1) < date_) {
      note(Lack::earlier_day_open, tenant, "the last day that was closed is {}",
           base::format_date(closed));
    }
  }

  [[nodiscard]] std::vector<Missing> take() {
    std::ranges::stable_sort(missing_, {}, &Missing::lack);
    return std::move(missing_);
  }

 private:
  [[nodiscard]] bool has_unpaid_share(const Settlement& settlement) const {
    return std::ranges::any_of(settlement.tenants, [&](base::TenantId tenant) {
      return stored_.at<Share>({settlement.id, tenant}).outstanding() != 0;
    });
  }

  template <class... Args>
  void note(Lack lack, base::TenantId tenant, fmt::format_string<Args...> words, Args&&... args) {
    missing_.push_back({lack, tenant, fmt::format(words, std::forward<Args>(args)...)});
  }

  const tables::Reader& stored_;
  base::Date date_;
  std::vector<Missing> missing_;
};

}  // namespace

std::string_view name_of(Lack lack) {
  return base::name_among({"none", "unfinished_file", "sequence_gap", "difference", "no_file",
                           "no_position", "unpaid", "open_exceptions", "no_statement", "suspense",
                           "earlier_day_open", "earlier_difference", "inbox"},
                          lack);
}

std::vector<Missing> find_missing(const tables::Reader& stored, const Books& books,
                                  base::Date date) {
  Checklist list(stored, date);
  list.check_files();
  std::map<base::TenantId, base::Date> closed;
  base::Date latest;
  for (const base::TenantId tenant : books) {
    closed[tenant] = last_closed(stored, tenant, date);
    latest = std::max(latest, closed[tenant]);
    list.check_books(tenant, closed[tenant]);
  }
  const auto is_asked = [&](base::TenantId tenant) { return closed.contains(tenant); };
  stored.all<Settlement>([&](const Settlement& settlement) {
    // One that has only the network's figure may lack anyone's records.
    auto passed = settlement.tenants.empty() ? std::optional(latest) : std::nullopt;
    for (const base::TenantId tenant : settlement.tenants) {
      if (is_asked(tenant)) passed = std::min(passed.value_or(date), closed[tenant]);
    }
    if (passed) list.check(settlement, *passed);
  });
  stored.all<treasury::PoolAccount>([&](const treasury::PoolAccount& pool) {
    if (is_asked(pool.id.tenant)) list.check(pool);
  });
  stored.all<ledger::SystemAccount>([&](const ledger::SystemAccount& account) {
    if (is_asked(account.id.tenant)) list.check(account);
  });
  return list.take();
}

}  // namespace clearing::settlement
