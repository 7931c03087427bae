#include "store/record_file.hpp"

#include <gmock/gmock.h>

#include <thread>

#include "store/failure.hpp"
#include "tests/base/seeded.hpp"
#include "tests/base/temp_folder.hpp"
#include "tests/store/tearing.hpp"

namespace test {
namespace {

class RecordFile : public testing::Test {
 protected:
  using Records = std::vector<std::string>;

  RecordFile() { store::RecordWriter::create(file_); }

  void append(const Records& records) {
    store::RecordWriter writer(file_);
    for (const std::string& record : records) writer.append(record);
  }

  static Records read(const std::filesystem::path& file) {
    Records records;
    store::RecordReader reader(file);
    while (const auto record = reader.next()) records.emplace_back(*record);
    return records;
  }

  /// Empty if a file of these bytes can be read to its end.
  std::string fault_in(const std::string& bytes) {
    std::ofstream(temp_ / "changed", std::ios::binary) << bytes;
    const auto done = store::guarded([&] { read(temp_ / "changed"); });
    return done ? "" : done.error().text();
  }

  std::string content() const { return base::read_file(file_, 1 << 20).value(); }
  std::string content_after_a_crash() const {
    return content() + std::string(8192 - content().size() % 4096, '\0');
  }

  base::TempFolder temp_;
  std::filesystem::path file_ = temp_ / "records";
};

TEST_F(RecordFile, KeepsRecordsOfEverySizeAndTakesTwelveBytesMoreForEach) {
  Records records;
  std::size_t bytes = file_size(file_);
  for (const std::size_t size : {4065UL, 0UL, 1UL, 4071UL, 4096UL, 70'000UL, 1UL << 20, 5UL,
                                 1UL << 20, 1UL << 20, 1UL << 20, 1UL << 20, 9UL}) {
    records.emplace_back(size, static_cast<char>(records.size()));
    append({records.back()});
    bytes += 12 + size;
    ASSERT_EQ(file_size(file_), bytes);
  }
  EXPECT_TRUE(read(file_) == records);
}

TEST_F(RecordFile, ATornWriteLosesOnlyItselfAndCanBeWrittenOver) {
  auto random = seeded(11);
  const auto some_record = [&] {
    // Some are all the byte that begins a head.
    return std::string(1 + random() % (random() % 2 == 0 ? 600 : 9000),
                       random() % 2 == 0 ? '\xB7' : 'r');
  };
  Records records;
  for (int round = 0; round < 150; ++round) {
    tear(file_, some_record(), std::ref(random));
    ASSERT_TRUE(read(file_) == records) << round;
    append({records.emplace_back(some_record())});
  }
  EXPECT_TRUE(read(file_) == records);
}

TEST_F(RecordFile, AChangedBitIsDamageEvenInTheLastRecordAfterACrash) {
  // The second's head lies across two sectors.
  append({std::string(475, 'a'), "last"});
  for (std::size_t at = 0; at < file_size(file_); at += at < 32 || at >= 505 ? 1 : 43) {
    std::string changed = content_after_a_crash();
    changed[at] = static_cast<char>(changed[at] ^ 1 << at % 8);
    EXPECT_NE(fault_in(changed), "") << at;
  }
  EXPECT_EQ(fault_in(content_after_a_crash()), "");
}

TEST_F(RecordFile, ABlankSectorIsDamageIfAnyRecordFollows) {
  append({std::string(1000, 'a'), std::string(20'000, 'b'), "last"});
  for (const std::size_t at : {512UL, 1024UL, 8192UL}) {
    EXPECT_EQ(fault_in(content_after_a_crash().replace(at, 512, 512, '\0')),
              "its checksum is wrong")
        << at;
  }
  EXPECT_EQ(fault_in(content_after_a_crash().replace(1031, 505, 505, '\0')), "its head is wrong");
}

TEST_F(RecordFile, AFileThatWasClosedHasNoTornWrite) {
  append({std::string(2000, 'a')});
  EXPECT_EQ(fault_in(content().replace(512, 512, 512, '\0')), "its checksum is wrong");
  EXPECT_EQ(fault_in(content_after_a_crash().replace(512, 512, 512, '\0')), "");
}

TEST_F(RecordFile, AFileThatEndsWithinARecordIsDamaged) {
  append({std::string(2000, '\0')});
  for (const std::size_t size : {20UL, 30UL, 31UL, 600UL, 2030UL}) {
    EXPECT_EQ(fault_in(content().substr(0, size)), "it is cut short") << size;
  }
}

TEST_F(RecordFile, NothingIsAcknowledgedIntoAFileThatWasReplacedOrCut) {
  for (const bool is_replaced : {true, false}) {
    store::RecordWriter writer(file_);
    writer.append("kept");
    if (is_replaced) {
      copy_file(file_, temp_ / "copy");
      rename(temp_ / "copy", file_);
    } else {
      resize_file(file_, 4096);
    }
    const auto appended = store::guarded([&] { writer.append("lost"); });
    ASSERT_FALSE(appended);
    EXPECT_THAT(appended.error().text(), testing::HasSubstr("removed, replaced or resized"));
  }
}

TEST_F(RecordFile, ACopyBesideAWriterHasAllThatWasAcknowledged) {
  const auto record = [](std::size_t number) {
    return std::string(1 + number * 7919 % 30'000, static_cast<char>(1 + number % 200));
  };
  std::atomic<std::size_t> acknowledged = 0;
  const std::jthread writing([&] {
    store::RecordWriter writer(file_);
    for (; acknowledged < 600; ++acknowledged) writer.append(record(acknowledged));
  });
  for (std::size_t least = 0; least < 600; remove(temp_ / "copy")) {
    least = acknowledged;
    store::copy_records(file_, temp_ / "copy");
    const Records copied = read(temp_ / "copy");
    ASSERT_GE(copied.size(), least);
    for (std::size_t i = 0; i < copied.size(); ++i) ASSERT_TRUE(copied[i] == record(i)) << i;
  }
}

}  // namespace
}  // namespace test
