#include <gtest/gtest.h>

#include <limits>
#include <map>

#include "base/text.hpp"
#include "tables/table.hpp"
#include "tests/base/seeded.hpp"

namespace tables {
namespace {

struct Early {
  std::uint64_t count = 0;
  std::string name;

  static auto fields(auto& self) { return std::tie(self.count, self.name); }
};

struct Later {
  std::uint64_t count = 0;
  std::string name;
  std::int64_t balance = 0;
  std::optional<base::Money> limit;
  std::vector<int> days{7};

  static auto fields(auto& self) {
    return std::tie(self.count, self.name, self.balance, self.limit, self.days);
  }
};

TEST(Encoding, HasABitForEachFieldThenLeb128AndZigzag) {
  // 300 is AC 02, and -2 is 3, as in the Protocol Buffers encoding guide.
  EXPECT_EQ(base::to_hex(to_bytes(Later{300, "", -2, std::nullopt, {}})), "05AC0203");
  EXPECT_EQ(base::to_hex(to_bytes(Early{0, "ab"})), "02026162");
}

TEST(Encoding, ARecordGainsFieldsThatReadAsZero) {
  const auto later = from_bytes<Later>(to_bytes(Early{5, "x"}));
  EXPECT_EQ(later.name, "x");
  EXPECT_EQ(later.limit, std::nullopt);
  EXPECT_TRUE(later.days.empty());
}

TEST(Encoding, AFieldFromALaterReleaseIsRefusedRatherThanLost) {
  EXPECT_THROW(static_cast<void>(from_bytes<Early>(to_bytes(Later{.balance = 1}))), Damaged);
}

TEST(Encoding, ExtremesSurviveAndEveryCutIsNoticed) {
  const Later full{std::numeric_limits<std::uint64_t>::max(),
                   std::string(200, 'x'),
                   std::numeric_limits<std::int64_t>::min(),
                   base::Money{},
                   {0, -1}};
  const std::string bytes = to_bytes(full);
  const auto read = from_bytes<Later>(bytes);
  EXPECT_EQ(Later::fields(read), Later::fields(full));
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(static_cast<void>(from_bytes<Later>(bytes.substr(0, size))), Damaged) << size;
  }
}

TEST(Encoding, PartsOfAnyLengthReadBack) {
  for (const std::size_t size : {0U, 127U, 128U, 16383U, 16384U, 70000U}) {
    Buffer out;
    const std::size_t part = out.open_part();
    out.put_bytes(std::string(size, 'p'));
    out.close_part(part);
    Source in(out.view());
    EXPECT_EQ(in.take_part(), std::string(size, 'p'));
    EXPECT_TRUE(in.rest().empty());
  }
}

TEST(Encoding, KeysSortAsTheirNumbers) {
  std::string previous;
  for (const std::uint64_t number : {0UL, 1UL, 255UL, 256UL, 65535UL, 65536UL, ~0UL}) {
    Buffer key;
    encode_key(key, number);
    EXPECT_LT(previous, key.view());
    previous = key.view();
  }
}

struct Counter {
  static constexpr Spec spec{1, "counters"};
  std::uint64_t id = 0;
  std::uint64_t value = 0;

  static auto fields(auto& self) { return std::tie(self.value); }
};

TEST(HashedRows, AgreeWithAMapThroughPutsAndErases) {
  auto random = test::seeded(1);
  HashedRows<Counter> rows;
  std::map<std::uint64_t, std::uint64_t> model;
  for (int step = 0; step < 50'000; ++step) {
    const std::uint64_t id = random() % 2000;
    const Counter* found = rows.find(id);
    ASSERT_EQ(found != nullptr ? found->value : 0, model[id]);
    model[id] = random() % 3;
    model[id] == 0 ? rows.erase(id) : rows.put({id, model[id]});
  }
}

}  // namespace
}  // namespace tables
