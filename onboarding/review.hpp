#pragma once

#include "onboarding/partners.hpp"
#include "onboarding/registry.hpp"

// What a reviewer may do with an application that is in review.
namespace onboarding {

/// With a `submission`, it also refuses if the applicant has sent another since that one.
[[nodiscard]] base::Result<> check_in_review(const Account& account, std::uint32_t submission);

[[nodiscard]] base::Result<> approve(const Registry& registry, const Partners& partners,
                                     Account& account);

/// `outcome` is `rejected` or `changes_requested`. An approved account keeps what was approved.
void turn_down(const Registry& registry, Account& account, Review outcome, std::string reason,
               std::vector<Note> notes);

/// Such as "bank_details.nib", "documents.selfie" or "identity.name".
[[nodiscard]] bool is_application_field(std::string_view field);

}  // namespace onboarding
