#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "base/log.hpp"
#include "base/text.hpp"
#include "store/failure.hpp"
#include "tests/base/temp_folder.hpp"
#include "tests/simulation/episode.hpp"
#include "tests/simulation/model/books.hpp"

namespace {

constexpr std::string_view usage = "usage: simulate STEPS [FIRST SEED]\n";

/// Ready beforehand, since a broken invariant aborts.
std::array<char, 128> last_words{};

void say_last_words() {
  const std::string_view words(last_words.data());
  std::ignore = ::write(STDERR_FILENO, words.data(), words.size());
}

std::uint64_t play(std::uint64_t seed, simulation::Tally& tally) {
  *fmt::format_to(last_words.data(), "seed {0} failed; play it again with: simulate 1 {0}\n",
                  seed) = 0;
  const base::TempFolder folder;
  return simulation::play_episode(seed, folder.path(), tally);
}

int simulate(std::uint64_t steps, std::uint64_t first_seed) {
  simulation::Tally tally;
  simulation::Tally once_more;
  simulation::expect(play(first_seed, tally) == play(first_seed, once_more),
                     "one seed gave two histories");
  std::uint64_t seed = first_seed;
  while (tally.steps < steps) play(++seed, tally);
  for (const auto& [what, count] : tally.counts()) fmt::print("{:>12} {}\n", count, what);
  fmt::print("{} steps agreed with the model, in seeds {} to {}\n", tally.steps, first_seed, seed);
  constexpr std::uint64_t enough_to_see_all = 100'000;
  if (steps < enough_to_see_all) return 0;
  for (const std::string_view what : tally.never_seen())
    fmt::print(stderr, "never seen: {}\n", what);
  return tally.never_seen().empty() ? 0 : 1;
}

}  // namespace

int main(int count, char** words) try {
  const auto steps = base::parse_digits(count > 1 ? words[1] : "");
  const auto seed = base::parse_digits(count > 2 ? words[2] : "1");
  if (!steps || !seed || count > 3) {
    fmt::print(stderr, usage);
    return 2;
  }
  // The simulator itself throws away what was not synced, so a disk would only slow it.
  // NOLINTNEXTLINE(concurrency-mt-unsafe): there is no other thread yet.
  if (::access("/dev/shm", W_OK) == 0) ::setenv("TMPDIR", "/dev/shm", 0);
  base::log::set_level(base::log::Level::error);
  for (const int signal : {SIGABRT, SIGSEGV}) {
    std::signal(signal, [](int /*signal*/) {
      say_last_words();
      ::_exit(1);
    });
  }
  return simulate(*steps, *seed);
} catch (const store::Failure& failure) {
  std::fputs((failure.error.text() + "\n").c_str(), stderr);
  say_last_words();
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  say_last_words();
  return 1;
}
