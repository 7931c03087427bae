#include <fmt/core.h>

#include "base/text.hpp"
#include "clearing/files/base2_framing.hpp"

namespace clearing::files::base2 {
namespace {

/// A trailer's sums have 15 digits.
constexpr std::uint64_t sum_modulus = 1'000'000'000'000'000;

/// Of a batch, or of a logical file.
struct Totals {
  std::uint64_t records = 0;  ///< These two leave out the control records.
  std::uint64_t transactions = 0;
  std::uint64_t headers = 0;
  std::uint64_t trailers = 0;
  std::uint64_t monetary = 0;
  std::uint64_t destination_sum = 0;
  std::uint64_t source_sum = 0;

  void add_transaction(std::string_view transaction) {
    records += transaction.size() / record_bytes;
    ++transactions;
    const std::string_view tc = code.in(transaction);
    if (!is_sale(tc) && !is_fee(tc)) return;
    const Movement& movement = is_fee(tc) ? fee::movement : tcr0::movement;
    ++monetary;
    destination_sum += base::parse_digits(movement.destination_amount.in(transaction)).value_or(0);
    source_sum += base::parse_digits(movement.source_amount.in(transaction)).value_or(0);
    destination_sum %= sum_modulus;
    source_sum %= sum_modulus;
  }

  [[nodiscard]] std::uint64_t controls(Counting counting) const {
    return counting == Counting::data ? 0 : trailers + (counting == Counting::all ? headers : 0);
  }
};

/// Gathers records into transactions, and follows the batches and the logical files.
class FileParser final : public Framer {
 public:
  FileParser(const Detected& form, Counting counting, FileSink& sink)
      : Framer(form), sink_(sink), stated_counting_(counting) {}

 private:
  [[nodiscard]] bool is_complete() const override { return has_begun_ && !is_in_file_; }

  base::Result<> fault(Place place, const Field& field, std::string cause) {
    return sink_.fault(error_in(place, field, std::move(cause)));
  }

  base::Result<> read(std::string_view record, Place place) override {
    const std::string_view tc = code.in(record);
    const bool is_control = tc >= "90" && tc <= "92";
    const bool continues = !is_control && component.in(record) != "0";
    if (auto ended = continues ? base::Result<>() : end_transaction(); !ended) return ended;
    if (sink_.wants_raw()) {
      RawRecord raw = raw_record(record);
      raw.number = place.number;
      if (auto shown = sink_.raw(raw); !shown) return shown;
    }
    if (tc == "90") return read_header(record, place);
    if (!is_in_file_) {
      open_file(place);
      auto told = fault(place, code, "a logical file must start with a header, TC90");
      if (!told) return told;
    }
    if (is_control)
      return tc == "91" ? read_batch_trailer(record, place) : read_trailer(record, place);
    if (continues && code.in(transaction_) != tc) {
      return fault(place, component, "a transaction must start with its TCR0");
    }
    if (places_.size() == max_transaction_records) {
      return fault(place, component,
                   fmt::format("a transaction may have {} records", max_transaction_records));
    }
    transaction_ += record;
    places_.push_back(place);
    return {};
  }

  void open_file(Place place) {
    has_begun_ = is_in_file_ = true;
    first_number_ = place.number;
    file_ = batch_ = {.headers = 1};
    counting_ = stated_counting_;
  }

  base::Result<> read_header(std::string_view record, Place place) {
    if (is_in_file_) {
      auto told = fault(place, code, "the logical file before this has no trailer");
      if (!told) return told;
    }
    open_file(place);
    const std::string_view bin = header::bin.in(record);
    const auto date = read_yyddd(header::date.in(record));
    const std::string_view id = base::trim(header::file_id.in(record));
    const std::string_view test = base::trim(header::test.in(record));
    if (!base::all_digits(bin)) return fault(place, header::bin, "it must be six digits");
    if (!date) return fault(place, header::date, "it must be a date as YYDDD");
    if (!test.empty() && test != "TEST")
      return fault(place, header::test, "it must be TEST or blank");
    date_ = *date;
    const auto sequence = base::parse_digits(id);
    return sink_.begin(
        {.network = Network::visa,
         .id = fmt::format("{}/{}/{}", bin, base::format_date(date_), base::printable(id)),
         .date = date_,
         .series = std::string(sequence ? bin : ""),
         .sequence = static_cast<std::uint32_t>(sequence.value_or(0)),
         .is_test = !test.empty()});
  }

  base::Result<> end_transaction() {
    if (transaction_.empty()) return {};
    file_.add_transaction(transaction_);
    batch_.add_transaction(transaction_);
    auto given = give_transaction();
    transaction_.clear();
    places_.clear();
    return given;
  }

  base::Result<> give_transaction() {
    FileRecord out;
    warnings_.clear();
    if (auto meant = read_transaction(transaction_, date_, merchants_, out, warnings_); !meant) {
      return fault(places_[meant.error().record], meant.error().field, meant.error().cause);
    }
    for (const Flaw& flaw : warnings_) {
      auto told = sink_.warning(error_in(places_[flaw.record], flaw.field, flaw.cause));
      if (!told) return told;
    }
    out.item.facts.number = places_.front().number - first_number_ + 1;
    out.canonical = transaction_;
    return sink_.record(out);
  }

  base::Result<> check(std::string_view record, Place place, const Field& field,
                       std::uint64_t found, std::string_view note = "") {
    const auto stated = base::parse_digits(field.in(record));
    if (stated == found) return {};
    return fault(
        place, field,
        stated ? fmt::format("the trailer gives {}, but the file has {}{}", *stated, found, note)
               : "it must be digits");
  }

  /// The first trailer settles the convention for its logical file, unless one was stated.
  void settle_counting(std::string_view record, const Totals& totals) {
    if (counting_ != Counting::any) return;
    counting_ = Counting::trailers;
    for (const Counting counting : {Counting::all, Counting::data}) {
      const auto controls = totals.controls(counting);
      if (base::parse_digits(trailer::records.in(record)) == totals.records + controls &&
          base::parse_digits(trailer::transactions.in(record)) == totals.transactions + controls) {
        counting_ = counting;
      }
    }
  }

  base::Result<> check_totals(std::string_view record, Place place, const Totals& totals) {
    settle_counting(record, totals);
    const std::uint64_t controls = totals.controls(counting_);
    const std::string note = fmt::format(" with counting \"{}\", of which {} are control records",
                                         name_of(counting_), controls);
    // Visa may count as monetary a transaction whose layout is not known here.
    const std::uint64_t monetary =
        std::clamp(base::parse_digits(trailer::monetary.in(record)).value_or(0), totals.monetary,
                   totals.transactions);
    using namespace trailer;
    return check(record, place, records, totals.records + controls, note)
        .and_then([&] {
          return check(record, place, transactions, totals.transactions + controls, note);
        })
        .and_then([&] { return check(record, place, trailer::monetary, monetary); })
        .and_then([&] { return check(record, place, destination_sum, totals.destination_sum); })
        .and_then([&] { return check(record, place, source_sum, totals.source_sum); });
  }

  base::Result<> read_batch_trailer(std::string_view record, Place place) {
    ++file_.trailers;
    ++batch_.trailers;
    return check_totals(record, place, std::exchange(batch_, {}));
  }

  base::Result<> read_trailer(std::string_view record, Place place) {
    is_in_file_ = false;
    ++file_.trailers;
    if (batch_.transactions != 0) {
      if (auto told = fault(place, code, "the last batch has no trailer, TC91"); !told) return told;
    }
    return check_totals(record, place, file_).and_then([&] {
      return sink_.end({.records = file_.transactions, .has_totals = true});
    });
  }

  FileSink& sink_;
  Counting stated_counting_;
  Counting counting_{};
  bool has_begun_ = false;
  bool is_in_file_ = false;
  std::uint64_t first_number_ = 1;
  base::Date date_;
  Totals file_;
  Totals batch_;
  std::string transaction_;
  std::vector<Place> places_;  ///< Of each record in `transaction_`.
  std::vector<Flaw> warnings_;
  MerchantNamer merchants_;
};

}  // namespace
}  // namespace clearing::files::base2

namespace clearing::files {

std::unique_ptr<Parser> make_base2_parser(const Detected& form, Counting counting, FileSink& sink) {
  return std::make_unique<base2::FileParser>(form, counting, sink);
}

}  // namespace clearing::files
