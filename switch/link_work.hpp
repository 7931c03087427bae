#pragma once

#include <atomic>
#include <boost/intrusive/list_hook.hpp>

#include "issuing/decide.hpp"
#include "store/work.hpp"
#include "switch/reconciliation.hpp"
#include "switch/session.hpp"

// What a link asks of the writer. The writer may still have it after the switch has gone, so
// `decide` touches only the work itself and the tables.
namespace switching {

class Connection;
class Exchange;

struct LinkWork : store::Work {
  enum class Task : std::uint8_t { card, totals, cutover };

  LinkWork(Task own_task, issuing::Tables& own_tables) : task(own_task), tables(own_tables) {}

  const Task task;
  issuing::Tables& tables;
  std::shared_ptr<store::Client> keeps_client;
  // The rest is the network thread's, also while the store has the work.
  Exchange* exchange = nullptr;
  Connection* connection = nullptr;
  Moment received;
  ReturnAddress address;
};

struct CardWork final : LinkWork {
  /// Whoever moves it from `open` gives the request its one answer.
  enum class Claim : std::uint8_t { open, decided, timed_out };

  explicit CardWork(issuing::Tables& own_tables) : LinkWork(Task::card, own_tables) {}

  void decide(tables::Step& step) override;
  void prefetch(int stage) override { issuing::prefetch(tables, request, stage); }
  /// For the network thread, at the deadline. False if the writer has decided already.
  [[nodiscard]] bool time_out();

  std::atomic<Claim> claim = Claim::open;
  boost::intrusive::list_member_hook<> deadline_hook;
  issuing::Request request;
  issuing::Decision decision;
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
};

struct CutoverWork final : LinkWork {
  CutoverWork(issuing::Tables& own_tables, issuing::SourceId own_source, const Profile& profile,
              const iso8583::Message& message);

  void decide(tables::Step& step) override;

  issuing::SourceId source;
  issuing::MessageName name;
};

}  // namespace switching
