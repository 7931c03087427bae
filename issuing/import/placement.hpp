#pragma once

#include <map>
#include <set>

#include "issuing/program.hpp"

namespace issuing::imports {

/// The tenants and programs that a caller sees, by the ids that a file gives, in any case. Another
/// tenant's are reported as missing.
class Placement {
 public:
  /// `scope` is the caller's tenant, or none for the platform's staff.
  Placement(const tables::Reader& stored, base::TenantId scope);

  /// The named tenant, else the named program's, else the caller's own, else `default`.
  [[nodiscard]] base::Result<base::TenantId> tenant(std::string_view tenant_id,
                                                    std::string_view program_id) const;
  /// The named program, else `default` if it is this tenant's, else this tenant's only one.
  [[nodiscard]] base::Result<ProgramId> program(base::TenantId tenant,
                                                std::string_view program_id) const;
  /// Whether the BIN ranges let the program have this number.
  [[nodiscard]] base::Result<> admits(ProgramId program, const base::Pan& pan) const;
  /// Whether any device token has a number.
  [[nodiscard]] bool has_tokens() const { return has_tokens_; }

 private:
  std::map<std::string, base::TenantId> tenants_;
  std::map<std::string, std::pair<ProgramId, base::TenantId>> programs_;
  std::map<base::TenantId, ProgramId> usual_programs_;  ///< None where there are several.
  base::TenantId usual_tenant_;
  BinDirectory ranges_;
  std::set<ProgramId> with_ranges_;
  bool has_tokens_ = false;
};

}  // namespace issuing::imports
