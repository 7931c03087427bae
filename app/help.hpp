#pragma once

#include <string>
#include <string_view>
#include <vector>

// The manual page and the shells' completions come from the table of commands, so neither can lag.
namespace app {

struct OptionHelp {
  std::string name;  ///< With its dashes; an argument has none.
  std::string description;
  std::string usual;
  std::vector<std::string> choices;  ///< Empty unless its values are a fixed set.
  bool is_flag = false;
  bool is_required = false;
};

struct CommandHelp {
  std::string name;
  std::string description;
  std::vector<OptionHelp> options;
  std::vector<CommandHelp> commands;
};

[[nodiscard]] std::string manual_page(const CommandHelp& program, std::string_view version);

/// The commands or options that may follow these whole words or, where a value must, its choices.
[[nodiscard]] std::vector<std::string> words_after(const CommandHelp& program,
                                                   std::string_view line);

}  // namespace app
