#include "treasury/billing/survey.hpp"

#include <set>

namespace treasury::billing {
namespace {

wallets::Order order_behind(const tables::Reader& stored, const ledger::Posting& posting) {
  using enum ledger::Purpose;
  if (posting.purpose != transfer && posting.purpose != transfer_reversal) return {};
  return stored.at<wallets::Transfer>({posting.cause}).order;
}

/// Whether it only pays out what was earned before. Such a posting has no charge, so two lines.
bool pays_out(const tables::Reader& stored, const ledger::Posting& posting) {
  if (posting.lines.size() != 2) return false;
  const wallets::Flow flow = order_behind(stored, posting).flow;
  return flow == wallets::Flow::month_end || flow == wallets::Flow::settlement;
}

class Surveyor {
 public:
  Surveyor(const tables::Reader& stored, const PoolKey& key)
      : stored_(stored),
        book_(stored.find<Book>(key).value_or(Book{key})),
        zone_(base::find_zone(stored.at<wallets::Tenant>(key.tenant).time_zone)
                  .value_or(base::Zone{})),
        survey_{key, book_.last_month()} {}

  Survey run() && {
    using ledger::Role;
    stored_.each<ledger::Posting>(std::nullopt, tables::Order::descending,
                                  [&](const ledger::Posting& last) {
                                    survey_.last_seen = last.id;
                                    return false;
                                  });
    add_fees(Role::commission, &Takings::commission, 1);
    add_fees(Role::bank_commission, &Takings::bank_commission, 1);
    add_fees(Role::stamp_tax, &Takings::stamp_tax, 1);
    add_fees(Role::bank_stamp_tax, &Takings::bank_stamp_tax, 1);
    add_fees(Role::third_party_costs, &Takings::third_party_fees, -1);
    add_proceeds();
    return std::move(survey_);
  }

 private:
  void each_open_line(ledger::AccountId account, const auto& visit) const {
    for (auto id = stored_.at<ledger::Account>(account).last_posting; id > book_.through;) {
      const auto posting = stored_.at<ledger::Posting>(id);
      const auto line = std::ranges::find(posting.lines, account, &ledger::Line::account);
      if (line == posting.lines.end()) throw tables::Damaged("a posting lacks its account's line");
      visit(posting, line->amount);
      id = line->previous;
    }
  }

  /// A change of time zone may put a posting in a month that is closed. It goes in the next.
  Survey::Period& period_of(const ledger::Posting& posting) {
    const auto first_open = static_cast<Month>(static_cast<unsigned>(survey_.last_closed) + 1);
    Survey::Period& period =
        survey_.months[std::max(month_of(zone_.date_at(posting.at)), first_open)];
    period.last_posting = std::max(period.last_posting, posting.id);
    return period;
  }

  void add_fees(ledger::Role role, std::int64_t Takings::* sum, std::int64_t sign) {
    const auto entry =
        stored_.find<ledger::SystemAccount>({book_.id.tenant, role, book_.id.currency});
    if (!entry) return;
    each_open_line(entry->account, [&](const ledger::Posting& posting, std::int64_t amount) {
      if (!pays_out(stored_, posting)) period_of(posting).takings.*sum += sign * amount;
    });
  }

  /// A destination may be shared with other channels, so each posting's own channel decides.
  void add_proceeds() {
    const auto list = stored_.find<wallets::TenantChannels>({book_.id.tenant});
    if (!list) return;
    std::set<wallets::ChannelId> channels;
    std::set<ledger::AccountId> destinations;
    for (const wallets::ChannelId id : list->channels) {
      const auto channel = stored_.at<wallets::Channel>(id);
      if (channel.flow != wallets::Flow::value_added || channel.currency != book_.id.currency ||
          !channel.destination || !channel.partner.iban.empty()) {
        continue;
      }
      channels.insert(id);
      destinations.insert(wallets::account_of(channel.destination));
    }
    for (const ledger::AccountId destination : destinations) {
      each_open_line(destination, [&](const ledger::Posting& posting, std::int64_t amount) {
        if (channels.contains(order_behind(stored_, posting).channel)) {
          period_of(posting).proceeds[destination] += amount;
        }
      });
    }
  }

  const tables::Reader& stored_;
  Book book_;
  base::Zone zone_;
  Survey survey_;
};

}  // namespace

Survey survey_open_months(const tables::Reader& stored, const PoolKey& book) {
  return Surveyor(stored, book).run();
}

}  // namespace treasury::billing
