#include "onboarding/partners.hpp"

#include <gmock/gmock.h>

#include "tests/base/must.hpp"
#include "tests/base/temp_folder.hpp"

namespace onboarding {
namespace {

base::Result<Partners> with_wallet_fields(const std::string& fields, const std::string& id = "p") {
  const base::TempFolder folder;
  return Partners::load(folder.write(
      "partners.toml", "[[partner]]\nid = '" + id +
                           "'\nname = 'P'\n[[partner.method]]\ntype = 'mobile_wallet'\nfields = [" +
                           fields + "]\n"));
}

constexpr const char* phone_field = "{ name = 'phone', label = 'Phone', max_length = 13 }";

TEST(PartnersFile, ABankIsKnownByItsCode) {
  const Partners partners = test::must(Partners::load({}));
  EXPECT_EQ(partners.bank_of("000199999990000000168"), "millennium_bim");
  EXPECT_EQ(partners.bank_of("000899999990000000484"), "bci");
}

TEST(PartnersFile, DrivesValidationAndCountsCharacters) {
  const Partners partners = test::must(with_wallet_fields(
      std::string(phone_field) +
      ", { name = 'town', label = 'Town', pattern = '\\pL+', min_length = 2, max_length = 6 }"));
  const FormField& town = partners.find("p")->forms.at(0).fields.at(1);
  EXPECT_EQ(town.parse(" Chókwè ").value(), "Chókwè");
  for (const char* typed : {"C", "Chókwès", "Tete1"}) EXPECT_FALSE(town.parse(typed)) << typed;
}

TEST(PartnersFile, NamesEachMistake) {
  const std::string phone = phone_field;
  const std::string twice = phone + ", " + phone;
  for (const auto& [fields, cause] : std::vector<std::pair<std::string, const char*>>{
           {"", "needs a required field named phone"},
           {twice, "is that of an earlier field"},
           {"{ name = 'phone', label = 'A', max_length = 9, pattern = '(' }", "is not valid"},
           {"{ name = 'phone', label = 'A', max_length = 9, min_length = 10 }", "above max_length"},
           {"{ name = 'phone', label = 'A', max_length = 9, patern = '.' }", "patern"}}) {
    EXPECT_THAT(with_wallet_fields(fields).error().text(), testing::HasSubstr(cause));
  }
  EXPECT_THAT(with_wallet_fields(phone, "sms").error().text(),
              testing::HasSubstr("another outside party"));
}

}  // namespace
}  // namespace onboarding
