#include "admin-api/routes/routes.hpp"
#include "admin-api/webhooks/decisions.hpp"
#include "admin-api/webhooks/secrets.hpp"
#include "admin-api/webhooks/signature.hpp"
#include "admin-api/webhooks/url.hpp"
#include "issuing/tables.hpp"

namespace admin_api {
namespace {

using issuing::DecisionWebhook;

constexpr std::uint32_t usual_webhook_timeout_ms = 1'500;

enum class Fallback : std::uint8_t { decline, approve };
std::string_view name_of(Fallback fallback) {
  return fallback == Fallback::approve ? "approve" : "decline";
}

JsonObject webhook_json(std::string_view program, const DecisionWebhook& webhook) {
  return {{"program_id", program},
          {"url", webhook.url},
          {"timeout_ms", webhook.timeout_ms},
          {"fallback",
           name_of(webhook.approves_without_answer ? Fallback::approve : Fallback::decline)}};
}

/// Null also for another tenant's.
const issuing::Program* program_in_path(Change& change, std::string_view slug) {
  const issuing::Program* program = issuing::find_program(change.services.issuing, slug);
  if (program == nullptr || !change.caller.sees(program->tenant)) return nullptr;
  change.target = program->slug.view();
  return program;
}

/// Stores it with a new secret, which only this reply shows.
Outcome put_with_secret(Change& change, const issuing::Program& program, DecisionWebhook webhook,
                        std::string_view secret) {
  webhook.secret = change.services.keys.seal(decision_secret_context(program.id), secret);
  change.step.put(change.services.issuing.decision_webhooks, webhook);
  JsonObject json = webhook_json(program.slug.view(), webhook);
  json["secret"] = format_webhook_secret(secret);
  return ok(std::move(json));
}

Command put_decision_webhook(Call& call) {
  const Field timeout = call.body.optional("timeout_ms");
  const DecisionWebhook asked{
      .url = read_webhook_url(call, call.body.required("url")),
      .timeout_ms = timeout ? static_cast<std::uint32_t>(
                                  timeout.integer(10, DecisionWebhook::max_timeout.count()))
                            : usual_webhook_timeout_ms,
      .approves_without_answer =
          call.body.required("fallback").one_of({Fallback::decline, Fallback::approve}) ==
          Fallback::approve};
  return [asked, slug = call.path(),
          secret = hsm::random_bytes(webhook_secret_bytes)](Change& change) -> Outcome {
    const issuing::Program* program = program_in_path(change, slug);
    if (program == nullptr) return not_found("program");
    auto& webhooks = change.services.issuing.decision_webhooks;
    DecisionWebhook webhook = asked;
    webhook.id = {program->id};
    const DecisionWebhook* old = webhooks.find(webhook.id);
    if (old == nullptr || !old->is_set()) return put_with_secret(change, *program, webhook, secret);
    webhook.secret = old->secret;
    webhook.previous_secret = old->previous_secret;
    webhook.previous_until = old->previous_until;
    change.step.put(webhooks, webhook);
    return ok(webhook_json(slug, webhook));
  };
}

tl::unexpected<Refusal> no_webhook() {
  return refuse(409, "CONFLICT", "id", "the program has no decision webhook");
}

Command rotate_decision_secret(Call& call) {
  return [slug = call.path(),
          secret = hsm::random_bytes(webhook_secret_bytes)](Change& change) -> Outcome {
    const issuing::Program* program = program_in_path(change, slug);
    if (program == nullptr) return not_found("program");
    const DecisionWebhook* old = change.services.issuing.decision_webhooks.find({program->id});
    if (old == nullptr || !old->is_set()) return no_webhook();
    DecisionWebhook webhook = *old;
    retire_secret(webhook, change.step.now());
    return put_with_secret(change, *program, webhook, secret);
  };
}

JsonObject no_webhook_json(std::string_view program) {
  return {
      {"program_id", program}, {"url", nullptr}, {"timeout_ms", nullptr}, {"fallback", nullptr}};
}

Command delete_decision_webhook(Call& call) {
  return [slug = call.path()](Change& change) -> Outcome {
    const issuing::Program* program = program_in_path(change, slug);
    if (program == nullptr) return not_found("program");
    auto& webhooks = change.services.issuing.decision_webhooks;
    if (webhooks.find({program->id}) != nullptr)
      change.step.put(webhooks, DecisionWebhook{{program->id}});
    return ok(no_webhook_json(slug));
  };
}

Query get_decision_webhook(Call& call) {
  return [slug = call.path()](const View& view) -> Outcome {
    if (!base::is_slug(slug)) return not_found("program");
    const auto named = view.stored.find<issuing::ProgramBySlug>(std::string_view(slug));
    if (!named || !view.find<issuing::Program>(named->program)) return not_found("program");
    const auto webhook = view.stored.find<DecisionWebhook>({named->program});
    return ok(webhook && webhook->is_set() ? webhook_json(slug, *webhook) : no_webhook_json(slug));
  };
}

}  // namespace

void add_decision_webhook_routes(Router& router) {
  constexpr std::string_view path = "/v1/programs/{id}/decision-webhook";
  router.command("PUT", path, Permission::manage_programs, put_decision_webhook);
  router.query("GET", path, Permission::manage_programs, get_decision_webhook);
  router.command("DELETE", path, Permission::manage_programs, delete_decision_webhook);
  router.command("POST", "/v1/programs/{id}/decision-webhook/rotate-secret",
                 Permission::manage_programs, rotate_decision_secret);
}

}  // namespace admin_api
