#include "switch/device_queue.hpp"

#include "switch/link_work.hpp"

namespace switching {

void DeviceQueue::take(store::Works works) {
  run(std::move(works), [&store = store_](store::Works back) { store.submit(std::move(back)); });
}

void DeviceQueue::take_for_reply(store::Works works) { run(std::move(works), store::finish); }

void DeviceQueue::run(store::Works works, const Return& give_back) {
  hsm::Device& device = device_;  // The last work to leave may take this queue with it.
  const std::size_t most = device.batch_size();
  for (auto next = works.begin(); next != works.end();) {
    const auto size = std::min(most, static_cast<std::size_t>(works.end() - next));
    const auto batch = std::make_shared<store::Works>();
    std::vector<std::shared_ptr<DeviceTask>> tasks;
    batch->reserve(size);
    tasks.reserve(size);
    for (; tasks.size() < size; ++next) {
      tasks.push_back(static_cast<LinkWork&>(**next).device_task);
      batch->push_back(std::move(*next));
    }
    device.submit(
        [tasks = std::move(tasks)](hsm::Session& session) {
          for (std::size_t i = 0; i < tasks.size(); ++i) {
            if (i + 1 < tasks.size()) tasks[i + 1]->warm();
            tasks[i]->run(session);
          }
        },
        [batch, give_back](bool in_time) {
          if (!in_time) {
            for (const auto& work : *batch) static_cast<LinkWork&>(*work).device_failed = true;
          }
          give_back(std::move(*batch));
        });
  }
}

}  // namespace switching
