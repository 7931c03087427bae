#include "iso8583/codec.hpp"
#include "iso8583/wire.hpp"

namespace iso8583 {
namespace {

constexpr int secondary_bitmap_bit = 1;
constexpr int third_bitmap_bit = 65;

}  // namespace

/// Copies the wire bytes into the message once. A value that needs no conversion stays where it is
/// in that copy, and any other is unpacked behind it.
class Decoder {
 public:
  Decoder(const Dialect& dialect, std::string_view input, Message& message)
      : dialect_(dialect), message_(message), input_(input) {
    const std::size_t room = Message::room_per_wire_byte * input.size();
    // The input may be one of the message's own values, so it is read from its new place.
    const auto outgrown = message.capacity_ < room ? message.grow(room) : nullptr;
    std::copy(input.begin(), input.end(), message.bytes_.get());
    input_ = {message.bytes_.get(), input.size()};
    message.used_ = input.size();
  }

  [[gnu::always_inline]] Parsed<> read_message() {
    if (!read(dialect_.mti, message_.mti_)) return fault(kind_, Fault::mti, at_);
    FieldSet fields;
    if (!read_bitmaps(fields)) return fault(kind_, Fault::bitmap, at_);
    const std::size_t data_start = at_;
    for (const int field : fields) {
      if (read_field(field)) [[likely]] {
        continue;
      }
      // A third bitmap would have shifted every field, so it is the likelier cause.
      if (fields.contains(third_bitmap_bit)) {
        return fault(FaultKind::undefined_field, third_bitmap_bit, data_start);
      }
      const auto first = fault(kind_, field, at_);
      salvage(fields, field);
      return first;
    }
    if (at_ != input_.size()) return fault(FaultKind::trailing_bytes, Fault::end, at_);
    return {};
  }

 private:
  bool refuse(FaultKind kind) {
    kind_ = kind;
    return false;
  }

  [[gnu::always_inline]] bool read(const Format& format, Message::Slot& slot) {
    const auto extent = wire::measure(format, {input_.data() + at_, input_.size() - at_});
    if (!extent) return refuse(extent.error());
    std::string_view value = extent->body;
    if (!wire::is_verbatim(format, value)) {
      const auto unpacked =
          wire::unpack(format, wire::Extent(*extent), message_.bytes_.get() + message_.used_);
      if (!unpacked) return refuse(FaultKind::bad_character);
      value = *unpacked;
      message_.used_ += extent->length;
    }
    slot = {static_cast<std::uint32_t>(value.data() - input_.data()),
            static_cast<std::uint32_t>(value.size())};
    at_ += extent->size;
    return true;
  }

  /// A bad character leaves its field's end known, so the fields behind it can still address a
  /// reply.
  [[gnu::noinline]] void salvage(FieldSet fields, int failed) {
    for (const int field : fields) {
      if (field < failed || read_field(field)) continue;
      const Format& format = dialect_.fields[static_cast<std::size_t>(field)].format;
      if (kind_ != FaultKind::bad_character) return;
      const auto extent = wire::measure(format, input_.substr(at_));
      if (!extent) return;
      at_ += extent->size;
    }
  }

  [[gnu::always_inline]] bool read_bitmaps(FieldSet& fields) {
    Message::Slot slot;
    if (!read(dialect_.bitmap, slot)) return false;
    fields = FieldSet::from_bitmaps(wire::read_big_endian(message_.view(slot)), 0);
    if (!fields.contains(secondary_bitmap_bit)) return true;
    if (!read(dialect_.bitmap, slot)) return false;
    fields = FieldSet::from_bitmaps(fields.primary(), wire::read_big_endian(message_.view(slot)));
    fields.erase(secondary_bitmap_bit);
    return true;
  }

  [[gnu::always_inline]] bool read_field(int field) {
    const auto index = static_cast<std::size_t>(field);
    const Format& format = dialect_.fields[index].format;
    if (format.length == 0) return refuse(FaultKind::undefined_field);
    if (!read(format, message_.slots_[index])) return false;
    message_.present_.insert(field);
    return true;
  }

  const Dialect& dialect_;
  Message& message_;
  std::string_view input_;
  std::size_t at_ = 0;
  FaultKind kind_ = FaultKind::truncated;
};

[[gnu::flatten]] Parsed<> decode(const Dialect& dialect, std::string_view bytes, Message& message) {
  message.reset();
  if (bytes.size() > max_message_bytes) {
    return fault(FaultKind::over_length, Fault::end, max_message_bytes);
  }
  return Decoder(dialect, bytes, message).read_message();
}

}  // namespace iso8583
