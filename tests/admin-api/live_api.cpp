#include "tests/admin-api/live_api.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <set>

#include "admin-api/tokens.hpp"
#include "base/text.hpp"
#include "tests/base/run_program.hpp"

namespace admin_api {
namespace {

using test::must;

std::string as_text(const Json& value) {
  return value.is_string() ? std::string(value.get_string()) : serialize(value);
}

Json value_at(const std::string& body, std::string_view pointer) {
  boost::json::error_code error;
  const Json whole = boost::json::parse(body, error);
  const Json* found = whole.find_pointer(pointer, error);
  if (found == nullptr) throw std::runtime_error(fmt::format("no {} in {}", pointer, body));
  return *found;
}

}  // namespace

std::string Answer::operator[](std::string_view pointer) const {
  return as_text(value_at(body, pointer));
}

Texts Answer::each(std::string_view member, std::string_view list) const {
  Texts values;
  const Json items = value_at(body, list);
  for (const Json& item : items.as_array()) values.push_back(as_text(item.at(member)));
  return values;
}

std::string Answer::refusal() const {
  std::string text = std::to_string(status);
  if (status < 400) return text;
  const Texts fields = each("field", "/errors");
  const Texts codes = each("code", "/errors");
  std::set<std::string> faults;
  for (std::size_t i = 0; i < fields.size(); ++i) faults.insert(fields[i] + ":" + codes[i]);
  for (const std::string& fault : faults) (text += ' ') += fault;
  return text;
}

std::string Answer::header(std::string_view name) const {
  return std::string(headers.find(name).value_or(""));
}

bool agrees_with_openapi(std::string_view exchanges) {
  const base::TempFolder folder;
  return base::run_program(
      {"/usr/bin/python3", HOLDFAST_SOURCE_DIR "/tests/admin-api/check_replies.py",
       HOLDFAST_SOURCE_DIR "/config/openapi", folder.write("exchanges", exchanges)});
}

LiveApi::LiveApi() {
  open_store();
  must(node->issuer.store->run(
      [&](tables::Step& step) { owner = add_owner_token(node->tables, "first owner", step); }));
  start_api();
}

LiveApi::~LiveApi() {
  api.reset();
  links.reset();
  if (node) node->runner.reset();
  if (node) node->issuer.store->stop();
}

void LiveApi::TearDown() {
  EXPECT_TRUE(exchanges_.empty() || agrees_with_openapi(exchanges_))
      << "see above; the check needs Debian's python3-jsonschema";
}

void LiveApi::open_store() {
  node = std::make_unique<Node>(folder.path());
  node->issuer.settings.clock = [this] { return base::wall_clock() + clock_ahead.load(); };
  node->issuer.settings.reserve_bytes = reserve_bytes;
  node->issuer.open();
}

void LiveApi::start_api() {
  api.reset();
  node->runner.reset();
  node->runner = must(
      chain::Runner::start(chain_settings, {*node->issuer.store, *node->chains, node->issuer.keys(),
                                            node->issuer.hsm, node->issuer.device()}));
  node->office.reset();
  node->office = must(onboarding::Office::start(
      onboarding_settings,
      {*node->issuer.store, *node->onboarding, node->issuer.keys(), node->issuer.settings.clock}));
  const Dependencies dependencies{
      .store = *node->issuer.store,
      .keys = node->issuer.keys(),
      .device = node->issuer.device(),
      .key_tables = node->issuer.hsm,
      .issuing = node->issuer.issuing,
      .payments = node->payments,
      .statements = node->statements,
      .flows = node->flows,
      .partner = node->partner,
      .billing = node->billing,
      .clearing = *node->clearing,
      .chains = *node->chains,
      .acquiring = *node->acquiring,
      .runner = *node->runner,
      .office = *node->office,
      .tables = node->tables,
      .links = links.get(),
      .jobs = job_runner,
      .version = "1.2.3",
      .webhook_reach = webhook_reach,
      .is_serving = [this] { return serving.load(); },
      .clock_alarm =
          [this] { return timers_paused ? ClockAlarm{true, std::chrono::hours(2)} : ClockAlarm{}; },
      .accept_clock = [this] { timers_paused = false; }};
  api = must(Api::start(settings, dependencies, router));
}

void LiveApi::restart() {
  api.reset();
  node->runner.reset();
  node->issuer.store->stop();
  node.reset();
  open_store();
  start_api();
}

Answer LiveApi::send(std::string_view token, std::string_view method, std::string_view target,
                     std::string_view body, net::Headers headers) {
  if (!token.empty()) headers.push_back({"Authorization", fmt::format("Bearer {}", token)});
  net::HttpReply reply =
      must(must(net::HttpClient::create())
               .send({.method = std::string(method),
                      .url = fmt::format("http://127.0.0.1:{}{}", api->port(), target),
                      .headers = std::move(headers),
                      .body = body}));
  Answer answer{reply.status, std::move(reply.headers), std::move(reply.body)};
  if (target.starts_with("/test/")) return answer;
  const bool has_checked_body = answer.status < 300 && target != "/v1/files";
  const bool is_pdf = answer.header("Content-Type") == "application/pdf";
  const std::lock_guard lock(mutex_);
  exchanges_ += serialize(JsonObject{{"method", method},
                                     {"target", target},
                                     {"request", has_checked_body ? body : ""},
                                     {"status", answer.status},
                                     {"content_type", answer.header("Content-Type")},
                                     {"reply", is_pdf ? "" : answer.body}});
  exchanges_ += '\n';
  return answer;
}

std::string LiveApi::create(std::string_view target, const JsonObject& body) {
  const Answer answer = post(target, serialize(body));
  EXPECT_EQ(answer.status, 201) << answer.body;
  return answer["/id"];
}

std::string LiveApi::make_token(std::string_view role, std::string_view tenant) {
  JsonObject body{{"name", role}, {"role", role}};
  if (!tenant.empty()) body["tenant_id"] = tenant;
  return post("/v1/tokens", serialize(body))["/secret"];
}

Texts LiveApi::walk(const std::string& target, std::string_view member) {
  Texts all;
  for (Answer page = get(target);; page = get(target + "&cursor=" + page["/next"])) {
    std::ranges::copy(page.each(member), std::back_inserter(all));
    if (page["/has_more"] == "false") return all;
  }
}

std::string LiveApi::decide(std::string_view pan, issuing::Kind kind, issuing::Message& message) {
  message.name = {.sent = 314101518, .acquirer = 123456, .stan = ++last_stan_, .kind = kind};
  const auto number = base::Pan::parse(pan);
  if (!number) throw std::invalid_argument("not a card number");
  issuing::Request request{.card = node->issuer.keys().card_hasher().of_pan(*number),
                           .last_digits = pan.substr(pan.size() - 4),
                           .message = message};
  issuing::TransactionId id;
  must(node->issuer.store->run([&](tables::Step& step) {
    request.source = issuing::register_source(node->issuer.issuing, "processor", step);
    id = issuing::decide(node->issuer.issuing, request, step).transaction;
  }));
  return show(id);
}

std::string LiveApi::purchase(std::string_view pan, std::int64_t centavos) {
  issuing::Message message{.amount = {centavos, base::Currency::mzn},
                           .operation = issuing::Operation::purchase};
  return decide(pan, issuing::Kind::financial, message);
}

}  // namespace admin_api
