#include "admin-api/webhooks/feed.hpp"

#include <algorithm>
#include <deque>

namespace admin_api {
namespace {

bool is_of_type(std::string_view type, std::string_view pattern) {
  return pattern.ends_with(".*") ? type.starts_with(pattern.substr(0, pattern.size() - 1))
                                 : type == pattern;
}

JsonObject feed_json(const View& view, const EventSource& source, const EventHead& head) {
  return {{"id", view.services.ids.format(source.prefix, head.number)},
          {"type", head.type},
          {"timestamp", Context::show(head.at)},
          {"tenant_id", view.show(head.tenant)},
          {"data", source.data(view, head.number)}};
}

void scan_source(const tables::Reader& stored, const EventSource& source,
                 wallets::CustomerId merchant, std::uint64_t from,
                 base::FunctionRef<bool(const EventHead&)> visit) {
  if (!merchant) return source.scan(stored, from, visit);
  if (source.scan_own != nullptr) source.scan_own(stored, merchant, from, visit);
}

/// Reads ahead in one source.
class SourceReader {
 public:
  SourceReader(const tables::Reader& stored, const EventSource& source,
               wallets::CustomerId merchant, std::uint64_t from)
      : stored_(stored), source_(source), merchant_(merchant), unread_(from) {}

  /// Null at the end.
  const EventHead* front() {
    if (ahead_.empty() && !ended_) {
      scan_source(stored_, source_, merchant_, unread_, [&](const EventHead& head) {
        unread_ = head.number + 1;
        ahead_.push_back(head);
        return ahead_.size() < slice;
      });
      ended_ = ahead_.size() < slice;
    }
    return ahead_.empty() ? nullptr : &ahead_.front();
  }

  void pop() { ahead_.pop_front(); }

 private:
  static constexpr std::size_t slice = 64;

  const tables::Reader& stored_;
  const EventSource& source_;
  wallets::CustomerId merchant_;
  std::uint64_t unread_;
  std::deque<EventHead> ahead_;
  bool ended_ = false;
};

/// The place of the source whose next row is oldest.
std::optional<std::size_t> oldest_source(std::vector<SourceReader>& readers) {
  std::optional<std::size_t> oldest;
  for (std::size_t place = 0; place < readers.size(); ++place) {
    const EventHead* head = readers[place].front();
    if (head != nullptr && (!oldest || head->at < readers[*oldest].front()->at)) oldest = place;
  }
  return oldest;
}

}  // namespace

bool EventFilter::keeps(const EventHead& head) const {
  const auto matches = [&](const std::string& pattern) { return is_of_type(head.type, pattern); };
  return !head.type.empty() && (!tenant || tenant == head.tenant) &&
         (types.empty() || std::ranges::any_of(types, matches));
}

std::string read_event_type(const Call& call, const Field& field) {
  constexpr std::size_t max_type_bytes = 100;
  std::string pattern = field.text(max_type_bytes);
  const auto matches = [&](const std::string& type) { return is_of_type(type, pattern); };
  if (!pattern.empty() && std::ranges::none_of(event_types(call.services.router), matches)) {
    field.refuse("must be a type from GET /v1/event-types, or such as cards.*");
  }
  return pattern;
}

FeedPage read_feed(const View& view, FeedPosition from, const EventFilter& filter,
                   std::size_t limit) {
  const std::span<const EventSource> sources = event_sources();
  FeedPage page{.next = std::move(from)};
  page.next.resize(sources.size());
  std::vector<SourceReader> readers;
  readers.reserve(sources.size());
  for (std::size_t place = 0; place < sources.size(); ++place) {
    readers.emplace_back(view.stored, sources[place], filter.merchant, page.next[place]);
  }
  for (std::size_t scanned = 0;; ++scanned) {
    const auto place = oldest_source(readers);
    page.has_more = place.has_value();
    if (!place || scanned == FeedPage::max_rows_scanned) return page;
    const EventHead& head = *readers[*place].front();
    const bool kept = filter.keeps(head);
    if (kept && page.events.size() == limit) return page;
    page.next[*place] = head.number + 1;
    if (kept) page.events.push_back({feed_json(view, sources[*place], head), page.next});
    readers[*place].pop();
  }
}

FeedPosition seek_feed(const tables::Reader& stored, base::Instant since) {
  FeedPosition position;
  for (const EventSource& source : event_sources()) position.push_back(source.seek(stored, since));
  return position;
}

std::optional<JsonObject> find_event(const View& view, std::string_view id,
                                     const EventFilter& filter) {
  std::optional<JsonObject> found;
  for (const EventSource& source : event_sources()) {
    const std::uint64_t number = view.services.ids.parse(source.prefix, id).value_or(0);
    if (number == 0) continue;
    scan_source(view.stored, source, filter.merchant, number, [&](const EventHead& head) {
      if (head.number == number && filter.keeps(head)) {
        found = feed_json(view, source, head);
      }
      return false;
    });
  }
  return found;
}

}  // namespace admin_api
