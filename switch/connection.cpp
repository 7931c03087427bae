#include "switch/connection.hpp"

#include <algorithm>

namespace switching {
namespace {

using namespace std::chrono_literals;
using State = Stream::State;

/// A peer that has all its replies and has been silent for this long is closed on.
constexpr auto linger_silence = 100ms;
constexpr auto idle_before_shrinking = 1s;

}  // namespace

Connection::Connection(const Surroundings& surroundings, std::uint64_t id, Stream stream,
                       Moment now)
    : surroundings_(surroundings),
      limits_(surroundings.settings.limits),
      id_(id),
      stream_(std::move(stream)),
      session_(surroundings.settings.profile.session, now),
      phase_began_(now),
      last_read_(now) {
  stream_.socket().on_ready([this] { advance(std::chrono::steady_clock::now(), true); });
}

ConnectionStatus Connection::status() const {
  return {id_, peer(), since_, is_open() && session_.is_signed_on(), in_flight_};
}

void Connection::enter(Phase phase, Moment now) {
  phase_ = phase;
  phase_began_ = now;
}

// A connection may always have one message in flight, so others that fill the link cannot shut it
// out. It follows that a paused connection is always woken by its own work or its own socket.
bool Connection::has_room() const {
  return unsent() < limits_.unsent_bytes && in_flight_ < limits_.in_flight_per_connection &&
         (in_flight_ == 0 || surroundings_.receiver.has_room());
}

void Connection::advance(Moment now, bool may_read) {
  if (phase_ == Phase::handshaking) shake_hands(now);
  if (phase_ == Phase::handshaking) return;
  flush(now);
  if (is_open()) {
    const std::size_t queued = output_.size();
    if (paused_) {
      if (has_room()) take_frames(held_, now);
    } else if (may_read) {
      receive(now);
    }
    if (output_.size() != queued) flush(now);
    if (is_open() && input_ended_ && !paused_) {
      if (!held_.empty()) surroundings_.owner.on_bad_frame(*this, "the input ends within a frame");
      enter(Phase::finishing, now);
    }
  } else if (may_read && !is_closed()) {
    discard_input(now);
  }
  wind_down(now);
  await_events();
}

void Connection::shake_hands(Moment now) {
  switch (stream_.shake_hands()) {
    case State::ready: enter(Phase::open, now); return surroundings_.owner.on_open(*this, now);
    case State::wants_read: return stream_.socket().await_readable();
    case State::wants_write: return stream_.socket().await_writable();
    default: return close(stream_.failure());
  }
}

void Connection::receive(Moment now) {
  const std::span<char> buffer = surroundings_.read_buffer;
  const auto [bytes, state] = stream_.read(buffer.subspan(held_.size(), read_bytes));
  if (state == State::ended) input_ended_ = true;
  if (state == State::wants_write) stream_.socket().await_writable();
  if (bytes != 0) {
    if (held_.empty()) frame_began_ = now;
    last_read_ = now;
    std::ranges::copy(held_, buffer.begin());
    take_frames({buffer.data(), held_.size() + bytes}, now);
  }
  if (state == State::failed) close(stream_.failure());
}

void Connection::take_frames(std::string_view input, Moment now) {
  const std::size_t offered = input.size();
  std::optional<iso8583::FrameError> error;
  paused_ = false;
  while (!input.empty()) {
    const auto frame = first_frame(surroundings_.settings.framing, input, limits_.frame_bytes);
    if (!frame) error = frame.error();
    paused_ = frame && !has_room();
    if (!frame || paused_) break;
    if (!frame->keep_alive) surroundings_.receiver.on_frame(*this, *frame, now);
    input.remove_prefix(frame->size);
  }
  surroundings_.receiver.on_frames_done();
  if (input.size() != offered) {
    frame_began_ = now;
    session_.heard(now);
  }
  held_.assign(input);  // Which may be a part of it.
  if (error && *error != iso8583::FrameError::incomplete) {
    surroundings_.owner.on_bad_frame(*this, describe(*error));
    enter(Phase::finishing, now);
  }
}

// Reading on keeps a peer from blocking in its own write before it has read the replies.
void Connection::discard_input(Moment now) {
  const auto [bytes, state] = stream_.discard(surroundings_.read_buffer.first(read_bytes));
  if (bytes != 0) last_read_ = now;
  if (state == State::ended) input_ended_ = true;
  if (state == State::failed) close(phase_ == Phase::lingering ? "" : stream_.failure());
}

void Connection::flush(Moment now) {
  if (unsent() == 0 || !takes_output()) return;
  const auto [bytes, state] = stream_.write(std::string_view(output_).substr(sent_));
  if (state == State::failed) return close(stream_.failure());
  if (state == State::ended) return close("the peer closed before it had its replies");
  sent_ += bytes;
  if (sent_ >= unsent()) output_.erase(0, std::exchange(sent_, 0));
  if (unsent() == 0) {
    stalled_since_.reset();
  } else if (bytes != 0 || !stalled_since_) {
    stalled_since_ = now;
  }
}

void Connection::wind_down(Moment now) {
  if (phase_ == Phase::finishing && in_flight_ == 0 && unsent() == 0) {
    stream_.end_output();
    enter(Phase::lingering, now);
  }
  if (phase_ == Phase::lingering && input_ended_) close("");
  if (is_closed() && in_flight_ == 0 && !std::exchange(spent_, true)) {
    surroundings_.owner.on_spent(*this);
  }
}

void Connection::await_events() {
  if (is_closed()) return;
  const bool held_back = is_open() && paused_;
  if (!input_ended_ && !held_back) stream_.socket().await_readable();
  if (unsent() != 0) stream_.socket().await_writable();
  // The last write made room, and no event need follow: a socket that took it all may not count as
  // writable.
  if (held_back && has_room()) stream_.socket().await_turn();
}

void Connection::finish(Moment now) {
  if (phase_ == Phase::handshaking) return close("");
  if (is_open()) enter(Phase::finishing, now);
  advance(now);
}

void Connection::close(std::string_view cause) {
  if (is_closed()) return;
  phase_ = Phase::closed;
  stream_.socket().close();
  surroundings_.owner.on_closed(*this, cause);
  wind_down(phase_began_);
}

void Connection::sweep(Moment now) {
  if (phase_ == Phase::handshaking) {
    if (now - phase_began_ > limits_.handshake_time) close("the TLS handshake took too long");
  } else if (phase_ == Phase::lingering) {
    const bool quiet = now - last_read_ >= linger_silence && stream_.is_delivered();
    if (quiet || now - phase_began_ > limits_.unread_time) close("");
  } else if (stalled_since_ && now - *stalled_since_ > limits_.unread_time) {
    close("the peer does not read its replies");
  } else if (is_open()) {
    sweep_open(now);
  }
}

void Connection::sweep_open(Moment now) {
  if (paused_) return session_.heard(now);  // The silence is ours.
  if (!held_.empty() && now - frame_began_ > limits_.frame_time) {
    surroundings_.owner.on_bad_frame(*this, "the frame took too long to arrive");
    return finish(now);
  }
  if (in_flight_ == 0 && now - last_read_ > idle_before_shrinking) {
    if (held_.empty()) held_.shrink_to_fit();
    if (output_.empty()) output_.shrink_to_fit();
  }
}

}  // namespace switching
