#pragma once

#include <filesystem>
#include <memory>

#include "base/embedded.hpp"
#include "onboarding/method.hpp"

namespace re2 {
class RE2;
}

// Who links which payment methods, and with which fields. It is data: config/partners.toml.
namespace onboarding {

inline constexpr std::string_view cvv_field = "cvv";
inline constexpr std::string_view proof_field = "proof_file_id";

struct FormField {
  std::string name;
  std::string label;
  std::string label_pt;
  std::string pattern;  ///< RE2, of the whole value. With the sizes, it holds for the stored form.
  std::size_t min_length = 1;
  std::size_t max_length = 0;
  bool is_required = true;
  std::shared_ptr<const re2::RE2> compiled;

  /// From what was typed to what is stored. An error has no field, and never repeats the text.
  [[nodiscard]] base::Result<std::string> parse(std::string_view typed) const;
};

struct Form {
  MethodType type{};
  std::vector<FormField> fields;
};

struct Partner {
  std::string id;  ///< Also its name among the outside parties.
  std::string name;
  std::vector<Form> forms;
};

class Partners {
 public:
  /// With an empty path, the built-in ones.
  [[nodiscard]] static base::Result<Partners> load(const std::filesystem::path& file);

  [[nodiscard]] const std::vector<Partner>& all() const { return partners_; }
  [[nodiscard]] const Partner* find(std::string_view id) const;
  /// The id of the first whose pattern takes this NIB. Empty if none does.
  [[nodiscard]] std::string bank_of(std::string_view nib) const;

 private:
  std::vector<Partner> partners_;
};

[[nodiscard]] std::span<const base::EmbeddedFile> partner_files();

}  // namespace onboarding
