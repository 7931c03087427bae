#include "app/import_commands.hpp"

#include <fmt/core.h>

#include <boost/json/serialize.hpp>
#include <ostream>

#include "app/api_client.hpp"
#include "app/progress_bar.hpp"
#include "base/csv_error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "issuing/import/limits.hpp"

namespace app {
namespace {

namespace json = boost::json;
using base::ErrorCode;

std::string counted(std::uint64_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

std::string_view task_of(std::string_view phase) {
  if (phase == "waiting") return "Waiting for another import to end";
  if (phase == "reading") return "Reading";
  if (phase == "checking") return "Checking";
  if (phase == "staging") return "Staging";
  if (phase == "paused") return "Paused: the server's disk is full";
  return "Importing";
}

base::Result<std::string> path_for(std::string_view thing, const ImportOptions& options) {
  std::string mark = base::to_lower(options.decimal_mark);
  if (mark == "." || mark == ",") mark = mark == "." ? "point" : "comma";
  if (!mark.empty() && mark != "point" && mark != "comma") {
    return base::fail(ErrorCode::invalid_value, "--decimal-mark", "must be point or comma");
  }
  const std::string order = base::to_lower(options.date_order);
  if (!order.empty() && order != "dmy" && order != "mdy") {
    return base::fail(ErrorCode::invalid_value, "--date-order", "must be dmy or mdy");
  }
  std::string path =
      fmt::format("/v1/imports/{}s?dry_run={}&omit_rows={}", thing, options.dry_run, !options.json);
  if (!mark.empty()) path += "&decimal_mark=" + mark;
  if (!order.empty()) path += "&date_order=" + order;
  return path;
}

/// Prints the server's lines as they come, and then says how the import ended.
class Printer {
 public:
  Printer(std::string_view thing, const ImportOptions& options, const Streams& streams)
      : thing_(thing),
        options_(options),
        streams_(streams),
        bar_(streams.err, is_terminal(streams.err)) {}

  void show_upload(std::uint64_t sent, std::uint64_t total) {
    if (sent == 0 || uploaded_ || answered_) return;
    uploaded_ = sent == total;
    bar_.show("Sending", sent, total);
  }

  bool take(std::string_view line) {
    answered_ = true;
    // There may be millions of these, so they are passed on unparsed.
    if (constexpr std::string_view row = R"({"row":)";
        line.starts_with(row) && line.ends_with('}')) {
      bar_.clear();
      streams_.out << line.substr(row.size(), line.size() - row.size() - 1) << '\n';
      return streams_.out.good();
    }
    const auto object = parse_object(line);
    if (!object) return false;
    if (auto error = error_in(*object)) error_ = std::move(error);
    for (const auto& member : *object) {
      if (member.value().is_object()) take(member.key(), member.value().get_object());
    }
    return true;
  }

  ExitStatus finish(const base::Result<>& streamed) {
    bar_.clear();
    if (!streams_.out.flush()) return fail("cannot write the results; run it again to get them");
    if (!summary_.empty()) return conclude();
    if (error_) return report(streams_, *error_);
    if (!streamed && !answered_) return report(streams_, streamed.error());
    return fail(
        "the connection to the server was lost before the import ended. If the file had been "
        "staged, the job goes on, and resumes by itself after a restart. It is safe to run this "
        "again: that adds only what is missing, and gives every row's result");
  }

 private:
  void take(std::string_view kind, const json::object& value) {
    if (kind == "progress") {
      return bar_.show(task_of(text_in(value, "phase")), count_in(value, "done"),
                       count_in(value, "total"));
    }
    bar_.clear();
    if (kind == "summary") summary_ = value;
    if (kind == "fault") {
      const base::CsvError fault{count_in(value, "line"), std::string(text_in(value, "column")),
                                 std::string(text_in(value, "cause"))};
      streams_.err << base::printable(fault.text()) << '\n';
      ++faults_listed_;
    }
    if (kind == "ignored_column") {
      const std::string name = base::printable(text_in(value, "name"));
      streams_.err << fmt::format("Column {}{} is ignored.\n", count_in(value, "place"),
                                  name.empty() ? "" : ", \"" + name + "\",");
    }
  }

  [[nodiscard]] ExitStatus fail(std::string message) const {
    return report(streams_, {ErrorCode::invalid_value, "", std::move(message)});
  }

  [[nodiscard]] std::string in_words() const {
    std::string words = (options_.dry_run ? "The file is good, and would add " : "Imported ") +
                        counted(count_in(summary_, "added"), thing_);
    if (const auto known = count_in(summary_, "known"); known > 0) {
      words += fmt::format("; {} had been imported before", known);
    }
    if (const auto repeated = count_in(summary_, "repeated"); repeated > 0) {
      words += fmt::format("; {} repeated another", counted(repeated, "row"));
    }
    return words + (options_.dry_run ? ". Nothing was changed." : ".");
  }

  [[nodiscard]] ExitStatus conclude() const {
    const std::uint64_t faults = count_in(summary_, "faults");
    const std::string shown =
        faults > faults_listed_ ? fmt::format(" (the first {} are listed)", faults_listed_) : "";
    if (text_in(summary_, "status") == "refused") {
      return fail(fmt::format("the file has {}{}, so nothing was imported",
                              counted(faults, "fault"), shown));
    }
    if (!options_.json) streams_.out << in_words() << '\n';
    if (options_.json && options_.dry_run) streams_.out << json::serialize(summary_) << '\n';
    if (faults == 0) return ExitStatus::done;
    return fail(fmt::format("{} could not be imported{}; the other rows are in",
                            counted(faults, "row"), shown));
  }

  std::string_view thing_;
  const ImportOptions& options_;
  const Streams& streams_;
  ProgressBar bar_;
  bool uploaded_ = false;
  bool answered_ = false;
  std::uint64_t faults_listed_ = 0;
  json::object summary_;
  std::optional<base::Error> error_;
};

ExitStatus import_file(std::string_view thing, const ImportOptions& options, ApiClient& api,
                       const Streams& streams) {
  const auto path = path_for(thing, options);
  if (!path) return report(streams, path.error(), ExitStatus::wrong_usage);
  const auto file = read_input(options, streams, issuing::imports::max_file_bytes);
  if (!file) return report(streams, file.error());
  Printer printer(thing, options, streams);
  return printer.finish(api.stream(
      {.path = *path,
       .body = *file,
       .content_type = "text/csv",
       .on_line = [&](std::string_view line) { return printer.take(line); },
       .on_upload = [&](std::uint64_t sent) { printer.show_upload(sent, file->size()); }}));
}

}  // namespace

base::Result<std::string> read_input(const ImportOptions& options, const Streams& streams,
                                     std::size_t max_file_bytes) {
  if (options.file != "-") return base::read_file(options.file, max_file_bytes);
  std::string content;
  std::array<char, 65536> chunk{};
  while (streams.in && content.size() <= max_file_bytes) {
    streams.in.read(chunk.data(), chunk.size());
    content.append(chunk.data(), static_cast<std::size_t>(streams.in.gcount()));
  }
  if (content.size() <= max_file_bytes) return content;
  return base::fail(base::ErrorCode::limit_exceeded, "standard input",
                    fmt::format("it is larger than the limit of {} bytes", max_file_bytes));
}

ExitStatus cards_import(const ImportOptions& options, ApiClient& api, const Streams& streams) {
  return import_file("card", options, api, streams);
}

ExitStatus holds_import(const ImportOptions& options, ApiClient& api, const Streams& streams) {
  return import_file("hold", options, api, streams);
}

}  // namespace app
