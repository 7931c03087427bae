#pragma once

#include "onboarding/registry.hpp"

namespace onboarding {

inline constexpr std::array file_kinds{FileKind::alvara,
                                       FileKind::business_registration,
                                       FileKind::tax_certificate,
                                       FileKind::bank_statement,
                                       FileKind::selfie,
                                       FileKind::vat_registration,
                                       FileKind::power_of_attorney,
                                       FileKind::bi,
                                       FileKind::voter_card,
                                       FileKind::bank_proof};

/// Of those that a vendor or a customer signs up with.
[[nodiscard]] std::vector<base::Error> missing_pictures(const Dossier& dossier);

/// Whether its customer may add such a file now. Ask before it is written to the vault. It fills
/// in the file's tenant and person.
[[nodiscard]] base::Result<File> admit_file(const Registry& registry, File file);

/// For one that is in the vault. It gives the newest of its kind instead, if that is the same.
[[nodiscard]] base::Result<File> add_file(const Registry& registry, const File& file);

}  // namespace onboarding
