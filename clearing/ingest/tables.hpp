#pragma once

#include "clearing/ingest/files.hpp"
#include "tables/membership.hpp"

namespace clearing::ingest {

struct FileByName {
  static constexpr tables::Spec spec{162, "clearing_files_by_name"};

  struct Key {
    Network network{};
    base::InlineString<64> name;
    base::Date date;  ///< Zero unless the name needs it.
    bool is_test = false;

    static auto fields(auto& self) {
      return std::tie(self.network, self.name, self.date, self.is_test);
    }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  FileId file;

  static auto fields(auto& self) { return std::tie(self.file); }
};

/// Several files may have the same records, such as each day's fee.
struct FileByContent : tables::Membership<hsm::Digest, FileId> {
  static constexpr tables::Spec spec{163, "clearing_files_by_content", tables::Residency::cached};
};

/// A CSV with no id is named by its content, date and number, so that an operator can resume it.
[[nodiscard]] FileByName::Key name_key(const File& file);

/// Files with the same records are one, unless both state an id, a date or a number and differ in
/// it.
[[nodiscard]] bool are_one_file(const File& a, const File& b);

struct Tables {
  explicit Tables(tables::Catalog& catalog);
  ~Tables();

  tables::Table<File> files;
  tables::Table<FileByName> files_by_name;
  tables::Table<FileByContent> files_by_content;
};

/// Checks that each file can be found again, and has the records that it says were posted.
void verify(const tables::Reader& stored, tables::Findings& findings);

}  // namespace clearing::ingest
