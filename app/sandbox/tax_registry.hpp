#pragma once

#include <string>

#include "app/sandbox/front_desk.hpp"

namespace app::sandbox {

/// Knows the taxpayers that it is told of, and disputes whatever differs.
class TaxRegistry final : public Party {
 public:
  static constexpr std::size_t max_taxpayers = 100'000;  ///< The oldest go.

  explicit TaxRegistry(FrontDesk& desk) : desk_(desk) {}

  Action read(std::string_view route, const admin_api::Field& body) override;

 private:
  struct Taxpayer {
    std::string nuit;
    std::string legal_name;
    std::string vat_number;
  };

  [[nodiscard]] static Taxpayer read_taxpayer(const admin_api::Field& body);
  [[nodiscard]] admin_api::JsonArray disputes(const Taxpayer& claimed) const;

  FrontDesk& desk_;
  Recent<Taxpayer> taxpayers_{max_taxpayers};
};

}  // namespace app::sandbox
