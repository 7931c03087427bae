#include "app/key_commands.hpp"

#include <fmt/ostream.h>
#include <termios.h>
#include <unistd.h>

#include <boost/json/serialize.hpp>
#include <iostream>
#include <thread>

#include "app/api_client.hpp"
#include "app/line_reader.hpp"
#include "base/id.hpp"
#include "base/text.hpp"
#include "hsm/calculator_lines.hpp"

namespace app {
namespace {

namespace json = boost::json;

/// While it lives, a terminal on standard input does not show what is typed.
class HiddenTyping {
 public:
  explicit HiddenTyping(const std::istream& in)
      : on_terminal_(&in == &std::cin && ::tcgetattr(STDIN_FILENO, &before_) == 0) {
    if (!on_terminal_) return;
    termios hidden = before_;
    hidden.c_lflag = (hidden.c_lflag & ~tcflag_t{ECHO}) | tcflag_t{ECHONL};
    ::tcsetattr(STDIN_FILENO, TCSANOW, &hidden);
  }
  ~HiddenTyping() {
    if (on_terminal_) ::tcsetattr(STDIN_FILENO, TCSANOW, &before_);
  }

  [[nodiscard]] bool on_terminal() const { return on_terminal_; }

 private:
  termios before_{};
  bool on_terminal_;
};

constexpr std::size_t max_secret_lines = 9;

base::Result<std::string> component_in(std::string_view line) {
  std::string digits(line);
  std::erase_if(digits, [](char c) { return c == ' ' || c == '\t' || c == '-' || c == ':'; });
  if (base::from_hex(digits) && digits.size() % 16 == 0 && digits.size() >= 32 &&
      digits.size() <= 64) {
    return digits;
  }
  return base::fail(base::ErrorCode::invalid_format, "",
                    "a component is 32, 48 or 64 hex digits; for a key block, give --kek");
}

/// The lines that are not blank. On a terminal, a blank one ends them.
base::Result<json::array> read_secret_lines(const Streams& streams, bool key_block) {
  const HiddenTyping typing(streams.in);
  json::array lines;
  for (LineReader reader(streams.in); !(typing.on_terminal() && key_block && !lines.empty());) {
    if (typing.on_terminal()) {
      streams.err << (key_block ? "Key block: "
                                : fmt::format("Component {} (Enter to end): ", lines.size() + 1))
                  << std::flush;
    }
    const auto more = reader.next();
    if (!more) return base::fail(more);
    const std::string_view line = *more ? base::trim(reader.line()) : "";
    if (!*more || (line.empty() && typing.on_terminal())) break;
    if (line.empty()) continue;
    const std::string place = fmt::format("line {}", reader.number());
    if (lines.size() == (key_block ? 1 : max_secret_lines)) {
      return base::fail(base::ErrorCode::limit_exceeded, place,
                        "a key is one key block, or at most nine components");
    }
    const auto value = key_block ? std::string(line) : component_in(line);
    if (!value) return base::fail(value.error().code, place, value.error().message);
    lines.emplace_back(*value);
  }
  if (lines.empty()) return base::fail(base::ErrorCode::required, "", "standard input has no key");
  return lines;
}

json::object key_request(const KeyOptions& options) {
  json::object body;
  for (const auto& [name, text] : {std::pair("usage", options.usage),
                                   {"algorithm", options.algorithm},
                                   {"check_value", options.check_value},
                                   {"kek", options.kek}}) {
    if (!text.empty()) body[name] = text;
  }
  if (options.version != 0) body["version"] = options.version;
  if (options.bits != 0) body["bits"] = options.bits;
  if (options.force) body["force"] = true;
  return body;
}

void print_key(const json::object& key, std::ostream& out) {
  fmt::print(out, "{} ({})\n", text_in(key, "id"), text_in(key, "usage"));
  for (const json::object& version : objects_in(key, "versions")) {
    const json::value* exportable = version.if_contains("exportable");
    const std::string_view mode = text_in(version, "mode");
    fmt::print(out, "  {:>3}  {:<7}  {:<4}  {:<10}  {}{}{}\n", count_in(version, "version"),
               text_in(version, "state"), text_in(version, "algorithm"),
               text_in(version, "check_value"), text_in(version, "created_at"),
               mode == "any" ? "" : fmt::format("  {} only", mode),
               exportable != nullptr && *exportable == false ? "  not exportable" : "");
    const std::string_view public_key = text_in(version, "public_key");
    if (!public_key.empty()) fmt::print(out, "       public key {}\n", public_key);
  }
}

/// Prints one member of the reply, or with none the whole key.
ExitStatus print_key_reply(const KeyOptions& options, const base::Result<json::object>& reply,
                           std::string_view member, const Streams& streams) {
  if (!reply) return report(streams, reply.error());
  if (const std::string_view warning = text_in(*reply, "warning"); !warning.empty()) {
    fmt::print(streams.err, "holdfast: warning: {}\n", warning);
  }
  if (options.json) {
    streams.out << serialize(*reply) << '\n';
  } else if (member.empty()) {
    print_key(*reply, streams.out);
  } else {
    streams.out << text_in(*reply, member) << '\n';
  }
  return ExitStatus::done;
}

base::Result<json::object> post_to_key(const KeyOptions& options, ApiClient& api,
                                       std::string_view action, const json::object& body) {
  const std::string path = fmt::format("/v1/keys/{}/{}", options.name, action);
  auto reply = api.send("POST", path, body);
  // A key that met a rotation of the master key was not stored, so even `generate` can be repeated.
  for (int tries = 1; tries < 5 && !reply && reply.error().code == base::ErrorCode::unavailable &&
                      reply.error().message.ends_with("send the key again");
       ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50 * tries));
    reply = api.send("POST", path, body);
  }
  return reply;
}

}  // namespace

ExitStatus keys_import(const KeyOptions& options, ApiClient& api, const Streams& streams) {
  const bool key_block = !options.kek.empty();
  const auto lines = read_secret_lines(streams, key_block);
  if (!lines) return report(streams, lines.error());
  json::object body = key_request(options);
  if (key_block) {
    body["key_block"] = lines->front();
  } else {
    body["components"] = *lines;
  }
  return print_key_reply(options, post_to_key(options, api, "import", body), "check_value",
                         streams);
}

ExitStatus keys_generate(const KeyOptions& options, ApiClient& api, const Streams& streams) {
  return print_key_reply(options, post_to_key(options, api, "generate", key_request(options)),
                         "check_value", streams);
}

ExitStatus keys_retire(const KeyOptions& options, ApiClient& api, const Streams& streams) {
  return print_key_reply(options, post_to_key(options, api, "retire", key_request(options)), "",
                         streams);
}

ExitStatus keys_export(const KeyOptions& options, ApiClient& api, const Streams& streams) {
  return print_key_reply(options, post_to_key(options, api, "export", key_request(options)),
                         "key_block", streams);
}

ExitStatus keys_show(const KeyOptions& options, ApiClient& api, const Streams& streams) {
  return print_key_reply(options, api.get("/v1/keys/" + options.name), "", streams);
}

ExitStatus keys_list(const KeyOptions& options, ApiClient& api, const Streams& streams) {
  const auto keys = api.get("/v1/keys");
  if (!keys) return report(streams, keys.error());
  for (const json::object& key : objects_in(*keys, "data"))
    print_key_reply(options, key, "", streams);
  return ExitStatus::done;
}

ExitStatus keys_rotate_master(const KeyOptions& options, ApiClient& api, const Streams& streams) {
  json::object master;
  const auto on_line = [&](std::string_view line) {
    master = parse_object(line).value_or(json::object());
    return true;
  };
  const auto rotated = api.stream({.path = "/v1/master-key/rotate", .on_line = on_line});
  if (!rotated) return report(streams, rotated.error());
  if (const auto error = error_in(master)) return report(streams, *error);
  if (master.empty()) return report(streams, not_json());
  if (options.json) return print_key_reply(options, master, "", streams);
  fmt::print(
      streams.out,
      "The master key is now version {}, with the id {}.\n{}\n"
      "Earlier backups need the earlier key: keep it for as long as you keep them.\n",
      count_in(master, "version"), text_in(master, "key_id"),
      text_in(master, "backend") == "pkcs11"
          ? "It is in the token: back that up."
          : "Keep a copy of the key file somewhere safe, and move the .old file off this machine.");
  return ExitStatus::done;
}

ExitStatus hsm_calc(const CalcOptions& /*options*/, const Streams& streams) {
  ExitStatus status = ExitStatus::done;
  for (LineReader reader(streams.in); streams.out.good();) {
    const auto more = reader.next();
    if (!more) return report(streams, more.error());
    if (!*more) break;
    if (base::trim(reader.line()).empty()) continue;
    const auto result = reader.too_long() ? base::fail(base::ErrorCode::limit_exceeded, "",
                                                       "the line is over 1 MiB")
                                          : hsm::calculator::calculate(reader.line());
    if (!result) status = ExitStatus::failed;
    streams.out << serialize(result ? json::object{{"result", *result}}
                                    : json::object{{"error", result.error().text()}})
                << '\n'
                << std::flush;
  }
  return status;
}

}  // namespace app
