#include "treasury/flows/batches.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view csv(reinterpret_cast<const char*>(data), size);
  for (const auto flow : {wallets::Flow::retail_cash_in, wallets::Flow::card_funding}) {
    const auto lines = treasury::read_funding_lines(csv, flow, base::Currency::mzn);
    base::invariant(lines || !lines.error().empty(), "a refusal has a cause");
    if (!lines) continue;
    for (const treasury::FundingLine& line : *lines) {
      base::invariant(line.amount >= 0 && line.amount <= base::max_amount &&
                          (line.amount != 0 || !line.reference.empty()),
                      "a line has a usable amount or a reference");
    }
  }
  return 0;
}
