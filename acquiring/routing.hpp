#pragma once

#include "acquiring/pos.hpp"

// What becomes of a request that has gone to another issuer.
namespace acquiring {

[[nodiscard]] hsm::Sealed seal_pan(const hsm::Keyring& keys, const base::Pan& pan);
[[nodiscard]] base::Result<std::string> pan_of(const hsm::Keyring& keys, const Outgoing& advice);

struct IssuersAnswer {
  /// `issuer_timeout` whenever the issuer may have moved money without our knowing.
  Reason reason{};
  IssuersCode code;
  issuing::ApprovalCode approval_code;
};

/// For a pending payment. One that has been closed meanwhile stays as it is.
Outcome conclude(Tables& tables, PaymentId id, const IssuersAnswer& answer, tables::Step& step);

/// An approval has come for a request that we have given up. Its reversal may have overtaken it at
/// the issuer and found nothing, so it is reversed once more.
void note_late_approval(Tables& tables, issuing::SourceId link, std::string_view reference,
                        std::uint32_t stan, tables::Step& step);

}  // namespace acquiring
