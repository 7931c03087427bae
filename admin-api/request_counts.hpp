#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string_view>
#include <tuple>

namespace admin_api {

/// Replies by route and status. Any thread may call it.
class RequestCounts {
 public:
  /// A route's own method and path, which are literals, and the status. So there are only so many.
  using Key = std::tuple<std::string_view, std::string_view, int>;

  void add(const Key& key) {
    const std::lock_guard lock(mutex_);
    ++counts_[key];
  }

  [[nodiscard]] std::map<Key, std::uint64_t> all() const {
    const std::lock_guard lock(mutex_);
    return counts_;
  }

 private:
  mutable std::mutex mutex_;
  std::map<Key, std::uint64_t> counts_;
};

}  // namespace admin_api
