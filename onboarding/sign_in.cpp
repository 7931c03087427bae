#include "onboarding/sign_in.hpp"

#include <argon2.h>

#include <random>

#include "base/text.hpp"

namespace onboarding {
namespace {

SignInCode code_row(const Registry& registry, const hsm::Digest& id) {
  const SignInCode* found = registry.step.find(registry.tables.codes, id);
  return found != nullptr ? *found : SignInCode{id};
}

SignInCode code_row(const Registry& registry, const PhoneLogin& login) {
  return code_row(registry, login.claim(registry.persons.keys));
}

/// Phones with an account have a budget of their own, which strangers cannot use up.
SignInCode budget_for(const Registry& registry, const PhoneLogin& login) {
  const bool is_known = static_cast<bool>(registry.claimant(login.claim(registry.persons.keys)));
  return code_row(registry,
                  PhoneLogin{login.tenant, AccountKind::none, is_known ? "known" : "new"});
}

hsm::Digest hash_of_code(const Registry& registry, const PhoneLogin& login, std::string_view code) {
  return claim_of(registry.persons.keys, {"code", login.phone, code});
}

}  // namespace

hsm::Digest PhoneLogin::claim(const hsm::Keyring& keys) const {
  return claim_of(keys, {"phone", std::to_string(tenant.number), name_of(kind), phone});
}

std::string random_code() {
  std::random_device entropy;
  return fmt::format("{:06}", std::uniform_int_distribution(0, 999'999)(entropy));
}

base::Result<base::Instant> issue_code(const Registry& registry, const PhoneLogin& login,
                                       std::string_view code) {
  SignInCode row = code_row(registry, login);
  if (const auto ordered = row.otp.order(registry.now()); !ordered) return base::fail(ordered);
  SignInCode all = budget_for(registry, login);
  if (!all.otp.sends.take(registry.policy(login.tenant).codes_per_hour, std::chrono::hours(1),
                          registry.now())) {
    return base::fail(base::ErrorCode::unavailable, "",
                      "the tenant's codes for this hour are used up");
  }
  row.otp.note_sent(registry.now());
  row.code = hash_of_code(registry, login, code);
  registry.step.put(registry.tables.codes, row);
  registry.step.put(registry.tables.codes, all);
  return row.otp.expires;
}

void withdraw_code(const Registry& registry, const PhoneLogin& login, std::string_view code) {
  SignInCode row = code_row(registry, login);
  // One that has been guessed at stays counted, or an outage would give guesses without end.
  if (row.code != hash_of_code(registry, login, code) || row.otp.tries > 0) return;
  row.otp.expires = {};
  row.otp.sends.give_back();
  SignInCode all = budget_for(registry, login);
  all.otp.sends.give_back();
  registry.step.put(registry.tables.codes, row);
  registry.step.put(registry.tables.codes, all);
}

base::Result<base::Result<>> try_code(const Registry& registry, const PhoneLogin& login,
                                      std::string_view code) {
  SignInCode row = code_row(registry, login);
  if (const auto taken = row.otp.take_try(registry.now()); !taken) return base::fail(taken);
  registry.step.put(registry.tables.codes, row);
  base::Result<> verdict;
  if (row.code != hash_of_code(registry, login, code)) {
    verdict = tl::unexpected(row.otp.wrong_code());
  }
  return base::Result<base::Result<>>(tl::in_place, std::move(verdict));
}

base::Result<> use_code(const Registry& registry, const PhoneLogin& login, std::string_view code) {
  SignInCode row = code_row(registry, login);
  if (row.code != hash_of_code(registry, login, code)) row.otp.expires = {};
  return row.otp.use().map([&] {
    row.otp.sends.give_back();
    registry.step.put(registry.tables.codes, row);
  });
}

base::Result<> take_pin_try(AccessPin& pin, base::Instant now) {
  if (pin.wrong_tries >= pin_tries_before_reset) {
    return base::fail(base::ErrorCode::limit_exceeded, "pin",
                      "it is locked after too many wrong tries; support can reset it");
  }
  if (now < pin.locked_until) {
    return base::fail(
        base::ErrorCode::limit_exceeded, "pin",
        "it is locked after too many wrong tries, until " + base::format_instant(pin.locked_until));
  }
  if (++pin.wrong_tries == pin_tries_before_pause) pin.locked_until = now + pin_pause;
  return {};
}

base::Result<std::string> parse_access_pin(std::string_view typed) {
  if (!base::all_digits(typed) || typed.size() < 4 || typed.size() > 8) {
    return base::fail(base::ErrorCode::invalid_format, "", "must be 4 to 8 digits");
  }
  if (typed.find_first_not_of(typed[0]) == std::string_view::npos ||
      std::string_view("01234567890 09876543210").find(typed) != std::string_view::npos) {
    return base::fail(base::ErrorCode::invalid_value, "",
                      "is too easy to guess: its digits are all alike or in a row");
  }
  return std::string(typed);
}

std::string hash_access_pin(const hsm::Keyring& keys, std::string_view pin) {
  // OWASP's least for Argon2id.
  constexpr std::uint32_t passes = 2;
  constexpr std::uint32_t kibibytes = 19 * 1024;
  const hsm::Digest keyed = keys.fingerprint("access pin", pin).digest;
  const std::string salt = hsm::random_bytes(16);
  std::array<char, 128> encoded{};
  const int status =
      argon2id_hash_encoded(passes, kibibytes, 1, keyed.data(), keyed.size(), salt.data(),
                            salt.size(), 32, encoded.data(), encoded.size());
  base::invariant(status == ARGON2_OK, "there is no memory to hash a PIN");
  return encoded.data();
}

bool is_access_pin(const hsm::Keyring& keys, const std::string& hash, std::string_view pin) {
  const hsm::Digest keyed = keys.fingerprint("access pin", pin).digest;
  return argon2id_verify(hash.c_str(), keyed.data(), keyed.size()) == ARGON2_OK;
}

}  // namespace onboarding
