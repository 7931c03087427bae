#pragma once

#include "clearing/files/ipm_layout.hpp"
#include "clearing/files/parser.hpp"

namespace clearing::files {

/// Takes the blocks apart, and then cuts the stream into records.
class IpmFramer : public Parser {
 public:
  IpmFramer(Framing framing, FileSink& sink) : sink_(sink), framing_(framing) {}

  [[nodiscard]] base::Result<> feed(std::string_view bytes) final;
  [[nodiscard]] base::Result<> finish() final;

 protected:
  /// A record without its length word.
  [[nodiscard]] virtual base::Result<> read(std::string_view record) = 0;
  /// Whether the last record was a trailer.
  [[nodiscard]] virtual bool is_complete() const = 0;

  /// An error in the record being read. `at` counts from the end of its length word.
  [[nodiscard]] base::Error error_in_record(std::size_t at, std::string_view field,
                                            std::string message) const;
  [[nodiscard]] std::uint64_t record_number() const { return records_ + 1; }
  [[nodiscard]] FileSink& sink() const { return sink_; }

 private:
  [[nodiscard]] base::Result<> take_payload(std::string_view bytes);
  /// Returns how much of `rest` it has used, which is nothing if it needs more.
  [[nodiscard]] base::Result<std::size_t> take_next(std::string_view rest);
  [[nodiscard]] base::Result<std::size_t> take_end_mark(std::size_t size);
  [[nodiscard]] tl::unexpected<base::Error> refuse(std::string message) const;
  [[nodiscard]] std::uint64_t in_file(std::uint64_t offset) const;

  FileSink& sink_;
  Framing framing_;
  std::string pending_;       ///< Unblocked, and not yet a whole record.
  std::uint64_t offset_ = 0;  ///< Of the next length word, in the unblocked stream.
  std::uint64_t fed_ = 0;
  std::uint64_t records_ = 0;
  bool has_ended_ = false;  ///< Another file may still follow, if two were joined.
};

}  // namespace clearing::files
