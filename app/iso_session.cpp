#include "app/iso_session.hpp"

#include <fmt/core.h>

#include <fstream>

#include "app/line_reader.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "iso8583/codec.hpp"

namespace app {
namespace {

using iso8583::FrameHeader;
using iso8583::Framing;

base::Result<std::optional<Framing>> framing_of(const IsoOptions& options) {
  if (options.framing.empty() && options.tpdu.empty()) return std::nullopt;
  auto framing = iso8583::parse_framing(options.framing);
  if (!framing) return base::fail(framing.error().code, "--framing", framing.error().message);
  if (options.tpdu.empty()) return *framing;

  if (framing->header != FrameHeader::none && framing->header != FrameHeader::tpdu) {
    return base::fail(base::ErrorCode::conflict, "--tpdu", "the framing has another header");
  }
  const auto with_tpdu = iso8583::parse_framing("binary2+tpdu=" + options.tpdu);
  if (!with_tpdu) return base::fail(with_tpdu.error().code, "--tpdu", with_tpdu.error().message);
  framing->header = FrameHeader::tpdu;
  framing->header_bytes = with_tpdu->header_bytes;
  return *framing;
}

tl::unexpected<LineError> bad_frame(std::size_t offset, std::string_view cause) {
  return tl::unexpected(LineError{"frame", offset, "bad-frame", std::string(cause)});
}

}  // namespace

IsoSession::IsoSession(const IsoOptions& options, const Streams& streams, iso8583::Dialect dialect,
                       std::optional<Framing> framing)
    : options_(options),
      streams_(streams),
      dialect_(std::move(dialect)),
      framing_(std::move(framing)) {}

base::Result<IsoSession, ExitStatus> IsoSession::open(const IsoOptions& options,
                                                      const Streams& streams) {
  auto framing = framing_of(options);
  if (!framing) return tl::unexpected(report(streams, framing.error(), ExitStatus::wrong_usage));
  auto dialect = iso8583::load_dialect(options.dialect);
  if (!dialect) return tl::unexpected(report(streams, dialect.error()));
  return IsoSession(options, streams, std::move(*dialect), std::move(*framing));
}

ExitStatus IsoSession::for_each_line(
    const std::function<base::Result<>(std::string_view)>& handle) {
  std::ifstream file;
  if (!options_.file.empty() && options_.file != "-") {
    file.open(options_.file, std::ios::binary);
    if (!file) return report(streams_, base::file_error(options_.file, "open").value());
  }
  LineReader reader(file.is_open() ? file : streams_.in);
  while (streams_.out) {
    const auto more = reader.next();
    if (!more) return report(streams_, more.error());
    if (!*more) break;
    line_number_ = reader.number();
    if (reader.too_long()) {
      refuse({"input", max_line_bytes, "bad-input",
              fmt::format("the line is longer than {} bytes", max_line_bytes)});
    } else if (const auto handled = handle(reader.line()); !handled) {
      return report(streams_, {.field = fmt::format("line {}", line_number_),
                               .message = handled.error().text()});
    }
  }
  return status_;
}

const iso8583::Message* IsoSession::show(std::string_view bytes) {
  const auto decoded = iso8583::decode(dialect_, bytes, message_);
  const auto masking = options_.reveal ? iso8583::Masking::revealed : iso8583::Masking::masked;
  // A misread message can have a secret in any field, so its first fields are not shown masked.
  if (!options_.json && (decoded || (options_.reveal && !message_.mti().empty()))) {
    if (std::exchange(shown_any_, true)) streams_.out << '\n';
    streams_.out << format_table(describe(dialect_, message_, masking));
  }
  if (!decoded) {
    refuse(LineError::of(decoded.error()));
    return nullptr;
  }
  if (options_.json) streams_.out << message_to_json(dialect_, message_, masking) << '\n';
  return &message_;
}

void IsoSession::refuse(const LineError& error) {
  status_ = ExitStatus::failed;
  if (options_.json) {
    streams_.out << error.json() << '\n';
  } else {
    report(streams_, {.field = fmt::format("line {}", line_number_), .message = error.message});
  }
}

LineResult<std::string> IsoSession::encode_json(std::string_view line) const {
  const auto message = message_from_json(dialect_, line);
  if (!message) return base::fail(message);
  std::string bytes;
  const auto encoded = iso8583::encode(dialect_, *message, bytes);
  if (!encoded) return tl::unexpected(LineError::of(encoded.error()));
  return bytes;
}

LineResult<std::string> IsoSession::add_frame(std::string_view message) const {
  if (!framing_) return std::string(message);
  std::string bytes;
  const std::size_t start = begin_frame(*framing_, bytes);
  bytes += message;
  if (!finish_frame(*framing_, bytes, start)) {
    return bad_frame(0, describe(iso8583::FrameError::too_large));
  }
  return bytes;
}

LineResult<std::string> IsoSession::remove_frame(std::string_view bytes) const {
  if (!framing_) return std::string(bytes);
  const auto frame = first_frame(*framing_, bytes, iso8583::max_message_bytes);
  if (!frame) return bad_frame(0, describe(frame.error()));
  if (frame->size != bytes.size()) return bad_frame(frame->size, "bytes follow the frame");
  return std::string(frame->body);
}

}  // namespace app
