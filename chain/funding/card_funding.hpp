#pragma once

#include <memory>

#include "issuing/funding.hpp"

namespace chain {

struct Tables;

/// Answers for mirror wallets. It only keeps the reference, so `tables` may be under construction.
[[nodiscard]] std::unique_ptr<issuing::Funding> make_card_funding(Tables& tables);

}  // namespace chain
