#pragma once

#include "onboarding/partners.hpp"
#include "onboarding/registry.hpp"

// A formal merchant's application.
namespace onboarding {

inline constexpr std::string_view tax_check_name = "tax_registry";

/// An approved company's reviewed fields stay as they were until the change is approved too.
[[nodiscard]] base::Result<> save_details(const Registry& registry, Account& account,
                                          const Details& draft);

[[nodiscard]] std::vector<FileKind> required_documents(const Details& details);
/// All that keeps it from being sent.
[[nodiscard]] std::vector<base::Error> faults_of(const Details& details, const Dossier& dossier);

/// The reviewed fields and documents that differ from those of the last approval.
[[nodiscard]] std::vector<std::string> changes_to_review(const Application& application,
                                                         const Dossier& dossier);

/// For one with no fault. The registry's answer comes later, and the review need not wait for it.
[[nodiscard]] base::Result<> submit_company(const Registry& registry, Account& account,
                                            bool has_tax_registry);
/// The registry names the fields `nuit`, `legal_name` and `vat_number`. With no answer, because it
/// is no longer set up, the check stays not run.
void note_tax_answer(const Registry& registry, AccountId id, std::uint32_t submission,
                     const std::optional<std::vector<Note>>& disputes);

/// Makes the draft the approved details, and its NIB the payout account.
void adopt_details(const Registry& registry, const Partners& partners, Account& account,
                   Application& application);

}  // namespace onboarding
