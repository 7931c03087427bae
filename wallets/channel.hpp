#pragma once

#include "base/result.hpp"
#include "wallets/flow.hpp"
#include "wallets/rows.hpp"

namespace wallets {

struct ChannelTag {
  static constexpr std::string_view prefix = "chan";
};
using ChannelId = base::Id<ChannelTag>;

/// Under whose merchant licence a card or a QR payment funds a wallet. It says which account the
/// acquirer pays: the tenant's pool, or the platform's, from which finance allocates it.
enum class Licence : std::uint8_t { tenant = 0, platform = 1 };
[[nodiscard]] std::string_view name_of(Licence licence);

/// A way for money to come into a tenant's wallets, or to leave them.
struct Channel {
  static constexpr tables::Spec spec{59, "channels"};
  ChannelId id;
  base::TenantId tenant;
  std::string name;
  Flow flow{};  ///< `to_partner_bank` stands for all three of the bank's routes.
  base::Currency currency{};
  bool enabled = false;
  WalletId source;       ///< For money that comes in.
  WalletId destination;  ///< For money that goes out.
  WalletId receivable;   ///< If set, wallets may be credited before the money has cleared.
  Licence licence{};
  BankAccount partner;              ///< Where its destination is settled to.
  std::string link;                 ///< The ISO 8583 link of the partner bank.
  std::uint32_t token_minutes = 0;  ///< How long a token for cash lasts.
  base::Instant created;

  [[nodiscard]] bool carries(Flow asked) const {
    return asked == flow || (is_partner_bank(asked) && is_partner_bank(flow));
  }

  [[nodiscard]] bool is_open_for(Flow asked, base::Currency in) const {
    return enabled && carries(asked) && currency == in;
  }

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.name, self.flow, self.currency, self.enabled, self.source,
                    self.destination, self.receivable, self.licence, self.partner, self.link,
                    self.token_minutes, self.created);
  }
};

/// A tenant's channels, oldest first.
struct TenantChannels {
  static constexpr tables::Spec spec{60, "tenant_channels"};
  static constexpr std::size_t max_channels = 1'000;

  struct Key {
    base::TenantId tenant;

    static auto fields(auto& self) { return std::tie(self.tenant); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  std::vector<ChannelId> channels;

  static auto fields(auto& self) { return std::tie(self.channels); }
};

struct Tables;

/// Adds it if it has no id. It can be enabled only with the wallets that its flow needs. An error
/// names the field as the API does.
[[nodiscard]] base::Result<ChannelId> put_channel(Tables& tables, Channel channel,
                                                  tables::Step& step);

/// That channel or, with none, the tenant's only enabled one for the flow and currency. It fails,
/// naming `channel_id`, unless there is exactly one and it is enabled.
[[nodiscard]] base::Result<const Channel*> usable_channel(const Tables& tables,
                                                          base::TenantId tenant, Flow flow,
                                                          base::Currency currency, ChannelId id);

/// What that would choose with no id, off the writer. None if it would fail.
[[nodiscard]] ChannelId only_channel(const tables::Reader& stored, base::TenantId tenant, Flow flow,
                                     base::Currency currency);

}  // namespace wallets
