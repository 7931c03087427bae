#pragma once

#include "chain/funding/offramp.hpp"
#include "chain/funding/watching.hpp"
#include "issuing/tables.hpp"

namespace chain {

struct Tables {
  /// It becomes the cards' Funding.
  Tables(tables::Catalog& catalog, issuing::Tables& cards, treasury::PaymentTables& pools);
  ~Tables();

  /// One that this run has not registered is `stale`, since nothing watches it.
  [[nodiscard]] ChainStatus status(const Chain& chain, base::Instant now) const;

  issuing::Tables& issuing;
  treasury::PaymentTables& payments;
  ledger::Tables& ledger;
  tables::Table<Chain> chains;
  tables::Table<Watch> watches;
  tables::Table<Exposure> exposures;
  tables::Table<LaneState> lanes;
  tables::Table<TokenRate> rates;
  tables::Table<Source> sources;
  tables::Table<SourceProfile> profiles;
  tables::Table<SourcesAt> addresses;
  tables::Table<Purse> purses;
  tables::Table<Claim> claims;
  tables::Table<Challenge> challenges;
  tables::Table<Notice> notices;
  tables::Table<Order> orders;
  tables::Table<Queued> queue;
  tables::Table<SourceOrder> source_orders;
  tables::Table<SentTransaction> transactions;
  tables::Table<Sighting> sightings;
  tables::Table<AtOfframp> at_offramp;
  tables::Table<OfframpPayment> offramp_payments;
  std::map<ChainId, Policy> policies;  ///< Of the chains that this run has registered.
  std::unique_ptr<issuing::Funding> funding;
};

}  // namespace chain
