#pragma once

#include "clearing/ingest/files.hpp"

namespace clearing::ingest {

/// Finds a file by its sender's id, or by its content.
struct FileByName {
  static constexpr tables::Spec spec{162, "clearing_files_by_name"};

  struct Key {
    Network network{};
    base::InlineString<64> name;
    hsm::Digest content{};

    static auto fields(auto& self) { return std::tie(self.network, self.name, self.content); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  FileId file;

  static auto fields(auto& self) { return std::tie(self.file); }
};

/// A CSV with no id is named by its content, so that an operator can resume it.
[[nodiscard]] FileByName::Key name_key(const File& file);
[[nodiscard]] inline FileByName::Key content_key(const File& file) {
  return {file.network, {}, file.content.digest};
}

struct Tables {
  explicit Tables(tables::Catalog& catalog);
  ~Tables();

  tables::Table<File> files;
  tables::Table<FileByName> files_by_name;
};

/// Checks that each file can be found again, and has the records that it says were posted.
void verify(const tables::Reader& stored, tables::Findings& findings);

}  // namespace clearing::ingest
