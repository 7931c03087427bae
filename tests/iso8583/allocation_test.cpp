#include <gtest/gtest.h>

#include <cstdlib>
#include <new>

#include "iso8583/field_path.hpp"
#include "iso8583/frame.hpp"
#include "tests/iso8583/support.hpp"

namespace {

thread_local std::size_t allocations = 0;

void* counted(std::size_t size) noexcept {
  ++allocations;
  return std::malloc(size == 0 ? 1 : size);
}

void* counted_or_thrown(std::size_t size) {
  if (void* const memory = counted(size)) return memory;
  throw std::bad_alloc();
}

}  // namespace

// Every form is replaced, since a sanitizer's own would neither be counted nor match `free`.
void* operator new(std::size_t size) { return counted_or_thrown(size); }
void* operator new[](std::size_t size) { return counted_or_thrown(size); }
void* operator new(std::size_t size, const std::nothrow_t&) noexcept { return counted(size); }
void* operator new[](std::size_t size, const std::nothrow_t&) noexcept { return counted(size); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete[](void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete[](void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete(void* memory, const std::nothrow_t&) noexcept { std::free(memory); }
void operator delete[](void* memory, const std::nothrow_t&) noexcept { std::free(memory); }

namespace iso8583 {
namespace {

template <class Work>
std::size_t allocations_of(Work work) {
  const std::size_t before = allocations;
  work();
  return allocations - before;
}

TEST(Allocation, TheCounterSeesAMessageBeingMade) {
  EXPECT_EQ(allocations_of([] { const Message message; }), 1U);
}

TEST(Allocation, NoneToDecodeTheChipAndPinPurchase) {
  for (const std::string_view name : builtin_dialect_names()) {
    const Sample sample = vector_named(name, "chip-pin-purchase");
    const Dialect& dialect = builtin(sample.dialect);
    const std::string cut = sample.wire.substr(0, 100);
    Message message;
    const auto decode_both = [&] {
      EXPECT_FALSE(decode(dialect, cut, message));
      EXPECT_TRUE(decode(dialect, sample.wire, message));
    };
    EXPECT_EQ(allocations_of(decode_both), 0U) << name;
    EXPECT_EQ(fields_of(message), sample.fields);
  }
}

TEST(Allocation, NoneToFindATagAndFrameAReply) {
  const Dialect& dialect = builtin("iso87-binary");
  const Message request = decoded(dialect, vector_named("iso87-binary", "chip-pin-purchase").wire);
  const FieldPath counter = FieldPath::parse("55.9F36", dialect).value();
  const Framing framing = parse_framing("binary2+tpdu").value();
  const std::string expected_counter = bytes("002A");
  Message reply;
  std::string out;
  out.reserve(1024);
  const auto answer = [&] {
    Scratch scratch;
    EXPECT_TRUE(check_subfields(dialect, request, 55));
    EXPECT_TRUE(counter.find(request, scratch) == expected_counter);
    reply.set_mti("0110");
    reply.copy_fields(request, {2, 3, 4, 7, 11, 41});
    reply.set(39, "00");
    const std::size_t start = begin_frame(framing, out);
    EXPECT_TRUE(encode(dialect, reply, out));
    EXPECT_TRUE(finish_frame(framing, out, start));
    EXPECT_TRUE(first_frame(framing, out, max_message_bytes));
  };
  EXPECT_EQ(allocations_of(answer), 0U);
}

}  // namespace
}  // namespace iso8583
