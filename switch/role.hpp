#pragma once

#include "switch/connection.hpp"
#include "switch/inbound.hpp"
#include "switch/link_work.hpp"

namespace switching {

/// A message that is being taken. Its fields are in `Services::incoming`.
struct Arrival {
  Connection& connection;
  const iso8583::Frame& frame;
  const Inbound& inbound;
  Moment now;
};

/// What a link does in place of answering for our cards. For the network thread.
class Role {
 public:
  virtual ~Role() = default;

  /// Runs on the writer, before the first frame.
  virtual void enrol(issuing::SourceId source, tables::Step& step) = 0;
  virtual void start() {}
  /// False leaves the message to the link, as any other link would take it.
  [[nodiscard]] virtual bool take(const Arrival& arrival) = 0;
  /// For its own work, whose task is `role`.
  virtual void complete(std::unique_ptr<LinkWork> work, Moment now) = 0;
};

}  // namespace switching
