#include "issuing/device_life.hpp"

#include <fmt/core.h>

#include "issuing/tables.hpp"

namespace issuing {
namespace {

constexpr std::string_view device_context = "device token secrets";

CardDevices devices_on(Tables& tables, CardId card, tables::Step& step) {
  const CardDevices* found = step.find(tables.card_devices, card);
  return found != nullptr ? *found : CardDevices{.id = card};
}

const ProvisioningPolicy& provisioning_of(const Tables& tables, CardId card) {
  return tables.programs.at(tables.cards.at(card).program).provisioning;
}

tl::unexpected<base::Error> token_conflict(std::string field, std::string why) {
  return base::fail(base::ErrorCode::conflict, std::move(field), std::move(why));
}

base::Result<DeviceProfile> living_profile(Tables& tables, DeviceTokenId id, tables::Step& step) {
  if (tables.device_tokens.at(id).status == TokenStatus::deleted) {
    return token_conflict("status", "the token is deleted, which cannot be undone");
  }
  return step.at(tables.device_profiles, id);
}

void put_token(Tables& tables, DeviceToken token, const DeviceProfile& profile,
               tables::Step& step) {
  token.status = token_status_for(profile, tables.cards.at(token.card).status);
  step.put(tables.device_tokens, token);
  step.put(tables.device_profiles, profile);
}

void set_code(DeviceProfile& profile, const hsm::Fingerprint& code,
              const ProvisioningPolicy& policy, base::Instant now) {
  profile.code = code;
  profile.code_expires = now + std::chrono::minutes(policy.otp_minutes);
}

void delete_abandoned_tokens(Tables& tables, CardId card, tables::Step& step) {
  const CardDevices devices = devices_on(tables, card, step);
  for (const DeviceTokenId id : devices.tokens) {
    if (tables.device_tokens.at(id).status == TokenStatus::pending &&
        step.at(tables.device_profiles, id).created + max_time_pending <= step.now()) {
      delete_token(tables, id, step);
    }
  }
}

/// Returns the card's row as it stands for this attempt, and stores it with the attempt counted.
CardDevices count_attempt(Tables& tables, CardId card, tables::Step& step) {
  CardDevices devices = devices_on(tables, card, step);
  if (devices.first_attempt + std::chrono::days(1) <= step.now()) {
    devices.first_attempt = step.now();
    devices.attempts = 0;
  }
  CardDevices counted = devices;
  counted.attempts = std::min(devices.attempts + 1, ProvisioningPolicy::max_count);
  step.put(tables.card_devices, counted);
  return devices;
}

/// Its answer does not depend on the card's details, so it gives nothing away about them.
base::Result<Provisioned> provision_again(Tables& tables, const ProvisioningRequest& request,
                                          DeviceTokenId id, tables::Step& step) {
  using enum ProvisioningDecision;
  const DeviceToken token = tables.device_tokens.at(id);
  if (token.card != request.card || token.status == TokenStatus::deleted) {
    return token_conflict("reference", "a deleted token or another card's has this reference");
  }
  if (tables.cards.at(token.card).status != CardStatus::active) {
    return Provisioned{{decline, {ProvisioningReason::card_not_active}}};
  }
  DeviceProfile profile = step.at(tables.device_profiles, id);
  if (profile.is_approved) return Provisioned{{approve}, id};
  const ProvisioningPolicy& policy = provisioning_of(tables, token.card);
  if (!policy.enabled) return Provisioned{{decline, {ProvisioningReason::not_enabled}}};
  if (request.assessment.recommendation == decline) {
    return Provisioned{{decline, {ProvisioningReason::provider_declines}}};
  }
  if (count_attempt(tables, token.card, step).attempts >= policy.max_attempts) {
    return Provisioned{{decline, {ProvisioningReason::too_many_attempts}}};
  }
  set_code(profile, request.code, policy, step.now());
  put_token(tables, token, profile, step);
  return Provisioned{{otp, profile.otp_reasons}, id};
}

DeviceTokenId add_token(Tables& tables, const ProvisioningRequest& request,
                        const ProvisioningVerdict& verdict, tables::Step& step) {
  const Program& program = tables.programs.at(tables.cards.at(request.card).program);
  const DeviceTokenId id = step.next_id(tables.device_tokens);
  DeviceProfile profile{.id = id,
                        .tenant = program.tenant,
                        .assessment = request.assessment,
                        .otp_reasons = verdict.reasons,
                        .secrets = request.secrets,
                        .is_approved = verdict.decision == ProvisioningDecision::approve,
                        .created = step.now()};
  if (!profile.is_approved) set_code(profile, request.code, program.provisioning, step.now());
  put_token(tables, {.id = id, .card = request.card}, profile, step);
  step.put(tables.card_device_tokens, CardDeviceToken{{{request.card, id}}});
  step.put(tables.devices_by_reference,
           DeviceByReference{request.reference.digest, id, request.reference.key});
  return id;
}

base::Result<> check_token_number(const Tables& tables, const DeviceToken& token,
                                  const TokenNumber& number) {
  if (is_name_taken(tables, number.hash) || is_name_taken(tables, number.as_processor_id)) {
    return token_conflict("number", "a card or another token has this number");
  }
  const BinDirectory::Entry* range = bin_directory_of(tables).find(number.place);
  if (range == nullptr || range->program == tables.cards.at(token.card).program) return {};
  return base::fail(base::ErrorCode::invalid_value, "number", "is in another program's BIN range");
}

}  // namespace

std::string_view name_of(TokenStatus status) {
  constexpr std::array names{"none", "pending", "active", "suspended", "deleted"};
  return names.at(static_cast<std::size_t>(status));
}

hsm::Fingerprint hash_of_reference(const hsm::Keyring& keys, std::string_view reference) {
  return keys.fingerprint("device token reference", reference);
}

hsm::Fingerprint hash_of_code(const hsm::Keyring& keys, std::string_view reference,
                              std::string_view code) {
  return keys.fingerprint("device token code", fmt::format("{} {}", code, reference));
}

hsm::Sealed seal_device(const hsm::Keyring& keys, const DeviceSecrets& secrets) {
  return keys.seal(device_context, tables::to_bytes(secrets));
}

base::Result<DeviceSecrets> secrets_of(const hsm::Keyring& keys, const DeviceProfile& profile) {
  return keys.unseal(device_context, profile.secrets).map(tables::from_bytes<DeviceSecrets>);
}

TokenStatus token_status_for(const DeviceProfile& profile, CardStatus card) {
  if (profile.masked_number.empty()) return TokenStatus::pending;
  return profile.is_suspended || card != CardStatus::active ? TokenStatus::suspended
                                                            : TokenStatus::active;
}

base::Result<Provisioned> provision(Tables& tables, const ProvisioningRequest& request,
                                    tables::Step& step) {
  if (const auto* known = step.find(tables.devices_by_reference, request.reference.digest)) {
    return provision_again(tables, request, known->token, step);
  }
  delete_abandoned_tokens(tables, request.card, step);
  const Card& card = tables.cards.at(request.card);
  const CardDevices before = count_attempt(tables, card.id, step);
  Provisioned made{decide_provisioning(provisioning_of(tables, card.id),
                                       {.assessment = request.assessment,
                                        .details = request.details,
                                        .is_active = card.status == CardStatus::active,
                                        .is_expired = has_expired(card.expiry, step.now()),
                                        .is_single_use = card.form == CardForm::single_use,
                                        .tokens = static_cast<int>(before.tokens.size()),
                                        .attempts = before.attempts,
                                        .wrong_details = before.wrong_details})};
  CardDevices devices = devices_on(tables, card.id, step);
  if (made.verdict.decision != ProvisioningDecision::decline) {
    made.token = add_token(tables, request, made.verdict, step);
    devices.tokens.push_back(made.token);
  } else if (made.verdict.reasons.front() == ProvisioningReason::wrong_details) {
    ++devices.wrong_details;
  }
  step.put(tables.card_devices, devices);
  return made;
}

void reset_provisioning(Tables& tables, CardId card, tables::Step& step) {
  step.put(tables.card_devices, CardDevices{card, devices_on(tables, card, step).tokens});
}

base::Result<bool> check_token_code(Tables& tables, DeviceTokenId id, const hsm::Fingerprint& code,
                                    tables::Step& step) {
  auto profile = living_profile(tables, id, step);
  if (!profile) return base::fail(profile);
  if (profile->is_approved) {
    if (profile->code == code) return true;
    return token_conflict("code", "the token is approved, and waits for no code");
  }
  if (step.now() >= profile->code_expires) {
    return token_conflict("code", "has expired; repeat the provisioning request for a new one");
  }
  const DeviceToken token = tables.device_tokens.at(id);
  profile->is_approved = profile->code == code;
  if (!profile->is_approved) ++profile->wrong_codes;
  put_token(tables, token, *profile, step);
  if (!profile->is_approved &&
      profile->wrong_codes >= provisioning_of(tables, token.card).otp_tries) {
    delete_token(tables, id, step);
  }
  return profile->is_approved;
}

base::Result<> approve_token(Tables& tables, DeviceTokenId id, tables::Step& step) {
  return living_profile(tables, id, step).map([&](DeviceProfile profile) {
    profile.is_approved = true;
    put_token(tables, tables.device_tokens.at(id), profile, step);
  });
}

base::Result<> activate_token(Tables& tables, DeviceTokenId id, const TokenNumber& number,
                              tables::Step& step) {
  auto profile = living_profile(tables, id, step);
  if (!profile) return base::fail(profile);
  if (!profile->is_approved) return token_conflict("status", "the holder is not verified yet");
  DeviceToken token = tables.device_tokens.at(id);
  if (profile->masked_number.empty()) {
    if (auto free = check_token_number(tables, token, number); !free) return free;
    profile->masked_number = number.masked;
    profile->secrets = number.secrets;
    step.put(tables.device_token_index, DeviceTokenIndex{number.hash.digest, id, number.hash.key});
  } else if (const auto* entry = tables.device_token_index.find(number.hash.digest);
             entry == nullptr || entry->token != id) {
    return token_conflict("number", "the token has another number");
  }
  // Never back, so that a late copy of an earlier notice does no harm.
  token.expiry = std::max(token.expiry, number.expiry);
  put_token(tables, token, *profile, step);
  return {};
}

base::Result<> set_token_suspended(Tables& tables, DeviceTokenId id, bool suspended,
                                   tables::Step& step) {
  return living_profile(tables, id, step).map([&](DeviceProfile profile) {
    profile.is_suspended = suspended;
    put_token(tables, tables.device_tokens.at(id), profile, step);
  });
}

// Its number stays in the index, for the reversals and the clearing that are still to come.
void delete_token(Tables& tables, DeviceTokenId id, tables::Step& step) {
  DeviceToken token = tables.device_tokens.at(id);
  if (token.status == TokenStatus::deleted) return;
  CardDevices devices = devices_on(tables, token.card, step);
  std::erase(devices.tokens, id);
  token.status = TokenStatus::deleted;
  step.put(tables.card_devices, devices);
  step.put(tables.device_tokens, token);
}

void align_tokens(Tables& tables, CardId card, tables::Step& step) {
  const CardStatus status = tables.cards.at(card).status;
  const CardDevices devices = devices_on(tables, card, step);
  step.load(tables.device_profiles, devices.tokens);
  for (const DeviceTokenId id : devices.tokens) {
    DeviceToken token = tables.device_tokens.at(id);
    if (status == CardStatus::closed ||
        (is_final(status) && token.status == TokenStatus::pending)) {
      delete_token(tables, id, step);
    } else {
      token.status = token_status_for(step.at(tables.device_profiles, id), status);
      step.put(tables.device_tokens, token);
    }
  }
}

void move_tokens(Tables& tables, CardId from, CardId to, bool suspend, tables::Step& step) {
  const CardDevices old = devices_on(tables, from, step);
  if (old.tokens.empty()) return;
  step.load(tables.device_profiles, old.tokens);
  CardDevices moved{.id = to};
  for (const DeviceTokenId id : old.tokens) {
    DeviceToken token = tables.device_tokens.at(id);
    if (token.status == TokenStatus::pending) {
      delete_token(tables, id, step);
      continue;
    }
    DeviceProfile profile = step.at(tables.device_profiles, id);
    profile.is_suspended = profile.is_suspended || suspend;
    token.previous_card = std::exchange(token.card, to);
    put_token(tables, token, profile, step);
    step.erase(tables.card_device_tokens, {from, id});
    step.put(tables.card_device_tokens, CardDeviceToken{{{to, id}}});
    moved.tokens.push_back(id);
  }
  step.put(tables.card_devices, CardDevices{.id = from});
  step.put(tables.card_devices, moved);
}

}  // namespace issuing
