#pragma once

#include "hsm/device.hpp"
#include "store/store.hpp"

namespace switching {

/// Takes LinkWork to the HSM, in batches, and runs each one's task there. Work that the device did
/// not finish in time comes back with `device_failed`. Any thread may call it, and it never waits.
class DeviceQueue final : public store::Errands {
 public:
  DeviceQueue(hsm::Device& device, store::Store& store) : device_(device), store_(store) {}

  /// Before a decision: the work goes back to the store.
  void take(store::Works works) override;
  /// After one: the work goes back to its client.
  void take_for_reply(store::Works works);

 private:
  using Return = std::function<void(store::Works)>;

  void run(store::Works works, const Return& give_back);

  hsm::Device& device_;
  store::Store& store_;
};

}  // namespace switching
