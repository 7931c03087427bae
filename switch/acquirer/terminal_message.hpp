#pragma once

#include "acquiring/pos.hpp"
#include "switch/acquirer/settings.hpp"
#include "switch/card_message.hpp"
#include "switch/reply.hpp"

// A terminal's messages, as docs/terminals.md defines them. Pure.
namespace switching {

/// Fills in `card` and `out`, but for hashes and the way. It gives the reason why a terminal may
/// not send this, or none.
[[nodiscard]] base::Result<issuing::Reason, BadField> read_terminal_message(
    const Profile& profile, MessageKind kind, const iso8583::Message& message, CardData& card,
    acquiring::TerminalMessage& out);

[[nodiscard]] bool is_upload(std::string_view mti);
[[nodiscard]] acquiring::Batch::Stray read_upload(const Profile& profile,
                                                  const iso8583::Message& message);
[[nodiscard]] bool follows_upload(const iso8583::Message& totals);

/// In bytes. Empty if the message has none.
[[nodiscard]] base::InlineString<12> read_ksn(const TerminalSettings& settings,
                                              const iso8583::Message& message);

void write_terminal_answer(const Profile& profile, const ReturnAddress& address,
                           const acquiring::Outcome& outcome, iso8583::Message& reply);
void write_session_keys(hsm::KeyForm form, const hsm::SessionKeys& keys, iso8583::Message& reply);

}  // namespace switching
