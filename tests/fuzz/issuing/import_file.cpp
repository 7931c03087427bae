#include "base/invariant.hpp"
#include "base/pan.hpp"
#include "issuing/import/checker.hpp"
#include "tests/issuing/live_issuer.hpp"

namespace {

using namespace issuing::imports;

/// Checking changes nothing, so one store serves every input.
struct Portfolio {
  Portfolio() {
    issuer.settings.reserve_bytes = 0;
    issuer.open();
    issuer.add_card("4000000000000010", {2'500'000, base::Currency::mzn}, "P-0001");
    issuer.add_card("4000000000000028", {125'050, base::Currency::mzn}, "P-0002");
  }

  base::TempFolder folder;
  test::LiveIssuer issuer{folder.path()};
  Tables tables{issuer.catalog, issuer.issuing};
};

}  // namespace

/// The input is checked as a file of cards, and as one of holds.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static Portfolio portfolio;
  store::Store& store = *portfolio.issuer.store;
  const File file{.bytes = {reinterpret_cast<const char*>(data), size},
                  .now = base::Date(std::chrono::year(2026) / 3 / 15)};
  const Checking checking{file, portfolio.issuer.keys(), base::PublicIds(store.deployment())};
  for (const auto make : {make_card_checker, make_hold_checker}) {
    Report report;
    const auto plan = check_file(store, file.bytes, *make(checking), report,
                                 [](const Progress&) { return true; });
    base::invariant(plan.has_value(), "a bad file gets a report");
    base::invariant(report.fault_count > 0 || plan->next_place() == report.rows,
                    "no row is dropped in silence");
    for (const base::CsvError& fault : report.faults) {
      const std::string words = fault.column + " " + fault.cause;
      base::invariant(fault.line > 0 && !fault.cause.empty(), "a fault has its line and its cause");
      base::invariant(base::mask_pans_in(words) == words, "a fault shows no card number");
    }
  }
  return 0;
}
