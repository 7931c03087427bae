// An ISO 8583 load generator (iso87-ascii, 2-byte length).
// usage: load PORT CARDS SECONDS WINDOW [RATE]
// Without RATE it keeps WINDOW requests in flight. With RATE it sends on a fixed schedule and
// counts latency from the scheduled time, so a stall is charged to every request that it delays.
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <ctime>
#include <random>
#include <utility>
#include <vector>

#include "bench/wire.hpp"

namespace {

using bench::must;
using std::int64_t;
using std::size_t;
using std::uint64_t;

constexpr int64_t second = 1'000'000'000;

// The reference is R, the run, and a scrambled sequence number, which finds a reply's request
// without a full parse. As on a real link, no key arrives in order.
constexpr uint64_t billion = 1'000'000'000;
constexpr uint64_t scramble = 387'420'489;
constexpr uint64_t unscramble = 513'180'409;
static_assert(scramble * unscramble % billion == 1);

int64_t now_ns() { return std::chrono::steady_clock::now().time_since_epoch().count(); }

/// One purchase, rewritten in place for each request.
class Purchase {
 public:
  explicit Purchase(uint64_t run) : run_(run) {
    const auto add = [&](std::string_view text) { return (bytes_ += text).size() - text.size(); };
    add("..0100723C440108E0800016");  // Fields 2-4, 7, 11-14, 18, 22, 32, 37, 41-43 and 49.
    pan_ = add("4000000000000000");
    add("000000000000000100");
    sent_ = add("MMDDhhmmss");
    stan_ = add("000000");
    local_ = add("hhmmssMMDD");
    add("3512541101206123456");
    reference_ = add("R00000000000");
    terminal_ = add("00000000");
    add("MERCHANT0000001MERCADO CENTRAL          MAPUTO       MZ943");
    bytes_[0] = static_cast<char>((bytes_.size() - 2) >> 8U);
    bytes_[1] = static_cast<char>(bytes_.size() - 2);
    put(reference_ + 1, 2, run);
  }

  [[nodiscard]] std::string marker() const { return bytes_.substr(reference_, 3); }

  void stamp(std::time_t time) {
    if (std::exchange(stamped_, time) == time) return;
    std::tm parts{};
    std::array<char, 11> text{};
    std::strftime(text.data(), text.size(), "%m%d%H%M%S", ::gmtime_r(&time, &parts));
    std::copy_n(text.begin(), 10, &bytes_[sent_]);
    std::rotate_copy(text.begin(), text.begin() + 4, text.begin() + 10, &bytes_[local_]);
  }

  const std::string& make(uint64_t sequence, uint64_t card) {
    put(pan_ + 6, 9, card);
    uint64_t sum = 0;
    for (size_t i = 0; i < 15; ++i) {
      const uint64_t digit = static_cast<uint64_t>(bytes_[pan_ + i] - '0') * (2 - i % 2);
      sum += digit > 9 ? digit - 9 : digit;
    }
    put(pan_ + 15, 1, 10 - sum % 10);
    const uint64_t scrambled = sequence * scramble % billion;
    put(stan_, 6, scrambled % 100'000 + 1);
    put(reference_ + 3, 9, scrambled);
    put(terminal_, 8, run_ * 10'000 + scrambled / 100'000);
    return bytes_;
  }

 private:
  void put(size_t at, size_t width, uint64_t value) {
    for (; width > 0; value /= 10) bytes_[at + --width] = static_cast<char>('0' + value % 10);
  }

  uint64_t run_;
  std::time_t stamped_ = 0;
  std::string bytes_;
  size_t pan_, sent_, stan_, local_, reference_, terminal_;
};

struct Plan {
  uint64_t cards = 0;
  int64_t duration = 0;
  size_t window = 0;
  int64_t rate = 0;
};

class Run {
 public:
  Run(int socket, Plan plan) : socket_(socket), plan_(plan) {
    due_.reserve(size_t{1} << 25U);
    latencies_.reserve(size_t{1} << 25U);
  }

  void play() {
    const int64_t stop = start_ + plan_.duration;
    for (int64_t now = start_; now < stop || in_flight() > 0; now = now_ns()) {
      must(now < stop + 10 * second, "requests were left unanswered");
      if (now < stop) queue_requests(now);
      const ssize_t written =
          output_.empty() ? 0 : ::write(socket_, output_.data(), output_.size());
      if (written > 0) output_.erase(0, static_cast<size_t>(written));
      constexpr int64_t longest = second / 20;
      const bool paced = plan_.rate > 0 && now < stop && in_flight() < plan_.window;
      const timespec wait{0,
                          paced ? std::clamp<int64_t>(next_due(now) - now, 0, longest) : longest};
      pollfd ready{socket_, static_cast<short>(POLLIN | (output_.empty() ? 0 : POLLOUT)), 0};
      ::ppoll(&ready, 1, &wait, nullptr);
      read_replies();
    }
  }

  void report() {
    const double seconds = static_cast<double>(now_ns() - start_) / second;
    std::ranges::sort(latencies_);
    const auto ms = [&](size_t per_mille) {
      return static_cast<double>(latencies_.at((latencies_.size() - 1) * per_mille / 1000)) / 1e6;
    };
    std::printf(R"({"answered":%zu,"approved":%zu,"per_second":%.0f,"p50_ms":%.3f,"p99_ms":%.3f,)"
                R"("p999_ms":%.3f,"max_ms":%.3f})"
                "\n",
                latencies_.size(), approved_, static_cast<double>(latencies_.size()) / seconds,
                ms(500), ms(990), ms(999), ms(1000));
  }

 private:
  [[nodiscard]] size_t in_flight() const { return due_.size() - latencies_.size(); }
  [[nodiscard]] int64_t next_due(int64_t now) const {
    return plan_.rate > 0 ? start_ + std::ssize(due_) * second / plan_.rate : now;
  }

  void queue_requests(int64_t now) {
    purchase_.stamp(std::time(nullptr));
    while (in_flight() < plan_.window && next_due(now) <= now) {
      output_ += purchase_.make(due_.size(), random_() % plan_.cards);
      due_.push_back(next_due(now));
    }
  }

  void read_replies() {
    const ssize_t got = ::read(socket_, buffer_.data(), buffer_.size());
    must(got != 0, "the host closed the connection");
    if (got < 0) return;
    input_.append(buffer_.data(), static_cast<size_t>(got));
    const int64_t now = now_ns();
    bench::take_frames(input_, [&](std::string_view reply) {
      const size_t found = reply.find(marker_);
      must(found != std::string_view::npos && found + 14 <= reply.size(),
           "a reply lacks field 37 or 39");
      uint64_t scrambled = 0;
      std::from_chars(&reply[found + 3], &reply[found + 12], scrambled);
      latencies_.push_back(now - due_.at(scrambled * unscramble % billion));
      const bool has_field_38 =
          std::string_view("4567CDEF").find(reply[13]) != std::string_view::npos;
      if (has_field_38 && reply.substr(found + 18, 2) == "00") ++approved_;
    });
  }

  int socket_;
  Plan plan_;
  Purchase purchase_{static_cast<uint64_t>(std::time(nullptr)) % 100};
  std::string marker_ = purchase_.marker();
  std::mt19937_64 random_{std::random_device()()};
  std::vector<char> buffer_ = std::vector<char>(size_t{1} << 18U);
  std::string input_;
  std::string output_;
  std::vector<int64_t> due_;
  std::vector<int64_t> latencies_;
  size_t approved_ = 0;
  int64_t start_ = now_ns();
};

}  // namespace

int main(int argc, char** argv) try {
  must(argc == 5 || argc == 6, "usage: load PORT CARDS SECONDS WINDOW [RATE]");
  const int socket = ::socket(AF_INET, SOCK_STREAM, 0);
  const sockaddr_in address = bench::loopback(argv[1]);
  must(::connect(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0,
       "cannot connect");
  bench::enable(socket, IPPROTO_TCP, TCP_NODELAY);
  ::fcntl(socket, F_SETFL, O_NONBLOCK);
  Run run(socket, {std::stoull(argv[2]), std::stoll(argv[3]) * second, std::stoull(argv[4]),
                   argc == 6 ? std::stoll(argv[5]) : 0});
  run.play();
  run.report();
} catch (const std::exception& error) {
  must(false, error.what());
}
