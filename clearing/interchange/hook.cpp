#include "clearing/interchange/hook.hpp"

#include <unordered_map>

#include "clearing/interchange/rewards.hpp"

namespace clearing::interchange {
namespace {

base::Date settlement_day(const Record& record) {
  const base::Date given = record.facts.settlement_date;
  return given != base::Date{} ? given : record.business_date;
}

Sale sale_of(const Record& record, const issuing::Message& message, const ProgramProfile* profile) {
  const Facts& facts = record.facts;
  Sale sale{.amount = facts.settlement,
            .trade = trade_of(facts.operation),
            .network = facts.network,
            .merchant_country = message.merchant_country,
            .product = facts.product,
            .category = message.merchant_category,
            .entry_mode = message.entry_mode};
  if (facts.purchased != std::chrono::sys_seconds{}) {
    const auto day = std::chrono::floor<std::chrono::days>(facts.purchased);
    sale.days = (settlement_day(record) - day).count();
  }
  if (profile == nullptr) return sale;
  sale.home_country = profile->home_country;
  if (!profile->product.empty()) sale.product = profile->product;
  return sale;
}

std::int64_t& interchange_sum(Sums& sums, const Facts& facts) {
  if (facts.kind != Kind::presentment) return sums.on_others;
  const Trade trade = trade_of(facts.operation);
  if (trade == Trade::purchase) return sums.on_purchases;
  return trade == Trade::cash ? sums.on_cash : sums.on_refunds;
}

}  // namespace

class Hook::Work {
 public:
  Work(clearing::Tables& all, tables::Step& step)
      : all_(all), own_(*all.interchange), step_(step), rewards_(all, step) {}

  void add(Record& record, const issuing::Message& sale) {
    record.expected_interchange.reset();
    record.expected_designator = {};
    if (record.facts.kind == Kind::presentment && record.cleared.card) {
      const issuing::Card& card = all_.issuing.cards.at(record.cleared.card);
      const ProgramProfile* profile = own_.programs.find(card.program);
      expect(record, sale, profile);
      rewards_.add(record, sale, card, profile);
    }
    if (record.facts.moves_money()) count(record, record.business_date, 1);
  }

  void withdraw(const Record& record) {
    rewards_.undo(record.id, record.facts.billing.minor_units);
    count(record, ledger::business_date(all_.ledger, record.cleared.tenant, step_.now()), -1);
  }

  base::Result<> finish() {
    for (const auto& [month, sums] : std::exchange(months_, {})) {
      if (auto added = add_to_month(own_, month, sums, step_); !added) return added;
    }
    for (const auto& [key, sums] : std::exchange(designators_, {})) {
      if (auto added = add_to_designator(own_, {key, sums}, step_); !added) return added;
    }
    return rewards_.finish();
  }

 private:
  void expect(Record& record, const issuing::Message& sale, const ProgramProfile* profile) const {
    const RateSchedule* schedule = own_.schedule.find(0);
    const RateTableId id =
        schedule != nullptr ? schedule->on(settlement_day(record)) : RateTableId{};
    if (!id) return;
    if (record.cleared.reversed_record != 0) return expect_return(record);
    const RateTable& table = own_.rate_tables.at(id);
    const auto quote = table.quote(sale_of(record, sale, profile));
    if (!quote) return;
    record.expected_interchange = record.facts.is_reversal ? -quote->fee : quote->fee;
    record.expected_designator = table.rates[quote->row].designator;
  }

  /// A reversal comes later than its original, so it might not get the same rate afresh.
  void expect_return(Record& reversal) const {
    // Reversals come in runs, as when a whole file is taken back.
    constexpr std::uint64_t read_ahead = 200;
    const std::uint64_t first = reversal.cleared.reversed_record;
    const Record* original = step_.find(all_.records, RecordId{first}, [first](const Record& row) {
      const RecordId next{row.id.number + 1};
      return next.number < first + read_ahead ? std::optional(next) : std::nullopt;
    });
    if (original == nullptr || !original->expected_interchange ||
        original->facts.settlement.currency != reversal.facts.settlement.currency) {
      return;
    }
    reversal.expected_interchange =
        -part_of(*original->expected_interchange, reversal.facts.billing.minor_units,
                 original->facts.billing.minor_units);
    reversal.expected_designator = original->expected_designator;
  }

  void count(const Record& record, base::Date day, std::int64_t sign) {
    const Facts& facts = record.facts;
    const MonthKey month =
        open_month(own_, {record.cleared.tenant, facts.settlement.currency}, day);
    Sums& sums = months_[month];
    interchange_sum(sums, facts) += sign * facts.interchange;
    if (facts.kind == Kind::fee) {
      months_[open_month(own_, {record.cleared.tenant, facts.billing.currency}, day)]
          .network_fees += sign * facts.sign() * facts.billing.minor_units;
    }
    if (facts.kind != Kind::presentment) return;
    if (trade_of(facts.operation) != Trade::cash) {
      sums.volume += sign * facts.sign() * facts.settlement.minor_units;
    }
    compare(record, month, sign);
  }

  void compare(const Record& record, const MonthKey& month, std::int64_t sign) {
    const Facts& facts = record.facts;
    Comparison& sums = designators_[{month, facts.designator, record.expected_designator}];
    sums.records += sign;
    sums.amount += sign * facts.sign() * facts.settlement.minor_units;
    sums.paid += sign * facts.interchange;
    sums.expected += sign * record.expected_interchange.value_or(0);
    if (record.expected_interchange.value_or(facts.interchange) == facts.interchange) return;
    sums.differing += sign;
    const Difference::Key key{month, record.id};
    if (sign < 0 && step_.find(own_.differences, key) != nullptr) {
      step_.erase(own_.differences, key);
    } else {
      step_.put(own_.differences, Difference{key, sign < 0});
    }
  }

  clearing::Tables& all_;
  Tables& own_;
  tables::Step& step_;
  Rewarder rewards_;
  std::unordered_map<MonthKey, Sums, tables::KeyHash> months_;
  std::unordered_map<DesignatorSums::Key, Comparison, tables::KeyHash> designators_;
};

Hook::Hook(clearing::Tables& tables, tables::Step& step)
    : work_(std::make_unique<Work>(tables, step)) {}

Hook::~Hook() = default;

void Hook::add(Record& record, const issuing::Message& sale) { work_->add(record, sale); }

void Hook::withdraw(const Record& record) { work_->withdraw(record); }

base::Result<> Hook::finish() { return work_->finish(); }

base::Result<std::int64_t> take_back_reward(clearing::Tables& tables, RecordId presentment,
                                            std::int64_t billed, tables::Step& step) {
  const auto standing = [&]() -> std::int64_t {
    const Reward* reward = step.find(tables.interchange->rewards, presentment);
    return reward != nullptr ? reward->amount : 0;
  };
  const std::int64_t before = standing();
  Rewarder rewards(tables, step);
  rewards.undo(presentment, billed);
  return rewards.finish().map([&] { return before - standing(); });
}

base::Result<> restore_reward(clearing::Tables& tables, RecordId presentment, std::int64_t billed,
                              std::int64_t amount, tables::Step& step) {
  Rewarder rewards(tables, step);
  return rewards.restore(presentment, billed, amount).and_then([&] { return rewards.finish(); });
}

}  // namespace clearing::interchange
