#include "app/line_reader.hpp"

#include <istream>
#include <limits>

namespace app {

base::Result<bool> LineReader::next() {
  in_.getline(buffer_.data(), std::ssize(buffer_));
  if (in_.bad()) return base::fail(base::ErrorCode::io, "", "cannot read the input");
  const auto taken = static_cast<std::size_t>(in_.gcount());
  if (taken == 0) return false;
  const bool took_line_feed = in_.good();
  line_ = std::string_view(buffer_).substr(0, took_line_feed ? taken - 1 : taken);
  too_long_ = in_.fail();
  if (too_long_) {
    in_.clear();
    in_.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  if (++number_ == 1 && (line_.starts_with("\xFF\xFE") || line_.starts_with("\xFE\xFF"))) {
    return base::fail(base::ErrorCode::invalid_format, "",
                      "the input is in UTF-16; save it as UTF-8");
  }
  if (line_.starts_with("\xEF\xBB\xBF")) line_.remove_prefix(3);
  if (line_.ends_with('\r')) line_.remove_suffix(1);
  return true;
}

}  // namespace app
