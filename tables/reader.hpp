#pragma once

#include <optional>
#include <string_view>

#include "base/function_ref.hpp"
#include "tables/row.hpp"

namespace tables {

enum class Order { ascending, descending };

/// Stored rows as of one moment, for lists, reports and checks, which run off the writer.
/// One thread at a time. Any call may wait for the disk, and throws Damaged on a bad checksum.
class Reader {
 public:
  /// Gets a key and a value, and returns whether to go on.
  using Visit = base::FunctionRef<bool(std::string_view, std::string_view)>;

  virtual ~Reader() = default;

  /// Empty if there is no such row. Valid as long as the reader.
  [[nodiscard]] virtual std::string_view get(TableNumber table, std::string_view key) const = 0;
  /// Starts at `from` or the next key in that order; with an empty `from`, at the first.
  virtual void scan(TableNumber table, std::string_view from, Order order, Visit visit) const = 0;

  template <Row R>
  [[nodiscard]] std::optional<R> find(const KeyOf<R>& id) const {
    Buffer key;
    encode_key(key, id);
    const std::string_view value = get(R::spec.number, key.view());
    if (value.empty()) return std::nullopt;
    return decode_row<R>(key.view(), value);
  }

  /// For a row that another row names: its absence is damage.
  template <Row R>
  [[nodiscard]] R at(const KeyOf<R>& id) const {
    auto row = find<R>(id);
    if (!row) throw Damaged("a row of " + std::string(R::spec.name) + " is missing");
    return *std::move(row);
  }

  /// Visits rows from `from` on, that one included, while `visit` returns true.
  template <Row R>
  void each(const std::optional<KeyOf<R>>& from, Order order,
            base::FunctionRef<bool(const R&)> visit) const {
    Buffer start;
    if (from) encode_key(start, *from);
    scan(R::spec.number, start.view(), order, [&](std::string_view key, std::string_view value) {
      return visit(decode_row<R>(key, value));
    });
  }

  /// Visits every row in key order.
  template <Row R>
  void all(base::FunctionRef<void(const R&)> visit) const {
    each<R>(std::nullopt, Order::ascending, [&](const R& row) {
      visit(row);
      return true;
    });
  }
};

}  // namespace tables
