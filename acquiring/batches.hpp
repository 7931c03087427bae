#pragma once

#include "acquiring/tables.hpp"

// A terminal's batch. Each payment has moved its money when it was approved, so closing a batch
// and uploading one only compare: neither moves any.
namespace acquiring {

/// For a payment of which another amount is to stand. The first time, it joins the open batch.
void count_in_batch(Tables& tables, Payment& payment, std::int64_t standing, tables::Step& step);

/// Closes the open batch if the terminal's totals agree or, after an upload, in any case.
[[nodiscard]] issuing::Reconciliation close_batch(
    Tables& tables, const Terminal& terminal, const issuing::MessageName& name,
    bool is_after_upload, base::FunctionRef<bool(const issuing::Totals&)> agrees,
    tables::Step& step);
void upload(Tables& tables, const Terminal& terminal, const Batch::Stray& item, tables::Step& step);

}  // namespace acquiring
