#include "app/clearing/inspect.hpp"

#include <fmt/core.h>

#include <boost/json/serialize.hpp>
#include <fstream>

#include "base/file.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"
#include "clearing/files/reader.hpp"

namespace app {
namespace {

using clearing::RawRecord;

/// After so many, the file is unlikely to be what it was taken for.
constexpr std::size_t max_faults_shown = 100;

/// Hides a record's card number wherever it stands, and whatever else looks like one.
class RecordMask {
 public:
  explicit RecordMask(const RawRecord& record) {
    for (const RawRecord::Field& field : record.fields) {
      if (field.content != RawRecord::Content::card_number) continue;
      if (const auto pan = base::Pan::parse(field.value)) pans_.push_back(*pan);
    }
  }

  [[nodiscard]] std::string shown(const RawRecord::Field& field) const {
    if (field.content == RawRecord::Content::secret) return "***";
    std::string value = field.value;
    if (field.content == RawRecord::Content::card_number) {
      std::erase_if(value, [](char c) { return !base::is_digit(c) && c != '*'; });
      return value.size() <= base::Pan::max_digits ? base::mask_pan(value) : "***";
    }
    for (const base::Pan& pan : pans_) {
      if (pan.reveal().find_first_not_of('0') == std::string_view::npos) continue;
      for (auto at = value.find(pan.reveal()); at != std::string::npos;
           at = value.find(pan.reveal(), at)) {
        value.replace(at, pan.reveal().size(), pan.masked());
      }
    }
    return base::has_payment_card_number(value) ? base::mask_pans_in(value) : value;
  }

 private:
  std::vector<base::Pan> pans_;
};

class Inspector final : public clearing::FileSink {
 public:
  Inspector(const ClearingInspectOptions& options, const Streams& streams)
      : options_(options), streams_(streams) {}

  [[nodiscard]] bool wants_raw() const override { return true; }
  base::Result<> record(clearing::FileRecord& /*record*/) override { return {}; }

  base::Result<> raw(const RawRecord& record) override {
    options_.json ? print_json(record) : print_text(record);
    if (streams_.out) return {};
    return base::fail(base::ErrorCode::io, "", "cannot write to standard output");
  }

  base::Result<> begin(const clearing::FileHeader& header) override {
    file_ = header;
    return {};
  }

  base::Result<> end(const clearing::FileTrailer& trailer) override {
    if (std::exchange(faults_before_file_, faults_) != faults_ || options_.json) return {};
    streams_.out << fmt::format("{} {}: {} records; {}.\n\n", file_.is_test ? "Test file" : "File",
                                file_.id.empty() ? "with no id" : file_.id, trailer.records,
                                trailer.has_totals ? "the totals agree" : "it gives no totals");
    return {};
  }

  base::Result<> warning(const base::Error& warning) override {
    report(streams_, {.field = "warning", .message = warning.text()});
    return {};
  }

  base::Result<> fault(const base::Error& fault) override {
    report(streams_, fault);
    if (++faults_ < max_faults_shown) return {};
    return base::fail(base::ErrorCode::limit_exceeded, "",
                      fmt::format("stopped after {} faults", max_faults_shown));
  }

  [[nodiscard]] std::size_t faults() const { return faults_; }

 private:
  [[nodiscard]] std::string shown(const RecordMask& mask, const RawRecord::Field& field) const {
    return options_.reveal ? field.value : mask.shown(field);
  }

  void print_json(const RawRecord& record) const {
    const RecordMask mask(record);
    const auto object_of = [&](const std::vector<RawRecord::Field>& fields) {
      boost::json::object object;
      for (const RawRecord::Field& field : fields) object.emplace(field.name, shown(mask, field));
      return object;
    };
    boost::json::object line;
    if (record.format == clearing::Format::csv) {
      line["line"] = record.number;
    } else {
      line[record.format == clearing::Format::ipm ? "mti" : "tc"] = record.type;
    }
    line["fields"] = object_of(record.fields);
    if (record.format == clearing::Format::ipm) line["pds"] = object_of(record.subfields);
    streams_.out << boost::json::serialize(line) << '\n';
  }

  void print_text(const RawRecord& record) const {
    const RecordMask mask(record);
    const bool is_ipm = record.format == clearing::Format::ipm;
    const auto print = [&](std::string_view prefix, const std::vector<RawRecord::Field>& fields) {
      for (const RawRecord::Field& field : fields) {
        streams_.out << fmt::format("  {:{}} {}\n", std::string(prefix) + field.name,
                                    is_ipm ? 9 : 24, base::printable(shown(mask, field)));
      }
    };
    streams_.out << (record.format == clearing::Format::csv
                         ? fmt::format("Line {}\n", record.number)
                         : fmt::format("Record {}: {}{}\n", record.number, is_ipm ? "" : "TC",
                                       record.type));
    print("", record.fields);
    print("PDS ", record.subfields);
  }

  const ClearingInspectOptions& options_;
  const Streams& streams_;
  clearing::FileHeader file_;
  std::size_t faults_ = 0;
  std::size_t faults_before_file_ = 0;
};

base::Result<clearing::ReadOptions> form_to_inspect(const ClearingInspectOptions& options) {
  clearing::ReadOptions form;
  for (const auto& [name, value] : options.form) {
    if (value.empty()) continue;
    if (auto set = form.set(name, value); !set) {
      return base::fail(set.error().code, "--" + name, set.error().message);
    }
  }
  return form;
}

base::Result<> load_inspected_mapping(const std::filesystem::path& file, std::string& mapping) {
  if (file.empty()) return {};
  return base::read_file(file, base::max_settings_bytes).and_then([&](std::string text) {
    mapping = std::move(text);
    return clearing::check_mapping(mapping, file.string());
  });
}

base::Result<> inspect_stream(std::istream& in, const std::filesystem::path& name,
                              clearing::FileReader& reader) {
  std::string piece(std::size_t{64} << 10U, '\0');
  while (in) {
    in.read(piece.data(), std::ssize(piece));
    if (in.bad()) return base::file_error(name, "read");
    if (auto fed = reader.feed({piece.data(), static_cast<std::size_t>(in.gcount())}); !fed)
      return fed;
  }
  return reader.finish();
}

}  // namespace

ExitStatus clearing_inspect(const ClearingInspectOptions& options, const Streams& streams) {
  auto form = form_to_inspect(options);
  if (!form) return report(streams, form.error(), ExitStatus::wrong_usage);
  if (const auto loaded = load_inspected_mapping(options.mapping, form->mapping); !loaded) {
    return report(streams, loaded.error());
  }
  std::ifstream file;
  if (options.file != "-") {
    file.open(options.file, std::ios::binary);
    if (!file) return report(streams, base::file_error(options.file, "open").value());
  }
  Inspector inspector(options, streams);
  clearing::FileReader reader(*std::move(form), inspector);
  const auto read = inspect_stream(file.is_open() ? file : streams.in, options.file, reader);
  if (!options.json && reader.detected().format != clearing::Format::detect) {
    streams.out << "Read as " << reader.detected().description << ".\n";
  }
  if (!read) return report(streams, read.error());
  return inspector.faults() == 0 ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace app
