// The first byte picks the dialect, and the rest is a message.
#include <vector>

#include "base/invariant.hpp"
#include "iso8583/codec.hpp"
#include "iso8583/describe.hpp"

namespace {

constexpr std::string_view unusual = R"(
  extends = "iso87-binary"
  prefix_encoding = "binary"
  bitmap_encoding = "ebcdic-hex"
  defaults.variable_n = { prefix_counts = "bytes", nibble_side = "left" }
  defaults.z = { prefix_counts = "bytes" }
  defaults.x = { encoding = "bcd" }
  defaults.b = { encoding = "hex", prefix_counts = "bytes" }
  fields.3 = { encoding = "ebcdic-500", pad = " ", pad_side = "right" })";

std::vector<iso8583::Dialect> load_dialects() {
  std::vector<iso8583::Dialect> dialects;
  for (const std::string_view name : iso8583::builtin_dialect_names()) {
    dialects.push_back(iso8583::load_dialect(name).value());
  }
  dialects.push_back(iso8583::parse_dialect(unusual, "unusual").value());
  return dialects;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto dialects = load_dialects();
  if (size == 0) return 0;
  const iso8583::Dialect& dialect = dialects[data[0] % dialects.size()];
  const std::string_view wire(reinterpret_cast<const char*>(data) + 1, size - 1);

  iso8583::Message message;
  const auto decoded = decode(dialect, wire, message);
  base::invariant(decoded || decoded.error().offset <= wire.size(), "a fault lies in the input");
  base::invariant(message.mti().empty() == describe(dialect, message).empty(), "it can be shown");
  if (message.mti().empty()) return 0;

  std::string again;
  iso8583::Message second;
  base::invariant(encode(dialect, message, again).has_value(), "what was read can be written");
  base::invariant(decode(dialect, again, second) && second == message, "and it reads back");
  return 0;
}
