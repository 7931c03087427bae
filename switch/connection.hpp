#pragma once

#include <span>
#include <string>

#include "switch/link_settings.hpp"
#include "switch/session.hpp"
#include "switch/stream.hpp"

namespace switching {

/// One peer's bytes: it cuts them into frames, sends what is queued, and holds the peer to the
/// link's limits. It knows nothing of what a message says. For the network thread.
class Connection {
 public:
  /// Takes the frames.
  class Receiver {
   public:
    virtual ~Receiver() = default;
    /// The frame's bytes last only for the call.
    virtual void on_frame(Connection& connection, const iso8583::Frame& frame, Moment now) = 0;
    /// No more frames come in this turn.
    virtual void on_frames_done() = 0;
    /// Whether the link as a whole may have more in flight.
    [[nodiscard]] virtual bool has_room() const = 0;
  };

  class Owner {
   public:
    virtual ~Owner() = default;
    virtual void on_open(Connection& connection, Moment now) = 0;
    virtual void on_bad_frame(Connection& connection, std::string_view cause) = 0;
    /// `cause` is empty for an orderly end.
    virtual void on_closed(Connection& connection, std::string_view cause) = 0;
    /// It is closed and has nothing in flight. Destroy it, but not within this call.
    virtual void on_spent(Connection& connection) = 0;
  };

  /// What a link's connections share.
  struct Surroundings {
    const LinkSettings& settings;
    Owner& owner;
    Receiver& receiver;
    std::span<char> read_buffer;  ///< Of `read_buffer_bytes`.
  };

  /// The most that one connection reads before the others get their turn.
  static constexpr std::size_t read_bytes = 65'536;
  /// With room for the part of a frame that the last read left over.
  static constexpr std::size_t read_buffer_bytes =
      read_bytes + iso8583::max_message_bytes + 2 * iso8583::max_frame_header_bytes;

  Connection(const Surroundings& surroundings, std::uint64_t id, Stream stream, Moment now);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  /// Does whatever can be done now without reading. Call it to start, and after queueing output
  /// or ending work outside `on_frame`.
  void advance(Moment now) { advance(now, false); }
  /// Enforces the time limits, and gives back the memory of an idle connection.
  void sweep(Moment now);
  /// Takes no more frames, and closes once the peer has every reply.
  void finish(Moment now);
  /// Closes at once.
  void close(std::string_view cause);

  /// Append whole frames. It is never sent once the connection is closed.
  [[nodiscard]] std::string& output() { return output_; }
  void begin_work() { ++in_flight_; }
  void end_work() { --in_flight_; }

  [[nodiscard]] std::uint64_t id() const { return id_; }
  [[nodiscard]] const std::string& peer() const { return stream_.socket().peer(); }
  [[nodiscard]] const net::Address& address() const { return stream_.socket().address(); }
  [[nodiscard]] bool is_open() const { return phase_ == Phase::open; }
  [[nodiscard]] bool is_closed() const { return phase_ == Phase::closed; }
  [[nodiscard]] bool takes_output() const { return is_open() || phase_ == Phase::finishing; }
  [[nodiscard]] Session& session() { return session_; }
  [[nodiscard]] ConnectionStatus status() const;

  bool touched = false;  ///< For the receiver, to advance it once after many replies.

 private:
  enum class Phase : std::uint8_t {
    handshaking,
    open,
    finishing,  ///< Replies are still owed.
    lingering,  ///< All is written. Closing now could reset the connection, and lose some of it.
    closed,
  };

  void advance(Moment now, bool may_read);
  void shake_hands(Moment now);
  void receive(Moment now);
  void take_frames(std::string_view input, Moment now);
  void discard_input(Moment now);
  void flush(Moment now);
  void wind_down(Moment now);
  void await_events();
  void enter(Phase phase, Moment now);
  void sweep_open(Moment now);
  [[nodiscard]] std::size_t unsent() const { return output_.size() - sent_; }
  [[nodiscard]] bool has_room() const;

  const Surroundings& surroundings_;
  const Limits& limits_;
  std::uint64_t id_;
  Stream stream_;
  Session session_;
  base::Instant since_ = base::wall_clock();
  Phase phase_ = Phase::handshaking;
  bool paused_ = false;       ///< `held_` starts with a whole frame for which there was no room.
  bool input_ended_ = false;  ///< The peer will send nothing more.
  bool spent_ = false;
  std::size_t in_flight_ = 0;
  std::string held_;  ///< Read, and not yet taken.
  std::string output_;
  std::size_t sent_ = 0;  ///< How much of `output_`.
  Moment phase_began_;
  Moment frame_began_;
  Moment last_read_;
  std::optional<Moment> stalled_since_;  ///< The socket has taken none of the output since then.
};

}  // namespace switching
