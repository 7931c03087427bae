#include "clearing/settlement/day.hpp"

#include <set>

#include "ledger/calendar.hpp"

namespace clearing::settlement {
namespace {

/// A zone, a cut-off and an early close together put a business date less far ahead of UTC.
constexpr std::chrono::days longest_lead{3};

/// One tenant's lines.
class DaySheet {
 public:
  void add_balance(const ledger::Account& account, std::int64_t amount) {
    add(line_of(account).closing, amount);
  }
  void add_movement(const ledger::Account& account, std::int64_t amount) {
    DayLine& line = line_of(account);
    add(amount < 0 ? line.debits : line.credits, std::abs(amount));
  }

  /// Those that have a balance, or have moved.
  [[nodiscard]] std::vector<DayLine> lines() const {
    std::vector<DayLine> lines;
    for (const auto& [key, line] : lines_) {
      if (line != DayLine{line.currency, line.role}) lines.push_back(line);
    }
    return lines;
  }

  /// Whether every total of the lines fits in 64 bits.
  [[nodiscard]] bool fits() const {
    if (!fits_) return false;
    std::map<base::Currency, std::int64_t> turnover;
    for (const auto& [key, line] : lines_) {
      for (const std::int64_t amount : {line.debits, line.credits, std::abs(line.closing)}) {
        std::int64_t& sum = turnover[line.currency];
        if (__builtin_add_overflow(sum, amount, &sum)) return false;
      }
    }
    return true;
  }

  void begin_next_day() {
    for (auto& [key, line] : lines_) line.debits = line.credits = 0;
  }

 private:
  DayLine& line_of(const ledger::Account& account) {
    return lines_
        .try_emplace({account.currency, account.role}, DayLine{account.currency, account.role})
        .first->second;
  }
  void add(std::int64_t& sum, std::int64_t amount) {
    fits_ = !__builtin_add_overflow(sum, amount, &sum) && fits_;
  }

  std::map<std::pair<base::Currency, ledger::Role>, DayLine> lines_;
  bool fits_ = true;
};

/// A tenant's dates never go back, so its first posting of an earlier one ends its search.
void wind_back(const tables::Reader& stored, base::Date date,
               std::map<base::TenantId, DaySheet>& sheets) {
  std::set<base::TenantId> ended;
  stored.each<ledger::Posting>(
      std::nullopt, tables::Order::descending, [&](const ledger::Posting& posting) {
        for (const ledger::Line& line : posting.lines) {
          const auto account = stored.at<ledger::Account>(line.account);
          const auto sheet = sheets.find(account.tenant);
          if (sheet == sheets.end()) continue;
          if (posting.business_date < date) ended.insert(account.tenant);
          if (posting.business_date == date) sheet->second.add_movement(account, line.amount);
          if (posting.business_date > date) sheet->second.add_balance(account, -line.amount);
        }
        return ended.size() < sheets.size() && posting.at >= date - longest_lead;
      });
}

std::string_view code_for(const LedgerCodes& codes, const DayLine& line) {
  std::string_view found;
  for (const LedgerCode& code : codes.codes) {
    if (code.role != line.role) continue;
    if (code.currency == line.currency) return code.code;
    if (code.currency == base::Currency::none) found = code.code;
  }
  return found;
}

/// Goes forward through one tenant's postings, as a close goes back.
class DayReplay {
 public:
  void expect(const ClosedDay::Key& day) { closed_.push_back(day); }

  void add(const ledger::Account& account, std::int64_t amount) {
    sheet_.add_balance(account, amount);
    sheet_.add_movement(account, amount);
  }

  /// Checks the days that were closed before this one.
  void reach(base::Date date, const tables::Reader& stored, tables::Findings& findings) {
    for (; !closed_.empty() && closed_.front().date < date; closed_.pop_front()) {
      const ClosedDay::Key& day = closed_.front();
      move_to(day.date);
      findings.expect(stored.at<ClosedDay>(day).lines == sheet_.lines(),
                      "tenant {}'s closed day {} is not what its postings say", day.tenant.number,
                      base::format_date(day.date));
    }
    findings.expect(date >= date_, "a posting's business date goes back");
    move_to(date);
  }

 private:
  void move_to(base::Date date) {
    if (std::exchange(date_, date) != date) sheet_.begin_next_day();
  }

  std::deque<ClosedDay::Key> closed_;
  DaySheet sheet_;
  base::Date date_;
};

}  // namespace

Books books_of(const tables::Reader& stored, base::TenantId only) {
  Books books{only};
  if (!only) stored.all<wallets::Tenant>([&](const auto& tenant) { books.push_back(tenant.id); });
  return books;
}

base::Date today_in(const tables::Reader& stored, const Books& books, base::Instant now) {
  base::Date today = base::Date::max();
  for (const base::TenantId tenant : books) {
    const auto calendar = stored.find<ledger::BusinessCalendar>(tenant);
    today = std::min(today, date_by_clock(calendar.value_or(ledger::BusinessCalendar{}), now));
  }
  return today;
}

base::Result<std::map<base::TenantId, std::vector<DayLine>>> lines_of_day(
    const tables::Reader& stored, const Books& books, base::Date date) {
  std::map<base::TenantId, DaySheet> sheets;
  for (const base::TenantId tenant : books) sheets.try_emplace(tenant);
  stored.all<ledger::Account>([&](const ledger::Account& account) {
    const auto sheet = sheets.find(account.tenant);
    if (sheet != sheets.end()) sheet->second.add_balance(account, account.posted);
  });
  wind_back(stored, date, sheets);
  std::map<base::TenantId, std::vector<DayLine>> lines;
  for (const auto& [tenant, sheet] : sheets) {
    if (!sheet.fits()) {
      return base::fail(base::ErrorCode::limit_exceeded, "", "a total is too large to show");
    }
    lines[tenant] = sheet.lines();
  }
  return lines;
}

void freeze(Tables& tables, ClosedDay day, std::span<const Missing> missing, tables::Step& step) {
  if (step.find(tables.closed_days, day.id) != nullptr) return;
  for (const Missing& item : missing) {
    const bool is_its_own = !item.tenant || item.tenant == day.id.tenant;
    if (is_its_own && day.missing.size() < max_missing_kept) day.missing.push_back(item);
  }
  day.closed = step.now();
  step.put(tables.closed_days, day);
}

std::vector<CodeTotal> totals_by_code(const ClosedDay& day, const LedgerCodes& codes) {
  std::map<std::tuple<base::Currency, std::string_view, ledger::Role>, CodeTotal> totals;
  for (const DayLine& line : day.lines) {
    const std::string_view code = code_for(codes, line);
    CodeTotal& total = totals[{line.currency, code, code.empty() ? line.role : ledger::Role::none}];
    total.code = code;
    total.roles.push_back(line.role);
    total.sum.currency = line.currency;
    total.sum.debits += line.debits;
    total.sum.credits += line.credits;
    total.sum.closing += line.closing;
  }
  std::vector<CodeTotal> sorted;
  sorted.reserve(totals.size());
  for (auto& [key, total] : totals) sorted.push_back(std::move(total));
  return sorted;
}

void verify_days(const tables::Reader& stored, tables::Findings& findings) {
  std::map<base::TenantId, DayReplay> replays;
  stored.all<ClosedDay>([&](const ClosedDay& day) {
    replays[day.id.tenant].expect(day.id);
    const auto calendar = stored.find<ledger::BusinessCalendar>(day.id.tenant);
    findings.expect(calendar && calendar->first_open > day.id.date,
                    "tenant {} can still post to its closed day {}", day.id.tenant.number,
                    base::format_date(day.id.date));
  });
  if (replays.empty()) return;
  stored.all<ledger::Posting>([&](const ledger::Posting& posting) {
    for (const ledger::Line& line : posting.lines) {
      const auto account = stored.at<ledger::Account>(line.account);
      const auto replay = replays.find(account.tenant);
      if (replay == replays.end()) continue;
      replay->second.reach(posting.business_date, stored, findings);
      replay->second.add(account, line.amount);
    }
  });
  for (auto& [tenant, replay] : replays) replay.reach(base::Date::max(), stored, findings);
}

}  // namespace clearing::settlement
