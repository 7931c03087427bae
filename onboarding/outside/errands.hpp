#pragma once

#include <mutex>

#include "hsm/secret.hpp"
#include "onboarding/outside/parties.hpp"
#include "store/store.hpp"

namespace onboarding {

/// Carries out one errand at a time: it reads, asks a party, and commits the answer. Any thread may
/// call it.
class Errands {
 public:
  Errands(store::Store& store, Tables& tables, const hsm::PersonKeys& persons,
          const Parties& parties)
      : store_(store),
        tables_(tables),
        persons_(persons),
        parties_(parties),
        ids_(store.deployment()) {}

  /// After a failure the errand is still there.
  [[nodiscard]] base::Result<> run(const Errand& errand);
  [[nodiscard]] base::Result<> commit(base::FunctionRef<void(const Registry&)> decide) const;

  /// Keeps a card's CVV, in memory only, until its issuer has been asked for that round's code, and
  /// no longer than a code lasts. These two never wait.
  void hold_cvv(std::uint64_t round, std::string_view cvv);
  void forget_old_cvvs();

  /// The id of the partner's request for the code of a method's present round.
  [[nodiscard]] std::string otp_id(const Method& method) const;

 private:
  struct HeldCvv {
    hsm::Secret<4> cvv;
    std::chrono::steady_clock::time_point until;
  };

  template <tables::NumberedRow R>
  [[nodiscard]] base::Result<R> load(std::uint64_t number) const;
  [[nodiscard]] base::Result<> carry_out(const Errand& errand);
  [[nodiscard]] base::Result<> check_tax(const Errand& errand) const;
  [[nodiscard]] base::Result<> validate(const Errand& errand);
  [[nodiscard]] base::Result<std::optional<Ruling>> ask_about(const Method& method);
  [[nodiscard]] base::Result<> pay(const Errand& errand) const;
  [[nodiscard]] base::Result<> tell(const Errand& errand) const;
  [[nodiscard]] base::Result<> text(const Errand& errand, wallets::CustomerId to,
                                    const std::string& id, std::string_view words) const;
  [[nodiscard]] base::Result<> end(const Errand& errand) const;

  store::Store& store_;
  Tables& tables_;
  const hsm::PersonKeys& persons_;
  const Parties& parties_;
  const base::PublicIds ids_;
  std::mutex mutex_;
  std::map<std::uint64_t, HeldCvv> cvvs_;
};

}  // namespace onboarding
