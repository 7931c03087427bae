#pragma once

#include <deque>
#include <map>
#include <string>

namespace app::sandbox {

/// Values by key. When it is full, the oldest key makes room.
template <class Value>
class Recent {
 public:
  explicit Recent(std::size_t most) : most_(most) {}

  /// Null if there is none. It lasts until the next `put`.
  [[nodiscard]] const Value* find(const std::string& key) const {
    const auto found = values_.find(key);
    return found == values_.end() ? nullptr : &found->second;
  }

  void put(const std::string& key, Value value) {
    if (values_.insert_or_assign(key, std::move(value)).second) order_.push_back(key);
    if (order_.size() <= most_) return;
    values_.erase(order_.front());
    order_.pop_front();
  }

 private:
  std::size_t most_;
  std::map<std::string, Value> values_;
  std::deque<std::string> order_;
};

}  // namespace app::sandbox
