#pragma once

#include "base/text.hpp"
#include "hsm/device.hpp"
#include "issuing/decide.hpp"
#include "store/store.hpp"
#include "tests/base/must.hpp"
#include "tests/base/temp_folder.hpp"
#include "wallets/wallets.hpp"

namespace test {

/// A real store with keys, the default tenant and the default program, for tests of the folders
/// above issuing/. Add any further tables to `catalog`, then call `open`. To restart, destroy it
/// and make another on the same folder.
class LiveIssuer {
 public:
  explicit LiveIssuer(std::filesystem::path folder) { settings.folder = std::move(folder); }

  /// Work that is with the device comes back to the store, so that stops first.
  ~LiveIssuer() {
    if (store) store->stop();
  }

  void open() {
    const auto key_file = settings.folder / "master.key";
    const bool fresh = !exists(key_file);
    const auto master =
        must(fresh ? hsm::MasterKey::create(key_file) : hsm::MasterKey::load(key_file));
    if (fresh) must(store::Store::create(settings.folder));
    store = must(store::Store::open(settings, catalog));
    if (fresh) {
      must(store->attempt([&](tables::Step& step) {
        must(hsm::Keyring::generate(hsm, master, step));
        return issuing::create_defaults(issuing, step);
      }));
    }
    must(store->read([&](const tables::Reader& stored) {
      keys_ = std::make_unique<hsm::Keyring>(must(hsm::Keyring::open(stored, master)));
      device_ = hsm::Device::start({.key_file = key_file, .timeout = std::chrono::seconds(30)},
                                   master, *keys_, stored);
    }));
  }

  [[nodiscard]] const hsm::Keyring& keys() const { return *keys_; }
  [[nodiscard]] hsm::Device& device() { return *device_; }

  /// Makes the key, or gives it a new version.
  void add_key(std::string_view name, hsm::KeyUsage usage, std::string_view hex,
               hsm::Algorithm algorithm = hsm::Algorithm::tdes) {
    const hsm::ClearKey clear(base::from_hex(hex).value_or(""));
    const hsm::WrappedKey key = must(device_->call([=](hsm::Session& session) {
      return session.import_clear_key(usage, algorithm, clear, "");
    }));
    const auto row = store->attempt([&](tables::Step& step) {
      return hsm::add_key_version(hsm, name, key, hsm::Rotation::keep_all, step);
    });
    device_->learn(must(row));
  }

  /// An active card that expires in December 2035, on a wallet of its own.
  issuing::Card add_card(const std::string& pan, base::Money balance,
                         std::string_view processor_id = "") {
    auto hasher = keys().card_hasher();
    const auto card = must(issuing::protect_card(keys(), hasher, {.pan = pan}, processor_id));
    return must(store->attempt([&](tables::Step& step) {
      const issuing::Program& program = *issuing::find_program(issuing, "default");
      const wallets::NewWallet wallet{.tenant = program.tenant,
                                      .currency = balance.currency,
                                      .opening_balance = balance.minor_units};
      return wallets::open_wallet(wallets, wallet, step)
          .and_then([&](wallets::WalletId id) {
            return issuing::add_card(
                issuing, {.card = card, .program = program.id, .wallet = id, .expiry = 3512}, step);
          })
          .map([&](issuing::CardId id) { return issuing.cards.at(id); });
    }));
  }

  ledger::Account account(const issuing::Card& card) {
    ledger::Account found;
    must(store->run([&](tables::Step&) { found = ledger.accounts.at(account_of(card.wallet)); }));
    return found;
  }

  store::Settings settings;
  tables::Catalog catalog;
  hsm::Tables hsm{catalog};
  ledger::Tables ledger{catalog};
  wallets::Tables wallets{catalog, ledger};
  issuing::Tables issuing{catalog, wallets};
  std::unique_ptr<store::Store> store;  // Last of these, so that it stops before the tables go.

 private:
  std::unique_ptr<hsm::Keyring> keys_;
  std::unique_ptr<hsm::Device> device_;
};

}  // namespace test
