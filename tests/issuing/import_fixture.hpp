#pragma once

#include <gmock/gmock.h>

#include "base/file.hpp"
#include "issuing/import/import.hpp"
#include "tests/issuing/live_issuer.hpp"

namespace test {

/// A card number for each number below a billion.
inline std::string numbered_pan(int number) {
  const std::string digits = fmt::format("400000{:09}", number);
  return digits + base::luhn_check_digit(digits);
}

/// Writes the card number of `numbered_pan` for each `#` and its one digit.
inline std::string with_pans(std::string text) {
  for (auto at = text.find('#'); at != std::string::npos; at = text.find('#', at)) {
    text.replace(at, 2, numbered_pan(text.at(at + 1) - '0'));
  }
  return text;
}

/// Card i has i centavos.
inline std::string many_cards(int count) {
  std::string file = "pan,expiry,currency,balance,holder\n";
  for (int i = 1; i <= count; ++i) {
    file += fmt::format("{},3512,MZN,{}.{:02},Holder {}\n", numbered_pan(i), i / 100, i % 100, i);
  }
  return file;
}

/// A real store with a job runner. To restart, destroy it and make another on the same folder.
struct Importer {
  explicit Importer(const std::filesystem::path& folder) : issuer(folder) {
    issuer.settings.reserve_bytes = 0;
    issuer.open();
    jobs = must(issuing::imports::start_jobs(*issuer.store, job_tables, tables, issuer.keys()));
  }
  ~Importer() {
    jobs.reset();
    issuer.store->stop();
  }

  LiveIssuer issuer;
  workflow::JobTables job_tables{issuer.catalog};
  issuing::imports::Tables tables{issuer.catalog, issuer.issuing};
  std::unique_ptr<workflow::JobRunner> jobs;
};

class ImportTest : public testing::Test {
 protected:
  using Report = issuing::imports::Report;
  using Progress = issuing::imports::Progress;
  using Texts = std::vector<std::string>;

  base::Result<Report> attempt(issuing::imports::Subject subject, const std::string& text) {
    const std::string bytes = with_pans(text);
    issuing::imports::File file = options;
    file.subject = subject;
    file.bytes = bytes;
    return import_file(*node->issuer.store, node->issuer.keys(), *node->jobs, file, watch);
  }
  Report cards(const std::string& text) {
    return must(attempt(issuing::imports::Subject::cards, text));
  }
  Report holds(const std::string& text) {
    return must(attempt(issuing::imports::Subject::holds, text));
  }

  /// Each fault as "line column".
  static Texts places(const Report& report) {
    Texts all;
    for (const auto& fault : report.faults)
      all.push_back(fmt::format("{} {}", fault.line, fault.column));
    return all;
  }

  static std::string sample(std::string_view name) {
    return must(
        base::read_file(fmt::format("{}/config/samples/{}", HOLDFAST_SOURCE_DIR, name), 9999));
  }

  void restart() {
    node.reset();
    node = std::make_unique<Importer>(folder.path());
  }

  template <tables::Row R>
  std::vector<R> all() {
    std::vector<R> rows;
    must(node->issuer.store->read([&](const tables::Reader& stored) {
      stored.all<R>([&](const R& row) { rows.push_back(row); });
    }));
    return rows;
  }

  template <tables::Row R>
  R at(std::uint64_t number) {
    R row;
    must(node->issuer.store->read(
        [&](const tables::Reader& stored) { row = stored.at<R>({number}); }));
    return row;
  }

  template <class Function>
  auto change(Function function) {
    return must(node->issuer.store->attempt(function));
  }

  base::TenantId add_tenant(const std::string& slug) {
    const auto tenant = change([&](tables::Step& step) {
      return wallets::create_tenant(node->issuer.wallets, slug, slug, step);
    });
    add_program(tenant, slug + "-debit");
    return tenant;
  }

  void add_program(base::TenantId tenant, const std::string& slug) {
    change([&](tables::Step& step) {
      return issuing::create_program(node->issuer.issuing, slug, {.tenant = tenant, .name = slug},
                                     step);
    });
  }

  [[nodiscard]] std::uint64_t commits() const { return node->issuer.store->statistics().commits; }

  base::TempFolder folder;
  std::unique_ptr<Importer> node = std::make_unique<Importer>(folder.path());
  issuing::imports::File options{.now = base::wall_clock()};
  std::function<bool(const Progress&)> watch = [](const Progress&) { return true; };
};

}  // namespace test
