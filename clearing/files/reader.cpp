#include "clearing/files/reader.hpp"

#include <fmt/core.h>

#include "base/csv_text.hpp"
#include "clearing/files/parser.hpp"
#include "clearing/files/values.hpp"

namespace clearing {
namespace {

/// Fewer bytes may show the wrong form, and are too few for a whole file with a card number.
std::size_t least_telling_bytes(Format format) {
  constexpr std::size_t four_records = 672;
  constexpr std::size_t shortest_card_number = 12;
  return format == Format::base2 ? four_records : shortest_card_number;
}

/// The format that the options name or imply.
base::Result<Format> stated_format(const ReadOptions& options) {
  if (options.framing == Framing::detect) return options.format;
  const Format implied = options.framing >= Framing::ctf ? Format::base2 : Format::ipm;
  if (options.format == Format::detect || options.format == implied) return implied;
  return base::fail(
      base::ErrorCode::invalid_value, "framing",
      fmt::format("{} is not a framing of {}", name_of(options.framing), name_of(options.format)));
}

/// Workbooks and archives are left to the CSV reader, which names them.
bool is_binary(std::string_view head) {
  const auto text =
      base::decode_text(head.substr(0, std::min<std::size_t>(head.size(), 512) & ~3U));
  if (!text)
    return text.error().line == 1 && text.error().cause.starts_with(base::binary_file_cause);
  return std::ranges::any_of(text->utf8, [](char c) { return c > 0 && c < '\t'; });
}

/// Four bytes are too few to show a card number, however it is packed.
base::Error foreign_file(std::string_view head) {
  std::string start;
  for (const char c : head.substr(0, 4)) {
    start += fmt::format(" {:02X}", static_cast<unsigned char>(c));
  }
  return files::error_at(
      1, 0, "",
      fmt::format("this is not an IPM, BASE II or CSV file: it starts with the bytes{}", start));
}

}  // namespace

struct FileReader::State {
  ReadOptions options;
  FileSink& sink;
  std::string head;
  Detected detected;
  std::unique_ptr<files::Parser> parser;
  base::Result<> outcome;

  base::Result<> choose_parser() {
    const auto format = stated_format(options);
    if (!format) return base::fail(format);
    options.format = *format;
    if (head.starts_with("\x1F\x8B")) {
      return base::fail(base::ErrorCode::invalid_format, "",
                        "the file is compressed with gzip; unpack it");
    }
    if (auto ipm = files::detect_ipm(head, options)) {
      detected = *std::move(ipm);
      parser = files::make_ipm_parser(detected, sink);
    } else if (auto base2 = files::detect_base2(head, options)) {
      detected = *std::move(base2);
      parser = files::make_base2_parser(detected, options.counting, sink);
    } else if (options.format == Format::detect && is_binary(head)) {
      return tl::unexpected(foreign_file(head));
    } else {
      auto csv = files::make_csv_parser(options, sink);
      if (!csv) return base::fail(csv);
      detected = {.format = Format::csv, .description = "CSV"};
      parser = *std::move(csv);
    }
    return {};
  }

  base::Result<> start() {
    if (head.empty()) return base::fail(base::ErrorCode::invalid_format, "", "the file is empty");
    return choose_parser().and_then([&] { return parser->feed(std::exchange(head, {})); });
  }
};

FileReader::FileReader(ReadOptions options, FileSink& sink)
    : state_(new State{.options = std::move(options), .sink = sink}) {}

FileReader::~FileReader() = default;

base::Result<> FileReader::feed(std::string_view bytes) {
  State& state = *state_;
  while (state.outcome && !bytes.empty()) {
    const std::string_view piece = bytes.substr(0, files::head_bytes - state.head.size());
    bytes.remove_prefix(piece.size());
    if (state.parser) {
      state.outcome = state.parser->feed(piece);
    } else if (state.head.append(piece).size() == files::head_bytes) {
      state.outcome = state.start();
    }
  }
  return state.outcome;
}

base::Result<> FileReader::finish() {
  State& state = *state_;
  if (!state.outcome) return state.outcome;
  const std::size_t size = state.parser ? SIZE_MAX : state.head.size();
  if (!state.parser) state.outcome = state.start();
  if (state.outcome) state.outcome = state.parser->finish();
  if (!state.outcome && size < least_telling_bytes(state.detected.format)) {
    state.outcome = files::as_cut_short(state.outcome.error());
  }
  return state.outcome;
}

const Detected& FileReader::detected() const { return state_->detected; }

}  // namespace clearing
