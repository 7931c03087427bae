#include "app/sandbox/phones.hpp"

#include "base/text.hpp"

namespace app::sandbox {

Action Phones::read(std::string_view route, const admin_api::Field& body) {
  constexpr std::string_view inbox_route = "GET /phones/";
  constexpr std::size_t max_text_bytes = 1600;
  if (route.starts_with(inbox_route) && base::all_digits(route.substr(inbox_route.size()))) {
    return [this, phone = std::string(route.substr(inbox_route.size()))](const Respond& respond) {
      respond(inbox(phone));
    };
  }
  const auto call = Call::parse(route);
  if (!call || call->party != sms_party || call->operation != "messages") return nullptr;
  const std::string id = call->read_id(body);
  const Message message{call->party, read_phone(body.required("to")),
                        body.required("text").text(max_text_bytes)};
  return desk_.once(*call, id, [this, message]() -> admin_api::Outcome {
    if (desk_.behaviour_of(message.from).refuse) {
      return admin_api::refuse(403, "FORBIDDEN", "", "it refuses every message");
    }
    deliver(message.from, message.to, message.text);
    return admin_api::ok({});
  });
}

void Phones::deliver(std::string from, std::string to, std::string text) {
  if (messages_.size() == max_messages) messages_.pop_front();
  messages_.push_back({std::move(from), std::move(to), std::move(text)});
}

admin_api::Outcome Phones::inbox(std::string_view phone) const {
  admin_api::JsonArray received;
  for (const Message& message : messages_) {
    if (message.to != phone) continue;
    received.push_back(admin_api::JsonObject{{"from", message.from}, {"text", message.text}});
  }
  return admin_api::ok({{"messages", std::move(received)}});
}

std::string read_phone(const admin_api::Field& field) {
  std::string digits = field.text(16);
  if (digits.starts_with('+')) digits.erase(0, 1);
  if (field && !base::all_digits(digits)) {
    field.refuse("must be a number such as +258841234567", "INVALID_FORMAT");
  }
  return digits;
}

}  // namespace app::sandbox
