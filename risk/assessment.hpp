#pragma once

#include <boost/container/small_vector.hpp>
#include <string>
#include <tuple>

#include "base/id.hpp"

namespace risk {

struct RuleTag {
  static constexpr std::string_view prefix = "rule";
};
using RuleId = base::Id<RuleTag>;

struct RevisionTag;
/// Numbers every change to any rule. The newest is the rules' version.
using RevisionId = base::Id<RevisionTag>;

/// What a payment keeps so that its decision can be worked out again. It is empty, and takes no
/// stored byte, if the payment was under no rule.
struct Assessment {
  RevisionId version;
  RuleId declined_by;
  /// What the counters showed: one or two numbers for each rule that looked, in the rules' order.
  /// They are packed as in a row, which keeps every event small.
  std::string readings;
  std::int64_t amount = 0;  ///< What was asked for, only if the caller cannot work that out again.

  static auto fields(auto& self) {
    return std::tie(self.version, self.readings, self.declined_by, self.amount);
  }
};

/// The rules that a request failed, in shadow or not.
using Failures = boost::container::small_vector<RuleId, 2>;

}  // namespace risk
