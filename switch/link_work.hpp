#pragma once

#include <atomic>
#include <boost/intrusive/list_hook.hpp>

#include "issuing/decide.hpp"
#include "store/work.hpp"
#include "switch/device_task.hpp"
#include "switch/reconciliation.hpp"
#include "switch/session.hpp"

// What a link asks of the writer. The writer may still have it after the switch has gone, so
// `decide` touches only the work itself and the tables.
namespace acquiring {
struct Tables;
}

namespace switching {

class Connection;
class Exchange;

struct LinkWork : store::Work {
  enum class Task : std::uint8_t {
    card,
    totals,
    cutover,
    key_change,
    signing,
    transfer,
    request,
    role
  };

  LinkWork(Task own_task, issuing::Tables& own_tables) : task(own_task), tables(own_tables) {}

  /// Starts to fetch its memory from the core of the thread that had it last.
  virtual void warm() const {}

  const Task task;
  issuing::Tables& tables;
  std::shared_ptr<store::Client> keeps_client;
  std::shared_ptr<store::Errands> device_queue;
  std::shared_ptr<DeviceTask> device_task;  ///< Null if it needs nothing of the HSM.
  bool device_failed = false;               ///< The task may still be running: do not read it.
  issuing::Reason refusal{};                ///< If set, it was not decided at all.
  hsm::VersionNumber mac_version = 0;       ///< Of the key that its reply should have.
  // The rest is the network thread's, also while the store has the work.
  Exchange* exchange = nullptr;
  Connection* connection = nullptr;
  Moment received;
  ReturnAddress address;
  bool has_mac = false;

 protected:
  /// Whether the message may take effect. If not, it has an errand or a refusal.
  [[nodiscard]] bool is_authentic();
  [[nodiscard]] bool awaits_mac_check() const;
};

template <class Work>
[[nodiscard]] std::unique_ptr<Work> take_as(std::unique_ptr<LinkWork> work) {
  return std::unique_ptr<Work>(static_cast<Work*>(work.release()));
}

struct CardWork final : LinkWork {
  /// Whoever moves it from `open` gives the request its one answer.
  enum class Claim : std::uint8_t { open, decided, timed_out };

  explicit CardWork(issuing::Tables& own_tables) : LinkWork(Task::card, own_tables) {}

  void decide(tables::Step& step) override;
  void prefetch(int stage) override;
  void warm() const override;
  /// For the network thread, at the deadline. False if the writer has decided already.
  [[nodiscard]] bool time_out();
  /// Null if it has none, or that may not be read.
  [[nodiscard]] Examination* examination() const {
    return device_failed ? nullptr : static_cast<Examination*>(device_task.get());
  }
  /// Forgets its message's secrets and state, for the next.
  void reset();

  std::atomic<Claim> claim = Claim::open;
  boost::intrusive::list_member_hook<> deadline_hook;
  issuing::Request request;
  issuing::Decision decision;

 private:
  [[nodiscard]] bool has_verdicts(tables::Step& step);
};

struct TotalsWork final : LinkWork {
  TotalsWork(issuing::Tables& own_tables, issuing::SourceId own_source, const Profile& profile,
             const iso8583::Message& message);

  void decide(tables::Step& step) override;

  issuing::SourceId source;
  issuing::MessageName name;
  PeerTotals peer;
  bool closes_period;
  issuing::Reconciliation outcome;
  acquiring::Tables* acquiring = nullptr;  ///< If the peer owes for our merchants' payments.
};

struct CutoverWork final : LinkWork {
  CutoverWork(issuing::Tables& own_tables, issuing::SourceId own_source, const Profile& profile,
              const iso8583::Message& message);

  void decide(tables::Step& step) override;

  issuing::SourceId source;
  issuing::MessageName name;
  acquiring::Tables* acquiring = nullptr;  ///< As for totals.
};

struct KeyChangeWork final : LinkWork {
  KeyChangeWork(issuing::Tables& own_tables, hsm::Tables& own_keys, KeyChange change);

  void decide(tables::Step& step) override;

  hsm::Tables& keys;
  ChangedKey changed;
  base::Result<hsm::Key> stored;  ///< Or why it has a refusal.

 private:
  /// False if it has a refusal.
  [[nodiscard]] bool recall_first_copy(KeyChange& change, base::Instant now);
};

/// A reply on its way to get its MAC. The writer never sees it.
struct SigningWork final : LinkWork {
  explicit SigningWork(issuing::Tables& own_tables) : LinkWork(Task::signing, own_tables) {}

  void decide(tables::Step& /*step*/) override {}

  MacSettings mac;
  std::string frame_header;
};

}  // namespace switching
