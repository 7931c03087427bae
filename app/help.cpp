#include "app/help.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "base/text.hpp"

namespace app {
namespace {

constexpr std::string_view manual_start = R"(.TH HOLDFAST 1 "" "Holdfast {}" "User Commands"
.nh
.ad l
.SH NAME
holdfast \- a card authorization switch
.SH SYNOPSIS
.B holdfast
.I command
.RI [ options ]
.SH DESCRIPTION
{}
Try
.BR "holdfast demo" .
For your own cards, run
.B holdfast init
once, and then
.BR "holdfast serve" .
The whole manual is in
.IR share/doc/holdfast ,
under the prefix that holds this page.
.SH COMMANDS
)";

constexpr std::string_view manual_end = R"(.SH ENVIRONMENT
.TP
.B HOLDFAST_DIR
The data folder, unless \fB\-\-dir\fR names one.
.TP
.B HOLDFAST_TOKEN
The API token for commands that go through the server, in place of the folder's \fIadmin.token\fR.
.SH FILES
These are in the data folder, which is \fI/var/lib/holdfast\fR for the systemd service.
.TP
.I holdfast.toml
The settings, read at start.
.TP
.I master.key
Wraps every other key. Backups leave it out, and no card can be found without it.
.SH EXIT STATUS
0 for done, 1 for refused or failed, and 2 for wrong usage.
)";

std::string in_roff(std::string_view text) {
  std::string escaped = "\\&";  // Or a leading point or quote would be a request.
  for (const char letter : text) {
    escaped += letter == '-' ? "\\-" : letter == '\\' ? "\\e" : std::string(1, letter);
  }
  return escaped;
}

bool is_argument(const OptionHelp& option) { return !option.name.starts_with('-'); }

std::string value_in_roff(const OptionHelp& option) {
  if (option.is_flag || is_argument(option)) return "";
  if (option.choices.empty()) return " \\fIVALUE\\fR";
  return " " + in_roff(fmt::format("{}", fmt::join(option.choices, "|")));
}

void describe_in_roff(const CommandHelp& command, const std::string& words, std::string& page) {
  for (const CommandHelp& inner : command.commands)
    describe_in_roff(inner, words + " " + inner.name, page);
  if (!command.commands.empty()) return;
  std::string usage = words;
  std::string options;
  for (const OptionHelp& option : command.options) {
    if (option.name == "--help") continue;
    const std::string name = is_argument(option) ? base::to_upper(option.name) : option.name;
    if (is_argument(option)) usage += option.is_required ? " " + name : " [" + name + "]";
    options += fmt::format(".TP\n\\f{}{}\\fR{}\n{}{}\n", is_argument(option) ? 'I' : 'B',
                           in_roff(name), value_in_roff(option), in_roff(option.description),
                           option.usual.empty() ? "" : in_roff(" (default: " + option.usual + ")"));
  }
  page += fmt::format(".SS \"{}\"\n{}.\n{}", in_roff(usage), in_roff(command.description), options);
}

}  // namespace

std::string manual_page(const CommandHelp& program, std::string_view version) {
  std::string page = fmt::format(manual_start, version, in_roff(program.description));
  describe_in_roff(program, program.name, page);
  return page += manual_end;
}

std::vector<std::string> words_after(const CommandHelp& program, std::string_view line) {
  const CommandHelp* command = &program;
  const OptionHelp* awaits_value = nullptr;
  std::istringstream typed{std::string(line)};
  for (std::string word; typed >> word;) {
    const auto inner = std::ranges::find(command->commands, word, &CommandHelp::name);
    if (inner != command->commands.end()) command = &*inner;
    const auto option = std::ranges::find(command->options, word, &OptionHelp::name);
    const bool takes_value =
        option != command->options.end() && !option->is_flag && !is_argument(*option);
    awaits_value = takes_value ? &*option : nullptr;
  }
  if (awaits_value != nullptr) return awaits_value->choices;
  std::vector<std::string> words;
  words.reserve(command->commands.size() + command->options.size());
  for (const CommandHelp& inner : command->commands) words.push_back(inner.name);
  for (const OptionHelp& option : command->options) {
    if (!is_argument(option)) words.push_back(option.name);
  }
  return words;
}

}  // namespace app
