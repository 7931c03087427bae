#pragma once

#include "base/id.hpp"

namespace onboarding {

struct AccountTag {
  static constexpr std::string_view prefix = "acc";
};
using AccountId = base::Id<AccountTag>;

struct FileTag {
  static constexpr std::string_view prefix = "file";
};
using FileId = base::Id<FileTag>;

struct ChallengeTag {
  static constexpr std::string_view prefix = "bio";
};
using ChallengeId = base::Id<ChallengeTag>;

struct ReaderTag {
  static constexpr std::string_view prefix = "rdr";
};
using ReaderId = base::Id<ReaderTag>;

struct MethodTag {
  static constexpr std::string_view prefix = "pm";
};
using MethodId = base::Id<MethodTag>;

struct MethodPaymentTag {
  static constexpr std::string_view prefix = "pmt";
};
using MethodPaymentId = base::Id<MethodPaymentTag>;

struct CollectionMethodTag {
  static constexpr std::string_view prefix = "col";
};
using CollectionMethodId = base::Id<CollectionMethodTag>;

struct EventTag {
  static constexpr std::string_view prefix = "oev";
};
using EventId = base::Id<EventTag>;

}  // namespace onboarding
