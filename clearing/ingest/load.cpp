#include "clearing/ingest/load.hpp"

#include "clearing/ingest/job.hpp"
#include "clearing/ingest/rehearsal.hpp"
#include "ledger/ledger.hpp"
#include "workflow/submission.hpp"

namespace clearing::ingest {
namespace {

/// Stages records for a job, which it begins only when there is something to post.
class Staging final : public Outlet {
 public:
  Staging(const Parts& parts, workflow::Submission& turn) : parts_(parts), turn_(turn) {}

  base::Result<> take(const File& file, const Item& item) override {
    if (auto begun = begin_job(); !begun) return begun;
    row_.truncate(0);
    encode_staged(row_, file.id, item);
    ++rows_;
    return turn_.add(row_.view());
  }

  /// The files' rows and the job commit in one step, so a file is known only if it will post.
  base::Result<> post(std::vector<Arrival>& arrivals, Watch watch) {
    const auto is_known = [](const Arrival& one) { return one.novelty == Novelty::known; };
    if (std::ranges::all_of(arrivals, is_known)) return {};
    const auto store_all = [&](tables::Step& step) {
      for (const Arrival& arrival : arrivals) store_file(arrival, step);
    };
    return begin_job()
        .and_then([&] { return turn_.commit(store_all); })
        .and_then([&] { return follow(watch); })
        .and_then([&] {
          return parts_.store.read([&](const tables::Reader& stored) {
            for (Arrival& arrival : arrivals) arrival.file = stored.at<File>(arrival.file.id);
          });
        });
  }

 private:
  base::Result<> begin_job() {
    if (job_) return {};
    return turn_.begin(job_name, {}, workflow::Keep::nothing).map([&](workflow::JobId id) {
      job_ = id;
    });
  }

  void store_file(const Arrival& arrival, tables::Step& step) const {
    if (arrival.novelty == Novelty::known) return;
    Tables& own = parts_.tables.ingest;
    File file = arrival.file;
    file.job = job_.number;
    if (arrival.novelty == Novelty::fresh) {
      file.received = step.now();
      if (file.is_finished()) file.ended = step.now();
      step.put(own.files_by_name, FileByName{name_key(file), file.id});
      step.put(own.files_by_content, FileByContent{{{file.content.digest, file.id}}});
    }
    step.put(own.files, file);
  }

  base::Result<> follow(Watch watch) {
    const auto show = [&](std::uint64_t done, bool paused) {
      return watch({paused ? Phase::paused : Phase::posting, done, rows_});
    };
    show(0, false);
    const auto finished = turn_.follow(show);
    if (!finished) return base::fail(finished);
    const workflow::Job& job = finished->job;
    if (job.status != workflow::JobStatus::done) {
      return base::fail(base::ErrorCode::damaged, "",
                        fmt::format("posting stopped after {} of {} records, and loading the file "
                                    "again posts the rest: {}",
                                    job.rows_done, job.rows, job.failure));
    }
    show(rows_, false);
    return {};
  }

  const Parts& parts_;
  workflow::Submission& turn_;
  workflow::JobId job_;
  tables::Buffer row_;
  std::uint64_t rows_ = 0;
};

base::Result<> feed_all(FileReader& reader, Bytes bytes, Watch watch) {
  for (std::uint64_t size = 0;;) {
    const auto piece = bytes();
    if (!piece) return base::fail(piece);
    if (!watch({Phase::reading})) {
      return base::fail(base::ErrorCode::unavailable, "", "the load was given up");
    }
    if (piece->empty()) return reader.finish();
    size += piece->size();
    if (size > max_file_bytes) {
      return base::fail(base::ErrorCode::limit_exceeded, "",
                        fmt::format("the file has more than {} bytes", max_file_bytes));
    }
    if (auto fed = reader.feed(*piece); !fed) return fed;
  }
}

base::Result<std::vector<Arrival>> read_arrivals(const Parts& parts, const LoadOptions& options,
                                                 Outlet& outlet, Bytes bytes, Watch watch) {
  Intake::Start start{.allow_test = options.allow_test};
  const auto started = parts.store.run([&](tables::Step& step) {
    start.next_id = step.next_id(parts.tables.ingest.files);
    start.today = ledger::business_date(parts.tables.ledger, {}, step.now());
  });
  if (!started) return base::fail(started);
  Intake intake(parts, start, outlet);
  FileReader reader(options.reading, intake);
  return feed_all(reader, bytes, watch).map([&] {
    return intake.take_arrivals(reader.detected().description);
  });
}

/// In a dry run the store lacks the fresh files, and they lose the ids that they would have had.
base::Result<Loaded> with_gaps(store::Store& store, std::vector<Arrival> arrivals, bool dry_run) {
  const auto is_of_their_series = [&](const File& file) {
    return std::ranges::any_of(arrivals, [&](const Arrival& arrival) {
      return arrival.file.network == file.network && arrival.file.series == file.series;
    });
  };
  std::vector<File> related;
  FileId last_stored;
  const auto read = store.read([&](const tables::Reader& stored) {
    stored.all<File>([&](const File& file) {
      last_stored = file.id;
      if (is_of_their_series(file)) related.push_back(file);
    });
  });
  if (!read) return base::fail(read);
  for (auto& [file, novelty] : arrivals) {
    if (file.id > last_stored) file.id = {};
    if (dry_run && novelty == Novelty::fresh) related.push_back(file);
  }
  return Loaded{std::move(arrivals), gaps_among(std::move(related))};
}

}  // namespace

base::Result<Loaded> load(const Parts& parts, const LoadOptions& options, Bytes bytes,
                          Watch watch) {
  const auto turn =
      workflow::Submission::take_turn(parts.jobs, [&] { return watch({Phase::waiting}); });
  if (!turn) return base::fail(turn);
  Rehearsal rehearsal(parts);
  Staging staging(parts, **turn);
  Outlet& outlet = options.dry_run ? static_cast<Outlet&>(rehearsal) : staging;
  auto arrivals = read_arrivals(parts, options, outlet, bytes, watch);
  if (!arrivals) return base::fail(arrivals);
  const auto ended = options.dry_run ? rehearsal.finish(*arrivals) : staging.post(*arrivals, watch);
  if (!ended) return base::fail(ended);
  return with_gaps(parts.store, *std::move(arrivals), options.dry_run);
}

}  // namespace clearing::ingest
