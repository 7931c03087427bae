#pragma once

#include <fstream>

#include "store/record_file.hpp"

namespace test {

/// Leaves the file as a power cut would while `record` is appended: with zeros written ahead, and
/// without some of the record's sectors. `roll` gives random numbers.
void tear(const std::filesystem::path& file, std::string_view record, auto roll) {
  constexpr std::uint64_t sector = 512;
  const auto [start, end] = [&] {
    store::RecordWriter writer(file);
    const std::uint64_t before = writer.bytes();
    writer.append(record);
    return std::pair(before, writer.bytes());
  }();
  resize_file(file, (end / 4096 + 1 + roll() % 3) * 4096);
  std::fstream out(file, std::ios::in | std::ios::out | std::ios::binary);
  const std::uint64_t first = start / sector;
  const std::uint64_t count = (end - 1) / sector - first + 1;
  const std::uint64_t surely_lost = roll() % count;
  const std::uint64_t others_lost_in_4 = roll() % 5;
  for (std::uint64_t i = 0; i < count; ++i) {
    if (i != surely_lost && roll() % 4 >= others_lost_in_4) continue;
    const std::uint64_t from = std::max(start, (first + i) * sector);
    out.seekp(static_cast<std::streamoff>(from)) << std::string(sector - from % sector, '\0');
  }
}

}  // namespace test
