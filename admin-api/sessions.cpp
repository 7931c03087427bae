#include "admin-api/sessions.hpp"

#include "base/text.hpp"

namespace admin_api {
namespace {

constexpr std::string_view session_context = "session";

struct PhoneSession {
  Caller caller;
  base::Instant expires;

  static auto fields(auto& self) {
    return std::tie(self.expires, self.caller.role, self.caller.tenant, self.caller.account,
                    self.caller.customer, self.caller.sessions);
  }
};

}  // namespace

std::string make_session(const hsm::Keyring& keys, const Caller& caller, base::Instant expires) {
  const hsm::Sealed sealed =
      keys.seal(session_context, tables::to_bytes(PhoneSession{caller, expires}));
  return fmt::format("{}{}_{}", session_prefix, sealed.key.number,
                     base::to_lower(base::to_hex(sealed.bytes)));
}

std::optional<Caller> read_session(const hsm::Keyring& keys, std::string_view token,
                                   base::Instant now) {
  token.remove_prefix(session_prefix.size());
  const std::size_t gap = token.find('_');
  const auto version = base::parse_digits(token.substr(0, gap));
  const auto bytes = base::from_hex(token.substr(gap + 1));
  if (!version || !bytes) return std::nullopt;
  const auto clear = keys.unseal(session_context, {{*version}, *bytes});
  if (!clear) return std::nullopt;
  const auto session = tables::from_bytes<PhoneSession>(*clear);
  return now < session.expires ? std::optional(session.caller) : std::nullopt;
}

}  // namespace admin_api
