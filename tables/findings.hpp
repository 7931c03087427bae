#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

namespace tables {

/// What `verify` found wrong. It counts every fault and keeps the words for the first few.
class Findings {
 public:
  template <class... Args>
  void expect(bool holds, fmt::format_string<Args...> otherwise, Args&&... args) {
    if (holds || ++count_ > max_kept) return;
    faults_.push_back(fmt::format(otherwise, std::forward<Args>(args)...));
  }

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] const std::vector<std::string>& faults() const { return faults_; }

 private:
  static constexpr std::size_t max_kept = 100;

  std::size_t count_ = 0;
  std::vector<std::string> faults_;
};

}  // namespace tables
