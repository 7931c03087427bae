#pragma once

#include <atomic>
#include <condition_variable>
#include <thread>

#include "store/cluster/appender.hpp"
#include "store/replica.hpp"

namespace store::cluster {

/// This process's place in its cluster. A thread of its own keeps the lease, tells the others how
/// far this node is and, while it is active, trims the log.
class Member final : public CommitPoint {
 public:
  struct Hooks {
    /// This node's memory may be ahead of the cluster, or about to fall behind it. It must not
    /// return. Any thread may call it.
    std::function<void(std::string_view why)> on_deposed;
    /// Answers what is in flight, before the role goes to another node.
    std::function<void()> before_handover;
  };

  enum class Turn : std::uint8_t { active, stopped, left_behind };

  Member(Settings settings, std::string url, Hooks hooks);
  ~Member() override;

  /// Follows the log until this node has taken over, and `replica` leads. It waits out any outage
  /// of etcd. `folder` is the replica's.
  [[nodiscard]] base::Result<Turn> stand_by(Replica& replica, const std::filesystem::path& folder,
                                            base::FunctionRef<bool()> go_on);
  /// Has the log kept from here on. Gives the URL of a node to copy, if one is up.
  [[nodiscard]] base::Result<std::string> begin_seeding();

  /// Once its ports are open. A handover waits for that.
  void announce_serving();

  /// As of the last quarter of a second or so, while `is_in_touch`.
  [[nodiscard]] View view() const;
  [[nodiscard]] bool is_in_touch() const;

  void commit(const Batch& batch) override;
  void attach(std::string_view note) override { appender_.attach(note); }
  void confirm() override { appender_.confirm(); }
  void release() override;

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] base::Result<bool> try_to_take_over(Replica& replica, const View& view,
                                                    base::FunctionRef<bool()> go_on);
  void keep_up();
  [[nodiscard]] base::Result<View> check_in();
  [[nodiscard]] base::Result<> hold_office(const View& view);
  void give_up_lease();
  void resign(std::string_view why);
  [[nodiscard]] base::Result<> trim(const View& view);

  const Settings settings_;
  const Keys keys_;
  const std::string url_;
  const Hooks hooks_;
  Appender appender_;
  Etcd reader_;  ///< For the thread that stands by or seeds.
  Etcd keeper_;  ///< For its own thread.
  std::atomic<Role> role_ = Role::down;
  std::atomic<std::uint64_t> sequence_ = 0;
  std::atomic<Lease> lease_ = 0;
  std::atomic<Clock::time_point> last_contact_;
  std::atomic<bool> has_name_ = false;
  std::atomic<bool> is_name_taken_ = false;  ///< For too long to be by its own last process.
  std::atomic<bool> is_fit_ = true;
  std::atomic<bool> is_serving_ = false;
  const Replica* led_ = nullptr;  ///< Set before the role is active.
  std::size_t seedings_ = 0;

  // Its own thread's.
  Clock::time_point last_named_ = Clock::now();
  Clock::time_point last_trim_;
  Clock::time_point last_kept_ = Clock::now();  ///< When the local journal last grew, or had all.
  std::uint64_t kept_sequence_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable wake_;
  View view_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace store::cluster
