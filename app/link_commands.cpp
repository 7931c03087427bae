#include "app/link_commands.hpp"

#include <fmt/ostream.h>

#include <boost/json/serialize.hpp>

#include "app/api_client.hpp"
#include "base/id.hpp"
#include "iso8583/describe.hpp"

namespace app {
namespace {

namespace json = boost::json;

void print_link(const json::object& link, std::ostream& out) {
  const json::object& counters = object_in(link, "counters");
  fmt::print(out, "{}: {} {}, {}; connections {}, messages sent {}, repeats {}, decode errors {}\n",
             text_in(link, "name"), text_in(link, "direction"), text_in(link, "address"),
             text_in(link, "dialect"), count_in(link, "connection_count"),
             count_in(counters, "sent"), count_in(counters, "repeats"),
             count_in(counters, "decode_errors"));
  const json::object& error = object_in(link, "last_error");
  if (!error.empty())
    fmt::print(out, "  last error, {}: {}\n", text_in(error, "at"), text_in(error, "message"));
}

void print_traffic(const json::object& line, std::ostream& out) {
  if (line.contains("lost")) {
    return fmt::print(out, "({} messages came too fast to show)\n\n", count_in(line, "lost"));
  }
  fmt::print(out, "{} {} {}\n", text_in(line, "at"), text_in(line, "way") == "in" ? "from" : "to",
             text_in(line, "peer"));
  std::vector<iso8583::DisplayRow> rows;
  for (const json::object& field : objects_in(line, "fields")) {
    rows.push_back({.path = std::string(text_in(field, "path")),
                    .name = std::string(text_in(field, "name")),
                    .value = std::string(text_in(field, "value")),
                    .depth = static_cast<int>(count_in(field, "depth"))});
  }
  out << iso8583::format_table(rows);
  const json::object& error = object_in(line, "error");
  if (!error.empty()) {
    fmt::print(out, "error in field {}, at offset {}: {}\n", text_in(error, "field"),
               count_in(error, "offset"), text_in(error, "message"));
  }
  if (const std::string_view note = text_in(line, "note"); !note.empty()) out << note << '\n';
  out << '\n';
}

}  // namespace

ExitStatus links_list(const FolderOptions& options, ApiClient& api, const Streams& streams) {
  const auto links = api.get("/v1/links");
  if (!links) return report(streams, links.error());
  for (const json::object& link : objects_in(*links, "data")) {
    if (options.json) {
      streams.out << serialize(link) << '\n';
    } else {
      print_link(link, streams.out);
    }
  }
  return ExitStatus::done;
}

ExitStatus links_watch(const WatchOptions& options, ApiClient& api, const Streams& streams) {
  if (!base::is_slug(options.link)) {
    return report(streams, {.field = "link", .message = std::string(base::slug_rule)},
                  ExitStatus::wrong_usage);
  }
  const auto on_line = [&](std::string_view line) {
    if (options.json) {
      streams.out << line << '\n';
    } else if (const auto object = parse_object(line)) {
      print_traffic(*object, streams.out);
    }
    return streams.out.flush().good();
  };
  const auto watched = api.stream(
      {.method = "GET", .path = "/v1/links/" + options.link + "/traffic", .on_line = on_line});
  return watched ? ExitStatus::done : report(streams, watched.error());
}

}  // namespace app
