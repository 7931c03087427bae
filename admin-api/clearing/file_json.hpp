#pragma once

#include <span>

#include "admin-api/context.hpp"
#include "clearing/ingest/files.hpp"

namespace admin_api {

/// A file has many tenants' records, so it is the platform's.
template <>
[[nodiscard]] inline base::TenantId tenant_of(const clearing::ingest::File& /*row*/) {
  return {};
}

/// The schemas ClearingFile and ClearingGap.
[[nodiscard]] JsonObject file_json(const View& view, const clearing::ingest::File& file,
                                   std::span<const clearing::ingest::Gap> gaps);
[[nodiscard]] JsonObject gap_json(const Context& context, const clearing::ingest::Gap& gap);

}  // namespace admin_api
