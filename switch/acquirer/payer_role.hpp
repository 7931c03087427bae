#pragma once

#include "switch/acquirer/role_parts.hpp"

namespace switching {

/// Answers an institution whose customers pay our merchants' codes and invoices.
class PayerRole final : public Role {
 public:
  PayerRole(const RoleParts& parts, const CounterpartySettings& payer)
      : link_(parts), payer_(payer) {}

  void enrol(issuing::SourceId source, tables::Step& step) override;
  [[nodiscard]] bool take(const Arrival& arrival) override;
  void complete(std::unique_ptr<LinkWork> work, Moment now) override;

 private:
  void take_message(const Arrival& arrival);

  RoleParts link_;
  const CounterpartySettings& payer_;
  issuing::SourceId source_;
};

}  // namespace switching
