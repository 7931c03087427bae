#include "base/invariant.hpp"
#include "base/text.hpp"
#include "treasury/statements/formats.hpp"

// One target for MT940, camt.053 and CSV, since the content picks the reader.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace treasury::statements;
  const auto statements = read_statements({reinterpret_cast<const char*>(data), size});
  if (!statements) {
    base::invariant(!statements.error().message.empty(), "a refusal has a cause");
    return 0;
  }
  for (const Statement& statement : *statements) {
    const bool adds_up = check_sum(statement).has_value();
    std::int64_t balance = statement.opening.amount;
    for (const Entry& entry : statement.entries) {
      if (adds_up) balance += entry.amount;
      base::invariant(base::printable(entry.text) == entry.text, "text is printable");
      const std::int64_t units = std::abs(entry.amount);
      base::invariant(read_decimal(format_amount(units, entry.currency), entry.currency) == units,
                      "an amount reads back");
      std::int64_t parts = 0;
      for (const Entry& part : entry.parts) parts += part.amount;
      base::invariant(entry.parts.empty() || parts == entry.amount, "a batch is its parts");
    }
    base::invariant(!adds_up || balance == statement.closing.amount, "it does add up");
  }
  return 0;
}
