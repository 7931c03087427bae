#include "admin-api/committer.hpp"

#include "admin-api/approvals/approvals.hpp"
#include "admin-api/audit.hpp"
#include "admin-api/gate.hpp"
#include "admin-api/standing.hpp"
#include "onboarding/outside/office.hpp"

namespace admin_api {
namespace {

struct ApiWork : store::Work {
  /// Runs on a thread of the store, once its fate is known.
  virtual void answer() = 0;
};

class AuditWork final : public ApiWork {
 public:
  AuditWork(Tables& tables, AuditEntry entry, std::function<void()> done)
      : tables_(tables), entry_(std::move(entry)), done_(std::move(done)) {}

  void decide(tables::Step& step) override { append(tables_, entry_, step); }
  void answer() override { done_(); }

 private:
  Tables& tables_;
  AuditEntry entry_;
  std::function<void()> done_;
};

/// How a retry is known. Both are keyed hashes.
struct Retry {
  hsm::Digest key{};
  hsm::Fingerprint request;

  /// Binds a sealed reply to its key, so that one cannot be swapped for another caller's.
  [[nodiscard]] std::string context() const {
    return std::string("stored reply ").append(key.data(), key.size());
  }
};

Retry retry_of(const hsm::Keyring& keys, const Exchange& exchange, std::string_view key) {
  const Request& request = exchange.request;
  const std::string owned = exchange.caller.name().append(" ").append(key);
  const std::string whole = request.method + ' ' + request.target + '\n' + request.body;
  return {keys.fingerprint("idempotency key", owned).digest,
          keys.fingerprint("idempotent request", whole)};
}

// The writer takes one step at a time, so a copy that arrives while the first is in flight finds
// its record, and is answered when that is durable.
class CommandWork final : public ApiWork {
 public:
  CommandWork(const Services& services, std::shared_ptr<const Exchange> exchange, Command command,
              std::string_view key)
      : services_(services),
        exchange_(std::move(exchange)),
        command_(std::move(command)),
        entry_(draft_entry(exchange_->route, exchange_->caller, exchange_->request, services.ids)) {
    if (!key.empty()) retry_ = retry_of(services.keys, *exchange_, key);
  }

  void decide(tables::Step& step) override {
    after_commit_ = nullptr;
    Change change(services_, exchange_->caller, step);
    // The token may have been revoked by a step that was ahead of this one.
    const Token* token = services_.tables.tokens.find(exchange_->caller.token);
    if (token != nullptr && token->is_revoked())
      return conclude(tl::unexpected(bad_token()), change);
    if (const auto signed_in = check_standing(change, Permission::any_token); !signed_in) {
      return conclude(base::fail(signed_in), change);
    }
    if (retry_) {
      if (const StoredReply* first = services_.tables.idempotency.find(retry_->key, step)) {
        return replay(*first, *retry_, change);
      }
    }
    if (const auto allowed = check_standing(change, exchange_->route.permission); !allowed) {
      return conclude(base::fail(allowed), change);
    }
    conclude(oversight() == Oversight::requested
                 ? request_approval(exchange_->route, exchange_->request, command_, change)
                 : command_(change),
             change);
  }

  void answer() override {
    const auto committed = store::to_result(fate);
    if (committed && after_commit_) after_commit_();
    exchange_->reply(committed ? std::move(response_) : to_response(Refusal(committed.error())));
  }

 private:
  [[nodiscard]] Oversight oversight() const {
    if (!exchange_->route.needs_second_operator) return Oversight::none;
    return acts_alone(exchange_->caller) ? Oversight::alone : Oversight::requested;
  }

  void replay(const StoredReply& first, const Retry& retry, Change& change) {
    if (first.request != retry.request) {
      return conclude(refuse(422, "IDEMPOTENCY_KEY_REUSED", "Idempotency-Key",
                             "this key was used for another method, path or body"),
                      change);
    }
    auto body = services_.office.persons.unseal(first.person, retry.context(), first.body);
    if (!body) {
      return conclude(refuse(409, "CONFLICT", "Idempotency-Key",
                             "this was done, for a person who has since been erased"),
                      change);
    }
    response_ = {.status = first.status,
                 .headers = {{"Idempotent-Replayed", "true"}},
                 .body = *std::move(body)};
  }

  void conclude(const Outcome& outcome, Change& change) {
    response_ = to_response(outcome);
    AuditEntry entry = entry_;
    if (outcome) {
      entry.oversight = oversight();
      note_success(entry, *outcome, exchange_->request, change);
      after_commit_ = std::move(change.after_commit);
      if (retry_) store_reply(*retry_, change);
    } else {
      change.step.undo();
      note_refusal(entry, outcome.error());
      if (!change.target.empty()) entry.target = change.target;
    }
    append(services_.tables, std::move(entry), change.step);
  }

  void store_reply(const Retry& retry, const Change& change) const {
    services_.tables.idempotency.put(
        {.id = {.hash = retry.key},
         .request = retry.request,
         .status = static_cast<std::uint16_t>(response_.status),
         .body = services_.office.persons.seal(change.person, retry.context(), response_.body),
         .person = change.person},
        change.step);
  }

  const Services& services_;
  std::shared_ptr<const Exchange> exchange_;
  Command command_;
  AuditEntry entry_;
  std::optional<Retry> retry_;
  Response response_;
  std::function<void()> after_commit_;
};

}  // namespace

void Committer::run(std::shared_ptr<const Exchange> exchange, Command command,
                    std::string_view key) {
  const Reply reply = exchange->reply;
  auto work =
      std::make_unique<CommandWork>(services_, std::move(exchange), std::move(command), key);
  if (!submit(std::move(work))) reply(to_response(too_busy()));
}

void Committer::refuse(const Exchange& exchange, const Refusal& refusal) {
  AuditEntry entry = draft_entry(exchange.route, exchange.caller, exchange.request, services_.ids);
  note_refusal(entry, refusal);
  auto work = std::make_unique<AuditWork>(
      services_.tables, std::move(entry),
      [reply = exchange.reply, response = to_response(refusal)] { reply(response); });
  if (!submit(std::move(work))) exchange.reply(to_response(too_busy()));
}

bool Committer::record(AuditEntry entry) {
  return submit(std::make_unique<AuditWork>(services_.tables, std::move(entry), [] {}));
}

bool Committer::submit(std::unique_ptr<store::Work> work) {
  std::size_t taken = in_flight_;
  do {
    if (taken >= max_in_flight_) return false;
  } while (!in_flight_.compare_exchange_weak(taken, taken + 1));
  work->client = this;
  store::Works works;
  works.push_back(std::move(work));
  services_.store.submit(std::move(works));
  return true;
}

void Committer::finished(store::Works works) {
  // The places are free before the replies leave, so that a client's next request finds one.
  const std::lock_guard lock(answering_);
  in_flight_ -= works.size();
  for (const auto& work : works) static_cast<ApiWork&>(*work).answer();
  works.clear();
  drained_.notify_all();
}

void Committer::drain() {
  std::unique_lock lock(answering_);
  drained_.wait(lock, [&] { return in_flight_ == 0; });
}

}  // namespace admin_api
