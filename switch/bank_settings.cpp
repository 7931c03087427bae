#include "switch/bank_settings.hpp"

#include <fmt/core.h>

#include "base/id.hpp"

namespace switching {

BankSettings read_bank_settings(const base::Section& section, Profile& profile) {
  using namespace std::chrono_literals;
  BankSettings bank{section.text("tenant").value_or(""), section.text("institution").value_or("")};
  section.require("tenant");
  if (section.has("tenant") && !base::is_slug(bank.tenant))
    section.refuse("tenant", base::slug_rule);
  if (section.has("institution") &&
      (!base::all_digits(bank.institution) || bank.institution.size() > 11)) {
    section.refuse("institution", "must be 1 to 11 digits");
  }
  for (const auto& [key, time] : {std::pair{"wait", &bank.times.wait},
                                  {"answer_time", &bank.times.answer},
                                  {"repeat_interval", &bank.times.repeat}}) {
    *time = section.duration(key, 10ms, 1h).value_or(*time);
  }
  if (profile.is_1993()) section.refuse("tenant", "needs a dialect of the 1987 edition");
  for (const int field : {3, 4, 7, 11, 28, 32, 37, 49, 90, 102, 103}) {
    if (profile.dialect->find(field) != nullptr) continue;
    section.refuse("tenant", fmt::format("needs a dialect with field {}", field));
  }
  profile.carries_transfers = true;
  profile.echoed = profile.echoed | iso8583::FieldSet{102, 103};
  return bank;
}

}  // namespace switching
