// An ISO 8583 load generator (iso87-ascii, 2-byte length).
// usage: load [--chip | --first CARD] PORT CARDS SECONDS WINDOW [RATE]
//        load --chip-cards CARDS
// The second prints a file of cards for the first's --chip, which is good for one run.
// Without RATE it keeps WINDOW requests in flight. With RATE it sends on a fixed schedule and
// counts latency from the scheduled time, so a stall is charged to every request that it delays.
// SIGINT ends a run early, with its figures.
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <csignal>
#include <ctime>
#include <vector>

#include "bench/purchases.hpp"
#include "bench/wire.hpp"

namespace {

using bench::must;
using std::int64_t;
using std::size_t;
using std::uint64_t;

constexpr int64_t second = 1'000'000'000;
/// A run with chips ends early if it gets through more.
constexpr int64_t most_chips_a_second = 200'000;

volatile std::sig_atomic_t interrupted = 0;

int64_t now_ns() { return std::chrono::steady_clock::now().time_since_epoch().count(); }

struct Plan {
  uint64_t cards = 0;
  int64_t duration = 0;
  size_t window = 0;
  int64_t rate = 0;
  bool chips = false;
  uint64_t first = 0;
};

class Run {
 public:
  Run(int socket, Plan plan) : socket_(socket), plan_(plan) {
    due_.reserve(size_t{1} << 25U);
    latencies_.reserve(size_t{1} << 25U);
  }

  void play() {
    int64_t stop = start_ + plan_.duration;
    for (int64_t now = start_; now < stop || in_flight() > 0; now = now_ns()) {
      must(now < stop + 10 * second, "requests were left unanswered");
      if (interrupted != 0 || !purchases_.has(due_.size())) stop = std::min(stop, now);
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
    purchases_.stamp(std::time(nullptr));
    while (in_flight() < plan_.window && next_due(now) <= now && purchases_.has(due_.size())) {
      output_ += purchases_.make(due_.size());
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
      const uint64_t sequence = scrambled * bench::unscramble % bench::billion;
      latencies_.push_back(now - due_.at(sequence));
      const bool has_field_38 =
          std::string_view("4567CDEF").find(reply[13]) != std::string_view::npos;
      if (has_field_38 && reply.substr(found + 18, 2) == "00" &&
          purchases_.satisfies_chip(sequence, reply)) {
        ++approved_;
      }
    });
  }

  int socket_;
  Plan plan_;
  bench::Purchases purchases_{
      plan_.cards,
      plan_.chips ? static_cast<size_t>(plan_.duration / second * most_chips_a_second) : 0,
      plan_.first};
  std::string marker_ = purchases_.marker();
  std::vector<char> buffer_ = std::vector<char>(size_t{1} << 18U);
  std::string input_;
  std::string output_;
  std::vector<int64_t> due_;
  std::vector<int64_t> latencies_;
  size_t approved_ = 0;
  int64_t start_ = now_ns();
};

void print_chip_cards(uint64_t cards) {
  bench::Chips chips;
  std::puts("pan,expiry,currency,balance,holder,psn,pvki,pvv");
  for (uint64_t card = 0; card < cards; ++card) {
    const std::string pan = bench::pan_of(card);
    std::printf("%s,3512,MZN,10000000,Holder,01,1,%s\n", pan.c_str(), chips.pvv(pan).c_str());
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view option = argc > 1 ? argv[1] : "";
  if (option == "--chip-cards" && argc == 3) {
    print_chip_cards(std::stoull(argv[2]));
    return 0;
  }
  const bool chips = option == "--chip";
  const bool has_first = option == "--first" && argc > 2;
  const uint64_t first = has_first ? std::stoull(argv[2]) : 0;
  const int option_words = has_first ? 2 : static_cast<int>(chips);
  argc -= option_words;
  argv += option_words;
  must(argc == 5 || argc == 6,
       "usage: load [--chip | --first CARD] PORT CARDS SECONDS WINDOW [RATE]");
  const int socket = ::socket(AF_INET, SOCK_STREAM, 0);
  const sockaddr_in address = bench::loopback(argv[1]);
  must(::connect(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0,
       "cannot connect");
  bench::enable(socket, IPPROTO_TCP, TCP_NODELAY);
  ::fcntl(socket, F_SETFL, O_NONBLOCK);
  Run run(socket, {std::stoull(argv[2]), std::stoll(argv[3]) * second, std::stoull(argv[4]),
                   argc == 6 ? std::stoll(argv[5]) : 0, chips, first});
  must(std::signal(SIGINT, [](int /*signal*/) { interrupted = 1; }) != SIG_ERR, "no signals");
  run.play();
  run.report();
} catch (const std::exception& error) {
  must(false, error.what());
}
