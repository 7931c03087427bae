#include "hsm/device.hpp"

#include "base/log.hpp"
#include "hsm/crew.hpp"
#include "hsm/engine.hpp"

namespace hsm {
namespace {

/// What the threads share, which a stuck one keeps alive.
struct DeviceState {
  explicit DeviceState(const MasterKey& master) : known(master), backend(master.backend()) {}

  void note_failure(const char* cause) {
    ++failures;
    const auto now = std::chrono::steady_clock::now();
    auto due = next_log_line.load();
    if (now >= due && next_log_line.compare_exchange_strong(due, now + std::chrono::seconds(10))) {
      base::log::error("{}", cause);
    }
  }

  KnownKeys known;
  std::atomic<Backend> backend;
  std::atomic<std::uint64_t> failures = 0;
  std::atomic<std::chrono::steady_clock::time_point> next_log_line{};
};

class ThreadedDevice final : public Device {
 public:
  ThreadedDevice(const Settings& settings, const MasterKey& master, const Keyring& keyring)
      : settings_(settings),
        state_(std::make_shared<DeviceState>(master)),
        crew_(settings.threads, settings.timeout, [state = state_, keyring] {
          return std::make_shared<Engine>(
              state->known, keyring, [state](const char* cause) { state->note_failure(cause); });
        }) {}

  void stop() override { crew_.stop(); }
  void submit(Use use, Done done) override { crew_.submit(std::move(use), std::move(done)); }
  std::size_t batch_size() const override { return state_->backend == Backend::software ? 128 : 1; }
  void learn(const Key& key) override { state_->known.learn(key); }

  DeviceHealth health() const override {
    DeviceHealth health = crew_.health();
    health.backend = state_->backend;
    health.failures = state_->failures;
    return health;
  }

  const Settings& settings() const override { return settings_; }
  void add_master(const MasterKey& master) override { state_->known.add_master(master); }
  void use_master(const MasterKey& master) override {
    state_->known.use_master(master);
    state_->backend = master.backend();
  }

 private:
  const Settings settings_;
  const std::shared_ptr<DeviceState> state_;
  Crew crew_;
};

}  // namespace

std::unique_ptr<Device> Device::start(const Settings& settings, const MasterKey& master,
                                      const Keyring& keyring, const tables::Reader& stored) {
  auto device = std::make_unique<ThreadedDevice>(settings, master, keyring);
  stored.all<Key>([&](const Key& key) { device->learn(key); });
  return device;
}

}  // namespace hsm
