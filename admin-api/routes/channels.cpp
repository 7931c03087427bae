#include "admin-api/page.hpp"
#include "admin-api/routes/routes.hpp"
#include "admin-api/routes/wallet_json.hpp"
#include "issuing/tables.hpp"
#include "wallets/iban.hpp"
#include "wallets/wallets.hpp"

namespace admin_api {
namespace {

using wallets::Channel;

constexpr std::uint32_t usual_token_minutes = 24 * 60;
constexpr std::int64_t max_token_minutes = std::int64_t{30} * 24 * 60;

JsonObject channel_json(const Context& context, const Channel& channel) {
  return {{"id", context.show(channel.id)},
          {"tenant_id", context.show(channel.tenant)},
          {"name", channel.name},
          {"flow", name_of(channel.flow)},
          {"currency", Context::show(channel.currency)},
          {"enabled", channel.enabled},
          {"source_wallet_id", context.show(channel.source)},
          {"destination_wallet_id", context.show(channel.destination)},
          {"receivable_wallet_id", context.show(channel.receivable)},
          {"licence", name_of(channel.licence)},
          {"partner", account_at_bank_json(channel.partner)},
          {"link", Context::show(channel.link)},
          {"token_minutes", channel.token_minutes},
          {"created_at", Context::show(channel.created)}};
}

using ChannelEdit = std::function<void(Channel&)>;

/// What the body leaves out stays as it is, and null clears it.
ChannelEdit read_channel_settings(const Field& body) {
  std::vector<ChannelEdit> edits;
  const auto set = [&](std::string_view name, auto Channel::* member, const auto& read) {
    const auto value = read(body.optional(name));
    if (body.mentions(name)) edits.emplace_back([=](Channel& channel) { channel.*member = value; });
  };
  const auto wallet = [](const Field& field) { return field.id<wallets::WalletId>(); };
  set("enabled", &Channel::enabled, [](const Field& field) { return field.boolean(); });
  set("source_wallet_id", &Channel::source, wallet);
  set("destination_wallet_id", &Channel::destination, wallet);
  set("receivable_wallet_id", &Channel::receivable, wallet);
  set("partner", &Channel::partner, read_bank_account);
  set("link", &Channel::link, [](const Field& field) { return field.slug(); });
  set("licence", &Channel::licence, [](const Field& field) {
    using enum wallets::Licence;
    return field.one_of({tenant, platform}).value_or(tenant);
  });
  set("token_minutes", &Channel::token_minutes, [](const Field& field) {
    return field ? static_cast<std::uint32_t>(field.integer(1, max_token_minutes))
                 : usual_token_minutes;
  });
  return [edits](Channel& channel) {
    for (const ChannelEdit& edit : edits) edit(channel);
  };
}

base::Result<JsonObject> store_channel(Change& change, const Channel& channel) {
  wallets::Tables& tables = change.services.issuing.wallets;
  return put_channel(tables, channel, change.step).map([&](wallets::ChannelId id) {
    return channel_json(change, tables.channels.at(id));
  });
}

Command create_channel(Call& call) {
  Channel asked{.name = call.body.required("name").label(wallets::max_name_bytes),
                .flow = read_flow(call.body.required("flow")),
                .currency = call.body.required("currency").currency(),
                .token_minutes = usual_token_minutes};
  read_channel_settings(call.body)(asked);
  return [asked, slug = call.body.optional("tenant_id").slug()](Change& change) -> Outcome {
    const auto tenant = change.tenant_or_default(slug);
    if (!tenant) return base::fail(tenant);
    Channel channel = asked;
    channel.tenant = *tenant;
    const auto json = store_channel(change, channel);
    return json ? created(*json) : base::fail(json);
  };
}

Command edit_channel(const Call& call, const ChannelEdit& edit) {
  return [id = call.path_id<wallets::ChannelId>(), edit](Change& change) -> Outcome {
    const Channel* found = change.find(change.services.issuing.wallets.channels, id);
    if (found == nullptr) return not_found("channel");
    Channel channel = *found;
    edit(channel);
    const auto json = store_channel(change, channel);
    return json ? ok(*json) : base::fail(json);
  };
}

Command patch_channel(Call& call) {
  return edit_channel(call, [name = call.body.optional("name").label(wallets::max_name_bytes),
                             settings = read_channel_settings(call.body)](Channel& channel) {
    if (!name.empty()) channel.name = name;
    settings(channel);
  });
}

Command disable_channel(Call& call) {
  return edit_channel(call, [](Channel& channel) { channel.enabled = false; });
}

Query list_channels(Call& call) {
  return [paging = Paging::by_tenant(call)](const View& view) {
    const auto show = [&](const Channel& channel) { return channel_json(view, channel); };
    return Listing<Channel>(view, paging, show).all();
  };
}

Query get_channel(Call& call) {
  return [id = call.path_id<wallets::ChannelId>()](const View& view) -> Outcome {
    const auto channel = view.find<Channel>(id);
    if (!channel) return not_found("channel");
    return ok(channel_json(view, *channel));
  };
}

}  // namespace

// A channel says where a partner's money is paid, so one operator may only stop it.
void add_channel_routes(Router& router) {
  using enum Permission;
  router.command("POST", "/v1/channels", manage_funds, create_channel).needs_second_operator = true;
  router.command("PATCH", "/v1/channels/{id}", manage_funds, patch_channel).needs_second_operator =
      true;
  router.command("POST", "/v1/channels/{id}/disable", manage_funds, disable_channel);
  router.query("GET", "/v1/channels", read, list_channels);
  router.query("GET", "/v1/channels/{id}", read, get_channel);
}

}  // namespace admin_api
