#pragma once

#include <memory>

#include "app/clearing/inbox_settings.hpp"

namespace clearing::ingest {
struct Parts;
}

namespace app {

/// Loads the clearing files that are put in a folder, on a thread of its own, and takes each away
/// once it is posted or refused; docs/clearing.md says how.
class Inbox {
 public:
  /// Makes the folder if need be. What `parts` names must outlive it.
  [[nodiscard]] static base::Result<std::unique_ptr<Inbox>> start(
      InboxSettings settings, const clearing::ingest::Parts& parts);

  /// A file that it was loading stays, for the next start.
  virtual ~Inbox() = default;
};

}  // namespace app
