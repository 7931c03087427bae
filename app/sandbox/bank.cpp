#include "app/sandbox/bank.hpp"

#include <fmt/core.h>

#include "app/sandbox/agenda.hpp"
#include "app/sandbox/bank_books.hpp"
#include "app/sandbox/iso_port.hpp"
#include "switch/mti.hpp"
#include "treasury/partner/outgoing.hpp"

namespace app::sandbox {
namespace {

using admin_api::Field;
using admin_api::JsonObject;
using iso8583::Message;
using std::chrono::milliseconds;

constexpr std::int64_t most_in_field_4 = 999'999'999'999;
constexpr std::chrono::seconds bank_answer_time{5};
constexpr milliseconds bank_repeat_interval{500};

struct BankBehaviour {
  bool down = false;
  bool silent = false;  ///< It acts on transfers, and does not answer them.
  bool ignore_reversals = false;
  bool twice = false;  ///< It sends each message two times.
  milliseconds delay{};
  std::string refuse_with;
};

std::string read_bank_account(const Field& field) {
  const auto account = treasury::partner::parse_account(field.text(64));
  if (field && !account) field.refuse("must be up to 28 letters and digits");
  return account.value_or("");
}

std::int64_t digits_in(std::string_view text) {
  return static_cast<std::int64_t>(base::parse_digits(text).value_or(0));
}

/// As field 90 has it after the MTI.
std::string trace_of(const Message& message) {
  return fmt::format("{}{}", message.get(11), message.get(7));
}

class Bank final : public Party {
 public:
  Bank(switching::Reactor& reactor, const net::Endpoint& address, base::Currency currency)
      : reactor_(reactor),
        currency_(fmt::format("{:03}", static_cast<unsigned>(currency))),
        port_(
            reactor, address,
            [this](const Message& message) { reactor_.post([this, message] { take(message); }); }),
        agenda_(reactor) {}

  base::Result<> open() { return port_.open(); }

  Action read(std::string_view route, const Field& body) override {
    if (route == "GET /bank") return [this](const Respond& respond) { respond(state()); };
    if (route == "POST /bank/accounts") return read_account(body);
    if (route == "PUT /bank/behaviour") return read_behaviour(body);
    if (route == "POST /bank/transfers") return read_transfer(body);
    return nullptr;
  }

 private:
  /// A transfer of the bank's own that awaits its answer.
  struct Asked {
    BankBooks::Transfer transfer;
    Message message;
    Respond respond;
  };

  admin_api::Outcome state() {
    JsonObject accounts;
    for (const auto& [number, balance] : books_.accounts) accounts[number] = balance;
    JsonObject received;
    for (const auto& [mti, count] : received_) received[mti] = count;
    return admin_api::ok({{"connected", port_.is_connected()},
                          {"accounts", std::move(accounts)},
                          {"position", books_.position},
                          {"fees", books_.fees},
                          {"reversals_owed", reversals_.size()},
                          {"received", std::move(received)}});
  }

  Action read_account(const Field& body) {
    const Field number = body.required("account");
    const std::string account = read_bank_account(number);
    if (account.starts_with('W')) number.refuse("only a wallet starts with W");
    return [this, account, balance = body.optional("balance").integer(0, most_in_field_4)](
               const Respond& respond) {
      books_.accounts[account] = balance;
      respond(state());
    };
  }

  Action read_behaviour(const Field& body) {
    const Field code = body.optional("refuse_with");
    const BankBehaviour asked{body.optional("down").boolean(),
                              body.optional("silent").boolean(),
                              body.optional("ignore_reversals").boolean(),
                              body.optional("twice").boolean(),
                              milliseconds(body.optional("delay_ms").integer(0, 3'600'000)),
                              code.text(2)};
    if (code && asked.refuse_with.size() != 2) code.refuse("must be two characters");
    return [this, asked](const Respond& respond) {
      behaviour_ = asked;
      if (asked.down) port_.close();
      const auto opened = asked.down ? base::Result<>() : port_.open();
      respond(opened ? state() : admin_api::Outcome(base::fail(opened)));
    };
  }

  Action read_transfer(const Field& body) {
    const BankBooks::Transfer transfer{read_bank_account(body.required("from")),
                                       read_bank_account(body.required("to")),
                                       body.required("amount").integer(1, most_in_field_4)};
    return [this, transfer, is_advice = body.optional("advice").boolean()](const Respond& respond) {
      const std::string code = port_.is_connected() ? books_.check_debit(transfer) : "91";
      if (code != "00") return respond(admin_api::ok({{"code", code}, {"fee", 0}}));
      Message message = new_message(is_advice ? "0220" : "0200");
      message.set_number(4, static_cast<std::uint64_t>(transfer.amount), 12);
      message.set(49, currency_);
      message.set(102, transfer.from);
      message.set(103, transfer.to);
      const std::string trace = trace_of(message);
      asked_.emplace(trace, Asked{transfer, message, respond});
      send(message);
      agenda_.after(bank_answer_time, [this, trace] { conclude(trace, "68", 0); });
    };
  }

  Message new_message(std::string_view mti) {
    Message message;
    message.set_mti(mti);
    message.set(3, "400000");
    message.set(7, base::format_stamp(base::wall_clock()).substr(2));
    stan_ = stan_ % 999'999 + 1;
    message.set_number(11, stan_, 6);
    return message;
  }

  /// Only the answer tells the fee, so an approval that the sender then cannot pay is reversed.
  void conclude(const std::string& trace, const std::string& answer, std::int64_t fee) {
    auto entry = asked_.extract(trace);
    if (entry.empty()) return;
    Asked& asked = entry.mapped();
    asked.transfer.fee = fee;
    const std::string code = answer == "00" ? books_.debit("own " + trace, asked.transfer) : answer;
    if (code == "68" || code != answer) {
      Message reversal = new_message("0420");
      reversal.set(90, fmt::format("{}{}{:022}", asked.message.mti(), trace, 0));
      reversals_.emplace(trace_of(reversal), reversal);
      repeat_reversal(trace_of(reversal));
    }
    asked.respond(admin_api::ok({{"code", code}, {"fee", code == "00" ? fee : 0}}));
  }

  void repeat_reversal(const std::string& trace) {
    const auto owed = reversals_.find(trace);
    if (owed == reversals_.end()) return;
    send(owed->second);
    owed->second.set_mti("0421");
    agenda_.after(bank_repeat_interval, [this, trace] { repeat_reversal(trace); });
  }

  void take(const Message& message) {
    const std::string_view mti = message.mti();
    ++received_[std::string(mti)];
    if (switching::expects_reply(mti)) return answer(message);
    const std::string code(message.get(39));
    if (mti == "0430" && code == "00") reversals_.erase(trace_of(message));
    if (mti != "0210" && mti != "0230") return;
    conclude(trace_of(message), code, message.has(28) ? digits_in(message.get(28).substr(1)) : 0);
  }

  void answer(const Message& request) {
    const char kind = request.mti()[1];
    if (kind == '4' && behaviour_.ignore_reversals) return;
    Message reply;
    const auto mti = switching::reply_mti(request.mti());
    reply.set_mti({mti.data(), mti.size()});
    reply.copy_fields(request, {3, 4, 7, 11, 32, 37, 49, 70, 90, 102, 103});
    reply.set(39, act_on(request));
    if (kind != '2') return send(reply);
    if (!behaviour_.silent) agenda_.after(behaviour_.delay, [this, reply] { send(reply); });
  }

  std::string act_on(const Message& request) {
    const char kind = request.mti()[1];
    if (kind == '8') return "00";
    if (kind == '4' && request.has(90)) {
      books_.reverse(std::string(request.get(90).substr(4, 16)));
      return "00";
    }
    if (kind != '2' || !request.get(3).starts_with("40") || !request.get(102).starts_with('W'))
      return "12";
    return books_.credit(
        trace_of(request),
        {std::string(request.get(102)), std::string(request.get(103)), digits_in(request.get(4))},
        request.get(49) == currency_ ? behaviour_.refuse_with : "57");
  }

  void send(const Message& message) {
    port_.send(message);
    if (behaviour_.twice) port_.send(message);
  }

  switching::Reactor& reactor_;
  std::string currency_;
  IsoPort port_;
  Agenda agenda_;
  BankBooks books_;
  BankBehaviour behaviour_;
  std::uint32_t stan_ = 0;
  std::map<std::string, Asked> asked_;
  std::map<std::string, Message> reversals_;
  std::map<std::string, std::int64_t> received_;
};

}  // namespace

base::Result<std::unique_ptr<Party>> open_bank(switching::Reactor& reactor,
                                               const net::Endpoint& address,
                                               base::Currency currency) {
  auto bank = std::make_unique<Bank>(reactor, address, currency);
  if (const auto opened = bank->open(); !opened) return base::fail(opened);
  return bank;
}

}  // namespace app::sandbox
