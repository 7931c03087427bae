#include "iso8583/subfields.hpp"

#include "iso8583/tlv.hpp"
#include "iso8583/wire.hpp"

namespace iso8583 {
namespace {

Parsed<> check_value(const Layout& layout, std::string_view value, std::span<char> scratch) {
  if (layout.kind == LayoutKind::ber_tlv) {
    if (auto checked = check_tlv(value); !checked) return checked;
  }
  for (SubfieldReader reader(layout, value, scratch); !reader.done();) {
    const auto subfield = reader.next();
    if (!subfield) return base::fail(subfield);
    if (subfield->spec == nullptr || !subfield->spec->layout) continue;
    const auto inner = check_value(*subfield->spec->layout, subfield->value, subfield->spare);
    if (!inner) return fault(inner.error().kind, Fault::end, subfield->offset);
  }
  return {};
}

}  // namespace

SubfieldReader::SubfieldReader(const Layout& layout, std::string_view value,
                               std::span<char> scratch)
    : layout_(layout), size_(value.size()), rest_(value), scratch_(scratch) {
  if (layout.kind == LayoutKind::tlv) rest_.remove_prefix(std::min(layout.skip, size_));
  if (layout.kind == LayoutKind::bitmap && !value.empty()) read_bitmap();
}

void SubfieldReader::read_bitmap() {
  std::array<char, sizeof(std::uint64_t)> bits{};
  const auto extent = wire::measure(layout_.bitmap, rest_);
  if (!extent) {
    bad_bitmap_ = extent.error();
  } else if (!wire::unpack(layout_.bitmap, *extent, bits.data())) {
    bad_bitmap_ = FaultKind::bad_character;
  } else {
    announced_ = FieldSet::from_bitmaps(wire::read_big_endian({bits.data(), bits.size()}), 0);
    rest_.remove_prefix(extent->size);
  }
}

bool SubfieldReader::done() const {
  if (layout_.kind == LayoutKind::ber_tlv) return TlvReader(rest_).done();
  return rest_.empty() && announced_.empty();
}

Parsed<Subfield> SubfieldReader::next() {
  const std::size_t offset = size_ - rest_.size();
  Step subfield = read_next();
  if (!subfield) {
    rest_ = {};
    announced_ = {};
    return fault(subfield.error(), Fault::end, offset);
  }
  subfield->offset = offset;
  return *subfield;
}

SubfieldReader::Step SubfieldReader::read_next() {
  if (layout_.kind == LayoutKind::tlv) return read_text_element();
  if (layout_.kind == LayoutKind::ber_tlv) return read_ber_element();
  if (layout_.kind == LayoutKind::positions) {
    const FieldSpec* spec = layout_.find(++position_);
    if (spec == nullptr) return tl::unexpected(FaultKind::trailing_bytes);
    return read_formatted(position_, *spec);
  }
  if (announced_.empty()) return tl::unexpected(bad_bitmap_.value_or(FaultKind::trailing_bytes));
  const int bit = *announced_.begin();
  announced_.erase(bit);
  const auto key = static_cast<std::uint32_t>(bit);
  const FieldSpec* spec = layout_.find(key);
  if (spec == nullptr) return tl::unexpected(FaultKind::undefined_field);
  return read_formatted(key, *spec);
}

SubfieldReader::Step SubfieldReader::read_formatted(std::uint32_t key, const FieldSpec& spec) {
  const auto extent = wire::measure(spec.format, rest_);
  if (!extent) return base::fail(extent);
  rest_.remove_prefix(extent->size);
  if (wire::is_verbatim(spec.format, extent->body)) {
    return Subfield{.key = key, .spec = &spec, .value = extent->body, .spare = scratch_};
  }
  if (extent->length > scratch_.size()) return tl::unexpected(FaultKind::over_length);
  const auto value = wire::unpack(spec.format, *extent, scratch_.data());
  if (!value) return tl::unexpected(FaultKind::bad_character);
  return Subfield{
      .key = key, .spec = &spec, .value = *value, .spare = scratch_.subspan(extent->length)};
}

SubfieldReader::Step SubfieldReader::read_text_element() {
  const std::size_t head = layout_.tag_size + layout_.length_size;
  if (rest_.size() < head) return tl::unexpected(FaultKind::truncated);
  const auto length = base::parse_digits(rest_.substr(layout_.tag_size, layout_.length_size));
  if (!length) return tl::unexpected(FaultKind::bad_length_prefix);
  if (*length > rest_.size() - head) return tl::unexpected(FaultKind::truncated);
  const auto key =
      static_cast<std::uint32_t>(wire::read_big_endian(rest_.substr(0, layout_.tag_size)));
  const std::string_view value = rest_.substr(head, *length);
  rest_.remove_prefix(head + *length);
  return Subfield{.key = key, .spec = layout_.find(key), .value = value, .spare = scratch_};
}

SubfieldReader::Step SubfieldReader::read_ber_element() {
  const auto element = TlvReader(rest_).next();
  if (!element) return tl::unexpected(element.error().kind);
  const auto [tag, value] = *element;
  rest_.remove_prefix(static_cast<std::size_t>(value.data() - rest_.data()) + value.size());
  return Subfield{.key = tag, .spec = layout_.find(tag), .value = value, .spare = scratch_};
}

Parsed<> check_subfields(const Dialect& dialect, const Message& message, int field) {
  const FieldSpec* spec = dialect.find(field);
  if (spec == nullptr || !spec->layout) return {};
  Scratch scratch;
  const auto checked = check_value(*spec->layout, message.get(field), scratch);
  if (!checked) return fault(checked.error().kind, field, checked.error().offset);
  return {};
}

}  // namespace iso8583
