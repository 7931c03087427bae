#pragma once

#include <array>
#include <span>
#include <string>

#include "base/time.hpp"
#include "tables/encoding.hpp"

namespace store {

using Sha256 = std::array<char, 32>;

struct BatchHeader {
  std::uint64_t deployment = 0;  ///< Random, and the same in all of a store's batches.
  std::uint64_t epoch = 0;       ///< Rises with each restore.
  std::uint64_t sequence = 0;    ///< From 1, with no gap, through all epochs.
  base::Instant time;
  std::uint64_t id_floor = 0;
  Sha256 previous{};

  static auto fields(auto& self) {
    return std::tie(self.deployment, self.epoch, self.sequence, self.time, self.id_floor,
                    self.previous);
  }
};

/// What one commit appends to the journal: a format byte, the header, the changes, and the SHA-256
/// of all that.
class Batch {
 public:
  static constexpr std::uint8_t format = 1;
  static constexpr std::size_t max_change_bytes = std::size_t{511} << 10U;

  Batch(const BatchHeader& header, std::span<const std::string_view> changes);
  /// Throws tables::Damaged for a wrong hash or an unknown format.
  explicit Batch(std::string_view bytes);

  [[nodiscard]] const BatchHeader& header() const { return header_; }
  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  [[nodiscard]] std::string_view changes() const;
  [[nodiscard]] Sha256 hash() const;
  /// The header of the batch after this one, at the same time.
  [[nodiscard]] BatchHeader next() const;

 private:
  BatchHeader header_;
  std::string bytes_;
  std::size_t changes_at_ = 0;
};

}  // namespace store
