#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/prefetch.hpp"
#include "base/time.hpp"
#include "issuing/event.hpp"
#include "switch/mti.hpp"
#include "switch/profile.hpp"

// From answers to ISO fields. All of it is pure. A field that the dialect lacks is left out.
namespace switching {

/// All of a request that its reply repeats, so that the request itself is not kept. It may hold a
/// card number, but no other card data. Reused, it stops allocating.
class ReturnAddress {
 public:
  /// `request` may be decoded only in part, but its MTI must expect a reply.
  void keep(const Profile& profile, MessageKind kind, const iso8583::Message& request,
            std::string_view frame_header);

  /// Replaces `reply` with the reply's MTI and the echoed fields.
  void begin_reply(iso8583::Message& reply) const;
  void warm() const { base::prefetch_to_write(bytes_.data(), bytes_.size()); }

  [[nodiscard]] std::string_view frame_header() const { return {bytes_.data(), header_size_}; }
  [[nodiscard]] bool is_reversal() const { return issuing::is_reversal(card_kind(kind_)); }

 private:
  std::array<char, 4> mti_{};
  MessageKind kind_{};
  std::uint8_t header_size_ = 0;
  iso8583::FieldSet fields_;
  std::vector<char> bytes_;  ///< The header, then each field's size in two bytes and its value.
};

/// Makes the whole reply to a message that has only a response code for its answer.
void write_reply(const ReturnAddress& address, std::string_view code, iso8583::Message& reply);

/// Makes the whole reply to a card message.
void write_answer(const Profile& profile, const ReturnAddress& address,
                  const issuing::Message& request, const issuing::Answer& answer,
                  iso8583::Message& reply);

/// Makes a sign-on, sign-off or echo of our own. False if the profile has no code for it.
[[nodiscard]] bool write_network_request(const Profile& profile, NetworkFunction function,
                                         std::uint32_t stan, base::Instant now,
                                         iso8583::Message& request);

/// Whether a response to one of those says yes.
[[nodiscard]] bool accepts_network_request(const Profile& profile,
                                           const iso8583::Message& response);

}  // namespace switching
