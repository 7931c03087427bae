#include "issuing/import/placement.hpp"

#include "base/text.hpp"
#include "issuing/device_token.hpp"
#include "wallets/wallets.hpp"

namespace issuing::imports {
namespace {

tl::unexpected<base::Error> missing(std::string message) {
  return base::fail(base::ErrorCode::not_found, "", std::move(message));
}

}  // namespace

Placement::Placement(const tables::Reader& stored, base::TenantId scope)
    : usual_tenant_(scope), ranges_(stored.find<BinDirectory>(0).value_or(BinDirectory{})) {
  for (const BinDirectory::Entry& entry : ranges_.entries) with_ranges_.insert(entry.program);
  stored.each<DeviceTokenIndex>(std::nullopt, tables::Order::ascending, [&](const auto& /*entry*/) {
    has_tokens_ = true;
    return false;
  });
  stored.all<wallets::Tenant>([&](const wallets::Tenant& row) {
    if (scope && row.id != scope) return;
    tenants_.emplace(row.slug.view(), row.id);
    if (row.slug.view() == wallets::default_slug) usual_tenant_ = row.id;
  });
  stored.all<Program>([&](const Program& row) {
    if (scope && row.tenant != scope) return;
    programs_.emplace(row.slug.view(), std::pair(row.id, row.tenant));
    const auto [usual, is_first] = usual_programs_.emplace(row.tenant, row.id);
    if (!is_first) usual->second = {};
  });
  const auto usual = programs_.find(std::string(wallets::default_slug));
  if (usual != programs_.end()) usual_programs_[usual->second.second] = usual->second.first;
}

base::Result<base::TenantId> Placement::tenant(std::string_view tenant_id,
                                               std::string_view program_id) const {
  if (tenant_id.empty()) {
    const auto named = programs_.find(base::to_lower(program_id));
    return named != programs_.end() ? named->second.second : usual_tenant_;
  }
  const auto named = tenants_.find(base::to_lower(tenant_id));
  if (named == tenants_.end()) return missing("there is no such tenant");
  return named->second;
}

base::Result<ProgramId> Placement::program(base::TenantId tenant,
                                           std::string_view program_id) const {
  if (program_id.empty()) {
    const auto usual = usual_programs_.find(tenant);
    if (usual == usual_programs_.end()) return missing("the tenant has no program; create one");
    if (!usual->second) return missing("the tenant has several programs, so the row must name one");
    return usual->second;
  }
  const auto named = programs_.find(base::to_lower(program_id));
  if (named == programs_.end() || named->second.second != tenant) {
    return missing("the tenant has no such program");
  }
  return named->second.first;
}

base::Result<> Placement::admits(ProgramId program, const base::Pan& pan) const {
  return ranges_.admits(program, with_ranges_.contains(program), bin_place_of(pan));
}

}  // namespace issuing::imports
