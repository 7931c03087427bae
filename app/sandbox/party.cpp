#include "app/sandbox/party.hpp"

#include <algorithm>

#include "base/csv_text.hpp"

namespace app::sandbox {

std::string_view take_segment(std::string_view& path) {
  const std::string_view segment = path.substr(0, path.find('/'));
  path.remove_prefix(std::min(segment.size() + 1, path.size()));
  return segment;
}

bool is_same_name(std::string_view one, std::string_view other) {
  return base::column_key(one) == base::column_key(other);
}

}  // namespace app::sandbox
