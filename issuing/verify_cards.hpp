#pragma once

#include "tables/findings.hpp"
#include "tables/reader.hpp"

namespace issuing {

/// Checks programs, cards and device tokens against each other and their indexes.
void verify_cards(const tables::Reader& stored, tables::Findings& findings);

}  // namespace issuing
