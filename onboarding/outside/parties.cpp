#include "onboarding/outside/parties.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "base/file.hpp"
#include "base/log.hpp"
#include "base/pan.hpp"
#include "base/text.hpp"
#include "net/base64.hpp"
#include "net/http_client.hpp"

namespace onboarding {
namespace {

namespace json = boost::json;

tl::unexpected<base::Error> no_answer(std::string_view party, std::string_view why) {
  return base::fail(base::ErrorCode::unavailable, "", fmt::format("{} {}", party, why));
}

/// Short, printable, and with no card number.
std::string words_at(const json::value& answer, std::string_view key) {
  const json::value* found = answer.is_object() ? answer.get_object().if_contains(key) : nullptr;
  if (found == nullptr || !found->is_string()) return {};
  const std::string words =
      base::mask_pans_in(base::printable(found->get_string().subview(0, 1'000)));
  return std::string(base::cut_utf8(words, wallets::max_description_bytes));
}

base::Result<std::string> read_party_token(const std::filesystem::path& file) {
  constexpr std::size_t max_token_bytes = 4096;
  if (file.empty()) return std::string();
  return base::read_file(file, max_token_bytes).map([](std::string_view text) {
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    return std::string(base::trim(text));
  });
}

}  // namespace

base::Result<std::unique_ptr<Parties>> Parties::open(const Settings& settings,
                                                     const Partners& partners) {
  std::vector<std::string_view> names{sms_party, tax_party, faces_party};
  for (const Partner& partner : partners.all()) names.push_back(partner.id);
  std::map<std::string, PartySettings> all = settings.parties;
  for (const std::string_view name : names) {
    if (settings.any_party.url.empty() || name == faces_party) continue;
    const auto [place, is_new] = all.try_emplace(std::string(name), settings.any_party);
    if (is_new) place->second.url.append("/").append(name);
  }
  auto parties = std::make_unique<Parties>();
  for (const auto& [name, party] : all) {
    if (std::ranges::count(names, name) == 0) {
      return base::fail(base::ErrorCode::invalid_value, "parties." + base::printable(name),
                        "is not sms, tax_registry, faces or a partner's id");
    }
    const auto token = net::HttpClient::create({.tls = party.tls}).and_then([&](const auto&) {
      return read_party_token(all.at(name).token_file);
    });
    if (!token) return base::fail(token);
    parties->parties_[name] = {party, *token};
  }
  return parties;
}

base::Result<> Parties::check(std::string_view party) const {
  if (parties_.contains(party)) return {};
  return no_answer(party, "is not set up in [parties]");
}

base::Result<json::object> Parties::ask(std::string_view party, std::string_view operation,
                                        const json::object& question) const {
  constexpr std::size_t max_answer_bytes = std::size_t{64} << 10U;
  if (const auto known = check(party); !known) return base::fail(known);
  const auto& [settings, token] = parties_.find(party)->second;
  const std::string body = serialize(question);
  net::HttpRequest request{.method = "POST",
                           .url = fmt::format("{}/{}", settings.url, operation),
                           .body = body,
                           .timeout = settings.timeout,
                           .on_progress = [this](std::uint64_t) { return !is_stopped_; }};
  request.headers.push_back({"Content-Type", "application/json"});
  if (!token.empty()) request.headers.push_back({"Authorization", "Bearer " + token});
  const auto reply =
      net::HttpClient::create({.tls = settings.tls, .max_reply_bytes = max_answer_bytes})
          .and_then([&](net::HttpClient client) { return client.send(request); });
  if (!reply || reply->status != 200) {
    base::log::warning("{} did not answer {}: {}", party, operation,
                       reply ? fmt::format("status {}", reply->status) : reply.error().text());
    return no_answer(party, "did not answer; try again");
  }
  json::error_code unreadable;
  json::value answer = json::parse(reply->body, unreadable);
  if (!answer.is_object()) return no_answer(party, "gave an answer that is not a JSON object");
  return std::move(answer.get_object());
}

base::Result<> Parties::send_sms(std::string_view id, std::string_view phone,
                                 std::string_view text) const {
  return ask(sms_party, "messages", {{"id", id}, {"to", phone}, {"text", text}})
      .map([](const json::object& /*answer*/) {});
}

base::Result<std::vector<Note>> Parties::check_taxpayer(std::string_view id,
                                                        const Details& details) const {
  json::object question{{"id", id}, {"nuit", details.nuit()}, {"legal_name", details.name()}};
  if (!details.vat_number().empty()) question["vat_number"] = details.vat_number();
  const auto answer = ask(tax_party, "checks", question);
  if (!answer) return base::fail(answer);
  const json::value* disputes = answer->if_contains("disputes");
  if (disputes == nullptr || !disputes->is_array()) {
    return no_answer(tax_party, "gave an answer without `disputes`");
  }
  std::vector<Note> notes;
  for (const json::value& dispute : disputes->get_array()) {
    std::string field = words_at(dispute, "field");
    if (field != "legal_name" && field != "vat_number") field = "nuit";
    if (std::ranges::count(notes, field, &Note::field) > 0) continue;
    notes.push_back({std::move(field), words_at(dispute, "reason")});
  }
  return notes;
}

base::Result<Ruling> Parties::ask_partner(std::string_view partner, std::string_view operation,
                                          const json::object& question) const {
  const auto answer = ask(partner, operation, question);
  if (!answer) return base::fail(answer);
  const json::value* approved = answer->if_contains("approved");
  if (approved == nullptr || !approved->is_bool()) {
    return no_answer(partner, "gave an answer without `approved`");
  }
  const std::string reason = words_at(*answer, "reason");
  return Ruling{approved->get_bool(), reason.empty() ? "the partner gave no reason" : reason};
}

Check Parties::ask_faces(std::string name, std::string_view operation,
                         const json::object& question) const {
  const auto answer = ask(faces_party, operation, question);
  if (!answer) return {std::move(name), Verdict::not_run, answer.error().message};
  const std::string result = words_at(*answer, "result");
  for (const Verdict verdict : {Verdict::pass, Verdict::fail, Verdict::review}) {
    if (result == name_of(verdict)) return {std::move(name), verdict, words_at(*answer, "comment")};
  }
  return {std::move(name), Verdict::not_run, "faces gave an answer without `result`"};
}

Check Parties::match_faces(std::string_view document, std::string_view selfie) const {
  return ask_faces("face_match", "match",
                   {{"document", net::to_base64(document)}, {"selfie", net::to_base64(selfie)}});
}

Check Parties::check_liveness(const std::vector<std::string>& moves,
                              const std::vector<std::string_view>& frames) const {
  json::array pictures;
  for (const std::string_view frame : frames) pictures.emplace_back(net::to_base64(frame));
  return ask_faces("liveness", "liveness",
                   {{"moves", json::array(moves.begin(), moves.end())}, {"frames", pictures}});
}

}  // namespace onboarding
