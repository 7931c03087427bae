#pragma once

#include <boost/json/object.hpp>
#include <string>

// The lines of POST /v1/clearing-files, for a person. Each result is whole lines, safe for a
// terminal.
namespace app {

[[nodiscard]] std::string loaded_file_in_words(const boost::json::object& file);
[[nodiscard]] std::string gap_in_words(const boost::json::object& gap);

}  // namespace app
