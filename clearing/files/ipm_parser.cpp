#include <fmt/core.h>

#include "base/text.hpp"
#include "clearing/files/ipm_framing.hpp"
#include "clearing/files/ipm_record.hpp"

namespace clearing::files {
namespace {

/// Follows the logical files: their headers, their numbering and their totals.
class IpmParser final : public IpmFramer {
 public:
  IpmParser(const Detected& form, FileSink& to)
      : IpmFramer(form.framing, to), record_(form.encoding) {}

 private:
  enum class Stage : std::uint8_t { start, in_file, after_file };

  struct Tally {
    std::uint64_t messages = 0;
    std::uint64_t given = 0;
    std::uint64_t last_number = 0;
    std::uint64_t checksum = 0;
    bool lacks_an_amount = false;  ///< Only for a sink that goes on after a fault.
  };

  [[nodiscard]] bool is_complete() const override { return stage_ == Stage::after_file; }

  [[nodiscard]] base::Error located(IpmFlaw flaw) const {
    return error_in_record(flaw.offset, flaw.field, std::move(flaw.cause));
  }
  base::Result<> fault(IpmFlaw flaw) { return sink().fault(located(std::move(flaw))); }

  base::Result<> read(std::string_view bytes) override {
    ++tally_.messages;
    if (auto decoded = record_.decode(bytes); !decoded) {
      tally_.lacks_an_amount = true;
      return fault(std::move(decoded.error()));
    }
    if (sink().wants_raw()) {
      RawRecord raw = record_.raw();
      raw.number = record_number();
      if (auto shown = sink().raw(raw); !shown) return shown;
    }
    const std::string_view control = record_.mti() == "1644" ? record_.field(24) : "";
    if (control == "697") return read_header();
    if (stage_ != Stage::in_file) {
      stage_ = Stage::in_file;
      tally_ = {.messages = 1, .lacks_an_amount = true};
      return fault({0, "field mti", "a logical file must start with a header, 1644/697"});
    }
    if (auto counted = count(); !counted) return counted;
    return control == "695" ? read_trailer() : read_item();
  }

  base::Result<> count() {
    const std::uint64_t amount = base::parse_digits(record_.field(4)).value_or(0);
    tally_.checksum = (tally_.checksum + amount) % checksum_modulus;
    const auto number = base::parse_digits(record_.field(71));
    if (!number) return fault(record_.flaw_in_field(71, "it must hold the message's number"));
    const std::uint64_t last = std::exchange(tally_.last_number, *number);
    if (*number > last) return {};
    return fault(record_.flaw_in_field(
        71, fmt::format("message numbers must rise, but {} follows {}", *number, last)));
  }

  base::Result<> read_header() {
    if (std::exchange(stage_, Stage::in_file) == Stage::in_file) {
      auto told = fault(record_.flaw_in_field(24, "the logical file before this has no trailer"));
      if (!told) return told;
    }
    tally_ = {.messages = 1};
    file_ = {};
    const std::string_view id = record_.pds(105);
    const auto date = read_yymmdd(slice(id, 3, 6));
    if (id.size() != 25 || !base::all_digits(id) || !date) {
      return fault(record_.flaw_in_pds(
          105, "the file id must be 25 digits: type, date as YYMMDD, processor and sequence"));
    }
    const std::string_view mode = record_.pds(122);
    if (!mode.empty() && mode != "P" && mode != "T") {
      return fault(record_.flaw_in_pds(122, "it must be P for production or T for test"));
    }
    file_ = {.network = Network::mastercard,
             .id = std::string(id),
             .date = *date,
             .series = fmt::format("{}-{}", id.substr(0, 3), id.substr(9, 11)),
             .sequence = static_cast<std::uint32_t>(base::parse_digits(id.substr(20)).value_or(0)),
             .is_test = mode == "T"};
    return count().and_then([&] { return sink().begin(file_); });
  }

  base::Result<> read_item() {
    FileRecord out;
    warnings_.clear();
    if (auto meant = read_meaning(record_, file_, merchants_, out, warnings_); !meant) {
      return fault(std::move(meant.error()));
    }
    for (IpmFlaw& warning : warnings_) {
      if (auto told = sink().warning(located(std::move(warning))); !told) return told;
    }
    out.item.facts.number = tally_.messages;
    out.canonical = record_.canonical();
    ++tally_.given;
    return sink().record(out);
  }

  base::Result<> check_total(int tag, std::uint64_t found, std::string_view what) {
    const auto stated = base::parse_digits(record_.pds(tag));
    if (stated == found) return {};
    return fault(record_.flaw_in_pds(
        tag, stated ? fmt::format("the trailer gives {} for {}, but the file has {}", *stated, what,
                                  found)
                    : fmt::format("it must hold {}", what)));
  }

  base::Result<> check_totals() {
    if (auto checked = check_total(306, tally_.messages, "the number of records"); !checked) {
      return checked;
    }
    if (tally_.lacks_an_amount) return {};
    return check_total(301, tally_.checksum, "the sum of field 4");
  }

  base::Result<> read_trailer() {
    stage_ = Stage::after_file;
    if (!file_.id.empty() && record_.pds(105) != file_.id) {
      auto told = fault(record_.flaw_in_pds(105, "the trailer's file id is not the header's"));
      if (!told) return told;
    }
    const bool has_totals =
        !significant(record_.pds(301)).empty() || !significant(record_.pds(306)).empty();
    const auto checked =
        has_totals ? check_totals()
                   : sink().warning(located(record_.flaw_in_pds(306, "the trailer has no totals")));
    return checked.and_then([&] { return sink().end({tally_.given, has_totals}); });
  }

  IpmRecord record_;
  MerchantNamer merchants_;
  std::vector<IpmFlaw> warnings_;
  Stage stage_{};
  FileHeader file_;
  Tally tally_;
};

}  // namespace

std::unique_ptr<Parser> make_ipm_parser(const Detected& form, FileSink& sink) {
  return std::make_unique<IpmParser>(form, sink);
}

}  // namespace clearing::files
