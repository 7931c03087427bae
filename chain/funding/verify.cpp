#include "chain/funding/orders.hpp"
#include "chain/schema.hpp"

namespace chain {
namespace {

using ledger::Role;
using tables::Findings;
using tables::Reader;

void add_to(Weight& sum, const Weight& more) {
  for (const auto part : {&Weight::open, &Weight::unfinal, &Weight::reserved, &Weight::outgoing,
                          &Weight::collecting, &Weight::overdue, &Weight::refunding}) {
    sum.*part += more.*part;
  }
}

class Audit {
 public:
  Audit(const Reader& stored, Findings& findings) : stored_(stored), findings_(findings) {}

  void count(const Order& order) {
    add_to(by_chain_[order.chain], weight_of(order));
    add_to(by_source_[order.source], weight_of(order));
    const bool is_listed =
        stored_.find<Queued>({{order.chain, order.lane}, order.due, order.id}).has_value();
    findings_.expect(is_listed == (order.status == OrderStatus::queued),
                     "order {} and its queue disagree", order.id.number);
    const base::Currency token = token_of(order.chain);
    if (order.lane == Lane::hold) books_[{order.tenant, Role::escrow, token}] -= order.standing;
    if (order.status != OrderStatus::done) return;
    if (order.origin != Origin::ordered && order.source) {
      auto& [collected, refunded] = strayed_[stored_.at<Source>(order.source).keeper_of_strays()];
      const std::int64_t strayed = order.origin == Origin::stray ? order.amount : -order.amount;
      if (order.collects()) collected += strayed;
      if (order.kind == OrderKind::refund) refunded += strayed;
    }
    if (order.origin == Origin::stray) return;
    if (order.kind == OrderKind::refund)
      books_[{order.tenant, Role::refund_fund, token}] += order.amount;
    if (order.collects()) collected_[order.chain] += order.amount;
  }

  void count(const Claim& claim) { by_source_[claim.source].reserved += claim.reserved; }

  void count(const Sighting& sighting) {
    if (sighting.log.kind != LogKind::transfer) return;
    unfinal_[sighting.source].second += sighting.log.amount;
    if (sighting.is_confirmed) unfinal_[sighting.receiver].first += sighting.log.amount;
  }

  void count(const OfframpPayment& payment) { collected_[payment.chain] -= payment.tokens; }

  void count(const AtOfframp& unsold) {
    collected_[unsold.id.chain] -= unsold.tokens;
    books_[{unsold.id.tenant, Role::offramp, token_of(unsold.id.chain)}] -= unsold.tokens;
  }

  void check(const Source& source) {
    const auto profile = stored_.at<SourceProfile>({source.id});
    const Weight& weight = by_source_[source.id];
    std::int64_t cosigned = 0;
    for (const auto& signed_for : profile.cosigned) cosigned += signed_for.amount;
    findings_.expect(source.reserved == weight.reserved && source.outgoing == weight.outgoing &&
                         source.cosigned == cosigned,
                     "source {} has not set aside what its claims, orders and signatures need",
                     source.id.number);
    findings_.expect(unfinal_[source.id] == std::pair(source.unfinal_in, source.unfinal_out),
                     "source {} and its sightings disagree", source.id.number);
    findings_.expect(
        strayed_[source.id] == std::pair(source.stray_collected, source.stray_refunded),
        "source {} and its strays disagree", source.id.number);
    if (source.strategy != Strategy::prepaid) return;
    books_[{profile.tenant, Role::vaults, token_of(source.chain)}] -= source.balance;
  }

  void check(const Purse& purse) {
    Weight sum;
    for (const SourceId source : purse.sources) add_to(sum, by_source_[source]);
    const auto wallet = stored_.at<ledger::Account>(purse.id.subject);
    findings_.expect(wallet.is_mirror && purse.collecting == sum.collecting &&
                         purse.overdue == sum.overdue && purse.refunding == sum.refunding,
                     "wallet {} and its open orders disagree", wallet.id.number);
    const std::int64_t unordered = purse.refunding - purse.collecting - wallet.posted;
    findings_.expect(unordered <= purse.unpaid || stored_.find<wallets::StirredMirror>({wallet.id}),
                     "wallet {} owes {} that is neither being collected nor a debt",
                     wallet.id.number, unordered - purse.unpaid);
  }

  void check(const Exposure& exposure) {
    const ChainId chain = exposure.id.subject;
    findings_.expect(exposure.open_orders == by_chain_[chain].open &&
                         exposure.unfinal == by_chain_[chain].unfinal,
                     "chain {} and its open orders disagree", chain.number);
    findings_.expect(collected_[chain] == 0, "chain {} has collected {} that the offramp lacks",
                     chain.number, collected_[chain]);
  }

  void check_books() {
    for (const auto& [key, expected] : books_) {
      const auto& [tenant, role, currency] = key;
      const auto known = stored_.find<ledger::SystemAccount>({tenant, role, currency});
      const std::int64_t posted = known ? stored_.at<ledger::Account>(known->account).posted : 0;
      findings_.expect(posted == expected, "tenant {} has {} in {}, and its chain's rows say {}",
                       tenant.number, base::format_money({posted, currency}), name_of(role),
                       base::format_money({expected, currency}));
    }
  }

 private:
  const Reader& stored_;
  Findings& findings_;
  std::map<ChainId, Weight> by_chain_;
  std::map<SourceId, Weight> by_source_;
  std::map<SourceId, std::pair<std::int64_t, std::int64_t>> unfinal_;  ///< In, and out.
  std::map<SourceId, std::pair<std::int64_t, std::int64_t>> strayed_;  ///< Collected, and refunded.
  std::map<ChainId, std::int64_t> collected_;
  std::map<std::tuple<base::TenantId, Role, base::Currency>, std::int64_t> books_;
};

}  // namespace

void verify(const Reader& stored, Findings& findings) {
  Audit audit(stored, findings);
  const auto count = [&](const auto& row) { audit.count(row); };
  const auto check = [&](const auto& row) { audit.check(row); };
  stored.all<Order>(count);
  stored.all<Claim>(count);
  stored.all<Sighting>(count);
  stored.all<OfframpPayment>(count);
  stored.all<AtOfframp>(count);
  stored.all<Source>(check);
  stored.all<Purse>(check);
  stored.all<Exposure>(check);
  audit.check_books();
}

}  // namespace chain
