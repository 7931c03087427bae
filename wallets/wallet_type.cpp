#include "wallets/wallet_type.hpp"

#include <algorithm>

#include "wallets/wallets.hpp"

namespace wallets {

std::string_view name_of(WalletKind kind) {
  return kind == WalletKind::digital ? "digital" : kind == WalletKind::card ? "card" : "system";
}

const Limits* WalletType::limits_at(VerificationLevel level) const {
  if (limits.empty()) return nullptr;
  const auto above = std::ranges::upper_bound(limits, level, {}, &Limits::level);
  return &*(above == limits.begin() ? above : std::prev(above));
}

base::Result<WalletTypeId> put_wallet_type(Tables& tables, WalletType type, tables::Step& step) {
  if (const auto valid = check_label("name", type.name, max_name_bytes); !valid) {
    return base::fail(valid);
  }
  std::ranges::sort(type.limits, {}, &Limits::level);
  if (std::ranges::adjacent_find(type.limits, {}, &Limits::level) != type.limits.end()) {
    return base::fail(base::ErrorCode::invalid_value, "limits", "a level is in the list twice");
  }
  if (type.kind == WalletKind::system && !type.limits.empty()) {
    return base::fail(base::ErrorCode::invalid_value, "limits", "a system wallet has none");
  }
  if (!type.id) {
    type.id = step.next_id(tables.wallet_types);
    type.created = step.now();
  }
  step.put(tables.wallet_types, type);
  return type.id;
}

}  // namespace wallets
