#pragma once

#include "issuing/import/cells.hpp"
#include "issuing/import/import.hpp"

// What the two imports have in common while a file is checked.
namespace issuing::imports {

/// One row of the file, and what is wrong with it.
class Cells {
 public:
  Cells(const base::CsvRow& row, std::span<const base::CsvColumn> columns)
      : row_(row), columns_(columns) {}

  [[nodiscard]] std::uint32_t line() const { return static_cast<std::uint32_t>(row_.line); }
  [[nodiscard]] std::string_view operator[](std::size_t column) const { return row_.cells[column]; }

  void refuse(std::size_t column, std::string cause) {
    faults_.push_back({row_.line, columns_[column].name, std::move(cause)});
  }

  /// Notes an error as this column's fault, and then gives zero or empty.
  template <class T>
  T take(std::size_t column, base::Result<T> read) {
    if (!read) refuse(column, std::move(read.error().message));
    if constexpr (!std::is_void_v<T>) return std::move(read).value_or(T{});
  }

  [[nodiscard]] base::Currency currency(std::size_t column);
  /// Text that will be stored in the clear.
  [[nodiscard]] std::string label(std::size_t column, std::size_t max_bytes);

  [[nodiscard]] bool is_good() const { return faults_.empty(); }
  [[nodiscard]] const std::vector<base::CsvError>& faults() const { return faults_; }

 private:
  base::CsvRow row_;
  std::span<const base::CsvColumn> columns_;
  std::vector<base::CsvError> faults_;
};

/// What will become of each good row. A row is named by its place among them.
class Plan {
 public:
  [[nodiscard]] std::uint32_t next_place() const { return static_cast<std::uint32_t>(ids_.size()); }

  void add_known(workflow::Made ids) { ids_.push_back(ids); }
  void add_copy_of(std::uint32_t place) {
    copies_.emplace_back(next_place(), place);
    ids_.emplace_back();
  }
  template <tables::Record R>
  void add_new(const R& row) {
    const std::size_t part = staged_.open_part();
    tables::encode(staged_, row);
    staged_.close_part(part);
    new_.push_back(next_place());
    ids_.emplace_back();
  }

  [[nodiscard]] std::size_t new_rows() const { return new_.size(); }
  [[nodiscard]] std::size_t copies() const { return copies_.size(); }
  /// The new rows, each as a part for tables::Source.
  [[nodiscard]] tables::Buffer take_staged() { return std::exchange(staged_, {}); }
  /// Every row's ids, given what the new ones made.
  [[nodiscard]] std::vector<workflow::Made> take_ids(std::span<const workflow::Made> made);

 private:
  std::vector<workflow::Made> ids_;
  std::vector<std::uint32_t> new_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> copies_;
  tables::Buffer staged_;
};

struct Checking {
  const File& file;
  const hsm::Keyring& keys;
  base::PublicIds ids;
};

/// Sees every row in up to three passes, in the order of these functions.
class Checker {
 public:
  virtual ~Checker() = default;

  [[nodiscard]] virtual std::string_view job_kind() const = 0;
  [[nodiscard]] virtual std::vector<base::CsvColumn> columns() const = 0;
  /// The faults of a header that has every required column.
  [[nodiscard]] virtual std::vector<base::CsvError> check_header(
      const base::CsvReader& /*reader*/) const {
    return {};
  }

  /// Notes how the file writes its amounts and dates.
  virtual void learn(const Cells& cells) = 0;
  /// Notes what rows share. It is skipped unless needed, and its faults are not listed.
  [[nodiscard]] virtual bool needs_survey() const { return false; }
  virtual void survey(Cells& /*cells*/, const tables::Reader& /*stored*/) {}
  /// Either refuses a cell or adds the row to the plan.
  virtual void check(Cells& cells, const tables::Reader& stored, Plan& plan) = 0;
};

[[nodiscard]] std::unique_ptr<Checker> make_card_checker(const Checking& checking);
[[nodiscard]] std::unique_ptr<Checker> make_hold_checker(const Checking& checking);

/// Checks a whole file against itself and the store, and changes nothing. It fills in the
/// report's rows, faults and ignored columns.
[[nodiscard]] base::Result<Plan> check_file(store::Store& store, std::string_view bytes,
                                            Checker& checker, Report& report, Watch watch);

[[nodiscard]] tl::unexpected<base::Error> cancelled();

}  // namespace issuing::imports
