// The only file that knows CLI11: a table of commands and their options, and nothing else.
#include "app/command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <memory>

#include "app/iso_commands.hpp"

namespace app {
namespace {

struct Invocation {
  Streams streams;
  ExitStatus status = ExitStatus::done;
};

/// A subcommand, and the options that its function is called with once they are parsed.
template <class Options>
struct Command {
  CLI::App& cli;
  Options& options;
};

template <class Options>
Command<Options> add_command(CLI::App& parent, Invocation& invocation, const std::string& name,
                             ExitStatus (*run)(const Options&, const Streams&),
                             const std::string& description) {
  const auto options = std::make_shared<Options>();
  CLI::App* const cli = parent.add_subcommand(name, description);
  cli->callback(
      [&invocation, run, options] { invocation.status = run(*options, invocation.streams); });
  return {*cli, *options};
}

CLI::App& add_group(CLI::App& parent, const std::string& name, const std::string& description) {
  return *parent.add_subcommand(name, description)->require_subcommand(1);
}

void add_wire_options(CLI::App& cli, IsoOptions& options) {
  cli.add_option("file", options.file, "Read this file instead of standard input");
  cli.add_option("--dialect", options.dialect, "A built-in dialect or a dialect file")
      ->capture_default_str();
  cli.add_option("--framing", options.framing, "Such as binary2, bcd2+tpdu or ascii4+inclusive")
      ->capture_default_str();
  cli.add_option("--tpdu", options.tpdu, "The TPDU to send, as 10 hex digits");
}

void add_display_options(CLI::App& cli, IsoOptions& options) {
  cli.add_flag("--json", options.json, "Print one JSON object a line");
  cli.add_flag("--reveal", options.reveal, "Show card numbers, tracks, PIN blocks and keys");
}

void add_iso_send(CLI::App& iso, Invocation& invocation) {
  const auto [cli, options] = add_command(iso, invocation, "send", iso_send,
                                          "Send lines of JSON or hex, and show each reply");
  cli.add_option("peer", options.peer, "HOST:PORT")->required();
  add_wire_options(cli, options.iso);
  add_display_options(cli, options.iso);
  cli.add_option("--timeout", options.timeout_seconds, "Seconds to wait for each reply")
      ->capture_default_str();
  cli.add_flag("--tls", options.use_tls, "Use TLS; the options below imply it");
  cli.add_option("--ca", options.tls.ca, "Trust these authorities instead of the system's (PEM)");
  auto* const cert = cli.add_option("--cert", options.tls.certificate, "Our certificate (PEM)");
  cert->needs(cli.add_option("--key", options.tls.private_key, "Its key (PEM)")->needs(cert));
  cli.add_option("--server-name", options.tls.server_name, "The name that the peer must prove");
}

void add_iso_commands(CLI::App& root, Invocation& invocation) {
  CLI::App& iso = add_group(root, "iso", "Read, write and send ISO 8583 messages");

  const auto decode = add_command(iso, invocation, "decode", iso_decode,
                                  "Show the fields of messages, given as lines of hex");
  add_wire_options(decode.cli, decode.options);
  add_display_options(decode.cli, decode.options);

  const auto encode =
      add_command(iso, invocation, "encode", iso_encode, "Turn lines of JSON into lines of hex");
  add_wire_options(encode.cli, encode.options);

  add_iso_send(iso, invocation);

  const auto dialect = add_command(iso, invocation, "dialect", iso_dialect,
                                   "Print a built-in dialect's file, or list their names");
  dialect.cli.add_option("name", dialect.options.name, "Such as iso87-binary");
}

}  // namespace

ExitStatus run_command_line(std::vector<std::string> arguments, const Streams& streams) {
  Invocation invocation{streams};
  CLI::App root("Holdfast authorizes card payments over ISO 8583.", "holdfast");
  root.set_version_flag("--version", "holdfast " HOLDFAST_VERSION);
  root.require_subcommand(1);

  add_iso_commands(root, invocation);

  try {
    std::ranges::reverse(arguments);  // CLI11 takes them from the back.
    root.parse(arguments);
  } catch (const CLI::ParseError& error) {
    const bool asked_for_help = root.exit(error, streams.out, streams.err) == 0;
    return asked_for_help ? ExitStatus::done : ExitStatus::wrong_usage;
  }
  if (!streams.out.flush()) return report(streams, {.message = "cannot write the output"});
  return invocation.status;
}

}  // namespace app
