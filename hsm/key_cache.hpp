#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "hsm/custody.hpp"

// Inside hsm/ only.
namespace hsm {

/// The wrapped keys that a device has learnt. Any thread may use it.
class KnownKeys {
 public:
  struct Snapshot {
    std::map<std::string, std::shared_ptr<const Key>, std::less<>> keys;
    std::vector<MasterKey> masters;
    MasterId current_master;
  };

  explicit KnownKeys(const MasterKey& master);

  void learn(const Key& key);
  /// For a rotation that may yet commit.
  void add_master(const MasterKey& master);
  /// Forgets every other master key but the one before, which work in flight may still need.
  void use_master(const MasterKey& master);

  /// It rises with each change, and costs no lock.
  [[nodiscard]] std::uint64_t generation() const { return generation_.load(); }
  [[nodiscard]] std::shared_ptr<const Snapshot> snapshot() const;

 private:
  void change(base::FunctionRef<void(Snapshot&)> edit);

  mutable std::mutex mutex_;
  std::shared_ptr<const Snapshot> snapshot_;
  std::atomic<std::uint64_t> generation_ = 1;
};

/// One thread's unwrapped keys. Whatever unwraps may throw DeviceFailure.
class KeyCache {
 public:
  /// A version that is in use.
  struct Entry {
    VersionNumber number = 0;
    const WrappedKey* key = nullptr;
    std::unique_ptr<Cipher> cipher;  ///< Null until it is needed.
  };

  explicit KeyCache(const KnownKeys& known) : known_(known) {}

  /// Catches up with what the device has learnt. It ends the life of all that was returned before.
  void refresh();
  /// Lets go of all that is in the back end, after a failure.
  void reset();

  /// Newest first. Empty if the key is missing or has another usage.
  [[nodiscard]] std::span<Entry> versions(KeyName name, KeyUsage usage);
  [[nodiscard]] const Cipher& cipher(Entry& entry);

  [[nodiscard]] MasterId current_master() const { return snapshot_->current_master; }
  [[nodiscard]] const MasterKey& master(MasterId id) const;
  [[nodiscard]] Custody& custody(MasterId id);

  /// A key's material is wrapped, or is a signer's handle. Sealing binds it to what the key may do.
  void seal_material(WrappedKey& key, MasterId master, std::string_view material);
  [[nodiscard]] std::string material(const WrappedKey& key);
  [[nodiscard]] Bytes clear_key(const WrappedKey& key);

 private:
  struct Loaded {
    std::shared_ptr<const Key> row;
    std::vector<Entry> entries;
  };

  const KnownKeys& known_;
  std::uint64_t generation_ = 0;
  std::shared_ptr<const KnownKeys::Snapshot> snapshot_;
  std::map<std::string, std::unique_ptr<Custody>, std::less<>> custodies_;
  std::map<std::string, Loaded, std::less<>>
      loaded_;  // After the custodies, so that it goes first.
};

}  // namespace hsm
