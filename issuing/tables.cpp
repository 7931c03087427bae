#include "issuing/tables.hpp"

namespace issuing {

Tables::Tables(tables::Catalog& catalog, wallets::Tables& funds)
    : wallets(funds),
      ledger(funds.ledger),
      programs(catalog),
      programs_by_slug(catalog),
      cards(catalog),
      card_index(catalog),
      card_profiles(catalog),
      wallet_cards(catalog),
      customer_cards(catalog),
      events(catalog),
      activity(catalog),
      stranger_activity(catalog),
      follow_ups(catalog),
      sources(catalog),
      sources_by_name(catalog),
      open_totals(catalog),
      expiry_queues(catalog),
      decision_webhooks(catalog),
      referrals(catalog),
      credentials(catalog),
      device_tokens(catalog),
      device_token_index(catalog),
      bin_directory(catalog),
      device_profiles(catalog),
      card_device_tokens(catalog),
      card_devices(catalog),
      devices_by_reference(catalog),
      history(events),
      risk(catalog) {}

Tables::~Tables() = default;

}  // namespace issuing
