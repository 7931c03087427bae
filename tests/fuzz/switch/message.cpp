#include "base/invariant.hpp"
#include "iso8583/codec.hpp"
#include "switch/inbound.hpp"
#include "switch/reconciliation.hpp"

namespace {

using namespace switching;
using issuing::Reason;

const Profile& profile_for(std::uint8_t choice) {
  static const std::vector<Profile> profiles = [] {
    std::vector<Profile> all;
    for (const char* name : {"iso87-ascii", "iso93-ascii", "iso87-binary", "iso87-ebcdic"}) {
      all.push_back(default_profile(
          std::make_shared<const iso8583::Dialect>(iso8583::load_dialect(name).value())));
    }
    return all;
  }();
  return profiles[choice % profiles.size()];
}

/// The answer that puts the most into a reply.
issuing::Answer answer_to(const issuing::Message& message) {
  for (const std::int64_t amount :
       {message.amount.minor_units, message.billing.minor_units, message.cashback,
        message.partial.remaining, message.partial.remaining_billing, message.partial.reversed}) {
    base::invariant(amount >= 0 && amount <= base::max_amount, "amounts are within bounds");
  }
  if (message.takes_partial_approval) {
    return {Reason::partly_approved, "A1B2C3", message.amount.minor_units / 2,
            message.billing.minor_units / 2};
  }
  const issuing::Balances balances{base::max_amount, -base::max_amount, message.amount.currency};
  return {.reason = Reason::approved, .approval_code = "A1B2C3", .balances = balances};
}

void check_reply(const Profile& profile, const iso8583::Message& request, iso8583::Message& reply) {
  std::string bytes;
  base::invariant(encode(*profile.dialect, reply, bytes).has_value(), "a reply can be written");
  base::invariant(decode(*profile.dialect, bytes, reply).has_value(), "a reply can be read");
  base::invariant(!expects_reply(reply.mti()), "a reply asks for no reply");
  base::invariant(reply.has(39) && reply.get(11) == request.get(11), "a reply finds its request");
  constexpr iso8583::FieldSet secrets{14, 35, 36, 45, 48, 52, 55, 60, 61, 62, 63};
  base::invariant((reply.fields() & secrets).empty(), "a reply has no card secret");
}

}  // namespace

// The first byte chooses the dialect, and the rest is a message.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const Profile& profile = profile_for(data[0]);
  static iso8583::Message message;
  static iso8583::Message reply;
  CardData card;
  issuing::Request request;
  const std::string_view bytes(reinterpret_cast<const char*>(data) + 1, size - 1);
  const Inbound inbound = read_inbound(profile, bytes, message, card, request);
  if (inbound.intent == Intent::drop || inbound.intent == Intent::response) return 0;

  ReturnAddress address;
  address.keep(profile, inbound.kind, message, "");
  if (inbound.intent == Intent::decide) {
    write_answer(profile, address, request.message, answer_to(request.message), reply);
  } else if (inbound.intent == Intent::reconcile) {
    const issuing::Totals ours{.debits = {1, base::max_amount * 100}};
    write_totals(profile, address, {PeerTotals(profile, message).agrees_with(ours), ours}, reply);
  } else {
    write_reply(address, profile.response_codes.of(inbound.refusal), reply);
  }
  check_reply(profile, message, reply);
  return 0;
}
