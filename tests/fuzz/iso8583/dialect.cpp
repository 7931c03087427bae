// The input is a dialect file. Any that is accepted must read back what it writes.
#include "base/invariant.hpp"
#include "iso8583/codec.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto dialect = iso8583::parse_dialect({reinterpret_cast<const char*>(data), size}, "f");
  if (!dialect) {
    base::invariant(dialect.error().field.find(':') != std::string::npos, "an error has a line");
    return 0;
  }
  iso8583::Message message;
  iso8583::Message read;
  for (int field = iso8583::first_field; field <= iso8583::last_field; ++field) {
    const iso8583::FieldSpec* const spec = dialect->find(field);
    if (spec == nullptr || spec->format.length > 9'999) continue;
    std::string value(spec->format.length, '1');
    if (spec->format.type == iso8583::FieldType::signed_amount) value.front() = 'C';
    message.reset();
    message.set_mti("0100");
    message.set(field, value);
    std::string wire;
    base::invariant(encode(*dialect, message, wire).has_value(), "a full value can be written");
    base::invariant(decode(*dialect, wire, read) && read == message, "and it reads back");
  }
  return 0;
}
