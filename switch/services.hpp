#pragma once

#include <memory>
#include <vector>

#include "switch/connection.hpp"
#include "switch/device_queue.hpp"
#include "switch/switch.hpp"

namespace switching {

/// What all links share. For the network thread.
struct Services : Dependencies {
  Reactor& reactor;
  hsm::CardHasher hasher;
  std::shared_ptr<store::Client> client;
  std::shared_ptr<DeviceQueue> device_queue;
  std::vector<char> read_buffer = std::vector<char>(Connection::read_buffer_bytes);
  iso8583::Message incoming;
  iso8583::Message outgoing;
};

}  // namespace switching
