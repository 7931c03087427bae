#pragma once

#include <map>

#include "base/settings.hpp"
#include "net/tls.hpp"

namespace onboarding {

struct PartySettings {
  std::string url;  ///< With no slash at its end.
  std::filesystem::path token_file;
  net::TlsSettings tls;
  std::chrono::milliseconds timeout = std::chrono::seconds(10);
};

/// [onboarding] and [parties].
struct Settings {
  std::filesystem::path partners;  ///< Empty for the built-in ones.
  std::string tesseract = "tesseract";
  PartySettings any_party;  ///< With a URL, each party but `faces` is under it by its name.
  std::map<std::string, PartySettings> parties;
};

/// The caller checks the file.
[[nodiscard]] Settings read_settings(const base::Section& file,
                                     const std::filesystem::path& folder);

}  // namespace onboarding
