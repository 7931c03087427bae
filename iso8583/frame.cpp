#include "iso8583/frame.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "iso8583/wire.hpp"

namespace iso8583 {
namespace {

constexpr std::size_t length_digits = 4;
constexpr std::string_view default_tpdu = "6000000000";
constexpr std::size_t tpdu_bytes = 5;

Encoding encoding_of(FrameLength length) {
  if (length == FrameLength::binary2) return Encoding::binary;
  return length == FrameLength::bcd2 ? Encoding::bcd : Encoding::ascii;
}

std::size_t size_of(FrameLength length) {
  return wire::length_size(encoding_of(length), length_digits);
}

tl::unexpected<base::Error> bad_framing(std::string cause) {
  return base::fail(base::ErrorCode::invalid_value, "", std::move(cause));
}

/// Removes and returns what comes before the first `separator`, in lower case.
std::string take_word(std::string_view& text, char separator) {
  const std::size_t end = text.find(separator);
  std::string word = base::to_lower(base::trim(text.substr(0, end)));
  text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
  return word;
}

base::Result<Framing> with_header(Framing framing, std::string_view text) {
  const std::string name = take_word(text, '=');
  if (name == "tpdu") {
    framing.header = FrameHeader::tpdu;
    framing.header_bytes = base::from_hex(text.empty() ? default_tpdu : text).value_or("");
    if (framing.header_bytes.size() != tpdu_bytes) {
      return bad_framing("a TPDU is 10 hex digits, such as 6000010002");
    }
  } else if (name == "hex" || name == "text") {
    framing.header = FrameHeader::fixed;
    framing.header_bytes = name == "hex" ? base::from_hex(text).value_or("") : std::string(text);
  } else if (name == "echo") {
    framing.header = FrameHeader::echo;
    const std::uint64_t size = base::parse_digits(text).value_or(0);
    framing.header_bytes.assign(size <= max_frame_header_bytes ? size : 0, '\0');
  } else {
    return bad_framing(
        "after the length may come +inclusive, then one of +tpdu, +tpdu=HEX, +hex=HEX, "
        "+text=TEXT and +echo=SIZE");
  }
  if (framing.header_bytes.empty() || framing.header_bytes.size() > max_frame_header_bytes) {
    return bad_framing(
        fmt::format("+{}= must give a header of 1 to {} bytes", name, max_frame_header_bytes));
  }
  return framing;
}

}  // namespace

base::Result<Framing> parse_framing(std::string_view text) {
  Framing framing;
  const std::string length = take_word(text, '+');
  if (length == "bcd2") {
    framing.length = FrameLength::bcd2;
  } else if (length == "ascii4") {
    framing.length = FrameLength::ascii4;
  } else if (length != "binary2") {
    return bad_framing("a framing starts with binary2, bcd2 or ascii4");
  }
  if (std::string_view rest = text; take_word(rest, '+') == "inclusive") {
    framing.counts_itself = true;
    text = rest;
  }
  if (text.empty()) return framing;
  return with_header(std::move(framing), text);
}

std::string_view describe(FrameError error) {
  switch (error) {
    case FrameError::incomplete: return "the frame is incomplete";
    case FrameError::bad_length: return "the frame does not start with a valid length";
    case FrameError::too_large: return "the frame is longer than allowed";
    case FrameError::bad_header: return "the frame does not have the expected header";
  }
  return {};
}

base::Result<Frame, FrameError> first_frame(const Framing& framing, std::string_view input,
                                            std::size_t max_body_bytes) {
  const std::size_t prefix = size_of(framing.length);
  if (input.size() < prefix) return tl::unexpected(FrameError::incomplete);
  const auto length = wire::read_length(encoding_of(framing.length), input.substr(0, prefix));
  if (!length) return tl::unexpected(FrameError::bad_length);
  const std::size_t own = framing.counts_itself ? prefix : 0;
  if (*length == 0 || *length == own) return Frame{.size = prefix, .keep_alive = true};

  const std::size_t header = framing.header_bytes.size();
  if (*length < own + header) return tl::unexpected(FrameError::bad_length);
  const std::size_t body = *length - own - header;
  if (body > max_body_bytes) return tl::unexpected(FrameError::too_large);
  if (input.size() < prefix + header + body) return tl::unexpected(FrameError::incomplete);
  const Frame frame{.header = input.substr(prefix, header),
                    .body = input.substr(prefix + header, body),
                    .size = prefix + header + body};
  if (framing.header == FrameHeader::fixed && frame.header != framing.header_bytes) {
    return tl::unexpected(FrameError::bad_header);
  }
  return frame;
}

std::size_t begin_frame(const Framing& framing, std::string& out, std::string_view request_header) {
  const std::size_t start = out.size();
  out.append(size_of(framing.length), '\0');
  if (framing.header == FrameHeader::none) return start;
  const bool is_reply = request_header.size() == framing.header_bytes.size();
  if (is_reply && framing.header == FrameHeader::tpdu) {
    out.append(request_header, 0, 1).append(request_header, 3, 2).append(request_header, 1, 2);
  } else if (is_reply && framing.header == FrameHeader::echo) {
    out += request_header;
  } else {
    out += framing.header_bytes;
  }
  return start;
}

bool finish_frame(const Framing& framing, std::string& out, std::size_t start) {
  const Encoding encoding = encoding_of(framing.length);
  const std::size_t prefix = size_of(framing.length);
  const std::size_t length = out.size() - start - (framing.counts_itself ? 0 : prefix);
  if (length > wire::max_length(encoding, length_digits)) {
    out.erase(start);
    return false;
  }
  wire::write_length(encoding, length, prefix, &out[start]);
  return true;
}

}  // namespace iso8583
