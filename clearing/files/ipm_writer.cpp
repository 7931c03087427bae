#include "clearing/files/ipm_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/invariant.hpp"
#include "base/text.hpp"
#include "clearing/files/ipm_layout.hpp"
#include "iso8583/codec.hpp"

namespace clearing {
namespace {

constexpr std::size_t container_bytes = 999;
/// Field 71 has eight digits, and the trailer needs the last number.
constexpr std::uint64_t max_ipm_messages = 99'999'999;

tl::unexpected<base::Error> unwritable(std::string field, std::string_view cause) {
  return base::fail(base::ErrorCode::invalid_value, std::move(field), std::string(cause));
}

/// A character that Latin-1 lacks becomes a question mark.
std::string as_latin1(std::string_view text) {
  if (!base::is_utf8(text)) return std::string(text);
  std::string latin1;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    if (byte < 0x80) {
      latin1 += text[at];
    } else if (byte == 0xC2 || byte == 0xC3) {
      latin1 += static_cast<char>(byte << 6 | (text[++at] & 0x3F));
    } else if (byte > 0xC3) {
      latin1 += '?';
    }
  }
  return latin1;
}

/// Fills the containers in turn, and splits no PDS between two.
base::Result<> pack_pds(const std::map<int, std::string>& pds, iso8583::Message& message) {
  const int* container = std::begin(files::pds_containers);
  std::string packed;
  for (const auto& [tag, text] : pds) {
    const std::string value = as_latin1(text);
    const std::string entry = fmt::format("{:04}{:03}{}", tag, value.size(), value);
    if (packed.size() + entry.size() > container_bytes) {
      packed.clear();
      ++container;
    }
    if (tag < 0 || tag > 9999 || entry.size() > container_bytes ||
        container == std::end(files::pds_containers)) {
      return unwritable(fmt::format("PDS {:04}", tag), "it does not fit in the record");
    }
    message.set(*container, packed += entry);
  }
  return {};
}

base::Result<> fill_message(const IpmMessage& from, iso8583::Message& message) {
  message.set_mti(from.mti);
  for (const auto& [field, value] : from.fields) {
    if (field < iso8583::first_field || field > iso8583::last_field || field == 71 ||
        std::ranges::count(files::pds_containers, field) != 0) {
      return unwritable(fmt::format("field {}", field), "it cannot be given");
    }
    message.set(field, field == files::chip_field ? value : as_latin1(value));
  }
  return pack_pds(from.pds, message);
}

}  // namespace

std::string IpmFileId::text() const {
  return fmt::format("{:03}{:.6}{:011}{:05}", type, base::format_stamp(date), processor, sequence);
}

IpmWriter::IpmWriter(TextEncoding encoding, Framing framing)
    : encoding_(encoding), framing_(framing) {
  base::invariant(framing < Framing::ctf, "an IPM file has one of IPM's framings");
}

base::Result<> IpmWriter::begin(const IpmFileId& id, bool is_test) {
  base::invariant(file_id_.empty(), "a logical file ends before the next begins");
  std::string text = id.text();
  if (text.size() != 25 || !base::all_digits(text)) {
    return unwritable("PDS 0105", "the type, the processor id or the sequence number is too long");
  }
  file_id_ = std::move(text);
  messages_ = 0;
  checksum_ = 0;
  return append({"1644", {{24, "697"}}, {{105, file_id_}, {122, is_test ? "T" : "P"}}});
}

base::Result<> IpmWriter::add(const IpmMessage& message) {
  base::invariant(!file_id_.empty(), "a message follows a header");
  if (messages_ + 1 == max_ipm_messages) return unwritable("field 71", "the logical file is full");
  return append(message);
}

void IpmWriter::end() {
  base::invariant(!file_id_.empty(), "a trailer follows a header");
  const auto written = append({"1644",
                               {{24, "695"}},
                               {{105, std::exchange(file_id_, {})},
                                {301, fmt::format("{:016}", checksum_)},
                                {306, fmt::format("{:08}", messages_ + 1)}}});
  base::invariant(written.has_value(), "a trailer always fits");
}

base::Result<> IpmWriter::append(const IpmMessage& message) {
  iso8583::Message filled;
  if (auto done = fill_message(message, filled); !done) return done;
  filled.set_number(71, messages_ + 1);
  std::string record;
  if (const auto done = encode(files::ipm_writing_dialect(encoding_), filled, record); !done) {
    return unwritable("field " + done.error().field_name(), done.error().cause());
  }
  const bool is_rdw = files::is_rdw(framing_);
  const std::size_t length = record.size() + (is_rdw ? files::length_word_bytes : 0);
  std::string word(files::length_word_bytes, '\0');
  word[is_rdw ? 0 : 2] = static_cast<char>(length >> 8U);
  word[is_rdw ? 1 : 3] = static_cast<char>(length);
  write(word + record);
  ++messages_;
  checksum_ = (checksum_ + base::parse_digits(filled.get(4)).value_or(0)) % files::checksum_modulus;
  return {};
}

void IpmWriter::write(std::string_view bytes) {
  if (!files::is_blocked(framing_)) {
    bytes_ += bytes;
    return;
  }
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, files::block_payload_bytes - in_block_);
    bytes.remove_prefix(piece.size());
    bytes_ += piece;
    in_block_ = (in_block_ + piece.size()) % files::block_payload_bytes;
    if (in_block_ == 0) bytes_.append(2, files::block_filler);
  }
}

std::string IpmWriter::take() { return std::exchange(bytes_, {}); }

std::string IpmWriter::finish() {
  base::invariant(file_id_.empty(), "the last logical file has its trailer");
  if (!files::is_rdw(framing_)) write(std::string(files::length_word_bytes, '\0'));
  if (in_block_ != 0) {
    write(std::string(files::block_payload_bytes - in_block_, files::block_filler));
  }
  return take();
}

}  // namespace clearing
