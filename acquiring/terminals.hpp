#pragma once

#include "acquiring/merchants.hpp"

// A terminal's registration and keys.
namespace acquiring {

/// `terminal` has its keys and its tip, and may have a code and a name.
[[nodiscard]] base::Result<Terminal> add_terminal(Tables& tables, const hsm::PersonKeys& persons,
                                                  const Merchant& merchant, Terminal terminal,
                                                  tables::Step& step);
/// Under the base key's current version. What it was loaded with stops working at once.
[[nodiscard]] base::Result<Terminal> rekey_terminal(Tables& tables, Terminal terminal,
                                                    TerminalKeys keys, tables::Step& step);

[[nodiscard]] const Terminal* find_terminal(const Tables& tables, TerminalCode code);

/// How to get the keys of a message with this key serial number, which is ignored for session keys.
/// Empty if it is not one of the terminal's.
[[nodiscard]] std::optional<hsm::Derivation> derivation_for(const Tables& tables,
                                                            const Terminal& terminal,
                                                            std::string_view ksn);
/// The keys that it is given when it asks. They take over once it uses them, so that asking, which
/// needs no MAC, can stop no terminal.
[[nodiscard]] hsm::Derivation next_session(const Tables& tables, const Terminal& terminal);
/// For hsm::Session::export_terminal_key.
[[nodiscard]] hsm::Derivation first_derivation(const TerminalKeys& keys);
void note_session(Tables& tables, TerminalId id, std::uint32_t session, tables::Step& step);

}  // namespace acquiring
