#pragma once

#include <map>
#include <string>
#include <vector>

#include "app/sandbox/party.hpp"

namespace app::sandbox {

/// A card, a bank account or a mobile wallet, as a request names it.
struct Instrument {
  std::string key;     ///< Its type and number, so never shown.
  std::string expiry;  ///< These two are a card's.
  std::string cvv;

  /// Without `may_have_cvv`, a CVV is a fault.
  [[nodiscard]] static Instrument read(const admin_api::Field& body, bool may_have_cvv);
};

/// What the payment partners have on file. They all share it.
class Instruments final : public Party {
 public:
  static constexpr std::size_t max_instruments = 100'000;  ///< More are refused.

  struct Record {
    Instrument instrument;
    std::string holder;
    std::string phone;
    std::int64_t balance = 0;
    bool blocked = false;
  };

  Action read(std::string_view route, const admin_api::Field& body) override;

  /// Null if it is unknown. It lasts until the next is added.
  [[nodiscard]] Record* find(const Instrument& instrument);

 private:
  [[nodiscard]] admin_api::Outcome put(Record record, bool keeps_balance);
  [[nodiscard]] admin_api::Outcome show(std::uint64_t id) const;

  std::vector<Record> records_;  ///< An id is a place here, from one.
  std::map<std::string, std::size_t> ids_;
};

}  // namespace app::sandbox
