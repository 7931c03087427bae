#pragma once

#include "clearing/files/options.hpp"
#include "clearing/ingest/files.hpp"
#include "clearing/schema.hpp"

namespace store {
class Store;
}
namespace workflow {
class JobRunner;
}

// Takes a physical file from its first byte to its last posting, in constant memory.
namespace clearing::ingest {

inline constexpr std::uint64_t max_file_bytes = std::uint64_t{32} << 30U;
/// These three are for a whole physical file, whose rows are stored in one step.
inline constexpr std::size_t max_logical_files = 400;
inline constexpr std::size_t max_totals = 1000;
inline constexpr std::size_t max_warnings_kept = 20;

struct Parts {
  store::Store& store;
  const hsm::Keyring& keys;
  workflow::JobRunner& jobs;
  clearing::Tables& tables;
};

struct LoadOptions {
  ReadOptions reading;
  bool allow_test = false;
  /// Matches and posts each slice, and takes it back at once. So a record does not see what one in
  /// an earlier slice would have done.
  bool dry_run = false;
};

enum class Novelty : std::uint8_t {
  fresh,
  known,    ///< It had been loaded before, and nothing more is posted.
  resumed,  ///< Its job had failed, and only the rest is posted.
};

struct Arrival {
  File file;
  Novelty novelty{};
};

struct Loaded {
  /// In the order of the physical file. In a dry run they are as they would be, but a fresh one has
  /// no id.
  std::vector<Arrival> files;
  std::vector<Gap> gaps;  ///< Those still open in these files' series.
};

enum class Phase : std::uint8_t { waiting, reading, posting, paused };

struct Progress {
  Phase phase{};
  std::uint64_t done = 0;  ///< Records, once it is posting.
  std::uint64_t total = 0;
};

/// Gives the file's next bytes, and none at its end.
using Bytes = base::FunctionRef<base::Result<std::string>()>;
/// Called often. False gives up; a file that is posting by then goes on by itself.
using Watch = base::FunctionRef<bool(const Progress&)>;

/// Waits for other jobs, and then for its own. Not for a thread of the store.
///
/// Nothing has been posted if it fails before `watch` hears of posting, unless the store stopped.
/// The codes `unavailable`, `io` and `damaged` are no fault of the file's. It is always safe to
/// load a file again.
[[nodiscard]] base::Result<Loaded> load(const Parts& parts, const LoadOptions& options, Bytes bytes,
                                        Watch watch);

}  // namespace clearing::ingest
