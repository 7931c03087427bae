#pragma once

#include "issuing/draft.hpp"

// Inside issuing/: a transaction's fee follows its amount, by the tariff that it began under. So a
// hold includes its fee, and a reversal gives that back.
namespace issuing {

/// Null for a credit, an imported hold, or a transaction that began with no tariff.
[[nodiscard]] const wallets::Tariff* tariff_of(const Case& on, const Draft& draft);

/// Sets the charge in the draft's position.
void price(const Case& on, Draft& draft);

/// The most of `asked` that `funds` cover together with the fee that it adds. An increment adds to
/// the draft's transaction, and any other request replaces its amount.
[[nodiscard]] std::int64_t affordable(const Case& on, const Draft& draft, std::int64_t asked,
                                      std::int64_t funds);

/// What a request for this amount takes from the wallet.
[[nodiscard]] std::int64_t with_fee(const Case& on, const Draft& draft, std::int64_t amount);

}  // namespace issuing
