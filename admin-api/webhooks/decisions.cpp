#include "admin-api/webhooks/decisions.hpp"

#include <boost/json/serialize.hpp>

#include "admin-api/context.hpp"
#include "admin-api/json_text.hpp"
#include "admin-api/routes/transaction_json.hpp"
#include "admin-api/webhooks/secrets.hpp"
#include "admin-api/webhooks/signature.hpp"
#include "base/log.hpp"

namespace admin_api {
namespace {

using issuing::Ruling;

JsonObject question_json(const issuing::Question& question, const base::PublicIds& ids) {
  const auto show = [&](auto id) { return id ? Json(ids.format(id)) : Json(); };
  const issuing::CardEvent& event = question.event;
  const issuing::Message& message = event.message;
  JsonObject data{{"id", show(question.referral)},
                  {"program_id", question.program.view()},
                  {"card_id", show(question.card.id)},
                  {"wallet_id", show(question.card.wallet)},
                  {"customer_id", show(question.card.customer)},
                  {"device_token_id", show(event.token)},
                  {"transaction_id", show(event.follows)},
                  {"type", name_of(event.type)},
                  {"operation", name_of(message.operation)},
                  {"entry_mode", name_of(message.entry_mode)},
                  {"direction", event.position.credit ? "credit" : "debit"},
                  {"amount", Context::show(question.amount)},
                  {"requested", Context::show(message.amount)},
                  {"cashback", message.cashback},
                  {"available", question.available},
                  {"merchant", merchant_json(message)},
                  {"reference", Context::show(message.reference.view())},
                  {"checks", checks_json(event.checks)}};
  return {{"type", "authorization.requested"},
          {"timestamp", Context::show(event.at)},
          {"data", std::move(data)}};
}

base::Result<bool> approval_in(const net::HttpReply& reply) {
  const auto unusable = [](std::string cause) {
    return base::fail(base::ErrorCode::invalid_value, "", std::move(cause));
  };
  if (reply.status / 100 != 2) return unusable(fmt::format("its status was {}", reply.status));
  const auto document = parse_body(reply.body);
  const Json* approve =
      document && document->is_object() ? document->get_object().if_contains("approve") : nullptr;
  if (approve == nullptr || !approve->is_bool()) {
    return unusable(R"(its reply was not {"approve": true} or {"approve": false})");
  }
  return approve->get_bool();
}

}  // namespace

std::string decision_secret_context(issuing::ProgramId program) {
  return fmt::format("decision webhook secret of program {}", program.number);
}

base::Result<std::unique_ptr<DecisionWebhooks>> DecisionWebhooks::start(
    const WebhookSettings& settings, hsm::Keyring keys, base::PublicIds ids) {
  auto pool = net::HttpPool::start(
      {.tls = settings.tls, .max_reply_bytes = max_reply_bytes, .reach = settings.reach},
      max_questions);
  if (!pool) return base::fail(pool);
  std::unique_ptr<DecisionWebhooks> webhooks(new DecisionWebhooks(std::move(keys), ids));
  webhooks->pool_ = *std::move(pool);
  return webhooks;
}

void DecisionWebhooks::stop() {
  stopping_ = true;
  pool_->stop();
}

base::Result<net::HttpPool::Post> DecisionWebhooks::post_of(
    const issuing::Question& question) const {
  const issuing::DecisionWebhook& webhook = question.webhook;
  const auto secrets = signing_secrets(keys_, decision_secret_context(webhook.id.program), webhook,
                                       question.event.at);
  if (!secrets) return base::fail(secrets);
  net::HttpPool::Post post{.url = webhook.url, .body = serialize(question_json(question, ids_))};
  post.headers =
      webhook_headers(ids_.format(question.referral), base::wall_clock(), post.body, *secrets);
  post.headers.push_back({"Content-Type", "application/json"});
  return post;
}

void DecisionWebhooks::ask(const issuing::Question& question, std::chrono::milliseconds time_left,
                           Done done) {
  auto conclude = [this, done = std::move(done), program = std::string(question.program.view()),
                   approves = question.webhook.approves_without_answer](
                      const base::Result<net::HttpReply>& reply) {
    if (stopping_) return done(Ruling::declined_by_default);
    const base::Result<bool> answer = reply.and_then(approval_in);
    note_health(program, answer);
    if (answer) return done(*answer ? Ruling::approved : Ruling::declined);
    done(approves ? Ruling::approved_by_default : Ruling::declined_by_default);
  };
  if (time_left.count() <= 0) {
    return conclude(
        base::fail(base::ErrorCode::unavailable, "", "the link's deadline left no time"));
  }
  auto post = post_of(question);
  if (!post) return conclude(base::fail(post));
  post->timeout = std::min(time_left, std::chrono::milliseconds(question.webhook.timeout_ms));
  pool_->post(*std::move(post), std::move(conclude));
}

void DecisionWebhooks::note_health(const std::string& program, const base::Result<bool>& answer) {
  const std::lock_guard lock(mutex_);
  if (answer && failing_.erase(program) != 0) {
    base::log::info("program {}: its decision webhook answers again", program);
  } else if (!answer && failing_.insert(program).second) {
    base::log::warning("program {}: its decision webhook failed, so the fallback applies: {}",
                       program, answer.error().text());
  }
}

}  // namespace admin_api
