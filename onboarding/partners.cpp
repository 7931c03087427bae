#include "onboarding/partners.hpp"

#include <re2/re2.h>

#include "base/settings.hpp"
#include "base/text.hpp"
#include "onboarding/identifiers.hpp"
#include "onboarding/media/letters.hpp"
#include "onboarding/registry.hpp"

namespace onboarding {
namespace {

using base::Section;

std::vector<std::string_view> fields_needed_by(MethodType type) {
  if (type == MethodType::debit_card) return {"number", "expiry", cvv_field, "name"};
  if (type == MethodType::bank_account) return {"nib", proof_field};
  return {"phone"};
}

base::Result<std::string> stored_form(std::string_view field, std::string_view typed) {
  if (field == "number") return parse_card_number(typed);
  if (field == "expiry") return parse_card_expiry(typed);
  if (field == "nib") return parse_nib(typed);
  if (field == "phone") return parse_mobile(typed);
  if (field == "name") return parse_name(typed);
  return std::string(base::trim(typed));
}

FormField read_form_field(const Section& section) {
  for (const char* key : {"name", "label", "max_length"}) section.require(key);
  FormField field{
      .name = section.text("name").value_or(""),
      .label = section.text("label").value_or(""),
      .pattern = section.text("pattern").value_or(".*"),
      .min_length = static_cast<std::size_t>(section.integer("min_length", 1, 200).value_or(1)),
      .max_length = static_cast<std::size_t>(section.integer("max_length", 1, 200).value_or(200)),
      .is_required = section.boolean("required").value_or(true)};
  field.label_pt = section.text("label_pt").value_or(field.label);
  field.compiled = std::make_shared<const RE2>(field.pattern, RE2::Quiet);
  if (!field.compiled->ok()) section.refuse("pattern", "is not valid: " + field.compiled->error());
  if (field.min_length > field.max_length) section.refuse("min_length", "is above max_length");
  if (field.name == "type") section.refuse("name", "is kept for the method's type");
  return field;
}

Form read_form(const Section& section) {
  section.require("type");
  Form form;
  const auto named = section.text("type");
  using enum MethodType;
  for (const MethodType type : {debit_card, bank_account, mobile_wallet}) {
    if (named == name_of(type)) form.type = type;
  }
  if (named && form.type == none) {
    section.refuse("type", "must be debit_card, bank_account or mobile_wallet");
  }
  for (const Section& each : section.tables("fields")) {
    FormField field = read_form_field(each);
    if (std::ranges::count(form.fields, field.name, &FormField::name) > 0) {
      each.refuse("name", "is that of an earlier field");
    }
    form.fields.push_back(std::move(field));
  }
  if (form.type == none) return form;
  for (const std::string_view name : fields_needed_by(form.type)) {
    const auto found = std::ranges::find(form.fields, name, &FormField::name);
    if (found != form.fields.end() && found->is_required) continue;
    section.refuse("type", fmt::format("needs a required field named {}", name));
  }
  return form;
}

Partner read_partner(const Section& section) {
  for (const char* key : {"id", "name", "method"}) section.require(key);
  Partner partner{section.text("id").value_or(""), section.text("name").value_or("")};
  if (section.has("id") && !base::is_slug(partner.id)) section.refuse("id", base::slug_rule);
  if (section.has("name") && partner.name.empty()) section.refuse("name", "must not be empty");
  if (partner.id == sms_party || partner.id == tax_party || partner.id == faces_party) {
    section.refuse("id", "is the name of another outside party");
  }
  for (const Section& method : section.tables("method")) partner.forms.push_back(read_form(method));
  return partner;
}

}  // namespace

base::Result<std::string> FormField::parse(std::string_view typed) const {
  auto value = stored_form(name, typed);
  if (!value) return value;
  const std::size_t length = characters_of(*value).size();
  if (length < min_length || length > max_length) {
    return base::fail(base::ErrorCode::invalid_format, "",
                      fmt::format("must have {} to {} characters", min_length, max_length));
  }
  if (RE2::FullMatch(*value, *compiled)) return value;
  return base::fail(base::ErrorCode::invalid_format, "",
                    "is not one of this partner's: it must match " + pattern);
}

base::Result<Partners> Partners::load(const std::filesystem::path& file) {
  const auto settings = file.empty()
                            ? Section::parse(partner_files().front().content, "partners.toml")
                            : Section::load(file);
  if (!settings) return base::fail(settings);
  Partners partners;
  settings->require("partner");
  for (const Section& section : settings->tables("partner")) {
    Partner partner = read_partner(section);
    if (partners.find(partner.id) != nullptr) section.refuse("id", "is that of an earlier partner");
    partners.partners_.push_back(std::move(partner));
  }
  return settings->check().map([&] { return std::move(partners); });
}

const Partner* Partners::find(std::string_view id) const {
  const auto found = std::ranges::find(partners_, id, &Partner::id);
  return found != partners_.end() ? &*found : nullptr;
}

std::string Partners::bank_of(std::string_view nib) const {
  const auto takes_it = [&](const FormField& field) {
    return field.name == "nib" && field.parse(nib).has_value();
  };
  for (const Partner& partner : partners_) {
    for (const Form& form : partner.forms) {
      if (std::ranges::any_of(form.fields, takes_it)) return partner.id;
    }
  }
  return {};
}

}  // namespace onboarding
