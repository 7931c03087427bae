#pragma once

#include "switch/card_message.hpp"
#include "switch/requester.hpp"
#include "treasury/partner/incoming.hpp"

// The partner bank's messages, as docs/partner-bank.md defines them.
namespace switching {

using Fingerprinter = base::FunctionRef<hsm::Fingerprint(std::string_view)>;

/// For a financial request, an advice or a reversal. Pure.
[[nodiscard]] base::Result<treasury::partner::BankMessage, BadField> read_bank_message(
    const LinkSettings& link, const BankSettings& bank, Fingerprinter fingerprint, MessageKind kind,
    const iso8583::Message& message);

struct TransferWork final : LinkWork {
  TransferWork(issuing::Tables& own_tables, treasury::partner::Tables& own_partner,
               const treasury::partner::BankMessage& read);

  void decide(tables::Step& step) override;
  void write_answer(const Profile& profile, iso8583::Message& reply) const;

  treasury::partner::Tables& partner;
  treasury::partner::BankMessage message;
  treasury::partner::Answer answer;
};

/// Transfers from wallets, each known by its number. `tables` must outlive the store's threads.
[[nodiscard]] std::shared_ptr<const Intents> bank_legs(treasury::partner::Tables& tables,
                                                       const hsm::Keyring& keys,
                                                       const BankSettings& bank);

}  // namespace switching
