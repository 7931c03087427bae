#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "admin-api/access.hpp"
#include "admin-api/outcome.hpp"
#include "admin-api/services.hpp"
#include "base/money.hpp"
#include "tables/step.hpp"

// Where the second half of a route runs; see router.hpp.
namespace admin_api {

/// The tenant that a row belongs to. A tenant's own row belongs to itself.
template <class R>
[[nodiscard]] base::TenantId tenant_of(const R& row) {
  if constexpr (std::is_same_v<decltype(row.id), base::TenantId>) {
    return row.id;
  } else {
    return row.tenant;
  }
}

/// Whether the row exists as far as the caller can tell. To an account, only its customer's do.
template <class R>
[[nodiscard]] bool is_visible(const Caller& caller, const R& row) {
  if (!caller.account) return caller.sees(tenant_of(row));
  if constexpr (std::is_same_v<decltype(row.id), wallets::CustomerId>) {
    return row.id == caller.customer;
  } else if constexpr (requires { row.customer == caller.customer; }) {
    return row.customer == caller.customer;
  } else {
    return false;
  }
}

/// What it takes to show a row, in a query or a command. Each `show` gives null for none.
class Context {
 public:
  Context(const Services& all, const Caller& who) : services(all), caller(who) {}
  virtual ~Context() = default;

  template <class Tag>
  [[nodiscard]] Json show(base::Id<Tag> id) const {
    return show_id(Tag::prefix, id.number);
  }
  [[nodiscard]] virtual Json show(base::TenantId tenant) const = 0;
  [[nodiscard]] static Json show(base::Instant instant);
  [[nodiscard]] static Json show(base::Currency currency);
  [[nodiscard]] static Json show(base::Money money);
  /// Any bytes, made printable.
  [[nodiscard]] static Json show(std::string_view text);

  /// The tenant with this public id, or 404 for `tenant_id` if the caller does not see one. With
  /// no id it is the caller's own, which for the platform's staff is none.
  [[nodiscard]] base::Result<base::TenantId> tenant(std::string_view slug) const;
  /// The same for a new row, for which the platform's staff get the tenant `default`.
  [[nodiscard]] base::Result<base::TenantId> tenant_or_default(std::string_view slug) const;

  const Services& services;
  const Caller& caller;

 protected:
  mutable base::TenantId named_;  ///< The last that `tenant` found.

 private:
  /// Out of line, since hundreds of fields show an id.
  [[nodiscard]] Json show_id(std::string_view prefix, std::uint64_t number) const;
  [[nodiscard]] virtual base::TenantId find_tenant(std::string_view slug) const = 0;
};

/// A snapshot, on a reader thread.
class View final : public Context {
 public:
  View(const Services& all, const Caller& who, const tables::Reader& snapshot)
      : Context(all, who), stored(snapshot) {}

  /// Empty also for another tenant's row. Use it for every id that the caller gave.
  template <tables::Row R>
  [[nodiscard]] std::optional<R> find(const tables::KeyOf<R>& id) const {
    auto row = stored.find<R>(id);
    if (row && !is_visible(caller, *row)) row.reset();
    return row;
  }

  using Context::show;
  [[nodiscard]] Json show(base::TenantId tenant) const override;

  const tables::Reader& stored;

 private:
  [[nodiscard]] base::TenantId find_tenant(std::string_view slug) const override;
};

/// One run of a command's step, on the writer. A refusal undoes what it changed.
class Change final : public Context {
 public:
  Change(const Services& all, const Caller& who, tables::Step& running)
      : Context(all, who), step(running) {}

  /// Null also for another tenant's row. Use it for every id that the caller gave.
  template <class Table>
  [[nodiscard]] auto find(Table& table, const typename Table::Key& id) const {
    const auto* row = [&] {
      if constexpr (requires { table.find(id); }) {
        return table.find(id);
      } else {
        return step.find(table, id);
      }
    }();
    if (row == nullptr || !is_visible(caller, *row)) return decltype(row){};
    if (!found_) found_ = tenant_of(*row);
    return row;
  }

  /// The tenant that the command was about, as far as `find` and `tenant` can tell.
  [[nodiscard]] base::TenantId subject() const { return found_ ? found_ : named_; }

  using Context::show;
  [[nodiscard]] Json show(base::TenantId tenant) const override;

  tables::Step& step;
  /// The id for the audit trail, if it is neither the reply's `id` nor a generated id in the path.
  /// Never set it to what the caller typed.
  std::string target;
  /// Runs on a thread of the store once a success is durable, before the reply. It must not wait.
  std::function<void()> after_commit;
  /// An operator's, for the audit trail. Read it as a label.
  std::string reason;
  /// Set it if the reply holds a person's data, so that the copy for a retry is erased with them.
  mutable hsm::PersonKey person;

 private:
  [[nodiscard]] base::TenantId find_tenant(std::string_view slug) const override;

  mutable base::TenantId found_;
};

/// A worker that may wait for the disk, a program or an outside party, and holds no snapshot
/// meanwhile. Each function that it is given returns a `Result<T, Refusal>`.
class Desk {
 public:
  Desk(const Services& all, const Caller& who) : services(all), caller(who) {}

  template <class Function>
  [[nodiscard]] auto read(Function function) const {
    std::invoke_result_t<Function, const View&> outcome;
    const auto ran = with_view([&](const View& view) { outcome = function(view); });
    return ran ? outcome : decltype(outcome)(base::fail(ran));
  }

  /// One step, durable when this returns, that the audit trail does not show. A refusal undoes it.
  template <class Function>
  [[nodiscard]] auto change(Function function) const {
    std::invoke_result_t<Function, Change&> outcome;
    const auto ran =
        with_change([&](Change& step) { return (outcome = function(step)).has_value(); });
    return ran ? outcome : decltype(outcome)(base::fail(ran));
  }

  const Services& services;
  const Caller& caller;

 private:
  [[nodiscard]] base::Result<> with_view(base::FunctionRef<void(const View&)> use) const;
  [[nodiscard]] base::Result<> with_change(base::FunctionRef<bool(Change&)> keeps) const;
};

/// A reply of JSON lines, on a worker thread that may wait, also in Store::run and Store::read.
/// A refusal before the first line is an ordinary error reply. After it, it is the last line.
class Lines {
 public:
  Lines(const Services& all, const Caller& who, Reply reply, StreamSettings settings)
      : services(all), caller(who), reply_(std::move(reply)), settings_(settings) {}

  /// Sends the status 200, if nothing has yet.
  void begin();
  /// The same for a download that is not JSON. A refusal after this cuts the connection.
  void begin_file(std::string content_type, std::string_view name);
  /// Both wait for a slow client, and return false once it or the server has gone.
  bool send(const JsonObject& line);
  /// Whole lines of JSON, each with its newline.
  bool send_text(std::string_view lines);
  /// False once the client or the server has gone, or the caller's token has stopped working.
  /// The server cannot stop until the route returns, so long work begins early and asks often.
  [[nodiscard]] bool is_open() const;

  /// A snapshot, as the caller sees it. Send nothing from inside: a slow client would keep it open.
  [[nodiscard]] base::Result<> with_view(base::FunctionRef<void(const View&)> use) const;

  /// For the router.
  void end(const base::Result<void, Refusal>& outcome);

  const Services& services;
  const Caller& caller;
  std::string target;      ///< As in Change.
  base::TenantId subject;  ///< Whose data it changed, for its event.

 private:
  Reply reply_;
  StreamSettings settings_;
  std::shared_ptr<ResponseStream> stream_;
  bool is_file_ = false;
};

}  // namespace admin_api
