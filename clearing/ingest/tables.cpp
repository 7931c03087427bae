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
  const hsm::Digest& digest = file.content.digest;
  const std::string name =
      file.name.empty() ? base::to_hex({digest.data(), digest.size()}) : file.name;
  return {file.network, std::string_view(name), {}};
}

Tables::Tables(tables::Catalog& catalog) : files(catalog), files_by_name(catalog) {}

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
    findings.expect(entry && entry->file == file.id, "clearing file {} is not in its index",
                    file.id.number);
    const Seen& of_file = seen[file.id];
    findings.expect(of_file.records == file.posted && file.posted <= file.records,
                    "clearing file {} has {} records, and says that {} were posted", file.id.number,
                    of_file.records, file.posted);
    findings.expect(of_file.is_in_order, "a record of clearing file {} was posted twice",
                    file.id.number);
  });
}

}  // namespace clearing::ingest
