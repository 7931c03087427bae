#pragma once

#include "base/file.hpp"
#include "store/failure.hpp"

namespace store {

/// Makes or replaces a file so that no crash leaves a part of it. `write_and_sync` is given another
/// name to do that under. Throws Failure.
inline void write_whole(const std::filesystem::path& file,
                        base::FunctionRef<void(const std::filesystem::path&)> write_and_sync) {
  const auto draft = std::filesystem::path(file).concat(".new");
  remove(draft);
  write_and_sync(draft);
  rename(draft, file);
  or_throw(base::sync_path(file.parent_path()));
}

}  // namespace store
