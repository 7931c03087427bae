#include "app/progress_bar.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <utility>

namespace app {
namespace {

constexpr std::size_t bar_width = 30;
constexpr std::string_view erase_line = "\r\x1B[K";

}  // namespace

void ProgressBar::show(std::string_view task, std::uint64_t done, std::uint64_t total) {
  const std::uint64_t percent = total == 0 ? 0 : std::min(done, total) * 100 / total;
  const std::uint64_t step = terminal_ ? percent : percent / 25;
  if (task == task_ && step == step_) return;
  task_ = task;
  step_ = step;
  std::string line = task_;
  if (total > 0) {
    const std::string filled(percent * bar_width / 100, '#');
    line = terminal_ ? fmt::format("{:<10} [{:-<{}}] {:>3}%", task, filled, bar_width, percent)
                     : fmt::format("{} {}%", task, percent);
  }
  drawn_ = terminal_;
  out_ << (terminal_ ? std::string(erase_line) + line : line + '\n') << std::flush;
}

void ProgressBar::clear() {
  if (std::exchange(drawn_, false)) out_ << erase_line << std::flush;
}

bool is_terminal(const std::ostream& stream) {
  return &stream == &std::cerr && ::isatty(STDERR_FILENO) == 1;
}

}  // namespace app
