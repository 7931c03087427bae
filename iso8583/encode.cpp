#include <array>

#include "iso8583/codec.hpp"
#include "iso8583/wire.hpp"

namespace iso8583 {
namespace {

/// Holds a typical reply, so that the output is enlarged once.
constexpr std::size_t growth_bytes = 256;

/// Writes behind the end of a string, and takes it all back unless it reaches the last field.
class Encoder {
 public:
  Encoder(const Dialect& dialect, std::string& out)
      : dialect_(dialect), out_(out), start_(out.size()), at_(start_) {}

  [[gnu::always_inline]] Parsed<> write_message(const Message& message) {
    if (!write(dialect_.mti, message.mti())) return undo(Fault::mti);
    if (!write_bitmaps(message.fields())) return undo(Fault::bitmap);
    for (const int field : message.fields()) {
      const Format& format = dialect_.fields[static_cast<std::size_t>(field)].format;
      if (!write(format, message.get(field))) return undo(field);
    }
    out_.erase(at_);
    return {};
  }

 private:
  bool refuse(FaultKind kind) {
    kind_ = kind;
    return false;
  }

  Parsed<> undo(int field) {
    out_.erase(start_);
    return fault(kind_, field, at_ - start_);
  }

  [[gnu::always_inline]] bool write_bitmaps(FieldSet fields) {
    const bool secondary = fields.secondary() != 0 || dialect_.always_secondary_bitmap;
    if (secondary) fields.insert(1);
    return write_bitmap(fields.primary()) && (!secondary || write_bitmap(fields.secondary()));
  }

  [[gnu::always_inline]] bool write_bitmap(std::uint64_t bits) {
    std::array<char, sizeof bits> bytes{};
    wire::write_big_endian(bits, bytes.size(), bytes.data());
    return write(dialect_.bitmap, {bytes.data(), bytes.size()});
  }

  [[gnu::always_inline]] bool write(const Format& format, std::string_view value) {
    if (format.length == 0) return refuse(FaultKind::undefined_field);
    if (value.size() > format.length) return refuse(FaultKind::over_length);
    const std::size_t length = format.prefix_digits == 0 ? format.length : value.size();
    const std::size_t prefix = wire::length_size(format.prefix_encoding, format.prefix_digits);
    const std::size_t size = prefix + wire::body_size(format, length);
    if (at_ - start_ + size > max_message_bytes) return refuse(FaultKind::over_length);
    // Padding works in the bytes that follow the field.
    const std::size_t room = size + length;
    if (out_.size() - at_ < room) out_.resize(at_ + std::max(room, growth_bytes));

    char* const to = out_.data() + at_;
    if (prefix != 0) {
      wire::write_length(format.prefix_encoding, wire::prefix_count(format, length), prefix, to);
    }
    if (value.size() < length) {
      if (format.pad_side == Side::none) return refuse(FaultKind::under_length);
      if (!wire::pad_and_pack(format, value, to)) return refuse(FaultKind::bad_character);
    } else if (wire::is_verbatim(format, value)) {
      std::copy(value.begin(), value.end(), to + prefix);
    } else if (!wire::pack(format, value, to + prefix)) {
      return refuse(FaultKind::bad_character);
    }
    at_ += size;
    return true;
  }

  const Dialect& dialect_;
  std::string& out_;
  std::size_t start_;
  std::size_t at_;
  FaultKind kind_ = FaultKind::over_length;
};

}  // namespace

[[gnu::flatten]] Parsed<> encode(const Dialect& dialect, const Message& message, std::string& out) {
  return Encoder(dialect, out).write_message(message);
}

}  // namespace iso8583
