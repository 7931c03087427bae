#include "tables/bytes.hpp"

#include <algorithm>

namespace tables {

void Buffer::grow(std::size_t bytes) {
  capacity_ = std::max({capacity_ * 2, size_ + bytes, std::size_t{64}});
  auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
  std::copy_n(bytes_.get(), size_, larger.get());
  bytes_ = std::move(larger);
}

void Buffer::close_long_part(std::size_t start) {
  const std::size_t length = size_ - start;
  const auto extra = static_cast<std::size_t>((std::bit_width(length) - 1) / 7);
  room(max_number_bytes + extra);
  std::memmove(&bytes_[start + extra], &bytes_[start], length);
  size_ = start - 1;
  put_number(length);
  size_ += length;
}

}  // namespace tables
