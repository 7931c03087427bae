#pragma once

#include <boost/container/small_vector.hpp>

#include "issuing/import/tables.hpp"
#include "workflow/slice.hpp"

// A checked row of a file of holds, and the job that applies it.
namespace issuing::imports {

inline constexpr std::string_view hold_job_kind = "holds_import";

/// What a row says, however it was written.
struct HoldValues {
  CardId card;
  Message message;
  std::optional<base::Instant> authorized;
  std::optional<base::Instant> expires;

  static auto fields(auto& self) {
    return std::tie(self.card, self.message, self.authorized, self.expires);
  }
};

struct HoldRow {
  std::uint32_t line = 0;
  hsm::Fingerprint card_hash;
  HoldValues values;
  HoldNames names;
  hsm::Fingerprint imported_as;

  static auto fields(auto& self) {
    return std::tie(self.line, self.card_hash, self.values, self.names, self.imported_as);
  }
};

using HoldKeys = boost::container::small_vector<ImportedHold::Key, 5>;

/// Where a hold is recorded: first under all its names together, then under each.
[[nodiscard]] HoldKeys keys_of(CardId card, const HoldNames& names);

/// For two holds that share a name: whether no other name that both have tells them apart.
[[nodiscard]] bool are_one_hold(const HoldNames& a, const HoldNames& b);

[[nodiscard]] workflow::JobKind hold_job(Tables& tables);

}  // namespace issuing::imports
