#include "admin-api/page.hpp"

#include <algorithm>
#include <cstring>

#include "admin-api/cursor.hpp"
#include "hsm/keyring.hpp"

namespace admin_api {
namespace {

/// Equal for requests that page through the same list. No part holds a NUL.
std::string list_of(const Call& call) {
  std::string list = std::to_string(call.caller.tenant.number);
  for (const std::string& segment : call.request.path) (list += '\0') += segment;
  list += '\0';
  net::Query filters = call.request.query;
  std::ranges::sort(filters);
  for (const auto& [name, value] : filters) {
    if (name != "cursor" && name != "limit") (((list += '\0') += name) += '\0') += value;
  }
  return list;
}

}  // namespace

Paging::Paging(const Call& call) : keys_(&call.services.keys), list_(list_of(call)) {
  if (const Field given = call.query.optional("limit")) {
    limit = static_cast<std::size_t>(given.integer(1, max_limit));
  }
  if (const Field given = call.query.optional("cursor")) {
    const auto words = parse_cursor(given.text(call.request.target.size()),
                                    [&](std::string_view bytes) { return mac(bytes); });
    if (words) {
      from = words->front();
      bookmarks.assign(words->begin() + 1, words->end());
    } else {
      given.refuse("must be the `next` of an earlier page with the same filters");
    }
  }
}

Paging Paging::by_tenant(const Call& call) {
  Paging paging(call);
  paging.tenant = call.query.optional("tenant_id").slug();
  return paging;
}

std::string Paging::cursor_for(std::uint64_t position, const Bookmarks& more) const {
  std::vector<std::uint64_t> words{position};
  words.insert(words.end(), more.begin(), more.end());
  return format_cursor(words, [&](std::string_view bytes) { return mac(bytes); });
}

std::uint64_t Paging::mac(std::string_view bytes) const {
  const hsm::Digest digest = keys_->fingerprint("cursor", std::string(bytes) + '\0' + list_).digest;
  std::uint64_t word = 0;
  std::memcpy(&word, digest.data(), sizeof word);
  return word;
}

bool Page::offer(std::uint64_t position, base::FunctionRef<Json()> show) {
  if (++scanned_ <= max_rows_scanned) {
    Json row = show();
    if (row.is_null()) return true;
    if (data_.size() < paging_.limit) {
      data_.push_back(std::move(row));
      return true;
    }
  }
  next_ = position;
  return false;
}

Outcome Page::finish(const Bookmarks& bookmarks) {
  JsonObject page;
  page["data"] = std::move(data_);
  page["next"] = next_ != 0 ? Json(paging_.cursor_for(next_, bookmarks)) : Json();
  page["has_more"] = next_ != 0;
  return ok(std::move(page));
}

}  // namespace admin_api
