#include "hsm/keys.hpp"

#include <fmt/core.h>

#include "hsm/keyring.hpp"

namespace hsm {
namespace {

bool is_in_use(const Key::Version& version) { return version.in_use(); }

std::size_t count_in_use(const Key& key) {
  return static_cast<std::size_t>(std::ranges::count_if(key.versions, is_in_use));
}

void retire(Key::Version& version, base::Instant now) {
  version.retired = now;
  version.key.bytes.clear();
}

bool same_value(const WrappedKey& a, const WrappedKey& b) {
  return a.fingerprint != Digest{} && a.fingerprint == b.fingerprint;
}

/// Drops the oldest retired versions from the row, and keeps their fingerprints.
void forget_retired(Tables& tables, Key& key, std::size_t keep, tables::Step& step) {
  if (key.versions.size() - count_in_use(key) <= keep) return;
  const KeyHistory* stored = tables.key_histories.find(key.id);
  KeyHistory history = stored != nullptr ? *stored : KeyHistory{key.id};
  while (key.versions.size() - count_in_use(key) > keep) {
    const auto oldest = std::ranges::find_if_not(key.versions, is_in_use);
    // The last stays, so that its number is not used again.
    if (oldest + 1 == key.versions.end()) break;
    if (history.values.size() == max_remembered_values)
      history.values.erase(history.values.begin());
    history.values.push_back(oldest->key.fingerprint);
    key.versions.erase(oldest);
  }
  step.put(tables.key_histories, history);
}

bool has_value(const Key& holder, const WrappedKey& key) {
  return std::ranges::any_of(holder.versions,
                             [&](const Key::Version& old) { return same_value(old.key, key); });
}

base::Result<> refuse_known_value(const Tables& tables, const Key& row, const WrappedKey& key,
                                  Rotation rotation) {
  const KeyHistory* history = tables.key_histories.find(row.id);
  if (has_value(row, key) || (history != nullptr && key.fingerprint != Digest{} &&
                              std::ranges::count(history->values, key.fingerprint) > 0)) {
    return base::fail(base::ErrorCode::conflict, "", "an earlier version had this value");
  }
  auto shared = rotation == Rotation::keep_previous ? find_other_usage(tables, key) : std::nullopt;
  if (shared) return base::fail(base::ErrorCode::conflict, "usage", *std::move(shared));
  return {};
}

std::size_t versions_of_others(const Tables& tables, KeyName name) {
  std::size_t count = 0;
  for (const KeyName other : key_names(tables)) {
    if (other != name) count += tables.keys.at(other).versions.size();
  }
  return count;
}

base::Result<> check_newcomer(const Tables& tables, const Key& row, const WrappedKey& key) {
  if (!base::is_slug(row.id.view())) {
    return base::fail(base::ErrorCode::invalid_format, "name",
                      "it must be 1 to 40 of a-z, 0-9, - and _, and start with no symbol");
  }
  if (row.usage != key.usage) {
    return base::fail(base::ErrorCode::conflict, "usage",
                      fmt::format("this name belongs to a {} key", name_of(row.usage)));
  }
  if (key.master != tables.master.at(MasterRecord::only).key) {
    return base::fail(base::ErrorCode::unavailable, "",
                      "the master key was rotated meanwhile; send the key again");
  }
  return {};
}

base::Result<> make_room(Tables& tables, Key& row, tables::Step& step) {
  if (count_in_use(row) > max_versions_in_use) {
    return base::fail(
        base::ErrorCode::limit_exceeded, "",
        fmt::format("a key has at most {} versions in use; retire one first", max_versions_in_use));
  }
  const std::size_t taken = versions_of_others(tables, row.id) + count_in_use(row);
  if (taken > max_versions_in_all) {
    return base::fail(
        base::ErrorCode::limit_exceeded, "",
        fmt::format("all keys together have at most {} versions", max_versions_in_all));
  }
  forget_retired(tables, row, std::min(max_retired_listed, max_versions_in_all - taken), step);
  return {};
}

}  // namespace

std::span<const KeyName> key_names(const Tables& tables) {
  const KeyList* list = tables.key_list.find(KeyList::only);
  return list != nullptr ? list->names : std::span<const KeyName>();
}

std::optional<std::string> find_other_usage(const Tables& tables, const WrappedKey& key) {
  for (const KeyName name : key_names(tables)) {
    const Key& other = tables.keys.at(name);
    if (other.usage == key.usage || !has_value(other, key)) continue;
    return fmt::format("the {} key `{}` has this value too, and a real key has one usage",
                       name_of(other.usage), name.view());
  }
  return std::nullopt;
}

base::Result<Key> add_key_version(Tables& tables, KeyName name, const WrappedKey& key,
                                  Rotation rotation, tables::Step& step, std::string_view request) {
  const Key* stored = tables.keys.find(name);
  Key row = stored != nullptr ? *stored : Key{.id = name, .usage = key.usage};
  if (auto fits = check_newcomer(tables, row, key); !fits) return base::fail(fits);
  const Key::Version* current = row.current();
  if (current != nullptr && same_value(current->key, key)) return row;
  if (auto fresh = refuse_known_value(tables, row, key, rotation); !fresh) return base::fail(fresh);

  for (Key::Version& old : row.versions) {
    if (rotation == Rotation::keep_previous && old.in_use() && &old != current) {
      retire(old, step.now());
    }
  }
  const VersionNumber number = row.versions.empty() ? 1 : row.versions.back().number + 1;
  row.versions.push_back(
      {.number = number, .key = key, .created = step.now(), .request = std::string(request)});
  if (auto room = make_room(tables, row, step); !room) return base::fail(room);
  if (stored == nullptr) {
    const auto names = key_names(tables);
    KeyList list{.names = {names.begin(), names.end()}};
    list.names.push_back(name);
    step.put(tables.key_list, list);
  }
  ++row.revision;
  step.put(tables.keys, row);
  return row;
}

base::Result<Key> retire_key_version(Tables& tables, KeyName name, VersionNumber number,
                                     bool even_the_last, tables::Step& step) {
  const Key* stored = tables.keys.find(name);
  if (stored == nullptr) return base::fail(base::ErrorCode::not_found, "", "there is no such key");
  Key row = *stored;
  const auto version = std::ranges::find(row.versions, number, &Key::Version::number);
  if (version == row.versions.end()) {
    return base::fail(base::ErrorCode::not_found, "version", "the key has no such version");
  }
  if (!version->in_use()) return row;
  if (count_in_use(row) == 1 && !even_the_last) {
    return base::fail(base::ErrorCode::conflict, "version",
                      "it is the only one in use; add another first, or use force");
  }
  retire(*version, step.now());
  forget_retired(tables, row, max_retired_listed, step);
  ++row.revision;
  step.put(tables.keys, row);
  return row;
}

}  // namespace hsm
