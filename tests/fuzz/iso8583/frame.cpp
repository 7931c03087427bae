// The first line names the framing, and the rest is a stream.
#include "iso8583/frame.hpp"

#include "base/invariant.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::size_t limit = 1'000;
  std::string_view stream(reinterpret_cast<const char*>(data), size);
  const std::size_t line_end = stream.find('\n');
  const auto framing = iso8583::parse_framing(stream.substr(0, line_end));
  if (!framing || line_end == std::string_view::npos) return 0;
  stream.remove_prefix(line_end + 1);

  while (const auto frame = first_frame(*framing, stream, limit)) {
    const auto shorter = first_frame(*framing, stream.substr(0, frame->size - 1), limit);
    base::invariant(!shorter && shorter.error() == iso8583::FrameError::incomplete,
                    "a frame needs its last byte");
    stream.remove_prefix(frame->size);
    if (frame->keep_alive) continue;

    std::string reply;
    const std::size_t start = begin_frame(*framing, reply, frame->header);
    reply += frame->body;
    base::invariant(finish_frame(*framing, reply, start), "a reply of the same size fits");
    const auto read = first_frame(*framing, reply, limit);
    base::invariant(read && read->body == frame->body && read->size == frame->size,
                    "a reply reads back");
  }
  return 0;
}
