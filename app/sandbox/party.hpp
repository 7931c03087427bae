#pragma once

#include <functional>

#include "admin-api/input.hpp"

namespace app::sandbox {

using Respond = std::function<void(const admin_api::Outcome&)>;
/// What a request does once its body is known to have no fault. It may respond later.
using Action = std::function<void(const Respond&)>;

/// One party that the sandbox plays, steered over HTTP under a path of its own. All parties share
/// one thread.
class Party {
 public:
  virtual ~Party() = default;

  /// Reads the body and changes nothing. `route` is such as "POST /bank/transfers". Null if the
  /// route is not this party's.
  [[nodiscard]] virtual Action read(std::string_view route, const admin_api::Field& body) = 0;
};

/// Takes the text up to the next slash off the front.
std::string_view take_segment(std::string_view& path);

inline constexpr std::size_t max_name_bytes = 400;
/// Whatever their case, accents, blanks and separating punctuation.
[[nodiscard]] bool is_same_name(std::string_view one, std::string_view other);

}  // namespace app::sandbox
