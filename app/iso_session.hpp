#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "app/iso_commands.hpp"
#include "app/iso_text.hpp"
#include "iso8583/dialect.hpp"
#include "iso8583/frame.hpp"

namespace app {

/// What `iso decode`, `encode` and `send` share: the dialect, the framing, the loop over lines
/// and the way that messages and errors are shown. The options and streams must outlive it.
class IsoSession {
 public:
  /// Reports a failure itself.
  [[nodiscard]] static base::Result<IsoSession, ExitStatus> open(const IsoOptions& options,
                                                                 const Streams& streams);

  /// An error from `handle` ends the loop. One passed to `refuse` only fails the command.
  [[nodiscard]] ExitStatus for_each_line(
      const std::function<base::Result<>(std::string_view)>& handle);

  /// Decodes and prints a message. Returns it, or null after printing why not.
  const iso8583::Message* show(std::string_view bytes);
  void refuse(const LineError& error);

  [[nodiscard]] LineResult<std::string> encode_json(std::string_view line) const;
  /// Both pass their bytes through if there is no framing.
  [[nodiscard]] LineResult<std::string> add_frame(std::string_view message) const;
  [[nodiscard]] LineResult<std::string> remove_frame(std::string_view bytes) const;

  [[nodiscard]] const iso8583::Dialect& dialect() const { return dialect_; }
  [[nodiscard]] const std::optional<iso8583::Framing>& framing() const { return framing_; }

 private:
  IsoSession(const IsoOptions& options, const Streams& streams, iso8583::Dialect dialect,
             std::optional<iso8583::Framing> framing);

  const IsoOptions& options_;
  const Streams& streams_;
  iso8583::Dialect dialect_;
  std::optional<iso8583::Framing> framing_;
  iso8583::Message message_;
  std::size_t line_number_ = 0;
  bool shown_any_ = false;
  ExitStatus status_ = ExitStatus::done;
};

}  // namespace app
