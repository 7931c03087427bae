#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "admin-api/exchange.hpp"
#include "admin-api/tables.hpp"
#include "store/work.hpp"

namespace admin_api {

/// Takes commands to the writer and their replies back. No thread waits for one. Any thread may
/// call it, and it replies from the store's.
class Committer final : private store::Client {
 public:
  Committer(const Services& services, std::size_t max_in_flight)
      : services_(services), max_in_flight_(max_in_flight) {}

  /// Commits the command with its audit entry and, if `key` is not empty, its reply.
  void run(std::shared_ptr<const Exchange> exchange, Command command, std::string_view key);
  /// Replies once the refusal is in the audit trail, or cannot be.
  void refuse(const Exchange& exchange, const Refusal& refusal);
  /// For a refusal that cannot wait. False if too much is in flight.
  [[nodiscard]] bool record(AuditEntry entry);

  /// Waits until the store has given everything back.
  void drain();

 private:
  [[nodiscard]] bool submit(std::unique_ptr<store::Work> work);
  void finished(store::Works works) override;

  const Services& services_;
  const std::size_t max_in_flight_;
  std::mutex answering_;
  std::condition_variable drained_;
  std::atomic<std::size_t> in_flight_ = 0;
};

}  // namespace admin_api
