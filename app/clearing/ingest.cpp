#include "app/clearing/ingest.hpp"

#include <fmt/core.h>

#include <boost/json/serialize.hpp>
#include <fstream>

#include "app/api_client.hpp"
#include "app/clearing/inbox_settings.hpp"
#include "app/clearing/ingest_words.hpp"
#include "app/progress_bar.hpp"
#include "base/file.hpp"

namespace app {
namespace {

base::Result<std::string> ingest_target(const IngestOptions& options) {
  std::string target = fmt::format("/v1/clearing-files?allow_test={}&dry_run={}",
                                   options.allow_test, options.dry_run);
  for (const auto& [name, value] : options.reading) {
    if (value.empty()) continue;
    if (const auto set = clearing::ReadOptions().set(name, value); !set) {
      std::string option = "--" + name;
      std::ranges::replace(option, '_', '-');
      return base::fail(set.error().code, std::move(option), set.error().message);
    }
    target += fmt::format("&{}={}", name, net::percent_encode(value));
  }
  return target;
}

/// Sends a file piece by piece, prints the server's lines, and then says how it ended.
class Ingestion {
 public:
  Ingestion(const IngestOptions& options, const Streams& streams)
      : options_(options), streams_(streams), bar_(streams.err, is_terminal(streams.err)) {}

  ExitStatus run(ApiClient& api, std::string target) {
    if (options_.file != "-") {
      file_.open(options_.file, std::ios::binary);
      if (!file_) return report(streams_, base::file_error(options_.file, "open it").value());
      std::error_code unknown;
      size_ = std::filesystem::file_size(options_.file, unknown);
      if (unknown) size_ = 0;
    }
    const auto streamed =
        api.stream({.path = std::move(target),
                    .content_type = "application/octet-stream",
                    .on_line = [this](std::string_view line) { return take(line); },
                    .read_body = [this](std::span<char> room) { return read(room); }});
    bar_.clear();
    if (!error_ && !streamed) error_ = explained(streamed.error());
    if (error_) return report(streams_, *error_);
    if (options_.dry_run) streams_.err << "This was a dry run: nothing was changed.\n";
    return ExitStatus::done;
  }

 private:
  /// The server takes bytes only as fast as it reads them, so this is its progress too.
  std::optional<std::size_t> read(std::span<char> room) {
    std::istream& in = file_.is_open() ? file_ : streams_.in;
    in.read(room.data(), std::ssize(room));
    if (in.bad()) {
      error_ = base::file_error(options_.file, "read it").value();
      return std::nullopt;
    }
    const auto size = static_cast<std::size_t>(in.gcount());
    sent_ += size;
    bar_.show("Reading", sent_, size_);
    return size;
  }

  bool take(std::string_view text) {
    const auto line = parse_object(text);
    if (!line) error_ = not_json();
    if (!line) return false;
    is_accepted_ = true;
    if (auto error = error_in(*line)) error_ = std::move(error);
    for (const auto& member : *line) {
      if (member.value().is_object()) show(member.key(), member.value().get_object());
    }
    return true;
  }

  void show(std::string_view kind, const boost::json::object& value) {
    if (kind == "progress") {
      const bool paused = text_in(value, "phase") == "paused";
      return bar_.show(paused ? "Paused: the server's disk is full" : "Posting",
                       count_in(value, "done"), count_in(value, "total"));
    }
    bar_.clear();
    if (kind == "gap") (options_.json ? streams_.err : streams_.out) << gap_in_words(value);
    if (kind != "file") return;
    streams_.out << (options_.json ? boost::json::serialize(value) + '\n'
                                   : loaded_file_in_words(value));
  }

  [[nodiscard]] base::Error explained(base::Error error) const {
    using enum base::ErrorCode;
    if (sent_ == 0 || options_.dry_run) return error;
    if (!is_accepted_ && error.code != unavailable && error.code != io) {
      error.message += "; nothing was posted";
      return error;
    }
    error.message +=
        ". If the file had been read whole, it posts by itself, also after a restart. It is safe "
        "to run this again: each record posts once";
    return error;
  }

  const IngestOptions& options_;
  const Streams& streams_;
  ProgressBar bar_;
  std::ifstream file_;
  std::uint64_t size_ = 0;
  std::uint64_t sent_ = 0;
  bool is_accepted_ = false;
  std::optional<base::Error> error_;
};

}  // namespace

ExitStatus clearing_ingest(const IngestOptions& options, ApiClient& api, const Streams& streams) {
  auto target = ingest_target(options);
  if (!target) return report(streams, target.error(), ExitStatus::wrong_usage);
  if (!options.mapping.empty()) {
    const auto mapping = load_clearing_mapping(options.mapping);
    if (!mapping) return report(streams, mapping.error());
    *target += "&mapping=" + net::percent_encode(*mapping);
  }
  return Ingestion(options, streams).run(api, *std::move(target));
}

}  // namespace app
