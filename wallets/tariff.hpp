#pragma once

#include <vector>

#include "base/result.hpp"
#include "wallets/channel.hpp"

// What a movement costs. Each percentage is rounded half up, once.
namespace wallets {

inline constexpr std::int64_t basis_points = 10'000;

struct Price {
  static constexpr std::size_t max_bands = 50;

  /// For amounts up to and including `up_to`.
  struct Band {
    std::int64_t up_to = 0;
    std::int64_t fixed = 0;
    std::int64_t bps = 0;

    static auto fields(auto& self) { return std::tie(self.up_to, self.fixed, self.bps); }
  };

  std::int64_t fixed = 0;  ///< This and `bps` are for an amount above every band.
  std::int64_t bps = 0;
  std::vector<Band> bands;  ///< Lowest first.
  std::int64_t minimum = 0;
  std::int64_t maximum = 0;  ///< Zero for none.

  [[nodiscard]] std::int64_t of(std::int64_t amount) const;

  static auto fields(auto& self) {
    return std::tie(self.fixed, self.bps, self.bands, self.minimum, self.maximum);
  }
};

enum class FeePayer : std::uint8_t { sender = 0, receiver = 1 };
/// The customer pays the tax on top of the commission, and the tenant pays it out of it.
enum class TaxPayer : std::uint8_t { customer = 0, tenant = 1 };
[[nodiscard]] std::string_view name_of(FeePayer payer);
[[nodiscard]] std::string_view name_of(TaxPayer payer);

struct TariffTag {
  static constexpr std::string_view prefix = "fee";
};
using TariffId = base::Id<TariffTag>;

struct Charge {
  TariffId tariff;
  std::int64_t commission = 0;  ///< What the tenant keeps.
  std::int64_t stamp_tax = 0;
  /// What a partner charges the tenant. The customer does not pay it.
  std::int64_t third_party = 0;

  /// What the customer pays.
  [[nodiscard]] std::int64_t total() const { return commission + stamp_tax; }

  static auto fields(auto& self) {
    return std::tie(self.tariff, self.commission, self.stamp_tax, self.third_party);
  }
  friend bool operator==(const Charge&, const Charge&) = default;
};

struct Priced {
  base::TenantId tenant;
  Flow flow{};
  base::Currency currency{};
  ChannelId channel;  ///< None for any.

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.flow, self.currency, self.channel);
  }
  friend bool operator==(const Priced&, const Priced&) = default;
};

/// It is never changed: a new price is another row.
struct Tariff {
  static constexpr tables::Spec spec{61, "tariffs"};
  TariffId id;
  base::TenantId tenant;
  Flow flow{};
  base::Currency currency{};
  ChannelId channel;
  base::Instant effective_from;
  Price commission;
  Price third_party;
  std::int64_t stamp_tax_bps = 0;  ///< Of the commission.
  FeePayer payer{};
  TaxPayer tax_payer{};
  base::Instant created;

  [[nodiscard]] Priced priced() const { return {tenant, flow, currency, channel}; }
  /// Nothing is charged on nothing.
  [[nodiscard]] Charge charge_on(std::int64_t amount) const;

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.flow, self.currency, self.channel, self.effective_from,
                    self.commission, self.third_party, self.stamp_tax_bps, self.payer,
                    self.tax_payer, self.created);
  }
};

/// The tariff that is in force, and those to come, by their time.
struct TariffSchedule {
  static constexpr tables::Spec spec{62, "tariff_schedules"};
  static constexpr std::size_t max_tariffs = 100;

  struct Entry {
    base::Instant from;
    TariffId tariff;

    static auto fields(auto& self) { return std::tie(self.from, self.tariff); }
  };

  Priced id;
  std::vector<Entry> entries;

  /// None if nothing is in force yet.
  [[nodiscard]] TariffId at(base::Instant time) const;

  static auto fields(auto& self) { return std::tie(self.entries); }
};

struct Tables;

/// With no `effective_from` it applies at once. It replaces one that starts at the same time. An
/// error names the field as the API does.
[[nodiscard]] base::Result<TariffId> add_tariff(Tables& tables, Tariff tariff, tables::Step& step);

/// The channel's own, else the flow's, else that of the flow that it falls back to: `transfer` for
/// the partner bank's routes, and `card_purchase` for one abroad. Null if there is none.
[[nodiscard]] const Tariff* find_tariff(const Tables& tables, const Priced& priced,
                                        base::Instant now);
[[nodiscard]] std::optional<Tariff> find_tariff(const tables::Reader& stored, const Priced& priced,
                                                base::Instant time);

}  // namespace wallets
