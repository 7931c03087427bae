// The only file that knows CLI11: a table of commands and their options, and nothing else.
#include "app/command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <memory>
#include <sstream>

#include "app/chain/commands.hpp"
#include "app/clearing/day.hpp"
#include "app/clearing/ingest.hpp"
#include "app/clearing/inspect.hpp"
#include "app/cluster/commands.hpp"
#include "app/data_folder.hpp"
#include "app/demo/demo.hpp"
#include "app/folder_commands.hpp"
#include "app/help.hpp"
#include "app/import_commands.hpp"
#include "app/iso_commands.hpp"
#include "app/key_commands.hpp"
#include "app/link_commands.hpp"
#include "app/sandbox/sandbox.hpp"
#include "app/serve.hpp"
#include "app/statement_commands.hpp"
#include "app/version.hpp"
#include "base/id.hpp"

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

/// Runs a command through the API of its data folder's server.
template <class Options, ExitStatus (*Run)(const Options&, ApiClient&, const Streams&)>
ExitStatus through_server(const Options& options, const Streams& streams) {
  auto api = connect_to_server(options.folder, TokenFrom::environment_or_file);
  return api ? Run(options, *api, streams) : report(streams, api.error());
}

template <class Options>
Command<Options> add_folder_command(CLI::App& parent, Invocation& invocation,
                                    const std::string& name,
                                    ExitStatus (*run)(const Options&, const Streams&),
                                    const std::string& description) {
  const Command<Options> command = add_command(parent, invocation, name, run, description);
  command.cli.add_option("--dir", command.options.folder, "The data folder")
      ->envname("HOLDFAST_DIR")
      ->capture_default_str();
  if (name != "serve")
    command.cli.add_flag("--json", command.options.json, "Print one JSON object a line");
  return command;
}

CLI::App& add_group(CLI::App& parent, const std::string& name, const std::string& description) {
  return *parent.add_subcommand(name, description)->require_subcommand(1);
}

/// Lists an option's values as CLI::IsMember does, for one that its command or the server checks.
CLI::Validator suggested(const std::string& with_commas) {
  return CLI::Validator("{" + with_commas + "}");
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

void add_cluster_commands(CLI::App& root, Invocation& invocation) {
  CLI::App& group = add_group(root, "cluster", "See and steer the nodes on etcd");
  add_folder_command(group, invocation, "status", cluster_status, "Show each node's role and lag");
  const auto handover = add_folder_command(group, invocation, "handover", cluster_handover,
                                           "Make a standby the active node");
  handover.cli.add_option("node", handover.options.node,
                          "By default, the one that is least behind");
  const auto forget = add_folder_command(group, invocation, "forget", cluster_forget,
                                         "Stop waiting for a node that has gone for good");
  forget.cli.add_option("node", forget.options.node, "Its name")->required();
  const auto leave =
      add_folder_command(group, invocation, "leave", cluster_leave,
                         "End a stopped cluster, and keep all its data in this folder");
  leave.cli.add_flag("--force", leave.options.force,
                     "Ask no etcd. What this node had not followed is lost");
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
                                   "Check a dialect and print its file, or list the built-in ones");
  dialect.cli.add_option("dialect", dialect.options.dialect,
                         "A built-in one, such as iso87-binary, or a dialect file");
}

void add_server_commands(CLI::App& root, Invocation& invocation) {
  const auto show =
      add_command(root, invocation, "demo", demo, "Play a day on sample cards, and keep serving");
  show.cli.add_flag("--once", show.options.once, "Exit afterwards, with 0 if the books balance");
  show.cli.add_option("--dir", show.options.folder, "Keep the data in this new folder");
  auto* const chain = show.cli.add_flag("--chain", show.options.chain,
                                        "Play cards that draw on USDC, on a local chain");
  show.cli
      .add_flag("--cluster", show.options.cluster,
                "Start etcd and two nodes, and kill the active one under load")
      ->excludes(chain);
  show.cli
      .add_option("--contracts", show.options.contracts,
                  "A checkout's contracts folder, with its npm package installed")
      ->needs(chain);

  const auto make = add_folder_command(root, invocation, "init", init, "Make a data folder");
  make.cli.add_option("--master-key", make.options.master_key,
                      "Keep the master key in this file instead");

  add_folder_command(root, invocation, "serve", serve, "Run the switch");

  const auto play = add_command(root, invocation, "sandbox", run_sandbox,
                                "Play the partner bank, a wallet's maker and onboarding's parties");
  play.cli.add_option("--control", play.options.control, "Where it is steered over HTTP")
      ->capture_default_str();
  play.cli.add_option("--bank", play.options.bank, "Where the bank listens for its link")
      ->capture_default_str();
  play.cli.add_option("--currency", play.options.currency, "That of the bank's accounts")
      ->capture_default_str();
  auto* const rpc = play.cli.add_option("--rpc", play.options.rpc, "The maker's node");
  rpc->needs(play.cli.add_option("--chain-id", play.options.chain_id, "Its chain")->needs(rpc));
  rpc->needs(play.cli.add_option("--token", play.options.token, "USDC's address")->needs(rpc));
  play.cli
      .add_option("--maker-token-file", play.options.maker_token_file,
                  "The bearer token that the maker's adapter demands")
      ->needs(rpc);
  auto* const faces =
      play.cli.add_option("--faces", play.options.faces, "The face service's folder, to run it");
  play.cli.add_option("--faces-listen", play.options.faces_listen, "Where that listens")
      ->capture_default_str()
      ->needs(faces);
}

void add_store_commands(CLI::App& root, Invocation& invocation) {
  const auto check =
      add_folder_command(root, invocation, "verify", verify, "Check every checksum and balance");
  check.cli
      .add_option("--archive", check.options.archives,
                  "Read archived journal too; repeat it for several, oldest first")
      ->allow_extra_args(false);

  const auto move = add_folder_command(
      add_group(root, "journal", "Look after the journal's files"), invocation, "archive", archive,
      "Move old journal out of the data folder, also while it is being served");
  move.cli.add_option("archive", move.options.archive, "A folder for this journal alone")
      ->required();

  const auto save = add_folder_command(root, invocation, "backup", backup,
                                       "Copy the data, also while it is being served");
  save.cli
      .add_option("backup", save.options.backup, "A new or empty folder, outside the data folder")
      ->required();

  const auto load = add_folder_command(root, invocation, "restore", restore,
                                       "Make a new data folder from a backup");
  load.cli.add_option("backup", load.options.backup, "The backup's folder")->required();
  load.cli.add_option("--master-key", load.options.master_key, "Your copy of the master key");

  CLI::App& token = add_group(root, "token", "Recover access to the admin API");
  add_folder_command(token, invocation, "reset", reset_token,
                     "Write a new admin.token, with the server stopped");
}

void add_import_options(const Command<ImportOptions>& command) {
  const auto& [cli, options] = command;
  cli.add_option("file", options.file, "A CSV file, or - for standard input")->required();
  cli.add_flag("--dry-run", options.dry_run, "Only check the file");
  cli.add_option("--decimal-mark", options.decimal_mark, "If the file leaves it open")
      ->check(suggested("point,comma"));
}

void add_import_commands(CLI::App& root, Invocation& invocation) {
  add_import_options(add_folder_command(add_group(root, "cards", "Load cards"), invocation,
                                        "import", through_server<ImportOptions, cards_import>,
                                        "Load cards with their opening balances"));
  const auto holds = add_folder_command(add_group(root, "holds", "Load holds"), invocation,
                                        "import", through_server<ImportOptions, holds_import>,
                                        "Load the open authorizations of another system");
  add_import_options(holds);
  holds.cli.add_option("--date-order", holds.options.date_order, "If the file leaves it open")
      ->check(suggested("dmy,mdy"));
}

void add_statement_options(const Command<StatementOptions>& command) {
  const auto& [cli, options] = command;
  cli.add_option("file", options.file, "MT940, camt.053 or CSV; - is standard input")->required();
  cli.add_option("--currency", options.currency, "If the file names none");
  cli.add_option("--decimal-mark", options.decimal_mark, "If the file leaves it open")
      ->transform(CLI::IsMember({"point", "comma"}, CLI::ignore_case));
  cli.add_option("--date-order", options.date_order, "If the file leaves it open")
      ->transform(CLI::IsMember({"dmy", "mdy"}, CLI::ignore_case));
}

void add_statement_commands(CLI::App& root, Invocation& invocation) {
  CLI::App& group = add_group(root, "statements", "Read and post bank statements");
  const auto look = add_command(group, invocation, "inspect", statements_inspect,
                                "Show a file's statements, and whether they add up");
  add_statement_options(look);
  look.cli.add_flag("--json", look.options.json, "Print one JSON object a statement");
  look.cli.add_flag("--reveal", look.options.reveal, "Show card numbers");
  const auto post = add_folder_command(group, invocation, "import",
                                       through_server<StatementOptions, statements_import>,
                                       "Post a file's new lines to their pools");
  add_statement_options(post);
  post.cli.add_flag("--dry-run", post.options.dry_run, "Only check the file");
  post.cli.add_option("--tenant", post.options.tenant, "With --currency, the pool to post to");
  post.cli.add_flag("--card-float", post.options.card_float, "Post to that pool's card float");
  post.cli.add_flag("--accept-gap", post.options.accept_gap,
                    "Post the net of missing statements to suspense");
}

void add_reading_options(CLI::App& cli, std::filesystem::path& mapping,
                         std::map<std::string, std::string>& form) {
  cli.add_option("--mapping", mapping, "A CSV's column mapping, in TOML");
  cli.add_option("--format", form["format"], "By default detected")
      ->check(suggested("ipm,base2,csv"));
  cli.add_option("--encoding", form["encoding"], "Of IPM or BASE II; by default detected")
      ->check(suggested("ascii,ebcdic,cp037"));
  cli.add_option("--framing", form["framing"], "Of IPM or BASE II; by default detected")
      ->check(suggested("vbs,1014,rdw,rdw-1014,ctf,itf"));
  cli.add_option("--counting", form["counting"],
                 "The control records that a BASE II trailer counts")
      ->check(suggested("trailers,all,data"));
}

void add_clearing_ingest(CLI::App& group, Invocation& invocation) {
  const auto [cli, options] = add_folder_command(group, invocation, "ingest",
                                                 through_server<IngestOptions, clearing_ingest>,
                                                 "Check a file, post it, and say what it owes");
  cli.add_option("file", options.file, "IPM, BASE II or CSV; - is standard input")->required();
  cli.add_flag("--allow-test", options.allow_test, "Post a file that says it is a test");
  cli.add_flag("--dry-run", options.dry_run, "Check and match, and change nothing");
  add_reading_options(cli, options.mapping, options.reading);
  cli.add_option("--file-id", options.reading["file_id"], "A CSV's id, if no column has it");
  cli.add_option("--date", options.reading["date"], "A CSV's date, if no column has it");
}

void add_clearing_inspect(CLI::App& group, Invocation& invocation) {
  const auto [cli, options] = add_command(group, invocation, "inspect", clearing_inspect,
                                          "Show a file's records, and what is wrong with it");
  cli.add_option("file", options.file, "IPM, BASE II or CSV; - is standard input")->required();
  cli.add_flag("--json", options.json, "Print one JSON object a record");
  cli.add_flag("--reveal", options.reveal, "Show card numbers and chip data");
  add_reading_options(cli, options.mapping, options.form);
}

void add_clearing_commands(CLI::App& root, Invocation& invocation) {
  CLI::App& group = add_group(root, "clearing", "Read and post a network's clearing files");
  add_clearing_inspect(group, invocation);
  add_clearing_ingest(group, invocation);
}

void add_day_commands(CLI::App& root, Invocation& invocation) {
  const auto [cli, options] = add_folder_command(
      add_group(root, "day", "Close a business day"), invocation, "close",
      through_server<DayOptions, day_close>, "List what is missing, and freeze the trial balance");
  cli.add_option("date", options.date, "Such as 2026-03-14, or today; by default the last to end");
  cli.add_option("--tenant", options.tenant, "Only this tenant's books");
  cli.add_flag("--force", options.force, "Close it whatever is missing");
  cli.add_flag("--dry-run", options.dry_run, "Only list what is missing");
  cli.add_flag("--csv", options.csv, "Print the general-ledger totals as CSV")->excludes("--json");
}

template <ExitStatus (*Run)(const KeyOptions&, ApiClient&, const Streams&)>
Command<KeyOptions> add_key_command(CLI::App& keys, Invocation& invocation, const std::string& name,
                                    const std::string& description) {
  const auto command =
      add_folder_command(keys, invocation, name, through_server<KeyOptions, Run>, description);
  command.cli.add_option("name", command.options.name, "The key's name")
      ->required()
      ->check([](const std::string& text) {
        return std::string(base::is_slug(text) ? "" : base::slug_rule);
      });
  return command;
}

void add_new_key_options(const Command<KeyOptions>& command) {
  command.cli.add_option("--usage", command.options.usage, "Its one job")
      ->required()
      ->transform(CLI::IsMember({"pin", "pvk", "cvk", "imk-ac", "mac", "bdk", "kek", "signing"},
                                CLI::ignore_case));
  command.cli.add_option("--algorithm", command.options.algorithm, "By default tdes")
      ->transform(CLI::IsMember({"tdes", "aes", "secp256k1"}, CLI::ignore_case));
}

void add_key_commands(CLI::App& root, Invocation& invocation) {
  CLI::App& keys = add_group(root, "keys", "Load, rotate and export keys");
  const auto load = add_key_command<keys_import>(
      keys, invocation, "import", "Read hex components, one a line, as a key or its next version");
  add_new_key_options(load);
  load.cli.add_option("--kek", load.options.kek, "Read a TR-31 block under this key instead");
  load.cli.add_option("--check-value", load.options.check_value, "Refuse a key with any other");
  const auto make = add_key_command<keys_generate>(keys, invocation, "generate",
                                                   "Make a random key, or its next version");
  add_new_key_options(make);
  make.cli.add_option("--bits", make.options.bits, "By default 128")
      ->check(suggested("128,192,256"));
  add_folder_command(keys, invocation, "list", through_server<KeyOptions, keys_list>,
                     "Show every key");
  add_key_command<keys_show>(keys, invocation, "show", "Show a key's versions and check values");
  const auto end = add_key_command<keys_retire>(keys, invocation, "retire", "Destroy a version");
  end.cli.add_option("version", end.options.version, "Its number")->required();
  end.cli.add_flag("--force", end.options.force, "Even if it is the only one in use");
  const auto send = add_key_command<keys_export>(keys, invocation, "export", "Print a TR-31 block");
  send.cli.add_option("--kek", send.options.kek, "The key to wrap it under")->required();
  send.cli.add_option("--key-version", send.options.version, "By default the current one");
  add_folder_command(keys, invocation, "rotate-master",
                     through_server<KeyOptions, keys_rotate_master>,
                     "Put every key under a new master key");
  add_command(add_group(root, "hsm", "Work with clear test keys"), invocation, "calc", hsm_calc,
              "Work out PINs, CVVs, cryptograms, MACs and key blocks from lines of JSON");
}

void add_link_commands(CLI::App& root, Invocation& invocation) {
  CLI::App& links = add_group(root, "links", "Look at the running links");
  add_folder_command(links, invocation, "list", through_server<FolderOptions, links_list>,
                     "Show each link's connections and counts");
  const auto watch =
      add_folder_command(links, invocation, "watch", through_server<WatchOptions, links_watch>,
                         "Show a link's traffic as it passes, masked");
  watch.cli.add_option("link", watch.options.link, "Its name")->required();
}

template <ExitStatus (*Run)(const ChainOptions&, ApiClient&, const Streams&)>
Command<ChainOptions> add_chain_command(CLI::App& group, Invocation& invocation,
                                        const std::string& name, const std::string& description) {
  const auto command =
      add_folder_command(group, invocation, name, through_server<ChainOptions, Run>, description);
  command.cli.add_option("name", command.options.name, "The chain's, if there are several");
  return command;
}

void add_chain_commands(CLI::App& root, Invocation& invocation) {
  CLI::App& group = add_group(root, "chain", "Fund cards from USDC on a chain");
  const auto deploy = add_chain_command<chain_deploy>(group, invocation, "deploy",
                                                      "Make the keys, and deploy the contracts");
  deploy.cli.add_flag("--no-wait", deploy.options.no_wait, "Fail if the keys have no gas yet");
  add_chain_command<chain_status>(group, invocation, "status",
                                  "Show the contracts, the lanes and the nodes");
  add_chain_command<chain_report>(group, invocation, "report", "Hold the chain against the ledger");
  add_chain_command<chain_resume>(group, invocation, "resume", "Go on after a restore or a halt");
}

/// CLI11 tells them only in the name of the option's type, such as "TEXT:{dmy,mdy}".
std::vector<std::string> choices_of(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  const std::size_t brace = type.find('{');
  if (brace == std::string::npos) return {};
  std::istringstream list(type.substr(brace + 1, type.find('}', brace) - brace - 1));
  std::vector<std::string> choices;
  for (std::string choice; std::getline(list, choice, ',');) choices.push_back(choice);
  return choices;
}

CommandHelp help_of(const CLI::App& cli) {
  CommandHelp help{cli.get_name(), cli.get_description()};
  for (const CLI::Option* option : cli.get_options()) {
    const bool is_flag = option->get_items_expected_max() == 0;
    help.options.push_back({.name = option->get_name(),
                            .description = option->get_description(),
                            .usual = is_flag ? "" : option->get_default_str(),
                            .choices = choices_of(*option),
                            .is_flag = is_flag,
                            .is_required = option->get_required()});
  }
  for (const CLI::App* command : cli.get_subcommands({}))
    help.commands.push_back(help_of(*command));
  return help;
}

void add_help_commands(CLI::App& root, Invocation& invocation) {
  CLI::App& group = add_group(root, "help", "Describe the commands to other programs");
  group.add_subcommand("man", "Print the manual page, in roff")->callback([&] {
    invocation.streams.out << manual_page(help_of(root), version());
  });
  const auto line = std::make_shared<std::string>();
  CLI::App& next = *group.add_subcommand("next", "List the words that may come next, for a shell");
  next.add_option("line", *line, "What is typed so far, from the program's name on")->required();
  next.callback([&, line] {
    for (const std::string& word : words_after(help_of(root), *line))
      invocation.streams.out << word << '\n';
  });
}

}  // namespace

ExitStatus run_command_line(std::vector<std::string> arguments, const Streams& streams) {
  Invocation invocation{streams};
  CLI::App root("Holdfast authorizes card payments over ISO 8583.", "holdfast");
  root.set_version_flag("--version", "holdfast " + std::string(version()));
  root.require_subcommand(1);

  add_server_commands(root, invocation);
  add_import_commands(root, invocation);
  add_statement_commands(root, invocation);
  add_clearing_commands(root, invocation);
  add_day_commands(root, invocation);
  add_chain_commands(root, invocation);
  add_key_commands(root, invocation);
  add_link_commands(root, invocation);
  add_store_commands(root, invocation);
  add_cluster_commands(root, invocation);
  add_iso_commands(root, invocation);
  add_help_commands(root, invocation);

  const std::string topic = arguments.size() > 1 ? arguments[1] : "";
  if (!arguments.empty() && arguments[0] == "help" && topic != "man" && topic != "next" &&
      !topic.starts_with('-')) {
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  try {
    std::ranges::reverse(arguments);  // CLI11 takes them from the back.
    root.parse(arguments);
  } catch (const CLI::ParseError& error) {
    const std::vector<std::string> unknown = root.remaining(true);
    if (error.get_name() == "RequiredError" && !unknown.empty()) {
      return report(streams,
                    {.field = unknown.front(), .message = "this is not known here; see --help"},
                    ExitStatus::wrong_usage);
    }
    const bool asked_for_help = root.exit(error, streams.out, streams.err) == 0;
    return asked_for_help ? ExitStatus::done : ExitStatus::wrong_usage;
  }
  if (!streams.out.flush()) return report(streams, {.message = "cannot write the output"});
  return invocation.status;
}

}  // namespace app
