// The input is tried as BER-TLV, as the value of a field of each layout, and as a path.
#include "base/invariant.hpp"
#include "base/text.hpp"
#include "iso8583/describe.hpp"
#include "iso8583/field_path.hpp"
#include "iso8583/tlv.hpp"

namespace {

constexpr std::string_view layouts = R"(
  extends = "iso87-binary"
  [fields]
  48 = { layout = "tlv", skip = 1, subfields.42 = { layout = "tlv" } }
  60 = { layout = "positions", subfields = { 1 = "n2", 2 = "LL z9", 3 = "LL b9" } }
  [fields.62]
  format = "LLL b999"
  layout = "bitmap"
  bitmap_bytes = 1
  subfields.1 = { format = "LL t99", encoding = "ebcdic-037", layout = "tlv" }
  subfields.2 = "n15"
  subfields.3 = { format = "LL b99", layout = "ber-tlv" })";

void check_tlv_round_trip(std::string_view input) {
  if (!iso8583::check_tlv(input)) return;
  for (iso8583::TlvReader reader(input); !reader.done();) {
    const iso8583::Tlv element = reader.next().value();
    std::string written;
    iso8583::append_tlv(written, element.tag, element.value);
    base::invariant(iso8583::find_tag(written, element.tag) == element.value, "a tag reads back");
    base::invariant(iso8583::parse_tag(iso8583::format_tag(element.tag)) == element.tag,
                    "its name reads back");
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const iso8583::Dialect dialect = iso8583::parse_dialect(layouts, "layouts").value();
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  check_tlv_round_trip(input);

  iso8583::Message message;
  for (const int field : {48, 55, 60, 62}) {
    message.set(field, input);
    const auto checked = check_subfields(dialect, message, field);
    base::invariant(checked || checked.error().offset <= size, "a fault lies in the value");
  }
  iso8583::Scratch scratch;
  for (const iso8583::DisplayRow& row : describe(dialect, message)) {
    base::invariant(base::printable(row.value) == row.value, "a row is printable");
    // A repeated template or tag can hide the one that the row came from.
    const auto path = iso8583::FieldPath::parse(row.path, dialect);
    base::invariant(!path || row.depth > 1 || path->field() == 55 || path->find(message, scratch),
                    "what is shown can be found");
  }
  if (const auto path = iso8583::FieldPath::parse(input, dialect)) {
    base::invariant(dialect.find(path->field()) != nullptr, "a path starts at a defined field");
  }
  return 0;
}
