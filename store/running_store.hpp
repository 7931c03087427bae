#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include "base/file.hpp"
#include "store/journal.hpp"
#include "store/replica.hpp"
#include "store/state.hpp"
#include "store/vault.hpp"
#include "store/writer.hpp"

namespace store {

/// The threads around the writer, and the queues between them.
class RunningStore final : public Replica {
 public:
  /// Throws Failure. With no commit point, its own journal is that.
  RunningStore(Settings settings, const tables::Catalog& catalog, CommitPoint* commit_point);
  ~RunningStore() override;

  void submit(Works works) override;
  [[nodiscard]] base::Result<> read(base::FunctionRef<void(const tables::Reader&)> use) override;
  [[nodiscard]] Vault& vault() override { return vault_; }
  [[nodiscard]] bool has_room_for_files() const override { return !disk_low_; }
  [[nodiscard]] bool is_accepting() const override { return !closed_ && !disk_full_; }
  [[nodiscard]] Statistics statistics() const override;
  [[nodiscard]] std::uint64_t deployment() const override { return deployment_; }
  void stop() override;
  [[nodiscard]] BatchHeader next_header() const override { return next_batch_; }
  [[nodiscard]] base::Result<> follow(std::shared_ptr<const Batch> batch) override;
  void lead() override;

 private:
  using Lock = std::unique_lock<std::mutex>;

  /// Turns that the writer has not yet given to the journal.
  struct Gathered {
    std::vector<Decided> turns;
    std::size_t decisions = 0;
    std::chrono::steady_clock::time_point since;
  };

  void start(std::thread& thread, const char* name, void (RunningStore::*loop)());
  void fail(const base::Error& error);
  bool check_disk();

  void decide_forever();
  [[nodiscard]] bool must_slow_intake() const;
  [[nodiscard]] bool must_slow_background() const;
  [[nodiscard]] bool must_rest() const;
  void pace(Gathered& gathered, Lock& lock);
  void give_to_journal(Gathered& gathered, Lock& lock);
  void give_to_loader(std::vector<Load> loads);
  void commit_forever();
  void commit(std::span<const Decided> turns);
  void keep(const std::shared_ptr<const Batch>& batch, tables::Turn turn,
            std::chrono::steady_clock::time_point began);
  void confirm();
  void load_forever();
  void checkpoint_forever();
  [[nodiscard]] bool is_due(Group group, std::chrono::steady_clock::duration since_last) const;
  [[nodiscard]] bool is_far_behind(Group group) const;

  Settings settings_;
  const tables::Catalog& catalog_;
  CommitPoint* const commit_point_;
  base::Descriptor lock_;
  Vault vault_;
  State state_;
  BatchHeader next_batch_;
  std::uint64_t deployment_;
  Journal journal_;
  ByTable<tables::AnyTable*> tables_{};
  std::unique_ptr<Writer> writer_;  ///< Once it leads.
  std::atomic<bool> leads_ = false;
  std::atomic<bool> closed_ = true;  ///< To new work.
  std::atomic<bool> disk_full_ = false;
  std::atomic<bool> disk_low_ = false;
  std::atomic<std::uint64_t> free_bytes_ = 0;
  /// When the journal last grew fast enough to call for a checkpoint of the logs.
  std::atomic<std::chrono::steady_clock::time_point> last_busy_;
  std::once_flag stopped_;

  mutable std::mutex mutex_;  ///< Guards all from here to the threads.
  bool failed_ = false;
  bool writer_done_ = false;
  bool journal_done_ = false;
  Statistics statistics_;
  Works submitted_;
  std::deque<Decided> uncommitted_;
  std::size_t uncommitted_bytes_ = 0;
  std::deque<Load> loads_;
  std::vector<std::pair<std::uint64_t, tables::Miss::Install>> loaded_;
  std::condition_variable wake_writer_;
  std::condition_variable wake_journal_;
  std::condition_variable wake_loader_;
  std::condition_variable wake_checkpointer_;

  std::thread writer_thread_;
  std::thread journal_thread_;
  std::thread loader_thread_;
  std::thread checkpoint_thread_;
};

}  // namespace store
