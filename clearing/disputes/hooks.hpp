#pragma once

#include <span>

#include "clearing/record.hpp"
#include "clearing/schema.hpp"

// What a Batch asks of disputes. A record has its id, and is not yet stored. If a call fails, the
// caller must undo the step.
namespace clearing::disputes {

/// Asks at once for the cases that these may need; see Step::load.
void load_for(clearing::Tables& all, std::span<const Item> items, tables::Step& step);

/// For a chargeback or a second presentment that is booked to suspense: books it to its case
/// instead, if it has one that can take it.
[[nodiscard]] base::Result<> see_chargeback(clearing::Tables& all, const issuing::Message& sale,
                                            Record& record, tables::Step& step);

/// For a presentment that has posted. If it gives back what a case claims, the case's credit is
/// withdrawn. A purchase costs nothing.
[[nodiscard]] base::Result<> see_presentment(clearing::Tables& all, const issuing::Message& sale,
                                             Record& record, tables::Step& step);

/// A `conflict` if a case depends on where this stored record is.
[[nodiscard]] base::Result<> check_movable(clearing::Tables& all, const Record& record,
                                           tables::Step& step);

void verify(const tables::Reader& stored, tables::Findings& findings);

}  // namespace clearing::disputes
