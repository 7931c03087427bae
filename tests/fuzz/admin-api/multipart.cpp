#include "admin-api/multipart.hpp"

#include <cstdint>

#include "base/invariant.hpp"
#include "base/text.hpp"

/// The first line is the Content-Type, and the rest is the body.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const std::string_view type = text.substr(0, text.find('\n'));
  const std::string_view body = text.substr(std::min(type.size() + 1, size));
  if (const auto parts = admin_api::parse_multipart(type, body)) {
    base::invariant(parts->size() <= admin_api::max_form_parts, "the parts are few");
    const char* reached = body.data();
    for (const admin_api::FormPart& part : *parts) {
      base::invariant(!part.name.empty() && base::printable(part.name) == part.name,
                      "a name can be shown");
      base::invariant(part.content.data() > reached, "parts follow each other");
      reached = part.content.data() + part.content.size();
    }
    base::invariant(reached < body.data() + body.size(), "parts lie within the body");
  }

  if (text.find("--edge") != std::string_view::npos) return 0;
  const std::string form = "--edge\r\nContent-Disposition: form-data; name=file\r\n\r\n" +
                           std::string(text) + "\r\n--edge--\r\n";
  const auto sent = admin_api::parse_multipart("multipart/form-data; boundary=edge", form);
  base::invariant(sent && sent->size() == 1 && sent->front().content == text,
                  "any bytes come through as they were sent");
  return 0;
}
