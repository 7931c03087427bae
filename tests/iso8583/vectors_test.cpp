#include <gtest/gtest.h>

#include <fstream>

#include "base/text.hpp"
#include "tests/iso8583/support.hpp"

namespace iso8583 {
namespace {

TEST(Vectors, EveryLineGoesBothWays) {
  const auto samples = read_samples("vectors.jsonl");
  ASSERT_EQ(samples.size(), 60U);
  Message reused;
  for (const Sample& sample : samples) {
    SCOPED_TRACE(sample.dialect + " " + sample.name);
    const Dialect& dialect = builtin(sample.dialect);
    ASSERT_TRUE(decode(dialect, sample.wire, reused));
    EXPECT_EQ(reused.mti(), sample.mti);
    EXPECT_EQ(fields_of(reused), sample.fields);
    EXPECT_EQ(base::to_hex(encoded(dialect, message_of(sample.mti, sample.fields))),
              base::to_hex(sample.wire));
  }
}

TEST(Vectors, AMessageDecodedInOneDialectTravelsInTheOthers) {
  for (const Sample& sample : read_samples("vectors.jsonl")) {
    if (sample.dialect == "iso93-ascii") continue;
    const Message message = decoded(builtin(sample.dialect), sample.wire);
    for (const char* other : {"iso87-ascii", "iso87-binary", "iso87-ebcdic"}) {
      EXPECT_TRUE(decoded(builtin(other), encoded(builtin(other), message)) == message)
          << sample.name << " from " << sample.dialect << " in " << other;
    }
  }
}

TEST(Vectors, EveryShorterPrefixIsTruncatedAndKeepsWhatWasRead) {
  Message message;
  for (const std::string_view name : builtin_dialect_names()) {
    const Sample sample = vector_named(name, "chip-pin-purchase");
    for (std::size_t size = 0; size < sample.wire.size(); ++size) {
      const auto result = decode(builtin(sample.dialect), sample.wire.substr(0, size), message);
      ASSERT_FALSE(result);
      EXPECT_EQ(result.error().kind, FaultKind::truncated);
      EXPECT_EQ(message.mti(), result.error().field == Fault::mti ? "" : sample.mti);
      EXPECT_EQ(fields_of(message),
                Fields(sample.fields.begin(), sample.fields.lower_bound(result.error().field)));
    }
  }
}

TEST(Malformed, EveryLineGivesItsFieldKindAndOffset) {
  // The MTI and one bitmap take 4 + 16 bytes in ASCII, 2 + 8 in BCD and 4 + 8 in EBCDIC.
  const std::map<std::string, std::size_t> offsets = {
      {"iso87-ascii empty-message", 0},
      {"iso87-ascii mti-not-digits", 0},
      {"iso87-ascii bitmap-not-hex", 4},
      {"iso87-ascii secondary-bitmap-missing", 20},
      {"iso87-ascii pan-length-negative", 20},
      {"iso87-ascii length-plus-sign", 20},
      {"iso87-ascii length-with-space", 20},
      {"iso87-ascii pan-20-digits", 20},
      {"iso87-ascii amount-negative", 20},
      {"iso87-ascii amount-one-short", 20 + 6},
      {"iso87-ascii prefix-cut", 20},
      {"iso87-ascii de55-odd-hex-count", 20},
      {"iso87-ascii pin-block-not-hex", 20},
      {"iso87-ascii bit-65-set", 20 + 16},
      {"iso87-ascii trailing-byte", 20 + 16 + 6 + 3},
      {"iso87-binary bit-65-set", 10 + 8},
      {"iso87-binary bitmap-cut", 2},
      {"iso87-binary prefix-nibble-not-decimal", 10},
      {"iso87-binary odd-pan-last-byte-missing", 10},
      {"iso87-binary amount-nibble-not-decimal", 10},
      {"iso87-binary track2-38-digits", 10},
      {"iso87-binary de55-256-bytes", 10},
      {"iso87-ebcdic ascii-length-prefix", 12},
      {"iso87-ebcdic de55-longer-than-message", 12},
      {"iso87-ebcdic trailing-bytes", 12 + 8 + 6 + 3},
      {"iso93-ascii de12-in-1987-width", 20 + 6},
      {"iso93-ascii action-code-two-digits", 20 + 6},
      {"iso93-ascii de56-36-digits", 20},
  };
  const auto samples = read_samples("malformed.jsonl");
  ASSERT_EQ(samples.size(), offsets.size());
  for (const Sample& sample : samples) {
    const std::string name = sample.dialect + " " + sample.name;
    const Fault found = decode_fault(builtin(sample.dialect), sample.wire);
    EXPECT_EQ(found.field_name(), sample.faulty_field) << name;
    EXPECT_EQ(name_of(found.kind), sample.fault_kind) << name;
    EXPECT_EQ(found.offset, offsets.at(name)) << name;
  }
}

TEST(BuiltinDialects, HaveExactlyTheFieldsOfTheTable) {
  const std::map<char, FieldType> types = {{'n', FieldType::numeric},
                                           {'z', FieldType::track},
                                           {'t', FieldType::text},
                                           {'x', FieldType::signed_amount},
                                           {'b', FieldType::binary}};
  std::ifstream table(HOLDFAST_SOURCE_DIR "/tests/iso8583/data/fields.tsv");
  std::map<std::string, FieldSet> listed;
  std::string dialect;
  int field = 0;
  char type = 0;
  int prefix_digits = 0;
  std::uint32_t length = 0;
  while (table >> dialect >> field >> type >> prefix_digits >> length) {
    SCOPED_TRACE(dialect + " " + std::to_string(field));
    listed[dialect].insert(field);
    const FieldSpec* spec = builtin(dialect).find(field);
    ASSERT_NE(spec, nullptr);
    EXPECT_EQ(spec->format.type, types.at(type));
    EXPECT_EQ(spec->format.prefix_digits, prefix_digits);
    EXPECT_EQ(spec->format.length, length);
    EXPECT_NE(spec->name, "");
  }
  ASSERT_EQ(listed.size(), builtin_dialect_names().size());
  for (const auto& [name, fields] : listed) {
    EXPECT_EQ(builtin(name).edition, name == "iso93-ascii" ? Edition::iso1993 : Edition::iso1987);
    for (field = 0; field <= 129; ++field) {
      EXPECT_EQ(builtin(name).find(field) != nullptr, fields.contains(field)) << name << field;
    }
  }
}

}  // namespace
}  // namespace iso8583
