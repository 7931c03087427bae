#include "onboarding/challenges.hpp"

#include <random>

#include "base/text.hpp"
#include "onboarding/identity.hpp"
#include "onboarding/media/moves.hpp"

namespace onboarding {

Challenge draw_challenge() {
  Challenge challenge{.moves = {liveness_moves.begin(), liveness_moves.end()},
                      .nonce = base::to_lower(base::to_hex(hsm::random_bytes(16)))};
  std::ranges::shuffle(challenge.moves, std::random_device());
  challenge.moves.resize(moves_in_challenge);
  return challenge;
}

base::Result<Challenge> open_challenge(const Registry& registry, const Account& account,
                                       Challenge drawn) {
  const bool is_identity = drawn.purpose == Purpose::identity;
  if (is_identity ? account.kind == AccountKind::business : !account.is_merchant()) {
    return base::fail(base::ErrorCode::invalid_value, "purpose",
                      fmt::format("is not for a {}", name_of(account.kind)));
  }
  if (is_identity) {
    if (const auto open = check_signing_up(account); !open) return base::fail(open);
  } else if (account.status != AccountStatus::active) {
    return wrong_status(account);
  }
  if (drawn.purpose == Purpose::verification) drawn.moves.clear();
  drawn.id = registry.step.next_id(registry.tables.challenges);
  drawn.tenant = account.tenant;
  drawn.customer = account.customer;
  drawn.account = account.id;
  drawn.created = registry.now();
  drawn.expires = registry.now() + Challenge::lifetime;
  registry.step.put(registry.tables.challenges, drawn);
  return take_examination(registry, account.customer).map([&] { return drawn; });
}

base::Result<> take_answer(const Registry& registry, Challenge& challenge) {
  const ChallengeStatus status = challenge.status_at(registry.now());
  if (status != ChallengeStatus::open) {
    return base::fail(base::ErrorCode::conflict, "status",
                      fmt::format("the challenge is {}; ask for another", name_of(status)));
  }
  challenge.status = ChallengeStatus::answered;
  registry.step.put(registry.tables.challenges, challenge);
  return {};
}

void pass_challenge(const Registry& registry, Challenge& challenge) {
  challenge.status = ChallengeStatus::passed;
  challenge.expires = registry.now() + Challenge::lifetime;
  registry.step.put(registry.tables.challenges, challenge);
}

base::Result<> note_liveness(const Registry& registry, Challenge& challenge, FileId selfie,
                             const Check& liveness) {
  Account account = registry.step.at(registry.tables.accounts, challenge.account);
  if (auto open = check_signing_up(account); !open) return open;
  Application application = application_of(registry.persons, account);
  application.live_selfie = selfie;
  application.liveness = liveness;
  registry.put(account, application);
  if (liveness.verdict == Verdict::pass) pass_challenge(registry, challenge);
  return {};
}

base::Result<> note_capture(const Registry& registry, Challenge& challenge, ReaderId reader,
                            const Capture& capture) {
  if (challenge.purpose == Purpose::identity) {
    return base::fail(base::ErrorCode::conflict, "purpose", "only a camera answers this challenge");
  }
  Account account = registry.step.at(registry.tables.accounts, challenge.account);
  if (account.status != AccountStatus::active) return wrong_status(account);
  Application application = application_of(registry.persons, account);
  const bool enrols =
      challenge.purpose == Purpose::verification && application.enrolled_template.empty();
  if (!enrols && capture.template_id != application.enrolled_template) {
    return base::fail(base::ErrorCode::invalid_value, "template_id",
                      "is not what this merchant enrolled at an agent");
  }
  challenge.reader = reader;
  if (auto taken = take_answer(registry, challenge); !taken) return taken;
  if (capture.is_match) pass_challenge(registry, challenge);
  if (challenge.purpose == Purpose::payment) return {};

  const auto level = registry.step.at(registry.tables.wallets.customers, account.customer).level;
  registry.record(account.customer,
                  {Verifier::agent, capture.is_match ? Verdict::pass : Verdict::fail,
                   capture.is_match ? std::max(level, level_by_agent) : level});
  if (!capture.is_match) return {};
  account.agent_verified = registry.now();
  application.enrolled_template = capture.template_id;
  registry.put(account, application);
  registry.announce(account, EventType::agent_verified);
  return {};
}

base::Result<> use_approval(const Registry& registry, ChallengeId id, wallets::CustomerId payer,
                            const ApprovedPayment& payment) {
  const auto refuse = [](std::string why) {
    return base::fail(base::ErrorCode::invalid_value, "biometric_approval_id", std::move(why));
  };
  const Challenge* found = registry.step.find(registry.tables.challenges, id);
  if (found == nullptr || found->customer != payer || found->purpose != Purpose::payment) {
    return refuse("the payer has no such approval");
  }
  if (found->payment != payment) return refuse("it is for another amount or payee");
  const ChallengeStatus status = found->status_at(registry.now());
  if (status != ChallengeStatus::passed) {
    return refuse(fmt::format("it is {}, not passed", name_of(status)));
  }
  Challenge used = *found;
  used.status = ChallengeStatus::used;
  registry.step.put(registry.tables.challenges, used);
  return {};
}

}  // namespace onboarding
