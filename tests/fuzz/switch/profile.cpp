#include "switch/profile.hpp"

#include "base/invariant.hpp"

// Whatever a profile says, if it is accepted then no decline approves and no secret is echoed.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const switching::Profile plain = switching::default_profile(
      std::make_shared<const iso8583::Dialect>(iso8583::load_dialect("iso87-ascii").value()));
  const auto file = base::Section::parse({reinterpret_cast<const char*>(data), size}, "fuzz.toml");
  if (!file) return 0;
  switching::Profile profile = plain;
  amend_profile(profile, *file);
  if (!file->check() || !check_profile(profile)) return 0;

  for (const issuing::ReasonText& text : issuing::all_reasons()) {
    if (!is_decline(text.reason)) continue;
    const std::string_view code = profile.response_codes.of(text.reason);
    base::invariant(code.size() == 2 && code != "00" && code != "10", "a decline stays one");
  }
  base::invariant((profile.echoed & iso8583::FieldSet{14, 35, 36, 45, 52, 55}).empty(),
                  "no secret is echoed");
  return 0;
}
