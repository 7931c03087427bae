#pragma once

#include <functional>

#include "hsm/person_keys.hpp"
#include "onboarding/outside/settings.hpp"
#include "store/store.hpp"

namespace onboarding {

struct Tables;
class Courier;
class Errands;
class Parties;
class Partners;

/// Onboarding as it runs. Stop it before the API, whose requests may be waiting for a party, and
/// destroy it after the API and before the store.
class Office {
 public:
  struct Dependencies {
    store::Store& store;
    Tables& tables;
    const hsm::Keyring& keys;
    std::function<base::Instant()> clock = base::wall_clock;
  };

  [[nodiscard]] static base::Result<std::unique_ptr<Office>> start(
      const Settings& settings, const Dependencies& dependencies);
  ~Office();

  /// No party is asked from now on.
  void stop();

  Tables& tables;
  const hsm::PersonKeys persons;
  const std::string tesseract;
  std::unique_ptr<const Partners> partners;
  std::unique_ptr<Parties> parties;
  std::unique_ptr<Errands> errands;
  std::unique_ptr<Courier> courier;

 private:
  Office(const Settings& settings, const Dependencies& dependencies);
};

}  // namespace onboarding
