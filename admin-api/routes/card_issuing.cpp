#include <fmt/core.h>

#include "admin-api/routes/card_json.hpp"
#include "admin-api/routes/routes.hpp"
#include "hsm/device.hpp"
#include "issuing/card_life.hpp"
#include "wallets/wallets.hpp"

namespace admin_api {
namespace {

using issuing::CardId;

struct IssueRequest {
  explicit IssueRequest(const Field& body)
      : order{.wallet = body.required("wallet_id").id<wallets::WalletId>(),
              .customer = body.optional("customer_id").id<wallets::CustomerId>(),
              .form = read_card_form(body.required("form")).value_or(issuing::CardForm{}),
              .expiry = read_expiry(body.optional("expiry"))},
        program(body.optional("program_id").slug()),
        holder(body.optional("holder").label(wallets::max_name_bytes)),
        processor_id(body.optional("processor_id").label(issuing::max_processor_id_bytes)) {}

  issuing::CardOrder order;
  std::string program;
  std::string holder;
  std::string processor_id;
};

base::Result<issuing::Program, Refusal> program_to_issue_in(const View& view, std::string_view slug,
                                                            base::TenantId tenant) {
  const auto named =
      view.stored.find<issuing::ProgramBySlug>(slug.empty() ? wallets::default_slug : slug);
  auto program = named ? view.stored.at<issuing::Program>(named->program) : issuing::Program{};
  const auto fits = program_for(&program, slug, tenant);
  if (!fits) return base::fail(fits);
  return program;
}

Preparation issue_card(Call& call) {
  return [asked = IssueRequest(call.body)](const View& view) -> base::Result<Command, Refusal> {
    issuing::CardOrder order = asked.order;
    const auto wallet = view.find<wallets::Wallet>(order.wallet);
    if (!wallet) return not_found("wallet", "wallet_id");
    if (!order.customer) order.customer = wallet->customer;
    const auto customer = view.find<wallets::Customer>(order.customer);
    if (order.customer && !customer) return not_found("customer", "customer_id");
    const auto program = program_to_issue_in(view, asked.program, wallet->tenant);
    if (!program) return base::fail(program);
    order.program = program->id;

    const std::string holder =
        asked.holder.empty() ? holder_details(view, order.customer).name : asked.holder;
    auto blank = draw_blank(view.stored, view.services.keys, *program, holder, asked.processor_id);
    if (!blank) return base::fail(blank);
    return [order, blank = *std::move(blank)](Change& change) -> Outcome {
      const auto id = issuing::issue_card(change.services.issuing, order, blank, change.step);
      if (!id) return base::fail(id);
      return created(card_json(change, *id));
    };
  };
}

Preparation replace_card(Call& call) {
  using enum issuing::ReplacementReason;
  return [old = call.path_id<CardId>(),
          reason = call.body.required("reason")
                       .one_of({damaged, lost, stolen, compromised})
                       .value_or(damaged),
          processor_id = call.body.optional("processor_id").label(issuing::max_processor_id_bytes)](
             const View& view) -> base::Result<Command, Refusal> {
    const auto stored = find_stored_card(view, old);
    if (!stored) return not_found("card");
    auto blank =
        draw_blank(view.stored, view.services.keys, stored->program, stored->holder, processor_id);
    if (!blank) return base::fail(blank);
    return [old, reason, blank = *std::move(blank)](Change& change) -> Outcome {
      const auto id =
          issuing::replace_card(change.services.issuing, old, reason, blank, change.step);
      if (!id) return base::fail(id);
      change.target = change.services.ids.format(old);
      return created(card_json(change, *id));
    };
  };
}

Preparation renew_card(Call& call) {
  return [id = call.path_id<CardId>(), expiry = read_expiry(call.body.optional("expiry"))](
             const View& view) -> base::Result<Command, Refusal> {
    const auto stored = find_stored_card(view, id);
    if (!stored) return not_found("card");
    return [id, expiry, version = current_cvk_version(view.stored, stored->program)](
               Change& change) -> Outcome {
      const auto renewed =
          issuing::renew_card(change.services.issuing, id, expiry, version, change.step);
      if (!renewed) return base::fail(renewed);
      return ok(card_json(change, id));
    };
  };
}

/// All empty if the program has no CVK.
struct CardValues {
  hsm::Cvv cvv2;
  hsm::Cvv cvv;
  hsm::Cvv icvv;
};

base::InlineString<3> service_code_of(const StoredCard& stored) {
  return stored.profile.service_code.empty() ? stored.program.service_code
                                             : stored.profile.service_code;
}

base::Result<CardValues> make_card_values(hsm::Session& session, const StoredCard& stored) {
  hsm::CvvInput input = stored.cvv2_input(stored.card.expiry);
  const auto cvv2 = session.make_cvv(input, stored.pan);
  if (!cvv2) return base::fail(cvv2);
  if (stored.card.form != issuing::CardForm::physical) return CardValues{*cvv2};
  input.expiry = std::string_view(fmt::format("{:04}", stored.card.expiry));
  input.service_code = service_code_of(stored);
  const auto cvv = session.make_cvv(input, stored.pan);
  input.service_code = "999";
  const auto icvv = session.make_cvv(input, stored.pan);
  if (!cvv || !icvv) return base::fail(cvv ? icvv : cvv);
  return CardValues{*cvv2, *cvv, *icvv};
}

JsonObject revealed_json(const Context& context, const StoredCard& stored,
                         const CardValues& values) {
  Json production;
  // It is enough to write a stripe, so the server behind a holder's app does not get it.
  if (stored.card.form == issuing::CardForm::physical &&
      context.caller.may(Permission::register_cards)) {
    production = JsonObject{{"service_code", service_code_of(stored).view()},
                            {"cvv", Context::show(values.cvv.reveal())},
                            {"icvv", Context::show(values.icvv.reveal())},
                            {"psn", fmt::format("{:02}", stored.credentials.psn)}};
  }
  return {{"id", context.show(stored.card.id)},          {"pan", stored.pan.reveal()},
          {"expiry", expiry_json(stored.card.expiry)},   {"holder", Context::show(stored.holder)},
          {"cvv2", Context::show(values.cvv2.reveal())}, {"production", std::move(production)}};
}

/// A command that changes nothing, so that its audit entry is durable before the reply.
Preparation reveal_card(Call& call) {
  return [id = call.path_id<CardId>()](const View& view) -> base::Result<Command, Refusal> {
    const auto stored = find_stored_card(view, id);
    if (!stored) return not_found("card");
    base::Result<CardValues> values;
    if (!stored->program.security.cvk.empty()) {
      values = view.services.device.call(
          [card = *stored](hsm::Session& session) { return make_card_values(session, card); });
    }
    if (!values) return hsm_refusal(values.error());
    return [stored = *stored, values = *values](Change& change) -> Outcome {
      if (const auto fit = stored.confirm(change); !fit) return base::fail(fit);
      return ok(revealed_json(change, stored, values));
    };
  };
}

}  // namespace

void add_card_issuing_routes(Router& router) {
  using enum Permission;
  router.prepared("POST", "/v1/cards/issue", register_cards, issue_card);
  router.prepared("POST", "/v1/cards/{id}/replace", register_cards, replace_card);
  router.prepared("POST", "/v1/cards/{id}/renew", register_cards, renew_card);
  router.prepared("POST", "/v1/cards/{id}/reveal", reveal_cards, reveal_card).carries_secrets =
      true;
}

}  // namespace admin_api
