#include "switch/reconciliation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/money.hpp"
#include "switch/card_message.hpp"

namespace switching {
namespace {

constexpr int net_field = 97;
constexpr iso8583::FieldSet compared{74, 75, 76, 77, 86, 87, 88, 89, net_field};
/// Networks differ on whether declines count in these, so they are only reported.
constexpr iso8583::FieldSet reported{80, 81};

std::int64_t figure_of(const issuing::Totals& totals, int field) {
  switch (field) {
    case 74: return totals.credits.count;
    case 75: return totals.reversed_debits.count;
    case 76: return totals.debits.count;
    case 77: return totals.reversed_credits.count;
    case 80: return totals.inquiries;
    case 81: return totals.authorizations;
    case 86: return totals.credits.amount;
    case 87: return totals.reversed_debits.amount;
    case 88: return totals.debits.amount;
    case 89: return totals.reversed_credits.amount;
    default: return totals.net();
  }
}

/// The digits that the field holds. The net amount's first character is its sign.
std::size_t width_of(const iso8583::FieldSpec& spec, int field) {
  constexpr std::size_t most = 18;
  return std::min<std::size_t>(spec.format.length - (field == net_field ? 1 : 0), most);
}

std::int64_t wrapped(std::int64_t value, std::size_t width) {
  return value % base::power_of_ten(static_cast<int>(width));
}

std::optional<std::int64_t> parse_figure(std::string_view text) {
  const bool negative = text.starts_with('D');
  if (negative || text.starts_with('C')) text.remove_prefix(1);
  const auto digits = base::parse_digits(text);
  if (!digits || !std::in_range<std::int64_t>(*digits)) return std::nullopt;
  return static_cast<std::int64_t>(*digits) * (negative ? -1 : 1);
}

}  // namespace

PeerTotals::PeerTotals(const Profile& profile, const iso8583::Message& message)
    : currency_(read_currency(message, message.has(50) ? 50 : 49)) {
  for (const int field : compared& message.fields()) {
    if (const iso8583::FieldSpec* spec = profile.dialect->find(field)) {
      figures_.push_back({field, width_of(*spec, field), parse_figure(message.get(field))});
    }
  }
}

bool PeerTotals::agrees_with(const issuing::Totals& ours) const {
  return !figures_.empty() && std::ranges::all_of(figures_, [&](const Figure& figure) {
    return figure.value == wrapped(figure_of(ours, figure.field), figure.width);
  });
}

std::optional<std::int64_t> read_net(const iso8583::Message& message) {
  return parse_figure(message.get(net_field));
}

void write_figures(const Profile& profile, const issuing::Totals& totals,
                   iso8583::Message& message) {
  for (const int field : compared | reported) {
    const iso8583::FieldSpec* spec = profile.dialect->find(field);
    if (spec == nullptr) continue;
    const std::size_t width = width_of(*spec, field);
    const std::int64_t value = wrapped(figure_of(totals, field), width);
    const std::string_view sign = field != net_field ? "" : value < 0 ? "D" : "C";
    message.set(field, fmt::format("{}{:0{}}", sign, std::abs(value), width));
  }
}

void write_totals(const Profile& profile, const ReturnAddress& address,
                  const issuing::Reconciliation& outcome, iso8583::Message& reply) {
  const ResponseCodes& codes = profile.response_codes;
  write_reply(address, (outcome.in_balance ? codes.in_balance : codes.out_of_balance).view(),
              reply);
  if (!profile.is_1993() && profile.dialect->find(66) != nullptr) {
    reply.set(66, outcome.in_balance ? "1" : "2");
  }
  write_figures(profile, outcome.ours, reply);
}

}  // namespace switching
