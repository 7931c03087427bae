#include "onboarding/details.hpp"

#include <array>

#include "onboarding/identifiers.hpp"

namespace onboarding {
namespace {

constexpr auto rules_of_details = [] {
  using enum Detail;
  constexpr std::string_view business = "business_details";
  constexpr std::string_view bank = "bank_details";
  return std::to_array<DetailRule>({
      {legal_name, business, "legal_name", parse_name},
      {short_name, business, "short_name", parse_name},
      {country, business, "country", parse_name},
      {province, business, "province", parse_name, false},
      {city, business, "city", parse_name, false},
      {alvara, business, "alvara", parse_words},
      {nuit, business, "nuit", parse_nuit},
      {br, business, "br", parse_words},
      {vat_number, business, "vat_number", parse_words},
      {mcc, business, "mcc", parse_mcc},
      {nuib, bank, "nuib", parse_nuib},
      {nib, bank, "nib", parse_nib},
      {account_number, bank, "account_number", parse_words},
      {bank_name, bank, "bank_name", parse_name},
      {account_holder, bank, "account_holder", parse_name},
      {tax_nuit, "tax_details", "nuit", parse_nuit},
      {tax_vat_number, "tax_details", "vat_number", parse_words},
      {first_name, "contact", "first_name", parse_name, false},
      {last_name, "contact", "last_name", parse_name, false},
      {phone, "contact", "phone", parse_phone, false},
      {email, "contact", "email", parse_email, false},
  });
}();

const std::string& either(const Details& details, Detail one, Detail other) {
  return details[details[one].empty() ? other : one];
}

}  // namespace

std::string DetailRule::field() const { return std::string(group).append(".").append(name); }

std::span<const DetailRule> detail_rules() { return rules_of_details; }

const std::string& Details::operator[](Detail detail) const {
  static const std::string absent;
  const auto place = static_cast<std::size_t>(detail);
  return place < values.size() ? values[place] : absent;
}

void Details::set(Detail detail, std::string value) {
  const auto place = static_cast<std::size_t>(detail);
  values.resize(std::max(values.size(), place + 1));
  values[place] = std::move(value);
}

const std::string& Details::name() const {
  using enum Detail;
  return either(*this, legal_name, (*this)[short_name].empty() ? account_holder : short_name);
}

const std::string& Details::nuit() const { return either(*this, Detail::nuit, Detail::tax_nuit); }

const std::string& Details::vat_number() const {
  return either(*this, Detail::vat_number, Detail::tax_vat_number);
}

std::vector<std::string> Details::reviewed_changes_from(const Details& approved) const {
  std::vector<std::string> changed;
  for (const DetailRule& rule : detail_rules()) {
    if (rule.is_reviewed && (*this)[rule.detail] != approved[rule.detail]) {
      changed.push_back(rule.field());
    }
  }
  return changed;
}

std::vector<base::Error> Details::faults() const {
  const auto field_of = [](Detail detail) {
    return rules_of_details.at(static_cast<std::size_t>(detail)).field();
  };
  std::vector<base::Error> found;
  const auto need = [&](Detail detail, const std::string& value, const char* why = "is required") {
    if (value.empty()) found.push_back({base::ErrorCode::required, field_of(detail), why});
  };
  need(Detail::legal_name, name());
  need(Detail::nuit, nuit());
  for (const Detail detail : {Detail::alvara, Detail::br, Detail::nib}) {
    need(detail, (*this)[detail]);
  }
  need(Detail::phone, either(*this, Detail::phone, Detail::email),
       "a phone or an email is required");
  for (const auto& [first, second] :
       {std::pair{Detail::nuit, Detail::tax_nuit}, {Detail::vat_number, Detail::tax_vat_number}}) {
    const std::string& repeated = (*this)[second];
    if (repeated.empty() || either(*this, first, second) == repeated) continue;
    found.push_back(
        {base::ErrorCode::invalid_value, field_of(second), "differs from " + field_of(first)});
  }
  return found;
}

}  // namespace onboarding
