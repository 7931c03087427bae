#pragma once

#include "admin-api/context.hpp"
#include "clearing/record.hpp"

namespace admin_api {

template <>
[[nodiscard]] inline base::TenantId tenant_of(const clearing::Record& row) {
  return row.cleared.tenant;
}

/// The schema ClearingRecord.
[[nodiscard]] JsonObject record_json(const Context& context, const clearing::Record& record);

}  // namespace admin_api
