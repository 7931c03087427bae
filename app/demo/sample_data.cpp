#include "app/demo/sample_data.hpp"

#include <fmt/core.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <thread>

#include "app/demo/specimen.hpp"
#include "app/replies.hpp"
#include "base/text.hpp"
#include "hsm/keyring.hpp"
#include "net/http_client.hpp"

namespace app {
namespace {

constexpr int max_sample_tries = 600;
constexpr std::chrono::milliseconds between_sample_tries{50};

std::string_view sample_file_named(std::string_view name) {
  const auto files = sample_files();
  const auto file = std::ranges::find(files, name, &base::EmbeddedFile::name);
  return file != files.end() ? file->content : "";
}

/// The last run of exactly six digits.
std::string code_in(std::string_view text) {
  std::string code;
  while (!text.empty()) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    if (digits.size() == 6) code = digits;
    text.remove_prefix(std::max<std::size_t>(digits.size(), 1));
  }
  return code;
}

class SampleCalls {
 public:
  SampleCalls(net::HttpClient http, boost::json::object known)
      : http_(std::move(http)), known_(std::move(known)) {}

  base::Result<> make(const boost::json::object& written) {
    const boost::json::object call =
        parse_object(filled(serialize(written))).value_or(boost::json::object());
    const std::string_view awaited = text_in(call, "until");
    for (int tries = 0; tries < max_sample_tries; ++tries) {
      const auto reply = send(call);
      if (!reply)
        return base::fail(reply.error().code, std::string(text_in(call, "call")),
                          reply.error().text());
      if (reply->find(awaited) != std::string::npos) {
        keep(text_in(call, "keep"), *reply);
        return {};
      }
      std::this_thread::sleep_for(between_sample_tries);
    }
    return base::fail(base::ErrorCode::unavailable, std::string(text_in(call, "call")),
                      fmt::format("its reply never had \"{}\"", awaited));
  }

 private:
  [[nodiscard]] std::string filled(std::string text) const {
    for (std::size_t at = 0; (at = text.find("${", at)) != std::string::npos;) {
      const std::size_t end = text.find('}', at);
      text.replace(at, end + 1 - at, text_at(known_, "/" + text.substr(at + 2, end - at - 2)));
    }
    return text;
  }

  void keep(std::string_view name, std::string_view reply) {
    if (name.empty()) return;
    auto value = parse_object(reply.substr(0, reply.find('\n'))).value_or(boost::json::object());
    value["code"] = code_in(text_at(value, "/messages/0/text"));
    known_.as_object()[name] = std::move(value);
  }

  /// Its content type, and its bytes.
  static std::pair<std::string, std::string> body_of(const boost::json::object& call) {
    const boost::json::value* body = call.if_contains("body");
    if (const boost::json::value* lines = call.if_contains("lines")) {
      std::string text;
      for (const auto& line : lines->as_array()) (text += line.as_string()) += '\n';
      return {"text/csv", text};
    }
    if (const std::string_view title = text_in(call, "specimen"); !title.empty()) {
      constexpr auto part =
          "--edge-of-a-specimen\r\nContent-Disposition: form-data; name=\"{}\"\r\n\r\n{}\r\n";
      std::string form = fmt::format(part, "file", draw_specimen(title));
      for (const auto& field : body->as_object()) {
        form += fmt::format(part, std::string_view(field.key()), text_at(field.value(), ""));
      }
      return {"multipart/form-data; boundary=edge-of-a-specimen",
              form + "--edge-of-a-specimen--\r\n"};
    }
    return {"application/json", body != nullptr
                                    ? serialize(*body)
                                    : std::string(sample_file_named(text_in(call, "file")))};
  }

  base::Result<std::string> send(const boost::json::object& call) {
    const std::string_view route = text_in(call, "call");
    const std::string path(route.substr(route.find(' ') + 1));
    const std::string token(text_in(call, "as"));
    const auto [type, body] = body_of(call);
    auto reply =
        http_.send({.method = std::string(route.substr(0, route.find(' '))),
                    .url = text_at(known_, path.starts_with("/v1/") ? "/api" : "/sandbox") + path,
                    .headers = {{"Authorization",
                                 "Bearer " + (token.empty() ? text_at(known_, "/owner") : token)},
                                {"Content-Type", type},
                                {"Idempotency-Key", base::to_hex(hsm::random_bytes(8))}},
                    .body = body});
    if (!reply) return base::fail(reply);
    if (reply->status < 300 && reply->body.find("{\"errors\":") == std::string::npos) {
      return std::move(reply->body);
    }
    return base::fail(base::ErrorCode::invalid_value, "", reply->body);
  }

  net::HttpClient http_;
  boost::json::value known_;
};

}  // namespace

base::Result<> load_sample_data(std::string_view list, boost::json::object known) {
  auto http = net::HttpClient::create();
  if (!http) return base::fail(http);
  SampleCalls calls(*std::move(http), std::move(known));
  const boost::json::value script = boost::json::parse(sample_file_named("demo-calls.json"));
  for (const boost::json::value& call : script.at(list).as_array()) {
    if (auto made = calls.make(call.as_object()); !made) return made;
  }
  return {};
}

}  // namespace app
