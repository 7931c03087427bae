#include "onboarding/outside/settings.hpp"

#include <boost/url/parse.hpp>

#include "net/address.hpp"

namespace onboarding {
namespace {

base::Result<std::string> parse_party_url(std::string text) {
  const auto url = boost::urls::parse_uri(text);
  if (!url || url->has_query() || url->has_fragment() || url->has_userinfo() ||
      url->encoded_host().empty() ||
      (url->scheme() != "https" &&
       (url->scheme() != "http" || !net::is_loopback_host(url->host_address())))) {
    return base::fail(base::ErrorCode::invalid_value, "",
                      "it must be an https URL, or http on loopback, with no query or password");
  }
  while (text.ends_with('/')) text.pop_back();
  return text;
}

PartySettings read_party(const base::Section& section, const std::filesystem::path& folder) {
  using namespace std::chrono_literals;
  PartySettings party{.url = section.parsed("url", parse_party_url).value_or(""),
                      .token_file = section.path("token_file", folder).value_or(""),
                      .tls = {.certificate = section.path("certificate", folder).value_or(""),
                              .private_key = section.path("private_key", folder).value_or(""),
                              .ca = section.path("ca", folder).value_or("")}};
  party.timeout = section.duration("timeout", 100ms, 120s).value_or(party.timeout);
  return party;
}

}  // namespace

Settings read_settings(const base::Section& file, const std::filesystem::path& folder) {
  const base::Section own = file.table("onboarding");
  const base::Section parties = file.table("parties");
  Settings settings{.partners = own.path("partners", folder).value_or(""),
                    .any_party = read_party(parties, folder)};
  settings.tesseract = own.text("tesseract").value_or(settings.tesseract);
  for (const std::string& name : parties.keys()) {
    if (!parties.has_table(name)) continue;
    const base::Section party = parties.table(name);
    party.require("url");
    settings.parties[name] = read_party(party, folder);
  }
  return settings;
}

}  // namespace onboarding
