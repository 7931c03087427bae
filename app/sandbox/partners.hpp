#pragma once

#include <random>

#include "app/sandbox/instruments.hpp"
#include "app/sandbox/phones.hpp"

namespace app::sandbox {

/// Every payment partner: any party under /parties that has no other part to play.
class Partners final : public Party {
 public:
  Partners(FrontDesk& desk, Instruments& instruments, Phones& phones)
      : desk_(desk), instruments_(instruments), phones_(phones) {}

  Action read(std::string_view route, const admin_api::Field& body) override;

 private:
  /// The reason for a refusal, or empty.
  using Objection = std::string_view;
  using Decide = std::function<Objection(Instruments::Record&)>;

  /// Null if there is no such operation.
  [[nodiscard]] Decide read_operation(const Call& call, const admin_api::Field& body);
  [[nodiscard]] Action read_guess(const Call& call, const admin_api::Field& body);
  [[nodiscard]] Objection send_code(const std::string& party, const std::string& id,
                                    const Instrument& given, const Instruments::Record& record);

  FrontDesk& desk_;
  Instruments& instruments_;
  Phones& phones_;
  Recent<std::string> codes_{FrontDesk::max_answers};
  std::random_device random_;
};

}  // namespace app::sandbox
