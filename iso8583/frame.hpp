#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.hpp"

// Nothing here keeps state, so any thread may call it.
namespace iso8583 {

inline constexpr std::size_t max_frame_header_bytes = 64;

enum class FrameLength : std::uint8_t { binary2, bcd2, ascii4 };

enum class FrameHeader : std::uint8_t {
  none,
  tpdu,   ///< An id, a destination and a source. A reply swaps the two addresses.
  fixed,  ///< The same bytes in every frame, both ways.
  echo,   ///< Any bytes of a known size. A reply repeats them.
};

/// How messages are delimited on a stream: a length, then a header, then the message.
struct Framing {
  FrameLength length = FrameLength::binary2;
  bool counts_itself = false;
  FrameHeader header = FrameHeader::none;
  /// The header of a frame that answers nothing. Every header has its size.
  std::string header_bytes;
};

/// Takes `binary2`, `bcd2` or `ascii4`, then optionally `+inclusive`, then optionally one of
/// `+tpdu`, `+tpdu=HEX`, `+hex=HEX`, `+text=TEXT` and `+echo=SIZE`. An error has an empty place.
[[nodiscard]] base::Result<Framing> parse_framing(std::string_view text);

enum class FrameError : std::uint8_t { incomplete, bad_length, too_large, bad_header };

/// The cause, in words.
[[nodiscard]] std::string_view describe(FrameError error);

/// Its views point into the input.
struct Frame {
  std::string_view header;
  std::string_view body;
  std::size_t size = 0;     ///< All the bytes to consume, those of the length included.
  bool keep_alive = false;  ///< It is only a length of zero: skip it.
};

/// Finds the first frame in `input`, without allocating. After `incomplete`, call again with more
/// bytes. After any other error, close the connection: the next boundary cannot be trusted.
/// `bad_length` and `too_large` need only the length bytes.
[[nodiscard]] base::Result<Frame, FrameError> first_frame(const Framing& framing,
                                                          std::string_view input,
                                                          std::size_t max_body_bytes);

/// Appends room for the length, and the header: a reply's, if `request_header` is that of a frame
/// that was read. Append the message next, then pass the result to `finish_frame`.
[[nodiscard]] std::size_t begin_frame(const Framing& framing, std::string& out,
                                      std::string_view request_header = {});

/// Fills in the length. If the frame is too long for it, removes the frame and returns false.
[[nodiscard]] bool finish_frame(const Framing& framing, std::string& out, std::size_t start);

}  // namespace iso8583
