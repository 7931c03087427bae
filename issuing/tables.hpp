#pragma once

#include "issuing/device_life.hpp"
#include "issuing/expiry.hpp"
#include "issuing/history.hpp"
#include "issuing/referral.hpp"
#include "issuing/totals.hpp"
#include "risk/tables.hpp"
#include "wallets/tables.hpp"

namespace issuing {

struct Tables {
  Tables(tables::Catalog& catalog, wallets::Tables& funds);
  ~Tables();

  wallets::Tables& wallets;
  ledger::Tables& ledger;
  tables::Table<Program> programs;
  tables::Table<ProgramBySlug> programs_by_slug;
  tables::Table<Card> cards;
  tables::Table<CardIndex> card_index;
  tables::Table<CardProfile> card_profiles;
  tables::Table<WalletCard> wallet_cards;
  tables::Table<CustomerCard> customer_cards;
  tables::Table<CardEvent> events;
  tables::Table<CardActivity> activity;
  tables::Table<StrangerActivity> stranger_activity;
  tables::Table<FollowUp> follow_ups;
  tables::Table<Source> sources;
  tables::Table<SourceByName> sources_by_name;
  tables::Table<OpenTotals> open_totals;
  tables::Table<ExpiryQueue> expiry_queues;
  tables::Table<DecisionWebhook> decision_webhooks;
  tables::Table<Referral> referrals;
  tables::Table<Credentials> credentials;
  tables::Table<DeviceToken> device_tokens;
  tables::Table<DeviceTokenIndex> device_token_index;
  tables::Table<BinDirectory> bin_directory;
  tables::Table<DeviceProfile> device_profiles;
  tables::Table<CardDeviceToken> card_device_tokens;
  tables::Table<CardDevices> card_devices;
  tables::Table<DeviceByReference> devices_by_reference;
  Funding* funding = nullptr;  ///< Set, before the store opens, by whoever makes mirrors.
  History history;
  risk::Tables risk;
  std::map<std::string, risk::Calendar> calendars;  ///< By time zone. Only a cache.
};

}  // namespace issuing
