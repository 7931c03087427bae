#include "treasury/partner/rows.hpp"

namespace treasury::partner {

Tables::Tables(tables::Catalog& catalog, wallets::Tables& core)
    : wallets(core),
      legs(catalog),
      open_legs(catalog),
      traces(catalog),
      received(catalog),
      claims(catalog) {}

Tables::~Tables() = default;

void verify(const tables::Reader& stored, tables::Findings& findings) {
  using wallets::TransferStatus;
  const auto status_of = [&](wallets::TransferId id) {
    const auto transfer = stored.find<wallets::Transfer>(id);
    return transfer ? transfer->status : TransferStatus::none;
  };
  stored.all<Leg>([&](const Leg& leg) {
    const TransferStatus status = status_of(leg.id);
    const bool is_posted =
        status == TransferStatus::completed || status == TransferStatus::reversed;
    findings.expect(
        status != TransferStatus::none && is_posted == (leg.state == LegState::approved) &&
            (is_open(leg.state) || status != TransferStatus::pending),
        "transfer {} is {}, which is not what the bank said", leg.id.number, name_of(status));
    findings.expect(stored.find<OpenLeg>({leg.id}).has_value() == is_open(leg.state),
                    "the list of open legs is wrong about transfer {}", leg.id.number);
  });
  stored.all<Received>([&](const Received& message) {
    if (!message.transfer) return;
    const TransferStatus status = status_of(message.transfer);
    findings.expect(status == TransferStatus::reversed ||
                        (status == TransferStatus::completed && !message.is_reversed),
                    "transfer {} is {}, which is not what the bank was told",
                    message.transfer.number, name_of(status));
  });
}

}  // namespace treasury::partner
