#pragma once

#include <chrono>
#include <filesystem>
#include <memory>

#include "hsm/keys.hpp"

namespace hsm {

/// The [hsm] settings.
struct Settings {
  Backend backend = Backend::software;  ///< Where a new master key is made.
  std::filesystem::path key_file;
  std::filesystem::path module;
  std::string token;  ///< Its label.
  std::filesystem::path pin_file;
  std::size_t threads = 1;
  std::chrono::milliseconds timeout{1000};
};

/// Says which master key wraps everything else. There is one row.
struct MasterRecord {
  static constexpr tables::Spec spec{22, "master_key"};
  static constexpr std::uint8_t only = 1;
  std::uint8_t id = only;
  MasterId key;
  Backend backend{};
  std::uint32_t version = 0;  ///< Counted from 1.
  base::Instant created;

  static auto fields(auto& self) {
    return std::tie(self.key, self.backend, self.version, self.created);
  }
};

class Custody;

/// The key that wraps all others, in a file or in a token. A cheap handle, for any thread.
class MasterKey {
 public:
  /// What a back end implements.
  class Holder {
   public:
    virtual ~Holder() = default;
    /// Throws DeviceFailure.
    [[nodiscard]] virtual std::unique_ptr<Custody> open() const = 0;
  };

  /// Writes a new random key to a new file of mode 0600.
  [[nodiscard]] static base::Result<MasterKey> create(const std::filesystem::path& file);
  /// Refuses a file that others can read.
  [[nodiscard]] static base::Result<MasterKey> load(const std::filesystem::path& file);

  MasterKey(MasterId id, Backend backend, std::shared_ptr<const Holder> holder)
      : id_(id), backend_(backend), holder_(std::move(holder)) {}

  [[nodiscard]] MasterId id() const { return id_; }
  [[nodiscard]] Backend backend() const { return backend_; }
  [[nodiscard]] const Holder& holder() const { return *holder_; }

 private:
  MasterId id_;
  Backend backend_;
  std::shared_ptr<const Holder> holder_;
};

}  // namespace hsm
