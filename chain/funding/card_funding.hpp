#pragma once

#include <memory>

#include "issuing/funding.hpp"

namespace chain {

struct Tables;

/// Answers for mirror wallets. It keeps the reference, and does not use it yet.
[[nodiscard]] std::unique_ptr<issuing::Funding> make_card_funding(Tables& tables);

}  // namespace chain
