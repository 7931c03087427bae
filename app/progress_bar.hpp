#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>

namespace app {

/// On a terminal, one line that is redrawn. Anywhere else, a plain line for each quarter of a task.
class ProgressBar {
 public:
  ProgressBar(std::ostream& out, bool terminal) : out_(out), terminal_(terminal) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  /// With a total of zero it shows only the task.
  void show(std::string_view task, std::uint64_t done, std::uint64_t total);
  /// Call it before anything else is printed.
  void clear();

 private:
  std::ostream& out_;
  bool terminal_;
  bool drawn_ = false;
  std::string task_;
  std::uint64_t step_ = 0;  ///< The last percent or quarter that was shown.
};

/// Whether this is standard error, and that is a terminal.
[[nodiscard]] bool is_terminal(const std::ostream& stream);

}  // namespace app
