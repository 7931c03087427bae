#include "tests/simulation/tally.hpp"

#include "tests/simulation/model/books.hpp"

namespace simulation {

Tally::Tally() {
  for (const std::string_view what : {
           "set-up",
           "card: approved",
           "card: partly approved",
           "card: incremented",
           "card: partly incremented",
           "card: declined",
           "card: overtaken",
           "card: advised",
           "card: advice too late",
           "card: reversed",
           "card: reversal came first",
           "card: repeated",
           "card: waits for escrow",
           "card: repeat waits",
           "card: approved on a vault",
           "card: approved on escrow",
           "timer: hold expired",
           "timer: request abandoned",
           "timer: nothing due",
           "clearing: file taken in",
           "clearing: file seen before",
           "clearing: slice posted",
           "clearing: slice out of turn",
           "dispute: opened",
           "dispute: won",
           "dispute: lost",
           "dispute: written off",
           "api: refused",
           "api: given up",
           "api: repeated",
           "api: adjustment",
           "api: tariff",
           "api: transfer",
           "api: transfer held",
           "api: transfer completed",
           "api: transfer failed",
           "api: transfer reversed",
           "api: payout",
           "terminal: sale",
           "terminal: hold",
           "terminal: refund",
           "terminal: completion",
           "terminal: tip",
           "terminal: void",
           "terminal: reversal",
           "terminal: refused",
           "terminal: routed",
           "terminal: issuer answered",
           "terminal: issuer timed out",
           "terminal: advices read",
           "terminal: advice acknowledged",
           "chain: blocks read",
           "chain: read again",
           "chain: deposits confirmed",
           "chain: blocks booked",
           "chain: signed",
           "chain: called off",
           "chain: receipt",
           "chain: retired",
           "chain: holder's request",
           "fault: message lost",
           "fault: message repeated",
           "fault: message delayed",
           "fault: clock leapt",
           "fault: clock set back",
           "fault: disk full",
           "fault: crash",
           "fault: failed write had landed",
           "fault: write torn",
           "fault: state lost",
           "fault: reorganization",
           "fault: transaction reverted",
           "fault: order refused",
       }) {
    counts_[what] = 0;
  }
}

void Tally::count(std::string_view what) {
  const auto known = counts_.find(what);
  expect(known != counts_.end(), what);
  ++known->second;
}

std::vector<std::string_view> Tally::never_seen() const {
  std::vector<std::string_view> missing;
  for (const auto& [what, count] : counts_) {
    if (count == 0) missing.push_back(what);
  }
  return missing;
}

}  // namespace simulation
