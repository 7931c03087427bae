#include "hsm/key_cache.hpp"

#include <fmt/core.h>

namespace hsm {
namespace {

std::string material_context(const WrappedKey& key) {
  return fmt::format("{} key for {}: {}", name_of(key.algorithm), name_of(key.usage),
                     tables::to_bytes(key.limits));
}

/// These need single DES or a variant of the key itself, and PKCS#11 tokens offer neither.
bool must_be_in_host(const WrappedKey& key) {
  return key.algorithm == Algorithm::tdes &&
         (key.usage == KeyUsage::cvk || key.usage == KeyUsage::mac || key.usage == KeyUsage::bdk);
}

}  // namespace

KnownKeys::KnownKeys(const MasterKey& master)
    : snapshot_(std::make_shared<Snapshot>(Snapshot{{}, {master}, master.id()})) {}

void KnownKeys::change(base::FunctionRef<void(Snapshot&)> edit) {
  const std::lock_guard lock(mutex_);
  auto next = std::make_shared<Snapshot>(*snapshot_);
  edit(*next);
  snapshot_ = std::move(next);
  ++generation_;
}

void KnownKeys::learn(const Key& key) {
  change([&](Snapshot& next) {
    auto& known = next.keys[std::string(key.id.view())];
    if (!known || known->revision < key.revision) known = std::make_shared<Key>(key);
  });
}

void KnownKeys::add_master(const MasterKey& master) {
  change([&](Snapshot& next) { next.masters.push_back(master); });
}

void KnownKeys::use_master(const MasterKey& master) {
  change([&](Snapshot& next) {
    // Those that come after it belong to rotations that began later.
    const auto place = std::ranges::find(next.masters, master.id(), &MasterKey::id);
    const auto is_stale = [&](const MasterKey& old) { return old.id() != next.current_master; };
    next.masters.erase(std::remove_if(next.masters.begin(), place, is_stale), place);
    next.current_master = master.id();
  });
}

std::shared_ptr<const KnownKeys::Snapshot> KnownKeys::snapshot() const {
  const std::lock_guard lock(mutex_);
  return snapshot_;
}

void KeyCache::refresh() {
  const std::uint64_t generation = known_.generation();
  if (generation == generation_) return;
  generation_ = generation;
  const auto before = std::exchange(snapshot_, known_.snapshot());
  if (before && before->current_master != snapshot_->current_master) reset();
  std::erase_if(loaded_, [&](const auto& named) {
    return snapshot_->keys.at(named.first) != named.second.row;
  });
}

void KeyCache::reset() {
  loaded_.clear();
  custodies_.clear();
}

std::span<KeyCache::Entry> KeyCache::versions(KeyName name, KeyUsage usage) {
  auto found = loaded_.find(name.view());
  if (found == loaded_.end()) {
    const auto known = snapshot_->keys.find(name.view());
    if (known == snapshot_->keys.end()) return {};
    Loaded loaded{known->second};
    for (const Key::Version& version : loaded.row->versions) {
      if (version.in_use()) loaded.entries.push_back({version.number, &version.key});
    }
    std::ranges::reverse(loaded.entries);
    found = loaded_.emplace(known->first, std::move(loaded)).first;
  }
  if (found->second.row->usage != usage) return {};
  return found->second.entries;
}

const Cipher& KeyCache::cipher(Entry& entry) {
  if (entry.cipher) return *entry.cipher;
  const WrappedKey& key = *entry.key;
  if (must_be_in_host(key)) {
    entry.cipher = std::make_unique<HostCipher>(key.algorithm, clear_key(key).view());
  } else {
    entry.cipher = custody(key.master).load(key.algorithm, material(key));
  }
  return *entry.cipher;
}

const MasterKey& KeyCache::master(MasterId id) const {
  const auto found = std::ranges::find(snapshot_->masters, id, &MasterKey::id);
  if (found == snapshot_->masters.end()) throw DeviceFailure("a key's master key is not at hand");
  return *found;
}

Custody& KeyCache::custody(MasterId id) {
  auto found = custodies_.find(id.view());
  if (found == custodies_.end()) {
    found = custodies_.emplace(id.view(), master(id).holder().open()).first;
  }
  return *found->second;
}

void KeyCache::seal_material(WrappedKey& key, MasterId master, std::string_view material) {
  key.master = master;
  key.bytes = custody(master).seal(material_context(key), material);
}

std::string KeyCache::material(const WrappedKey& key) {
  auto opened = custody(key.master).unseal(material_context(key), key.bytes);
  if (!opened) throw DeviceFailure("a stored key cannot be unsealed");
  return *std::move(opened);
}

Bytes KeyCache::clear_key(const WrappedKey& key) {
  return custody(key.master).unwrap(material(key));
}

}  // namespace hsm
