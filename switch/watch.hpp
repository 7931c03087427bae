#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "iso8583/describe.hpp"
#include "iso8583/fault.hpp"

namespace switching {

inline constexpr std::size_t max_watchers = 8;  ///< For each link.

enum class Way : std::uint8_t { in, out };

/// One message, or one event such as a broken frame. It is safe to show.
struct TrafficLine {
  base::Instant at;
  Way way{};
  std::uint64_t connection = 0;
  std::string peer;
  std::vector<iso8583::DisplayRow> rows;  ///< Masked. After a fault, what came before it.
  std::optional<iso8583::Fault> fault;    ///< The field, offset and cause of a decode error.
  std::string note;  ///< What else was wrong or what happened, in words. May be empty.
};

struct Traffic {
  std::vector<TrafficLine> lines;
  std::uint64_t lost = 0;  ///< Lines that followed these, but found the queue full.
  bool ended = false;      ///< The link has stopped, and nothing more will come.
};

/// A subscription to one link's traffic. The link only copies bytes into it: they are decoded and
/// masked by the thread that takes them. Any thread may call it.
class Watch {
 public:
  static constexpr std::size_t max_queued_lines = 4'096;
  static constexpr std::size_t max_queued_bytes = std::size_t{1} << 20U;

  explicit Watch(std::shared_ptr<const iso8583::Dialect> dialect) : dialect_(std::move(dialect)) {}

  /// All that has come since the last call. Waits up to `patience` for the first line.
  [[nodiscard]] Traffic take(std::chrono::milliseconds patience = {});

  /// For the link. A line without a message has only its note.
  struct Sighting {
    Way way{};
    std::uint64_t connection = 0;
    std::string_view peer;
    std::optional<std::string_view> message;
    std::string_view note;
  };
  void offer(const Sighting& sighting);
  void end();

 private:
  struct Queued {
    TrafficLine line;
    std::optional<std::string> message;
  };

  std::shared_ptr<const iso8583::Dialect> dialect_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::vector<Queued> queue_;
  std::size_t queued_bytes_ = 0;
  std::uint64_t lost_ = 0;
  bool ended_ = false;
};

}  // namespace switching
