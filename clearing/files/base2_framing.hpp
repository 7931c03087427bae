#pragma once

#include "clearing/files/base2_layout.hpp"
#include "clearing/files/parser.hpp"

namespace clearing::files::base2 {

/// Where a record starts in the physical file.
struct Place {
  std::uint64_t number = 1;
  std::uint64_t offset = 0;
};

/// Cuts a file into records, with or without line ends.
class Framer : public Parser {
 public:
  explicit Framer(const Detected& form) : encoding_(form.encoding), framing_(form.framing) {}

  [[nodiscard]] base::Result<> feed(std::string_view bytes) final;
  [[nodiscard]] base::Result<> finish() final;

 protected:
  /// Takes 168 bytes of Latin-1 that start with two digits.
  [[nodiscard]] virtual base::Result<> read(std::string_view record, Place place) = 0;
  /// Whether the last record was a file's trailer.
  [[nodiscard]] virtual bool is_complete() const = 0;

  [[nodiscard]] base::Error error_in(Place place, const Field& field, std::string message) const;

 private:
  [[nodiscard]] base::Result<> take(std::string_view bytes);
  [[nodiscard]] base::Result<> check_length(std::string_view bytes) const;
  [[nodiscard]] tl::unexpected<base::Error> refuse(std::string message) const;

  TextEncoding encoding_;
  Framing framing_;
  std::string pending_;
  std::string record_;
  Place next_;
  bool has_line_ends_ = false;
};

}  // namespace clearing::files::base2
