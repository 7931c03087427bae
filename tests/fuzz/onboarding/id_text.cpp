#include <algorithm>

#include "base/invariant.hpp"
#include "base/text.hpp"
#include "onboarding/media/id_reader.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace onboarding;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const std::string name = comparable_name(text);
  base::invariant(comparable_name(name) == name, "a comparable name is its own comparable form");

  const IdKind kind = size % 2 == 0 ? IdKind::bi : IdKind::voter_card;
  const IdFacts facts = find_id_facts(kind, text);
  base::invariant(base::is_utf8(facts.name + facts.number), "facts are UTF-8");
  const auto missing =
      std::ranges::count(std::initializer_list<bool>{facts.name.empty(), facts.birth_date.empty(),
                                                     facts.number.empty()},
                         true);
  base::invariant(std::ssize(unconfirmed_facts(kind, text, facts)) == missing,
                  "a text bears out the facts that were found in it");
  return 0;
}
