#include "switch/switch.hpp"

#include <pthread.h>
#include <sys/resource.h>

#include <future>
#include <thread>

#include "base/log.hpp"
#include "switch/acquirer/roles.hpp"
#include "switch/link.hpp"
#include "switch/mailbox.hpp"
#include "treasury/partner/outgoing.hpp"

namespace switching {
namespace {

/// The usual soft limit of 1,024 is for programs that use select(). Under it, peers could take the
/// descriptors that the store needs.
void raise_descriptor_limit() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

tl::unexpected<base::Error> link_error(std::string_view name, const base::Error& error) {
  return base::fail(error.code, "link " + std::string(name), error.text());
}

std::shared_ptr<const iso8583::Dialect> dialect_to_show(const Profile& profile) {
  auto dialect = std::make_shared<iso8583::Dialect>(*profile.dialect);
  for (const int field : profile.security.secret) {
    dialect->fields[static_cast<std::size_t>(field)].secrecy = iso8583::Secrecy::secret;
  }
  return dialect;
}

class RunningSwitch final : public Switch {
 public:
  explicit RunningSwitch(const Dependencies& parts)
      : mailbox_(std::make_shared<Mailbox>(reactor_, [this](auto& works) { deliver(works); })),
        services_{parts, reactor_, parts.keys.card_hasher(), mailbox_,
                  std::make_shared<DeviceQueue>(parts.device, parts.store)} {}

  ~RunningSwitch() override { RunningSwitch::stop(default_drain_time); }

  base::Result<> add(LinkSettings settings) {
    const std::string name = settings.name;
    if (find(name) != nullptr) {
      return link_error(name, {base::ErrorCode::conflict, "", "another link has the same name"});
    }
    links_.push_back(std::make_unique<Link>(std::move(settings), services_));
    if (auto opened = links_.back()->open(); !opened) return link_error(name, opened.error());
    return {};
  }

  base::Result<> run() {
    if (auto given = give_roles(links_, services_, routes_); !given) return given;
    for (const auto& link : links_) {
      const std::string& name = link->settings().name;
      const auto registered = services_.store.run([&](tables::Step& step) {
        link->exchange().enrol(issuing::register_source(services_.tables, name, step), step);
      });
      if (!registered) return link_error(name, registered.error());
      link->start();
    }
    if (auto resumed = resume_legs(); !resumed) return resumed;
    thread_ = std::thread([this] {
      pthread_setname_np(pthread_self(), "links");
      reactor_.run();
    });
    return {};
  }

  std::optional<std::uint16_t> port(std::string_view name) const override {
    const Link* link = find(name);
    if (link == nullptr || !link->listens()) return std::nullopt;
    return link->settings().address.port;
  }

  const LinkSettings* settings(std::string_view name) const override {
    const Link* const link = find(name);
    return link != nullptr ? &link->settings() : nullptr;
  }

  bool carries_transfers(std::string_view name, std::string_view tenant) const override {
    if (find_requester(name) == nullptr) return false;
    const std::optional<BankSettings>& bank = find(name)->settings().bank;
    return bank && bank->tenant == tenant;
  }

  void send_request(std::string_view name, std::uint64_t intent) override {
    Requester* const requester = find_requester(name);
    if (requester == nullptr) return;
    reactor_.post(
        [requester, intent] { requester->start(intent, std::chrono::steady_clock::now()); });
  }

  std::vector<LinkStatus> status() override {
    std::vector<LinkStatus> all;
    on_network_thread([&] {
      for (const auto& link : links_) all.push_back(link->status());
    });
    return all;
  }

  base::Result<std::shared_ptr<Watch>> watch(std::string_view name) override {
    Link* link = find(name);
    if (link == nullptr) return base::fail(base::ErrorCode::not_found, "", "there is no such link");
    auto watch = std::make_shared<Watch>(dialect_to_show(link->settings().profile));
    bool added = false;
    on_network_thread([&] { added = link->monitor().add_watcher(watch); });
    if (added) return watch;
    return base::fail(base::ErrorCode::limit_exceeded, "",
                      "the link has " + std::to_string(max_watchers) + " watchers already");
  }

  void stop(std::chrono::milliseconds limit) override {
    std::call_once(stopped_, [&] {
      if (thread_.joinable()) drain(limit);
      const std::lock_guard lock(thread_mutex_);
      reactor_.stop();
      if (thread_.joinable()) thread_.join();
      for (const auto& link : links_) link->abort();
      mailbox_->close();
    });
  }

 private:
  [[nodiscard]] Link* find(std::string_view name) const {
    for (const auto& link : links_) {
      if (link->settings().name == name) return link.get();
    }
    return nullptr;
  }

  [[nodiscard]] Requester* find_requester(std::string_view name) const {
    Link* const link = find(name);
    return link != nullptr ? link->exchange().requester() : nullptr;
  }

  base::Result<> resume_legs() {
    using treasury::partner::OpenLeg;
    if (services_.partner == nullptr) return {};
    std::vector<OpenLeg> legs;
    auto read = services_.store.read([&](const tables::Reader& stored) {
      stored.all<OpenLeg>([&](const OpenLeg& leg) { legs.push_back(leg); });
    });
    for (const OpenLeg& leg : legs) {
      if (Requester* const requester = find_requester(leg.link.view())) {
        requester->resume(leg.id.transfer.number, std::chrono::steady_clock::now());
        continue;
      }
      base::log::warning(
          "a transfer is open on the bank link {}, which is gone; if it was sent, it stays held "
          "until that link is back",
          leg.link.view());
      services_.store.submit([&partner = *services_.partner, id = leg.id.transfer](
                                 tables::Step& step) { give_up_leg(partner, id, step); },
                             [](store::Fate /*fate*/) {});
    }
    return read;
  }

  /// Runs it there and waits; or here, once that thread has ended.
  void on_network_thread(const std::function<void()>& function) {
    const std::lock_guard lock(thread_mutex_);
    if (!thread_.joinable()) return function();
    const auto done = std::make_shared<std::promise<void>>();
    const std::future<void> finished = done->get_future();
    reactor_.post([&function, done] {
      function();
      done->set_value();
    });
    finished.wait();
  }

  void drain(std::chrono::milliseconds limit) {
    const auto deadline = std::chrono::steady_clock::now() + limit;
    // Terminals wait for the issuers' answers.
    for (const bool to_issuers : {false, true}) drain(to_issuers, deadline);
  }

  void drain(bool to_issuers, Moment deadline) {
    std::vector<std::future<void>> drained;
    on_network_thread([&] {
      for (const auto& link : links_) {
        if (link->settings().issuer.has_value() != to_issuers) continue;
        const auto done = std::make_shared<std::promise<void>>();
        drained.push_back(done->get_future());
        link->drain([done] { done->set_value(); });
      }
    });
    for (const std::future<void>& link : drained) link.wait_until(deadline);
  }

  void deliver(store::Works& works) {
    const Moment now = std::chrono::steady_clock::now();
    const auto at = [&](std::size_t i) { return static_cast<LinkWork*>(works[i].get()); };
    for (std::size_t i = 0; i < works.size(); ++i) {
      if (i + 3 < works.size()) at(i + 3)->warm();
      if (i + 1 < works.size()) at(i + 1)->address.warm();
      std::unique_ptr<LinkWork> work(static_cast<LinkWork*>(works[i].release()));
      Exchange& exchange = *work->exchange;
      exchange.complete(std::move(work), now);
    }
    for (const auto& link : links_) link->exchange().send_replies(now);
  }

  Reactor reactor_;
  std::shared_ptr<Mailbox> mailbox_;
  Services services_;
  Routes<IssuerRole> routes_;
  std::vector<std::unique_ptr<Link>> links_;
  std::once_flag stopped_;
  std::mutex thread_mutex_;  ///< Held while the thread is asked something, and while it is ended.
  std::thread thread_;
};

}  // namespace

base::Result<std::unique_ptr<Switch>> Switch::start(std::vector<LinkSettings> links,
                                                    const Dependencies& dependencies) {
  raise_descriptor_limit();
  auto running = std::make_unique<RunningSwitch>(dependencies);
  for (LinkSettings& link : links) {
    if (auto added = running->add(std::move(link)); !added) return base::fail(added);
  }
  if (auto ran = running->run(); !ran) return base::fail(ran);
  return running;
}

}  // namespace switching
