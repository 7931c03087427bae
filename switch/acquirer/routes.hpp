#pragma once

#include <map>
#include <string>

#include "base/pan.hpp"

namespace switching {

/// Where a card goes, by the longest prefix of its number.
template <class Destination>
class Routes {
 public:
  /// Returns the prefix's destination, which is an earlier one if it had one.
  Destination* add(const std::string& prefix, Destination& destination) {
    longest_ = std::max(longest_, prefix.size());
    return by_prefix_.try_emplace(prefix, &destination).first->second;
  }

  [[nodiscard]] Destination* find(const base::Pan& pan) const {
    for (std::string_view prefix = pan.reveal().substr(0, longest_);; prefix.remove_suffix(1)) {
      if (const auto found = by_prefix_.find(prefix); found != by_prefix_.end())
        return found->second;
      if (prefix.empty()) return nullptr;
    }
  }

 private:
  std::map<std::string, Destination*, std::less<>> by_prefix_;
  std::size_t longest_ = 0;
};

}  // namespace switching
