#include "app/iso_commands.hpp"

#include <ostream>

#include "app/iso_session.hpp"
#include "base/text.hpp"

namespace app {

ExitStatus iso_decode(const IsoOptions& options, const Streams& streams) {
  auto session = IsoSession::open(options, streams);
  if (!session) return session.error();
  return session->for_each_line([&](std::string_view line) -> base::Result<> {
    auto bytes = bytes_from_hex(line);
    if (bytes) bytes = session->remove_frame(*bytes);
    if (bytes) {
      session->show(*bytes);
    } else {
      session->refuse(bytes.error());
    }
    return {};
  });
}

ExitStatus iso_encode(const IsoOptions& options, const Streams& streams) {
  IsoOptions errors_in_line = options;  // So that each message in gives one line out.
  errors_in_line.json = true;
  auto session = IsoSession::open(errors_in_line, streams);
  if (!session) return session.error();
  return session->for_each_line([&](std::string_view line) -> base::Result<> {
    if (base::trim(line).empty()) return {};
    auto bytes = session->encode_json(line);
    if (bytes) bytes = session->add_frame(*bytes);
    if (bytes) {
      streams.out << base::to_hex(*bytes) << '\n';
    } else {
      session->refuse(bytes.error());
    }
    return {};
  });
}

ExitStatus iso_dialect(const IsoDialectOptions& options, const Streams& streams) {
  if (options.dialect.empty()) {
    for (const std::string_view name : iso8583::builtin_dialect_names())
      streams.out << name << '\n';
    return ExitStatus::done;
  }
  const auto source = iso8583::read_dialect_source(options.dialect);
  if (!source) return report(streams, source.error());
  const auto checked = iso8583::parse_dialect(source->toml, source->name);
  if (!checked) return report(streams, checked.error());
  streams.out << source->toml;
  return ExitStatus::done;
}

}  // namespace app
