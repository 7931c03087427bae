#include "clearing/ingest/intake.hpp"

#include <cstdlib>

#include "base/text.hpp"
#include "clearing/disputes/outgoing.hpp"
#include "clearing/ingest/hiding.hpp"
#include "store/store.hpp"

namespace clearing::ingest {
namespace {

using base::ErrorCode;

/// Stored fingerprints depend on this, so it never changes.
constexpr std::size_t bytes_hashed_together = std::size_t{64} << 10U;
constexpr std::size_t max_warning_bytes = 300;

std::string place_of(const File& file) {
  return file.name.empty() ? "" : "file " + base::printable(file.name);
}

Arrival arrival_of(const File& stored) {
  return {stored, stored.is_finished() ? Novelty::known : Novelty::resumed};
}

}  // namespace

base::Result<std::optional<Arrival>> Intake::find_named(const File& file) const {
  if (file.name.empty()) return std::nullopt;
  const FileByName::Key key = name_key(file);
  for (const Arrival& arrival : arrivals_) {
    if (name_key(arrival.file) == key) return Arrival{arrival.file, Novelty::known};
  }
  std::optional<Arrival> earlier;
  const auto read = parts_.store.read([&](const tables::Reader& stored) {
    const auto entry = stored.find<FileByName>(key);
    if (entry) earlier = arrival_of(stored.at<File>(entry->file));
    // The id that a file with none is given holds its date, so it may be resumed on another.
    const auto undated = stored.find<FileByName>({key.network, key.name, {}, key.is_test});
    if (entry || !undated) return;
    const auto other = stored.at<File>(undated->file);
    if (other.name.empty()) earlier = arrival_of(other);
  });
  return read.map([&] { return earlier; });
}

base::Result<std::optional<Arrival>> Intake::find_twin(const File& file) const {
  for (const Arrival& arrival : arrivals_) {
    if (are_one_file(arrival.file, file)) return Arrival{arrival.file, Novelty::known};
  }
  std::optional<Arrival> twin;
  const auto read = parts_.store.read([&](const tables::Reader& stored) {
    tables::each_member<FileByContent>(stored, file.content.digest, {}, tables::Order::ascending,
                                       [&](FileId id) {
                                         const auto alike = stored.at<File>(id);
                                         // One that stopped may be back under another id or date.
                                         if (!alike.is_finished() || are_one_file(alike, file))
                                           twin = arrival_of(alike);
                                         return !twin;
                                       });
  });
  return read.map([&] { return twin; });
}

/// It would post our chargebacks as if the network had paid them.
base::Result<> Intake::check_not_ours(const FileHeader& header) const {
  bool is_ours = false;
  auto read = parts_.store.read([&](const tables::Reader& stored) {
    is_ours = disputes::is_outgoing_file(stored, header.id);
  });
  if (!read || !is_ours) return read;
  return base::fail(ErrorCode::forbidden, place_of(file_),
                    "it is a file of chargebacks that was written here, for the network");
}

base::Result<> Intake::begin(const FileHeader& header) {
  file_ = {.network = header.network,
           .name = header.id,
           .date = header.date != base::Date{} ? header.date : start_.today,
           .series = header.series,
           .sequence = header.sequence,
           .is_test = header.is_test,
           .is_dated = header.is_dated,
           .report = std::move(file_.report)};
  if (arrivals_.size() == max_logical_files) {
    return base::fail(
        ErrorCode::limit_exceeded, place_of(file_),
        fmt::format("there are more than {} logical files in one", max_logical_files));
  }
  if (header.is_test && !start_.allow_test) {
    return base::fail(ErrorCode::forbidden, place_of(file_),
                      "its header says that it is a test file; to post it all the same, give "
                      "--allow-test, or allow_test in the API or the settings");
  }
  if (auto foreign = check_not_ours(header); !foreign) return foreign;
  auto earlier = find_named(file_);
  if (!earlier) return base::fail(earlier);
  earlier_ = *std::move(earlier);
  file_.id = earlier_ ? earlier_->file.id : FileId{start_.next_id.number++};
  unhashed_.put_byte(header.is_test ? 1 : 0);
  return {};
}

/// Each piece is hashed with the hash of all before it.
void Intake::hash_pending() {
  tables::encode(unhashed_, file_.content.digest);
  file_.content = parts_.keys.fingerprint("clearing file", unhashed_.view());
  unhashed_.truncate(0);
}

base::Result<> Intake::count(const Facts& facts) {
  const auto too_much = [&](const std::string& why) {
    return base::fail(ErrorCode::limit_exceeded, fmt::format("record {}", facts.number), why);
  };
  for (const std::int64_t amount :
       {facts.billing.minor_units, facts.settlement.minor_units, std::abs(facts.interchange)}) {
    const auto gross = base::checked_add(gross_, amount);
    if (!gross) return too_much("the amounts so far add up to more than the books can hold");
    gross_ = *gross;
  }
  file_.report.count_read(facts);
  if (totals_ + file_.report.totals.size() <= max_totals) return {};
  return too_much(fmt::format("there are more than {} totals by kind and currency", max_totals));
}

base::Result<> Intake::record(FileRecord& record) {
  unhashed_.put_number(record.canonical.size());
  unhashed_.put_bytes(record.canonical);
  if (unhashed_.size() >= bytes_hashed_together) hash_pending();
  ++file_.records;
  if (earlier_ && (earlier_->novelty == Novelty::known || file_.records <= earlier_->file.posted)) {
    return {};
  }
  if (auto counted = count(record.item.facts); !counted) return counted;
  hide_card(record, hasher_);
  return outlet_.take(file_, record.item);
}

base::Result<> Intake::warning(const base::Error& warning) {
  ++file_.report.warning_count;
  if (warnings_kept_ == max_warnings_kept) return {};
  ++warnings_kept_;
  file_.report.warnings.emplace_back(
      base::cut_utf8(base::mask_pans_in(warning.text()), max_warning_bytes));
  return {};
}

base::Result<> Intake::end(const FileTrailer& trailer) {
  hash_pending();
  file_.has_totals = trailer.has_totals;
  totals_ += file_.report.totals.size();
  Arrival arrival{std::exchange(file_, {}), Novelty::fresh};
  const File& file = arrival.file;
  if (earlier_ && earlier_->file.content != file.content) {
    return base::fail(ErrorCode::conflict, place_of(file),
                      "a file with this id and other content has been loaded before");
  }
  if (!earlier_) {
    auto twin = find_twin(file);
    if (!twin) return base::fail(twin);
    earlier_ = *std::move(twin);
  }
  if (earlier_ && earlier_->novelty == Novelty::resumed && earlier_->file.id != file.id) {
    const FileByName::Key key = name_key(earlier_->file);
    return base::fail(
        ErrorCode::conflict, "file_id",
        fmt::format(
            "this file stopped after {} records; to post the rest, load it with the id {}{}",
            earlier_->file.posted, key.name.view(),
            key.date != base::Date{} ? " and the date " + base::format_date(key.date) : ""));
  }
  arrivals_.push_back(earlier_ ? *earlier_ : std::move(arrival));
  return {};
}

std::vector<Arrival> Intake::take_arrivals(const std::string& form) {
  for (Arrival& arrival : arrivals_) {
    if (arrival.novelty == Novelty::fresh) arrival.file.form = form;
  }
  return std::move(arrivals_);
}

}  // namespace clearing::ingest
