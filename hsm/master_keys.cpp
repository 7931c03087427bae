#include "hsm/master_keys.hpp"

#include <fmt/core.h>

#include <map>

#include "base/file.hpp"
#include "base/text.hpp"
#include "hsm/patience.hpp"
#include "hsm/pkcs11/token.hpp"
#include "store/store.hpp"

namespace hsm {
namespace {

namespace fs = std::filesystem;

/// Loading a module and logging in take far longer than a check does.
std::chrono::milliseconds setup_patience(const Settings& settings) {
  return std::max<std::chrono::milliseconds>(settings.timeout, std::chrono::seconds(10));
}

fs::path beside(const Settings& settings, MasterId id, std::string_view state) {
  return fmt::format("{}.{}.{}", settings.key_file.string(), base::to_hex(id.view()), state);
}

bool is_there(const fs::path& file) {
  std::error_code unknown;
  return fs::exists(file, unknown);
}

base::Result<> rename_durably(const fs::path& from, const fs::path& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) return base::file_error(from, "rename it");
  return base::sync_path(absolute(to).parent_path());
}

base::Result<> set_key_file_aside(const Settings& settings) {
  if (!is_there(settings.key_file)) return {};
  return MasterKey::load(settings.key_file).and_then([&](const MasterKey& old) {
    return rename_durably(settings.key_file, beside(settings, old.id(), "old"));
  });
}

base::Result<MasterKey> create_in_token(const Settings& settings) {
  return within(setup_patience(settings),
                [settings] { return base::Result<MasterKey>(pkcs11::create_master(settings)); });
}

base::Result<MasterKey> next_master(const Settings& settings) {
  if (settings.backend == Backend::pkcs11) return create_in_token(settings);
  // Its id is not known until it is made. A draft that a crash left has never wrapped anything.
  const fs::path draft = settings.key_file.string() + ".draft";
  std::error_code absent;
  fs::remove(draft, absent);
  return MasterKey::create(draft).and_then([&](const MasterKey& next) {
    return rename_durably(draft, beside(settings, next.id(), "new")).map([&] { return next; });
  });
}

/// One rotation's rewrapping, which the device does between tries of the step.
class Rewrapping {
 public:
  Rewrapping(store::Store& store, Tables& tables, Device& device, MasterKey next)
      : store_(store), tables_(tables), device_(device), next_(std::move(next)) {}

  base::Result<MasterRecord> run(const Keyring& keyring) {
    if (auto wrapped = wrap_data_keys(keyring); !wrapped) return base::fail(wrapped);
    device_.add_master(next_);
    for (int tries = 0; tries < max_tries; ++tries) {
      if (auto ran = store_.run([&](tables::Step& step) { try_to_commit(step); }); !ran) {
        in_doubt_ = missing_.empty();
        return base::fail(ran);
      }
      if (missing_.empty()) {
        for (const Key& row : rows_) device_.learn(row);
        device_.use_master(next_);
        return record_;
      }
      if (auto wrapped = wrap_missing(); !wrapped) return base::fail(wrapped);
    }
    return base::fail(base::ErrorCode::unavailable, "", "keys keep being added; try again");
  }

  /// After a failure, whether the store may name the next key all the same.
  [[nodiscard]] bool in_doubt() const { return in_doubt_; }

 private:
  static constexpr int max_tries = 100;

  base::Result<> wrap_data_keys(const Keyring& keyring) {
    std::vector<DataKey> rows;
    auto read = store_.read([&](const tables::Reader& stored) {
      stored.all<DataKey>([&](const DataKey& key) { rows.push_back(key); });
    });
    if (!read) return read;
    const auto wrap = [rows, keyring, next = next_] { return keyring.rewrap(rows, next); };
    return within(setup_patience(device_.settings()), wrap).map([&](std::vector<DataKey> wrapped) {
      data_keys_ = std::move(wrapped);
    });
  }

  base::Result<> wrap_missing() {
    for (const WrappedKey& key : missing_) {
      auto moved = device_.call(
          [key, master = next_.id()](Session& session) { return session.rewrap_key(key, master); });
      if (!moved) return base::fail(moved);
      rewrapped_[key.bytes] = *std::move(moved);
    }
    return {};
  }

  /// Changes nothing if a key has yet to be rewrapped, such as one that came since the last try.
  void try_to_commit(tables::Step& step) {
    rows_.clear();
    missing_.clear();
    for (const KeyName name : key_names(tables_)) {
      Key& row = rows_.emplace_back(tables_.keys.at(name));
      ++row.revision;
      for (Key::Version& version : row.versions) {
        if (const auto moved = rewrapped_.find(version.key.bytes); moved != rewrapped_.end()) {
          version.key = moved->second;
        } else if (version.in_use()) {
          missing_.push_back(version.key);
        }
      }
    }
    if (!missing_.empty()) return;
    for (const Key& row : rows_) step.put(tables_.keys, row);
    for (const DataKey& row : data_keys_) step.put(tables_.data_keys, row);
    record_ = {.key = next_.id(),
               .backend = next_.backend(),
               .version = tables_.master.at(MasterRecord::only).version + 1,
               .created = step.now()};
    step.put(tables_.master, record_);
  }

  store::Store& store_;
  Tables& tables_;
  Device& device_;
  MasterKey next_;
  std::vector<DataKey> data_keys_;
  std::map<std::string, WrappedKey> rewrapped_;  ///< By the bytes that each had before.
  std::vector<WrappedKey> missing_;
  std::vector<Key> rows_;
  MasterRecord record_;
  bool in_doubt_ = false;
};

}  // namespace

base::Result<MasterKey> first_master(const Settings& settings) {
  if (settings.backend == Backend::pkcs11) return create_in_token(settings);
  const fs::path& file = settings.key_file;
  return is_there(file) ? MasterKey::load(file) : MasterKey::create(file);
}

fs::path master_file(const Settings& settings, MasterId id) {
  const auto usual = MasterKey::load(settings.key_file);
  if (usual && usual->id() == id) return settings.key_file;
  for (const char* state : {"new", "old"}) {
    if (fs::path file = beside(settings, id, state); is_there(file)) return file;
  }
  return settings.key_file;
}

base::Result<MasterKey> find_master(const Settings& settings, const tables::Reader& stored) {
  const auto record = stored.find<MasterRecord>(MasterRecord::only);
  if (!record) {
    return base::fail(base::ErrorCode::damaged, "", "the store has no keys: `init` did not finish");
  }
  if (record->backend == Backend::pkcs11) {
    if (settings.module.empty()) {
      return base::fail(base::ErrorCode::required, "hsm.module",
                        "this data's master key is in a PKCS#11 token, which [hsm] must name");
    }
    return within(setup_patience(settings), [settings, id = record->key] {
      return base::Result<MasterKey>(pkcs11::find_master(settings, id));
    });
  }
  const fs::path file = master_file(settings, record->key);
  auto master = MasterKey::load(file);
  if (!master || master->id() == record->key) return master;
  return base::fail(base::ErrorCode::forbidden, file.string(),
                    fmt::format("this master key is not the one for this data, whose id is {}",
                                base::to_hex(record->key.view())));
}

base::Result<> settle_master_files(const Settings& settings, const MasterKey& master) {
  const fs::path next = beside(settings, master.id(), "new");
  if (!is_there(next)) return {};
  return set_key_file_aside(settings).and_then(
      [&] { return rename_durably(next, settings.key_file); });
}

base::Result<MasterRecord> rotate_master(store::Store& store, Tables& tables,
                                         const Keyring& keyring, Device& device) {
  static std::mutex rotating;
  const std::unique_lock lock(rotating, std::try_to_lock);
  if (!lock) return base::fail(base::ErrorCode::conflict, "", "a rotation is running already");
  const DeviceHealth before = device.health();
  if (before.stuck) return base::fail(base::ErrorCode::unavailable, "", "the HSM does not answer");
  const Settings& settings = device.settings();
  const auto next = next_master(settings);
  if (!next) return base::fail(next);

  Rewrapping rewrapping(store, tables, device, *next);
  auto record = rewrapping.run(keyring);
  if (!record) {
    std::error_code absent;
    if (!rewrapping.in_doubt()) fs::remove(beside(settings, next->id(), "new"), absent);
    return record;
  }
  const bool left_the_file =
      before.backend == Backend::software && next->backend() != before.backend;
  const auto settled =
      left_the_file ? set_key_file_aside(settings) : settle_master_files(settings, *next);
  if (settled) return record;
  return base::fail(
      base::ErrorCode::conflict, "",
      "the key was rotated, but its files were not renamed: " + settled.error().text());
}

}  // namespace hsm
