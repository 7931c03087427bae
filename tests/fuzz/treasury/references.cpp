#include "treasury/statements/references.hpp"

#include "base/invariant.hpp"
#include "base/text.hpp"
#include "wallets/friendly_id.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using treasury::statements::find_references;
  const std::string text(reinterpret_cast<const char*>(data), size);
  base::invariant(find_references(text) == find_references(base::to_lower(text)),
                  "case does not matter");
  const auto found = find_references(text + " " + wallets::format_friendly_id('W', 42));
  base::invariant(found.wallet == 42 || found.has_several, "no text hides an id that follows it");
  return 0;
}
