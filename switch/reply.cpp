#include "switch/reply.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace switching {
namespace {

using iso8583::FieldSet;
using FieldSize = std::uint16_t;
static_assert(iso8583::max_message_bytes <= std::numeric_limits<FieldSize>::max());

FieldSet echoed_fields(const Profile& profile, MessageKind kind) {
  FieldSet fields = profile.echoed;
  if (!issuing::is_reversal(card_kind(kind))) fields.erase(profile.is_1993() ? 56 : 90);
  if (kind == MessageKind::network && profile.network_functions.path) {
    fields.insert(profile.network_functions.path->field());
  }
  if (kind == MessageKind::totals) {
    fields = fields | (profile.is_1993() ? FieldSet{28, 29, 50} : FieldSet{15, 50});
  }
  return fields;
}

/// Field 54: blocks of an account type, an amount type, a currency, a sign and 12 digits.
class ExtraAmounts {
 public:
  explicit ExtraAmounts(const iso8583::Message& reply) {
    const std::string_view processing_code = reply.get(3);
    if (processing_code.size() >= 4) account_ = processing_code.substr(2, 2);
  }

  void add(std::string_view type, base::Money money) {
    constexpr std::int64_t largest = 999'999'999'999;
    const std::int64_t amount = std::clamp(money.minor_units, -largest, largest);
    fmt::format_to(std::back_inserter(text_), "{}{}{:03}{}{:012}", account_.view(), type,
                   static_cast<unsigned>(money.currency) % 1000, amount < 0 ? 'D' : 'C',
                   std::abs(amount));
  }

  void write(const Profile& profile, iso8583::Message& reply) const {
    if (profile.dialect->find(54) != nullptr) reply.set(54, {text_.data(), text_.size()});
  }

 private:
  base::InlineString<2> account_ = "00";
  fmt::memory_buffer text_;
};

void add_balances(const Profile& profile, const issuing::Balances& balances,
                  iso8583::Message& reply) {
  ExtraAmounts amounts(reply);
  amounts.add("01", {balances.posted, balances.currency});
  amounts.add("02", {balances.available, balances.currency});
  amounts.write(profile, reply);
}

void add_partial_approval(const Profile& profile, const issuing::Message& request,
                          const issuing::Answer& answer, iso8583::Message& reply) {
  reply.set_number(4, static_cast<std::uint64_t>(answer.approved), 12);
  if (reply.has(6)) {
    // The wallet's amount belongs in field 6 only if that field was the one that was held.
    const auto scaled = base::scale(request.billing.minor_units, answer.approved,
                                    request.amount.minor_units, base::Rounding::down);
    const bool held_billing =
        answer.approved_billing != 0 && answer.approved_billing != answer.approved;
    const std::int64_t billing = held_billing ? answer.approved_billing : scaled.value_or(0);
    reply.set_number(6, static_cast<std::uint64_t>(billing), 12);
  }
  if (!profile.is_1993()) {
    ExtraAmounts amounts(reply);
    amounts.add("57", request.amount);
    amounts.write(profile, reply);
  } else if (profile.dialect->find(30) != nullptr) {
    reply.set(30, fmt::format("{:012}{:012}", request.amount.minor_units, 0));
  }
}

}  // namespace

[[gnu::flatten]] void ReturnAddress::keep(const Profile& profile, MessageKind kind,
                                          const iso8583::Message& request,
                                          std::string_view frame_header) {
  mti_ = reply_mti(request.mti());
  kind_ = kind;
  header_size_ = static_cast<std::uint8_t>(frame_header.size());
  fields_ = request.fields() & echoed_fields(profile, kind);
  constexpr std::size_t usual_size = 160;
  if (bytes_.empty()) bytes_.resize(usual_size);
  std::ranges::copy(frame_header, bytes_.begin());
  std::size_t used = header_size_;
  for (const int field : fields_) {
    const std::string_view value = request.get(field);
    const auto size = static_cast<FieldSize>(std::min(value.size(), iso8583::max_message_bytes));
    const std::size_t end = used + sizeof size + size;
    if (end > bytes_.size()) bytes_.resize(end);
    std::memcpy(&bytes_[used], &size, sizeof size);
    std::copy_n(value.begin(), size, bytes_.data() + used + sizeof size);
    used = end;
  }
}

[[gnu::flatten]] void ReturnAddress::begin_reply(iso8583::Message& reply) const {
  reply.reset();
  reply.set_mti({mti_.data(), mti_.size()});
  const char* at = bytes_.data() + header_size_;
  for (const int field : fields_) {
    FieldSize size = 0;
    std::memcpy(&size, at, sizeof size);
    reply.set(field, {at + sizeof size, size});
    at += sizeof size + size;
  }
}

void write_reply(const ReturnAddress& address, std::string_view code, iso8583::Message& reply) {
  address.begin_reply(reply);
  reply.set(39, code);
}

void write_answer(const Profile& profile, const ReturnAddress& address,
                  const issuing::Message& request, const issuing::Answer& answer,
                  iso8583::Message& reply) {
  write_reply(address, profile.response_codes.of(answer.reason, address.is_reversal()), reply);
  if (issuing::is_decline(answer.reason)) return;
  if (!answer.approval_code.empty() && profile.dialect->find(38) != nullptr) {
    reply.set(38, answer.approval_code.view());
  }
  if (answer.balances) add_balances(profile, *answer.balances, reply);
  if (answer.reason == issuing::Reason::partly_approved) {
    add_partial_approval(profile, request, answer, reply);
  }
}

bool write_network_request(const Profile& profile, NetworkFunction function, std::uint32_t stan,
                           base::Instant now, iso8583::Message& request) {
  const auto& functions = profile.network_functions;
  const auto code = functions.value_of(function);
  if (!code || !functions.path) return false;
  const std::string stamp = base::format_stamp(now);
  request.reset();
  request.set_mti(profile.is_1993() ? "1804" : "0800");
  if (profile.dialect->find(7) != nullptr) request.set(7, std::string_view(stamp).substr(2));
  request.set_number(11, stan, 6);
  if (profile.is_1993() && profile.dialect->find(12) != nullptr) request.set(12, stamp);
  request.set(functions.path->field(), *code);
  return true;
}

bool accepts_network_request(const Profile& profile, const iso8583::Message& response) {
  const std::string_view code = base::trim(response.get(39));
  return code.empty() || code == profile.response_codes.network_accepted.view() ||
         profile.is_approval_code(code);
}

}  // namespace switching
