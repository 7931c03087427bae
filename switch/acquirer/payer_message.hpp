#pragma once

#include "acquiring/payer.hpp"
#include "switch/card_message.hpp"
#include "switch/reply.hpp"

// The messages of an institution whose customers pay our merchants, as docs/qr-payments.md defines
// them. Pure.
namespace switching {

/// Empty if it is none of them.
[[nodiscard]] std::optional<acquiring::PayersMessage::Type> payers_type_of(
    MessageKind kind, const iso8583::Message& message);

/// All but its link.
[[nodiscard]] base::Result<acquiring::PayersMessage, BadField> read_payers_message(
    const Profile& profile, acquiring::PayersMessage::Type type, const iso8583::Message& message);

void write_payers_answer(const Profile& profile, const ReturnAddress& address,
                         const acquiring::PayersAnswer& answer, iso8583::Message& reply);

}  // namespace switching
