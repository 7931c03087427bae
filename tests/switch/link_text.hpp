#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "switch/link_settings.hpp"

namespace test {

/// The links of a settings file. Throws the error's text.
inline std::vector<switching::LinkSettings> parse_links(const std::string& toml,
                                                        const std::filesystem::path& folder = {}) {
  const auto file = base::Section::parse(toml, "holdfast.toml");
  if (!file) throw std::runtime_error(file.error().text());
  std::vector<switching::LinkSettings> links;
  for (const base::Section& section : file->tables("link")) {
    auto link = switching::parse_link(section, folder);
    if (!link) throw std::runtime_error(link.error().text());
    links.push_back(*std::move(link));
  }
  return links;
}

/// A link on a free port, in three lines, followed by `more`.
inline std::string listening(const std::string& more = "", const std::string& name = "processor") {
  return "[[link]]\nname = '" + name + "'\nlisten = '127.0.0.1:0'\n" + more + "\n";
}

}  // namespace test
