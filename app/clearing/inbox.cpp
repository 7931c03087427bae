#include "app/clearing/inbox.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <map>
#include <thread>

#include "app/clearing/inbox_file.hpp"
#include "base/listing.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "clearing/ingest/load.hpp"

namespace app {
namespace watching {
namespace {

namespace fs = std::filesystem;
namespace ingest = clearing::ingest;
using base::ErrorCode;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds longest_between_looks{1000};
constexpr std::size_t max_kept_name_bytes = 200;

bool is_temporary(const fs::path& file) {
  constexpr std::string_view endings[] = {
      ".tmp",        ".temp",     ".part",   ".partial", ".filepart",
      ".crdownload", ".download", ".upload", ".swp",     "~"};
  const std::string name = base::to_lower(file.filename().native());
  return name.starts_with('.') || name.starts_with('~') ||
         std::ranges::any_of(endings, [&](std::string_view end) { return name.ends_with(end); });
}

/// A file in the folder, since it last changed.
struct Sighting {
  FileStamp stamp;
  Clock::time_point since;
  Clock::time_point next_try;
  std::chrono::milliseconds pause{};
};

struct Attempt {
  base::Result<ingest::Loaded> loaded;
  bool began_posting = false;

  [[nodiscard]] bool is_the_files_fault() const {
    const ErrorCode code = loaded.error().code;
    return code != ErrorCode::unavailable && code != ErrorCode::io && code != ErrorCode::damaged &&
           !began_posting;
  }
  [[nodiscard]] bool may_be_cut_short() const {
    return loaded.error().code == ErrorCode::cut_short;
  }
};

void log_loaded(const fs::path& file, const ingest::Loaded& loaded) {
  for (const auto& [logical, novelty] : loaded.files) {
    if (novelty == ingest::Novelty::known) {
      base::log::info("inbox: {} had been loaded before", file.filename().native());
      continue;
    }
    base::log::info("inbox: {} has posted {} records, of which {} need a person",
                    file.filename().native(), logical.records, logical.report.doubtful());
  }
  for (const auto& gap : loaded.gaps) base::log::warning("inbox: missing {}", gap.text());
}

class Watcher final : public Inbox {
 public:
  Watcher(InboxSettings settings, const ingest::Parts& parts)
      : settings_(std::move(settings)), parts_(parts), thread_(&Watcher::watch, this) {}

  ~Watcher() override {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    wake_.notify_all();
    thread_.join();
  }

 private:
  void watch() {
    pthread_setname_np(pthread_self(), "inbox");
    const auto pause = std::min(settings_.quiet_time, longest_between_looks);
    while (!stopping_) {
      look();
      for (auto& [file, sighting] : seen_) {
        if (!stopping_ && Clock::now() >= sighting.next_try) consider(file, sighting);
      }
      std::unique_lock lock(mutex_);
      wake_.wait_for(lock, pause, [&] { return stopping_.load(); });
    }
  }

  void look() {
    std::map<fs::path, Sighting> present;
    const auto now = Clock::now();
    const auto files = base::list_folder(settings_.folder);
    if (!files && !is_unreadable_) base::log::error("inbox: {}", files.error().text());
    is_unreadable_ = !files;
    if (!files) return seen_.clear();
    for (const fs::path& file : *files) {
      const auto stamp = FileStamp::of(file);
      if (!stamp || is_temporary(file)) continue;
      const auto known = seen_.find(file);
      present[file] = known != seen_.end() && known->second.stamp == *stamp
                          ? known->second
                          : Sighting{*stamp, now, now + settings_.quiet_time};
    }
    seen_ = std::move(present);
  }

  void consider(const fs::path& file, Sighting& sighting) {
    const auto is_unchanged = [&] { return FileStamp::of(file) == sighting.stamp; };
    auto opened = InboxFile::open(file, parts_.keys);
    if (!is_unchanged() || (opened && opened->has_writer())) return;
    if (!opened) return try_later(file, sighting, opened.error());
    const auto options = load_options();
    if (!options) return try_later(file, sighting, options.error());

    const Attempt attempt = load(*opened, *options, is_unchanged);
    if (attempt.loaded) log_loaded(file, *attempt.loaded);
    if (!is_unchanged() || (stopping_ && !attempt.loaded)) return;
    base::Result<> settled;
    if (attempt.loaded) {
      settled = remove(file);
    } else if (!attempt.is_the_files_fault()) {
      settled = base::fail(attempt.loaded);
    } else if (attempt.may_be_cut_short() && Clock::now() < sighting.since + settings_.patience) {
      sighting.next_try = sighting.since + settings_.patience;
      base::log::warning("inbox: {} may still be arriving: {}", file.filename().native(),
                         attempt.loaded.error().text());
    } else {
      settled = refuse(file, attempt.loaded.error());
    }
    if (!settled) try_later(file, sighting, settled.error());
  }

  [[nodiscard]] base::Result<ingest::LoadOptions> load_options() const {
    ingest::LoadOptions options{settings_.reading, settings_.allow_test};
    if (settings_.mapping.empty()) return options;
    return load_clearing_mapping(settings_.mapping).map([&](std::string mapping) {
      options.reading.mapping = std::move(mapping);
      return options;
    });
  }

  Attempt load(InboxFile& file, const ingest::LoadOptions& options,
               base::FunctionRef<bool()> is_unchanged) {
    Attempt attempt;
    const auto read = [&]() -> base::Result<std::string> {
      auto bytes = file.read();
      if (!bytes || !bytes->empty()) return bytes;
      // A CSV has no trailer to show that it is whole.
      if (is_unchanged() && !file.has_writer()) return bytes;
      return base::fail(ErrorCode::unavailable, "", "it is being written again");
    };
    attempt.loaded = ingest::load(parts_, options, read, [&](const ingest::Progress& progress) {
      attempt.began_posting = progress.phase >= ingest::Phase::posting;
      return !stopping_;
    });
    return attempt;
  }

  void try_later(const fs::path& file, Sighting& sighting, const base::Error& cause) const {
    sighting.pause =
        std::min(std::max(2 * sighting.pause, settings_.quiet_time), settings_.patience);
    sighting.next_try = Clock::now() + sighting.pause;
    base::log::error("inbox: {} stays, to be tried again: {}", file.filename().native(),
                     cause.text());
  }

  [[nodiscard]] base::Result<> remove(const fs::path& file) const {
    if (::unlink(file.c_str()) != 0) return base::file_error(file, "remove it");
    return base::sync_path(settings_.folder);
  }

  /// A name in `refused/` that neither a sealed file nor its note has yet.
  [[nodiscard]] std::string place_for(const fs::path& file) const {
    const bool is_sealed = file.extension() == InboxFile::sealed_suffix;
    const std::string name(
        base::cut_utf8(base::mask_pans_in((is_sealed ? file.stem() : file.filename()).native()),
                       max_kept_name_bytes));
    for (std::uint64_t copy = 1;; ++copy) {
      std::string place = settings_.folder / "refused" / name;
      if (copy > 1) place += fmt::format(".{}", copy);
      std::error_code unknown;
      if (!fs::exists(place + ".sealed", unknown) && !fs::exists(place + ".txt", unknown)) {
        return place;
      }
    }
  }

  /// It may be the only copy, so it is kept, but not in the clear.
  [[nodiscard]] base::Result<> refuse(const fs::path& file, const base::Error& cause) const {
    std::error_code shown_below;
    fs::create_directory(settings_.folder / "refused", shown_below);
    const std::string place = place_for(file);
    const fs::path sealed = place + std::string(InboxFile::sealed_suffix);
    const auto kept =
        file.extension() == InboxFile::sealed_suffix ? move(file, sealed) : seal(file, sealed);
    if (!kept) return base::fail(kept);
    base::log::error("inbox: {} is refused, and nothing of it was posted: {}",
                     file.filename().native(), cause.text());
    return base::create_private_file(place + ".txt",
                                     base::mask_pans_in(base::printable(cause.text())) + '\n');
  }

  [[nodiscard]] static base::Result<> move(const fs::path& file, const fs::path& target) {
    if (::rename(file.c_str(), target.c_str()) != 0) return base::file_error(file, "move it");
    return {};
  }

  [[nodiscard]] base::Result<> seal(const fs::path& file, const fs::path& target) const {
    auto opened = InboxFile::open(file, parts_.keys);
    auto sealed = opened ? opened->seal_as(target) : base::fail(opened);
    if (sealed && ::unlink(file.c_str()) != 0) sealed = base::file_error(file, "remove it");
    if (!sealed) ::unlink(target.c_str());
    return sealed;
  }

  const InboxSettings settings_;
  const ingest::Parts parts_;
  std::map<fs::path, Sighting> seen_;  ///< So files load in the order of their names.
  bool is_unreadable_ = false;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace
}  // namespace watching

base::Result<std::unique_ptr<Inbox>> Inbox::start(InboxSettings settings,
                                                  const clearing::ingest::Parts& parts) {
  std::error_code error;
  if (std::filesystem::create_directories(settings.folder, error)) {
    std::filesystem::permissions(settings.folder, std::filesystem::perms::owner_all, error);
  }
  if (error) {
    return base::fail(base::ErrorCode::io, settings.folder.string(),
                      "cannot make the clearing inbox: " + error.message());
  }
  return std::make_unique<watching::Watcher>(std::move(settings), parts);
}

}  // namespace app
