#include "clearing/ingest/intake.hpp"

#include <cstdlib>

#include "base/text.hpp"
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

/// Some acquirers build a reference from the card's number.
void mask_in_ids(const base::Pan& pan, Item& item) {
  constexpr std::size_t min_digits = 12;  // Fewer could be there by chance.
  const std::string_view digits = pan.reveal();
  if (digits.size() < min_digits) return;
  const auto mask = [&](auto& id) {
    const std::size_t at = id.view().find(digits);
    if (at == std::string_view::npos) return;
    id = std::string_view(std::string(id.view()).replace(at, digits.size(), pan.masked()));
  };
  issuing::Message& sale = item.presentment.sale;
  mask(item.facts.arn);
  mask(sale.trace_id);
  mask(sale.reference);
  mask(sale.merchant_id);
}

/// Two ids say that there are two files, however alike they are. A CSV's id may or may not have
/// been given a date, though, and that alone does not make it another.
bool may_name_one_file(std::string_view a, std::string_view b) {
  constexpr std::size_t date_size = std::string_view("/YYYY-MM-DD").size();
  if (a.size() > b.size()) std::swap(a, b);
  return a.empty() || (b.starts_with(a) && b.size() == a.size() + date_size && b[a.size()] == '/');
}

void hide_card(FileRecord& record, hsm::CardHasher& hasher) {
  issuing::Presentment& presentment = record.item.presentment;
  if (record.pan) {
    const std::string_view digits = record.pan->reveal();
    presentment.card = hasher.of_pan(*record.pan);
    presentment.last_digits = digits.substr(digits.size() - 4);
    mask_in_ids(*record.pan, record.item);
  } else if (!record.processor_id.empty()) {
    presentment.card = hasher.of_processor_id(record.processor_id);
  }
  auto& merchant = presentment.sale.merchant_name;
  if (base::has_payment_card_number(merchant.view())) {
    merchant = std::string_view(base::mask_pans_in(merchant.view()));
  }
}

}  // namespace

base::Result<std::optional<Arrival>> Intake::find_earlier(const FileByName::Key& key) const {
  for (const Arrival& arrival : arrivals_) {
    const File& file = arrival.file;
    if (name_key(file) == key || content_key(file) == key) return Arrival{file, Novelty::known};
  }
  std::optional<Arrival> earlier;
  const auto read = parts_.store.read([&](const tables::Reader& stored) {
    const auto entry = stored.find<FileByName>(key);
    if (!entry) return;
    const auto file = stored.at<File>(entry->file);
    earlier = Arrival{file, file.is_finished() ? Novelty::known : Novelty::resumed};
  });
  return read.map([&] { return earlier; });
}

base::Result<std::optional<Arrival>> Intake::find_named(const File& file) const {
  if (file.name.empty()) return std::nullopt;
  auto named = find_earlier(name_key(file));
  if (!named || named->has_value()) return named;
  // The id by which a file with none is resumed, after which its reader may have put a date.
  auto nameless = find_earlier(
      name_key({.network = file.network, .name = file.name.substr(0, file.name.find('/'))}));
  return nameless.map([](const std::optional<Arrival>& found) {
    return found && found->file.name.empty() ? found : std::nullopt;
  });
}

base::Result<> Intake::begin(const FileHeader& header) {
  if (header.series.empty() && base::has_payment_card_number(header.id)) {
    return base::fail(ErrorCode::invalid_value, "file_id", "must not be a card number");
  }
  file_ = {.network = header.network,
           .name = header.id,
           .date = header.date != base::Date{} ? header.date : start_.today,
           .series = header.series,
           .sequence = header.sequence,
           .is_test = header.is_test,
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
  file_.report.warnings.push_back(base::mask_pans_in(warning.text()).substr(0, max_warning_bytes));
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
    auto alike = find_earlier(content_key(file));
    if (!alike) return base::fail(alike);
    const std::optional<Arrival>& twin = *alike;
    if (twin && may_name_one_file(file.name, twin->file.name)) earlier_ = twin;
  }
  if (earlier_ && earlier_->novelty == Novelty::resumed && earlier_->file.id != file.id) {
    return base::fail(ErrorCode::conflict, "file_id",
                      fmt::format("this file stopped after {} records; to post the rest, load it "
                                  "with the id {}",
                                  earlier_->file.posted, name_key(earlier_->file).name.view()));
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
