#include "base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "base/pan.hpp"
#include "base/text.hpp"

namespace base::log {
namespace {

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("holdfast", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);
    return made;
  }();
  return instance;
}

spdlog::level::level_enum to_spdlog(Level level) {
  if (level == Level::info) return spdlog::level::info;
  return level == Level::warning ? spdlog::level::warn : spdlog::level::err;
}

}  // namespace

void write(Level level, std::string_view line) {
  const std::string safe = mask_pans_in(printable(line));
  logger().log(to_spdlog(level), spdlog::string_view_t(safe));
}

void set_level(Level least) { logger().set_level(to_spdlog(least)); }

}  // namespace base::log
