#include "switch/bank_message.hpp"

#include "iso8583/codec.hpp"
#include "switch/inbound.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace switching;
  using Kind = treasury::partner::BankMessage::Kind;
  static const LinkSettings link = [] {
    LinkSettings made{.name = "bank"};
    made.profile = default_profile(
        std::make_shared<const iso8583::Dialect>(iso8583::load_dialect("iso87-ascii").value()));
    made.profile.carries_transfers = true;
    return made;
  }();
  static iso8583::Message message;
  CardData card;
  issuing::Request request;
  const Inbound inbound = read_inbound(link.profile, {reinterpret_cast<const char*>(data), size},
                                       message, card, request);
  base::invariant(inbound.intent != Intent::decide, "a bank link takes no card message");
  if (inbound.intent != Intent::transfer) return 0;

  const auto fingerprint = [](std::string_view /*content*/) { return hsm::Fingerprint{}; };
  const auto read = read_bank_message(link, {}, fingerprint, inbound.kind, message);
  if (!read || read->kind != Kind::request) return 0;
  base::invariant(read->amount.minor_units >= 0 && read->amount.minor_units <= base::max_amount,
                  "the amount is within bounds");
  if (read->key.stan == 0 || !message.has(7)) return 0;
  message.set(90, fmt::format("0200{:06}{:010}{:011}{:011}", read->key.stan, read->key.sent,
                              read->key.institution, 0));
  message.set(11, "999999");
  message.clear(95);
  const auto reversal =
      read_bank_message(link, {}, fingerprint, MessageKind::reversal_advice, message);
  base::invariant(reversal && reversal->key == read->key, "a reversal finds its original");
  return 0;
}
