#include "acquiring/erv.hpp"

#include <fmt/core.h>

namespace acquiring::erv {

std::string_view name_of(Form form) {
  return form == Form::fixed_amount ? "fixed_amount" : "open_amount";
}

std::string reference(std::uint32_t entity, std::uint32_t chosen, Form form, std::int64_t amount) {
  const std::string value = form == Form::fixed_amount ? std::to_string(amount) : "";
  int rest = 0;
  for (const char digit : fmt::format("{:05}{:09}{}00", entity, chosen, value))
    rest = (rest * 10 + digit - '0') % 97;
  return fmt::format("{:09}{:02}", chosen, 98 - rest);
}

}  // namespace acquiring::erv
