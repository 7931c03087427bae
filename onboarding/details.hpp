#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "base/result.hpp"

// What a company says of itself. Pure.
namespace onboarding {

/// The numbers are stored.
enum class Detail : std::uint8_t {
  legal_name,
  short_name,
  country,
  province,
  city,
  alvara,
  nuit,
  br,
  vat_number,
  mcc,
  nuib,
  nib,
  account_number,
  bank_name,
  account_holder,
  tax_nuit,
  tax_vat_number,
  first_name,
  last_name,
  phone,
  email,
};

struct DetailRule {
  Detail detail;
  std::string_view group;
  std::string_view name;
  /// From what was typed to what is stored.
  base::Result<std::string> (*parse)(std::string_view);
  bool is_reviewed = true;  ///< A change needs a new approval.

  /// Such as "bank_details.nib".
  [[nodiscard]] std::string field() const;
};

/// In the order of the enum, which keeps each group together.
[[nodiscard]] std::span<const DetailRule> detail_rules();

struct Details {
  std::vector<std::string> values;  ///< By Detail; empty where not given.
  bool is_representative = false;   ///< Whoever applies is not the administrator.

  [[nodiscard]] const std::string& operator[](Detail detail) const;
  void set(Detail detail, std::string value);

  // Each of these may be given in more than one place.
  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] const std::string& nuit() const;
  [[nodiscard]] const std::string& vat_number() const;

  /// The fields that differ and need a review.
  [[nodiscard]] std::vector<std::string> reviewed_changes_from(const Details& approved) const;
  /// Every field that is missing or at odds with another.
  [[nodiscard]] std::vector<base::Error> faults() const;

  static auto fields(auto& self) { return std::tie(self.values, self.is_representative); }
};

}  // namespace onboarding
