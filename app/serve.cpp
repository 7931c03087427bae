#include "app/serve.hpp"

#include <malloc.h>

#include <csignal>

#include "app/cluster/serve.hpp"
#include "app/data_folder.hpp"
#include "app/node.hpp"
#include "app/version.hpp"

namespace app {
namespace {

sigset_t stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  return signals;
}

std::string describe(const Config& config) {
  std::string text = fmt::format("admin API on {}", config.admin.http.listen.text());
  for (const switching::LinkSettings& link : config.links) {
    text += fmt::format("; link {} {} {}", link.name,
                        link.direction == switching::Direction::listen ? "on" : "to",
                        link.address.text());
  }
  return text;
}

}  // namespace

void prepare_to_serve() {
  const sigset_t signals = stop_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // A closed socket or a file size limit must come back as an error, to be reported.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Batches and runs come and go all the time. Left to itself, malloc would hand each back to the
  // kernel, and take a page fault for every 4 KiB of the next.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);   // NOLINT(concurrency-mt-unsafe): there is one thread yet.
  mallopt(M_TRIM_THRESHOLD, 128 << 20);  // NOLINT(concurrency-mt-unsafe)
}

void wait_for_stop() {
  const sigset_t signals = stop_signals();
  int signal = 0;
  sigwait(&signals, &signal);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

bool is_told_to_stop() {
  const sigset_t signals = stop_signals();
  const timespec at_once{};
  return sigtimedwait(&signals, nullptr, &at_once) > 0;
}

ExitStatus serve(const FolderOptions& options, const Streams& streams) {
  auto config = load_config(options.folder);
  if (!config) return report(streams, config.error());
  base::log::set_level(config->log_level);
  if (const auto warning = warning_if_in_memory(config->store.folder))
    base::log::warning("{}", *warning);
  const auto on_ready = [&] {
    base::log::info("holdfast {} is ready: {}", version(), describe(*config));
  };
  prepare_to_serve();
  const auto& cluster = config->cluster;
  const auto served = cluster ? serve_in_cluster(*config, *cluster, on_ready)
                              : Node::start(*config).map([&](const auto& /*node*/) {
                                  on_ready();
                                  wait_for_stop();
                                  base::log::info("draining");
                                });
  if (!served) return report(streams, served.error());
  base::log::info("stopped");
  return ExitStatus::done;
}

}  // namespace app
