#include "clearing/ingest/tables.hpp"

#include <map>

#include "base/text.hpp"

namespace clearing::ingest {
namespace {

struct Seen {
  std::uint64_t records = 0;
  std::uint64_t last_number = 0;
  bool is_in_order = true;
};

}  // namespace

FileByName::Key name_key(const File& file) {
  if (!file.name.empty()) {
    return {file.network, std::string_view(file.name), file.is_dated ? file.date : base::Date{},
            file.is_test};
  }
  std::string name = base::to_hex({file.content.digest.data(), file.content.digest.size()});
  // Users are told this name, so no part of it may pass for a card's number and be masked.
  for (char& symbol : name)
    symbol = base::is_digit(symbol) ? static_cast<char>('G' + symbol - '0') : symbol;
  if (file.is_dated) name += "-" + base::format_date(file.date);
  if (!file.series.empty()) name += "_" + std::to_string(file.sequence);
  return {file.network, std::string_view(name), {}, file.is_test};
}

bool are_one_file(const File& a, const File& b) {
  return a.network == b.network && a.content == b.content &&
         (a.name.empty() || b.name.empty() || a.name == b.name) &&
         (!a.is_dated || !b.is_dated || a.date == b.date) &&
         (a.series.empty() || b.series.empty() || a.sequence == b.sequence);
}

Tables::Tables(tables::Catalog& catalog)
    : files(catalog), files_by_name(catalog), files_by_content(catalog) {}

Tables::~Tables() = default;

void verify(const tables::Reader& stored, tables::Findings& findings) {
  std::map<FileId, Seen> seen;
  stored.all<Record>([&](const Record& record) {
    if (record.replaces || !record.file) return;
    Seen& of_file = seen[record.file];
    ++of_file.records;
    of_file.is_in_order &=
        std::exchange(of_file.last_number, record.facts.number) < record.facts.number;
  });
  stored.all<File>([&](const File& file) {
    const auto entry = stored.find<FileByName>(name_key(file));
    findings.expect(entry && entry->file == file.id &&
                        stored.find<FileByContent>({file.content.digest, file.id}),
                    "clearing file {} is not in its index", file.id.number);
    const Seen& of_file = seen[file.id];
    findings.expect(of_file.records == file.posted && file.posted <= file.records,
                    "clearing file {} has {} records, and says that {} were posted", file.id.number,
                    of_file.records, file.posted);
    findings.expect(of_file.is_in_order, "a record of clearing file {} was posted twice",
                    file.id.number);
  });
}

}  // namespace clearing::ingest
