#pragma once

#include <gmock/gmock.h>

#include "base/file.hpp"
#include "hsm/calculator.hpp"
#include "hsm/master_keys.hpp"
#include "store/store.hpp"
#include "tests/base/run_program.hpp"
#include "tests/base/temp_folder.hpp"
#include "tests/hsm/vectors.hpp"

namespace hsm {

inline constexpr const char* first_key = "0123456789ABCDEFFEDCBA9876543210";
inline constexpr const char* second_key = "FEDCBA98765432100123456789ABCDEF";
inline constexpr const char* third_key = "89ABCDEF0123456776543210FEDCBA98";
inline constexpr const char* card_number = "4111111111111111";

template <class T>
T got(base::Result<T> result) {
  if (!result) throw std::runtime_error(result.error().text());
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

template <class T>
std::string refusal(const base::Result<T>& result) {
  return result ? "none" : result.error().text();
}

inline base::Pan pan(std::string_view digits = card_number) {
  const auto parsed = base::Pan::parse(digits);
  if (!parsed) throw std::invalid_argument("not a card number");
  return *parsed;
}

/// A real store and device. Its token is SoftHSM2's, behind stalling/module.cpp.
class Rig : public testing::Test {
 protected:
  ~Rig() override {
    std::filesystem::remove(folder / "hang");
    close();
  }

  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment yet.
  void make_token() {
    const auto config = folder.write(
        "softhsm2.conf", "directories.tokendir = " + (folder / "tokens").string() + "\n");
    create_directory(folder / "tokens");
    ::setenv("SOFTHSM2_CONF", config.c_str(), 1);
    ::setenv("STALLING_PKCS11_FOLDER", folder.path().c_str(), 1);
    ASSERT_TRUE(base::run_program({"softhsm2-util", "--init-token", "--free", "--label", "test",
                                   "--pin", "4321", "--so-pin", "8765"}));
    got(base::create_private_file(folder / "pin", "4321\r\n"));
    settings.backend = Backend::pkcs11;
    settings.module = STALLING_MODULE;
    settings.token = "test";
    settings.pin_file = folder / "pin";
  }
  // NOLINTEND(concurrency-mt-unsafe)

  void create(Backend backend) {
    if (backend == Backend::pkcs11) make_token();
    got(store::Store::create(folder.path()));
    open_store();
    const MasterKey master = got(first_master(settings));
    got(node->store->attempt(
        [&](tables::Step& step) { return Keyring::generate(node->tables, master, step); }));
    open_keys();
  }

  void restart() {
    close();
    open_store();
    open_keys();
  }

  /// Runs `work` on the device's thread, and waits.
  void use(const std::function<void(Session&)>& work) {
    got(device().call([&](Session& session) {
      work(session);
      return base::Result<>();
    }));
  }

  base::Result<WrappedKey> wrap(KeyUsage usage, std::string_view hex,
                                Algorithm algorithm = Algorithm::tdes) {
    return device().call([=, key = ClearKey(unhex(hex))](Session& session) {
      return session.import_clear_key(usage, algorithm, key, "");
    });
  }

  base::Result<Key> keep(KeyName name, const WrappedKey& key,
                         Rotation rotation = Rotation::keep_all) {
    return change([&](tables::Step& step) {
      return add_key_version(node->tables, name, key, rotation, step);
    });
  }

  base::Result<Key> retire(KeyName name, VersionNumber number, bool force = false) {
    return change([&](tables::Step& step) {
      return retire_key_version(node->tables, name, number, force, step);
    });
  }

  /// With no fingerprint, because the vectors use one value for every usage.
  KeyName add(KeyUsage usage, std::string_view hex, Algorithm algorithm = Algorithm::tdes,
              KeyName name = {}) {
    if (name.empty()) name = KeyName("key-" + std::to_string(++names_));
    WrappedKey key = got(wrap(usage, hex, algorithm));
    if (usage != KeyUsage::kek) key.fingerprint = {};
    got(keep(name, key));
    return name;
  }

  WrappedKey generate(KeyUsage usage, Algorithm algorithm = Algorithm::tdes) {
    return got(
        device().call([=](Session& session) { return session.generate_key(usage, algorithm); }));
  }

  base::Result<MasterRecord> rotate() {
    return rotate_master(*node->store, node->tables, keyring(), device());
  }

  Device& device() { return *node->device; }
  const Keyring& keyring() { return *node->keyring; }

  struct Node {
    tables::Catalog catalog;
    Tables tables{catalog};
    std::unique_ptr<store::Store> store;
    std::unique_ptr<Keyring> keyring;
    std::unique_ptr<Device> device;
  };

  base::TempFolder folder;
  Settings settings{.key_file = folder / "master.key", .timeout = std::chrono::seconds(60)};
  std::unique_ptr<Node> node;

 private:
  void close() { node.reset(); }

  void open_store() {
    node = std::make_unique<Node>();
    node->store =
        got(store::Store::open({.folder = folder.path(), .reserve_bytes = 0}, node->catalog));
  }

  void open_keys() {
    base::Result<MasterKey> master = base::fail(base::ErrorCode::io, "", "not read");
    got(node->store->read([&](const tables::Reader& stored) {
      master = find_master(settings, stored);
      if (!master) return;
      node->keyring = std::make_unique<Keyring>(got(Keyring::open(stored, *master)));
      node->device = Device::start(settings, *master, keyring(), stored);
    }));
    got(settle_master_files(settings, got(master)));
  }

  base::Result<Key> change(const std::function<base::Result<Key>(tables::Step&)>& decide) {
    auto row = node->store->attempt(decide);
    if (row) device().learn(*row);
    return row;
  }

  int names_ = 0;
};

class BothBackEnds : public Rig, public testing::WithParamInterface<Backend> {
 protected:
  void SetUp() override { create(GetParam()); }
};

}  // namespace hsm
