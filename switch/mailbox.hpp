#pragma once

#include <functional>
#include <mutex>

#include "store/work.hpp"
#include "switch/reactor.hpp"

namespace switching {

/// Carries finished work from the store's threads to the network thread, a commit or more at a
/// time. Work shares its ownership, so it is there however long the store takes.
class Mailbox final : public store::Client {
 public:
  /// `deliver` runs on the reactor's thread.
  Mailbox(Reactor& reactor, std::function<void(store::Works&)> deliver)
      : reactor_(&reactor), deliver_(std::move(deliver)) {}

  void finished(store::Works works) override;
  /// Call it once the reactor has stopped. From then on, work is thrown away.
  void close();

 private:
  store::Works take();

  std::mutex mutex_;
  Reactor* reactor_;  ///< Null once closed.
  std::function<void(store::Works&)> deliver_;
  store::Works waiting_;
};

}  // namespace switching
