#include "onboarding/outside/office.hpp"

#include "onboarding/outside/courier.hpp"

namespace onboarding {

Office::Office(const Settings& settings, const Dependencies& dependencies)
    : tables(dependencies.tables),
      persons(dependencies.keys, dependencies.store.vault()),
      tesseract(settings.tesseract) {}

base::Result<std::unique_ptr<Office>> Office::start(const Settings& settings,
                                                    const Dependencies& dependencies) {
  auto partners = Partners::load(settings.partners);
  if (!partners) return base::fail(partners);
  auto parties = Parties::open(settings, *partners);
  if (!parties) return base::fail(parties);
  std::unique_ptr<Office> office(new Office(settings, dependencies));
  office->partners = std::make_unique<const Partners>(*std::move(partners));
  office->parties = *std::move(parties);
  office->errands = std::make_unique<Errands>(dependencies.store, office->tables, office->persons,
                                              *office->parties);
  office->courier =
      std::make_unique<Courier>(dependencies.store, *office->errands, dependencies.clock);
  return office;
}

void Office::stop() { parties->stop(); }

Office::~Office() {
  if (parties) stop();
}

}  // namespace onboarding
