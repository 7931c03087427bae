#pragma once

#include <vector>

#include "hsm/chip_data.hpp"
#include "hsm/pin.hpp"
#include "issuing/bin_range.hpp"
#include "issuing/message.hpp"
#include "issuing/provisioning.hpp"
#include "wallets/rows.hpp"

namespace issuing {

/// Merchant categories from `first` to `last`.
struct CategoryRange {
  std::uint16_t first = 0;
  std::uint16_t last = 0;

  static auto fields(auto& self) { return std::tie(self.first, self.last); }
};

/// How long an authorization stays open if nothing collects it, and what a fuel pump's holds.
struct HoldPolicy {
  static constexpr int max_days = 90;
  static constexpr std::size_t max_list_items = 100;

  int days = 7;
  int ecommerce_days = 10;
  int refund_days = 5;
  int long_days = 30;  ///< For a pre-authorization, and for `long_categories`.
  /// Airlines, car hire, hotels and cruises.
  std::vector<CategoryRange> long_categories{
      {3000, 3999}, {4411, 4411}, {4511, 4511}, {7011, 7011}, {7512, 7513}};
  /// Held when a pump asks for one unit of currency or less; at most one for each wallet currency.
  std::vector<base::Money> fuel_holds;

  static auto fields(auto& self) {
    return std::tie(self.days, self.ecommerce_days, self.refund_days, self.long_days,
                    self.long_categories, self.fuel_holds);
  }
};

/// How a program's cards prove themselves. A key that has no name cannot check anything.
struct SecurityPolicy {
  static constexpr int max_pin_tries = 9;
  static constexpr int max_cvv_position = 20;

  hsm::PinScheme pin;
  hsm::KeyName cvk;
  hsm::KeyName imk_ac;
  hsm::CryptogramScheme cryptogram{};
  int pin_tries = 3;
  /// Where the CVV starts in a track's discretionary data, counted from 1; zero if it has none.
  int cvv_position = 6;
  /// The most that a chip's counter may rise in one step; zero for any rise.
  int max_counter_gap = 0;
  bool cvv2_month_first = false;  ///< The CVV2 is made from MMYY.
  /// A stripe payment must bring its CVV, and a chip payment its cryptogram.
  bool demands_card_proof = false;
  bool refuses_weak_pins = false;
  hsm::KeyName pin_key;  ///< Of the PIN blocks that come through the API.

  /// What a program starts with, unless it is `default`.
  [[nodiscard]] static SecurityPolicy strict() {
    return {.max_counter_gap = 1000, .demands_card_proof = true};
  }

  static auto fields(auto& self) {
    return std::tie(self.pin, self.cvk, self.imk_ac, self.cryptogram, self.pin_tries,
                    self.cvv_position, self.max_counter_gap, self.cvv2_month_first,
                    self.demands_card_proof, self.refuses_weak_pins, self.pin_key);
  }
};

/// A card product.
struct Program {
  static constexpr tables::Spec spec{80, "programs"};
  static constexpr int max_validity_months = 120;

  ProgramId id;
  wallets::Slug slug;  ///< Unique across tenants.
  base::TenantId tenant;
  std::string name;
  HoldPolicy holds;
  base::Instant created;
  SecurityPolicy security;
  std::string time_zone = "UTC";     ///< For calendar windows; see base::find_zone.
  std::vector<BinRange> bin_ranges;  ///< With none, it takes any number that is no other's.
  int validity_months = 36;
  base::InlineString<3> service_code = "201";
  ProvisioningPolicy provisioning;

  static auto fields(auto& self) {
    return std::tie(self.slug, self.tenant, self.name, self.holds, self.created, self.security,
                    self.time_zone, self.bin_ranges, self.validity_months, self.service_code,
                    self.provisioning);
  }
};

struct ProgramBySlug {
  static constexpr tables::Spec spec{81, "programs_by_slug"};
  wallets::Slug id;
  ProgramId program;

  static auto fields(auto& self) { return std::tie(self.program); }
};

[[nodiscard]] int hold_days(const HoldPolicy& policy, const Message& message);

/// What to hold for a pump that asks for a token amount; empty for any other message.
[[nodiscard]] std::optional<std::int64_t> fuel_hold(const HoldPolicy& policy,
                                                    const Message& message,
                                                    base::Currency wallet_currency);

struct Tables;

/// Both name a bad field as the API does, and then change nothing. `id` and `created` are ignored
/// by the first; the second keeps the id, the tenant and `created`.
[[nodiscard]] base::Result<ProgramId> create_program(Tables& tables, std::string_view slug,
                                                     Program program, tables::Step& step);
[[nodiscard]] base::Result<> update_program(Tables& tables, const Program& program,
                                            tables::Step& step);
[[nodiscard]] const Program* find_program(const Tables& tables, std::string_view slug);

[[nodiscard]] const BinDirectory& bin_directory_of(const Tables& tables);

/// Makes the tenant and the program named `default`.
[[nodiscard]] base::Result<> create_defaults(Tables& tables, tables::Step& step);

}  // namespace issuing
