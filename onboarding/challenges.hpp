#pragma once

#include "onboarding/registry.hpp"

// Biometric challenges: for a live selfie, at an agent, and to approve one payment.
namespace onboarding {

inline constexpr std::size_t moves_in_challenge = 3;

/// A challenge's moves and nonce, from the system's generator.
[[nodiscard]] Challenge draw_challenge();
/// `drawn` also has its purpose and payment.
[[nodiscard]] base::Result<Challenge> open_challenge(const Registry& registry,
                                                     const Account& account, Challenge drawn);

/// Uses up its one answer. Commit that before a provider sees the frames.
[[nodiscard]] base::Result<> take_answer(const Registry& registry, Challenge& challenge);

/// For an `identity`, whose first frame has become `selfie`.
[[nodiscard]] base::Result<> note_liveness(const Registry& registry, Challenge& challenge,
                                           FileId selfie, const Check& liveness);
void pass_challenge(const Registry& registry, Challenge& challenge);

/// What a reader has signed.
struct Capture {
  std::string modality;  ///< "fingerprint" or "face".
  bool is_match = false;
  std::string template_id;
};

/// For a capture whose signature is good.
[[nodiscard]] base::Result<> note_capture(const Registry& registry, Challenge& challenge,
                                          ReaderId reader, const Capture& capture);

/// Spends an approval on this payment from that customer's wallet.
[[nodiscard]] base::Result<> use_approval(const Registry& registry, ChallengeId id,
                                          wallets::CustomerId payer,
                                          const ApprovedPayment& payment);

}  // namespace onboarding
