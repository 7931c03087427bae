#include "issuing/examination.hpp"

#include "issuing/security.hpp"

namespace issuing {
namespace {

using hsm::Verdict;

constexpr std::string_view cvv2_service_code = "000";
constexpr std::string_view icvv_service_code = "999";

base::InlineString<4> expiry_digits(Expiry expiry, bool month_first) {
  int number = month_first ? expiry % 100 * 100 + expiry / 100 : expiry;
  std::array<char, 4> digits{};
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit, number /= 10) {
    *digit = static_cast<char>('0' + number % 10);
  }
  return std::string_view(digits.data(), digits.size());
}

// The card's own expiry is used, so the track of an earlier issue fails whatever the message says.
Verdict examine_cvv(hsm::Session& session, const Evidence& evidence, const References& references,
                    const base::Pan& pan) {
  if (evidence.service_code.empty()) return Verdict::none;
  const std::string_view on_track = evidence.service_code.view();
  // Or a stripe written with one of these would pass with a stolen CVV2 or iCVV.
  if (on_track == cvv2_service_code || on_track == icvv_service_code) return Verdict::failed;
  const auto start = static_cast<std::size_t>(references.policy.cvv_position - 1);
  const std::string_view data = evidence.discretionary_data.reveal();
  const hsm::Cvv cvv(data.substr(std::min(start, data.size()), cvv_digits));
  return session.verify_cvv(
      {.cvk = references.policy.cvk,
       .key_version = references.cvk_version,
       .expiry = expiry_digits(references.expiry, false),
       .service_code = references.is_chip_track ? icvv_service_code : on_track},
      pan, cvv);
}

Verdict examine_cvv2(hsm::Session& session, const Evidence& evidence, const References& references,
                     const base::Pan& pan) {
  if (evidence.cvv2.empty()) return Verdict::none;
  if (evidence.cvv2.reveal().size() != cvv_digits) return Verdict::failed;
  const SecurityPolicy& policy = references.policy;
  return session.verify_cvv({.cvk = policy.cvk,
                             .key_version = references.cvk_version,
                             .expiry = expiry_digits(references.expiry, policy.cvv2_month_first),
                             .service_code = cvv2_service_code},
                            pan, hsm::Cvv(evidence.cvv2.reveal()));
}

Verdict examine_pin(hsm::Session& session, const Evidence& evidence, const References& references,
                    const base::Pan& pan) {
  if (evidence.pin.bytes.empty()) return Verdict::none;
  hsm::PinBlock block = evidence.pin;
  if (references.by_token_number) block.pan = evidence.pan;
  return session.verify_pin(block, pan, references.policy.pin, references.pin);
}

std::optional<base::Pan> number_of_card(const hsm::Keyring& keys, const Evidence& evidence,
                                        const References& references) {
  if (!references.profile) return evidence.pan;
  const auto secrets = secrets_of(keys, *references.profile);
  return secrets ? base::Pan::parse(secrets->pan) : std::nullopt;
}

bool same_policy(const SecurityPolicy& a, const SecurityPolicy& b) {
  return a.pin.pvk == b.pin.pvk && a.cvk == b.cvk && a.imk_ac == b.imk_ac &&
         a.cryptogram == b.cryptogram && a.cvv_position == b.cvv_position &&
         a.cvv2_month_first == b.cvv2_month_first &&
         hsm::Ibm3624::fields(a.pin.ibm3624) == hsm::Ibm3624::fields(b.pin.ibm3624);
}

}  // namespace

bool References::same_as(const References& other) const {
  const auto parts = [](const References& of) {
    return std::tie(of.pin, of.cvk_version, of.expiry, of.psn, of.check_pin, of.check_cryptogram,
                    of.check_cvv, of.check_cvv2);
  };
  return parts(*this) == parts(other) && same_policy(policy, other.policy);
}

bool has_evidence(const Request& request) {
  const Checks& checks = request.checks;
  return is_request(request.message.name.kind) &&
         (checks.pin == Check::not_checked || checks.cryptogram == Check::not_checked ||
          checks.cvv == Check::not_checked || checks.cvv2 == Check::not_checked);
}

[[gnu::flatten]] std::optional<References> find_references(Tables& tables, const Request& request,
                                                           tables::Step& step) {
  const Presented presented = find_presented(tables, request);
  if (presented.card == nullptr) return std::nullopt;
  const SecurityPolicy& policy = tables.programs.at(presented.card->program).security;
  const Credentials* stored = tables.credentials.find(presented.card->id);
  const Credentials credentials = stored != nullptr ? *stored : Credentials{};
  const Checks left = checks_left_to_us(presented, policy, request);
  const EntryMode entry = request.message.entry_mode;
  References references{
      .policy = policy,
      .pin = credentials.pin,
      .cvk_version =
          presented.is_previous_issue ? credentials.previous_cvk_version : credentials.cvk_version,
      .expiry = presented.expiry(),
      .psn = request.chip.psn.value_or(
          presented.is_previous_issue ? credentials.previous_psn.value_or(0) : credentials.psn),
      .is_chip_track = entry == EntryMode::chip || entry == EntryMode::contactless,
      .check_pin =
          left.pin == Check::not_checked && !policy.pin.pvk.empty() && !credentials.pin.empty(),
      .check_cryptogram = left.cryptogram == Check::not_checked && !policy.imk_ac.empty() &&
                          policy.cryptogram != hsm::CryptogramScheme::none,
      .check_cvv = left.cvv == Check::not_checked && !policy.cvk.empty(),
      .check_cvv2 = left.cvv2 == Check::not_checked && !policy.cvk.empty(),
      .by_token_number = presented.by_token_number};
  if (!references.check_pin && !references.check_cryptogram && !references.check_cvv &&
      !references.check_cvv2) {
    return std::nullopt;
  }
  if (!request.has_pan || presented.by_token_number) {
    references.profile =
        std::make_shared<const CardProfile>(step.at(tables.card_profiles, presented.card->id));
  }
  return references;
}

Examined examine(hsm::Session& session, const hsm::Keyring& keys, const Evidence& evidence,
                 const References& references, const hsm::ChipAnswer& answer) {
  const std::optional<base::Pan> pan = number_of_card(keys, evidence, references);
  if (!pan) return {Verdicts::unknown()};
  Examined examined;
  Verdicts& verdicts = examined.verdicts;
  if (references.check_cryptogram && evidence.chip.has_cryptogram()) {
    const SecurityPolicy& policy = references.policy;
    const hsm::CryptogramVerdict chip =
        session.verify_cryptogram({policy.imk_ac, policy.cryptogram, references.psn, evidence.chip},
                                  evidence.pan.value_or(*pan), answer);
    verdicts.cryptogram = chip.verdict;
    verdicts.chip_verified_pin =
        chip.verdict == Verdict::passed && evidence.chip.verified_pin_offline(policy.cryptogram);
    examined.for_chip = chip.authentication;
  }
  if (references.check_cvv) verdicts.cvv = examine_cvv(session, evidence, references, *pan);
  if (references.check_cvv2) verdicts.cvv2 = examine_cvv2(session, evidence, references, *pan);
  if (references.check_pin) verdicts.pin = examine_pin(session, evidence, references, *pan);
  return examined;
}

}  // namespace issuing
