#pragma once

#include "switch/acquirer/issuer_role.hpp"
#include "switch/acquirer/routes.hpp"

namespace switching {

/// Answers our merchants' terminals.
class TerminalRole final : public Role {
 public:
  TerminalRole(const RoleParts& parts, const TerminalSettings& terminals,
               const Routes<IssuerRole>& routes);

  void enrol(issuing::SourceId source, tables::Step& /*step*/) override { source_ = source; }
  [[nodiscard]] bool take(const Arrival& arrival) override;
  void complete(std::unique_ptr<LinkWork> work, Moment now) override;

 private:
  void take_payment(const Arrival& arrival);
  void choose_way(PaymentWork& work, const base::Pan& pan) const;
  void submit(std::unique_ptr<TerminalWork> work, const Arrival& arrival);
  void go_on(std::unique_ptr<PaymentWork> work, Moment now);
  void answer(std::unique_ptr<TerminalWork> work, Moment now);
  void give_up(acquiring::PaymentId payment, Moment now);

  RoleParts link_;
  const TerminalSettings& terminals_;
  const Routes<IssuerRole>& routes_;
  issuing::SourceId source_;
  CardData card_;
  store::Works waiting_;  ///< To be decided again a little later.
  Timer wait_timer_;
  store::Works giving_up_;
  Timer give_up_timer_;
};

}  // namespace switching
