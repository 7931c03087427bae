#include "issuing/program.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "issuing/tables.hpp"
#include "wallets/wallets.hpp"

namespace issuing {
namespace {

using base::ErrorCode;

constexpr std::uint16_t fuel_pump_category = 5542;

base::Result<> check(const HoldPolicy& policy) {
  const auto refuse = [](std::string_view field, std::string why) {
    return base::fail(ErrorCode::invalid_value, fmt::format("holds.{}", field), std::move(why));
  };
  for (const auto& [field, days] : {std::pair{"days", policy.days},
                                    {"ecommerce_days", policy.ecommerce_days},
                                    {"refund_days", policy.refund_days},
                                    {"long_days", policy.long_days}}) {
    if (days >= 1 && days <= HoldPolicy::max_days) continue;
    return refuse(field, fmt::format("must be from 1 to {}", HoldPolicy::max_days));
  }
  const std::string too_long = fmt::format("has more than {} items", HoldPolicy::max_list_items);
  if (policy.long_categories.size() > HoldPolicy::max_list_items)
    return refuse("long_categories", too_long);
  if (policy.fuel_holds.size() > HoldPolicy::max_list_items) return refuse("fuel_holds", too_long);
  for (const auto& [first, last] : policy.long_categories) {
    if (first > last || last > 9999) {
      return refuse("long_categories", "each range must run upwards, within 0 to 9999");
    }
  }
  for (const auto& [amount, currency] : policy.fuel_holds) {
    if (amount <= 0 || amount > base::max_amount || !base::is_known(currency) ||
        std::ranges::count(policy.fuel_holds, currency, &base::Money::currency) > 1) {
      return refuse("fuel_holds", "each must be a positive amount, in a currency of its own");
    }
  }
  return {};
}

/// A table with few different digits lets a caller learn which digits a PIN has.
base::Result<> check_decimalization(std::string_view table) {
  std::array<int, 10> uses{};
  if (table.size() == 16 && base::all_digits(table)) {
    for (const char digit : table) ++uses.at(static_cast<std::size_t>(digit - '0'));
  }
  if (std::ranges::count(uses, 0) <= 2 && std::ranges::max(uses) <= 4) return {};
  return base::fail(ErrorCode::invalid_value, "ibm3624.decimalization",
                    "must be 16 digits, of which 8 or more differ and none comes over 4 times");
}

base::Result<> check(const Program& program) {
  return wallets::check_label("name", program.name, wallets::max_name_bytes)
      .and_then([&] { return check(program.holds); })
      .and_then(
          [&] { return check_decimalization(program.security.pin.ibm3624.decimalization.view()); });
}

base::Result<> claim_ranges(Tables& tables, const Program& program, tables::Step& step) {
  return bin_directory_of(tables)
      .with(program.id, program.bin_ranges)
      .map([&](const BinDirectory& directory) { step.put(tables.bin_directory, directory); });
}

}  // namespace

int hold_days(const HoldPolicy& policy, const Message& message) {
  if (is_credit(message.operation)) return policy.refund_days;
  const auto covers = [&](CategoryRange range) {
    return range.first <= message.merchant_category && message.merchant_category <= range.last;
  };
  if (message.preauthorization || std::ranges::any_of(policy.long_categories, covers)) {
    return policy.long_days;
  }
  return message.entry_mode == EntryMode::ecommerce ? policy.ecommerce_days : policy.days;
}

std::optional<std::int64_t> fuel_hold(const HoldPolicy& policy, const Message& message,
                                      base::Currency wallet_currency) {
  if (message.merchant_category != fuel_pump_category || message.operation != Operation::purchase) {
    return std::nullopt;
  }
  const std::int64_t one_unit = base::power_of_ten(base::exponent(message.amount.currency));
  const auto hold = std::ranges::find(policy.fuel_holds, wallet_currency, &base::Money::currency);
  if (message.amount.minor_units > one_unit || hold == policy.fuel_holds.end()) return std::nullopt;
  return hold->minor_units;
}

base::Result<ProgramId> create_program(Tables& tables, std::string_view slug, Program program,
                                       tables::Step& step) {
  const auto valid = wallets::check_slug(slug).and_then([&] { return check(program); });
  if (!valid) return base::fail(valid);
  if (tables.wallets.tenants.find(program.tenant) == nullptr) {
    return base::fail(ErrorCode::invalid_value, "tenant_id", "there is no such tenant");
  }
  if (find_program(tables, slug) != nullptr) {
    return base::fail(ErrorCode::conflict, "id", "a program has this id");
  }
  program.id = step.next_id(tables.programs);
  program.slug = slug;
  program.created = step.now();
  if (!program.bin_ranges.empty()) {
    if (const auto claimed = claim_ranges(tables, program, step); !claimed)
      return base::fail(claimed);
  }
  step.put(tables.programs, program);
  step.put(tables.programs_by_slug, ProgramBySlug{slug, program.id});
  return program.id;
}

base::Result<> update_program(Tables& tables, const Program& program, tables::Step& step) {
  if (auto valid = check(program); !valid) return valid;
  const Program& old = tables.programs.at(program.id);
  if (program.bin_ranges != old.bin_ranges) {
    if (auto claimed = claim_ranges(tables, program, step); !claimed) return claimed;
  }
  Program changed = program;
  changed.slug = old.slug;
  changed.tenant = old.tenant;
  changed.created = old.created;
  step.put(tables.programs, changed);
  return {};
}

const Program* find_program(const Tables& tables, std::string_view slug) {
  const ProgramBySlug* found = base::is_slug(slug) ? tables.programs_by_slug.find(slug) : nullptr;
  return found != nullptr ? &tables.programs.at(found->program) : nullptr;
}

const BinDirectory& bin_directory_of(const Tables& tables) {
  static const BinDirectory empty;
  const BinDirectory* found = tables.bin_directory.find(0);
  return found != nullptr ? *found : empty;
}

base::Result<> create_defaults(Tables& tables, tables::Step& step) {
  return wallets::create_tenant(tables.wallets, wallets::default_slug, "Default", step)
      .and_then([&](base::TenantId tenant) {
        return create_program(tables, wallets::default_slug, {.tenant = tenant, .name = "Default"},
                              step);
      })
      .map([](ProgramId /*id*/) {});
}

}  // namespace issuing
