#pragma once

#include <array>
#include <string>

#include "issuing/totals.hpp"
#include "switch/reply.hpp"

// Totals to and from ISO fields. All of it is pure.
namespace switching {

/// The figures of a reconciliation message. It needs nothing else once it is made.
class PeerTotals {
 public:
  PeerTotals(const Profile& profile, const iso8583::Message& message);

  /// From field 50 or else 49; `none` means all currencies together.
  [[nodiscard]] base::Currency currency() const { return currency_; }

  /// Whether each financial count and amount that the peer sent is ours, less the digits that its
  /// field has no room for. False if it sent none.
  [[nodiscard]] bool agrees_with(const issuing::Totals& ours) const;

 private:
  struct Figure {
    int field = 0;
    std::size_t width = 0;
    std::optional<std::int64_t> value;  ///< Empty if it is not a number.
  };

  base::Currency currency_;
  std::vector<Figure> figures_;
};

/// The net amount, if the message has one.
[[nodiscard]] std::optional<std::int64_t> read_net(const iso8583::Message& message);

void write_figures(const Profile& profile, const issuing::Totals& totals,
                   iso8583::Message& message);
/// Makes the whole reply, with our own figures.
void write_totals(const Profile& profile, const ReturnAddress& address,
                  const issuing::Reconciliation& outcome, iso8583::Message& reply);

}  // namespace switching
