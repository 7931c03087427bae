#include "admin-api/onboarding/common.hpp"
#include "admin-api/routes/wallet_json.hpp"
#include "onboarding/challenges.hpp"
#include "onboarding/files.hpp"
#include "onboarding/reader_signature.hpp"

namespace admin_api::signup {
namespace {

/// What a reader signs, before its own three lines.
std::string statement_of(const Context& context, const Challenge& challenge) {
  const base::PublicIds& ids = context.services.ids;
  const ApprovedPayment& payment = challenge.payment;
  std::string purpose(name_of(challenge.purpose));
  if (challenge.purpose == Purpose::payment) {
    purpose += fmt::format(
        " {} to {}", format_money(payment.amount),
        payment.to_wallet ? ids.format(payment.to_wallet) : ids.format(payment.to_method));
  }
  return fmt::format("holdfast-biometric-1\n{}\n{}\n{}\n", ids.format(challenge.id),
                     challenge.nonce, purpose);
}

JsonObject challenge_json(const Context& context, const Challenge& challenge, base::Instant now,
                          const std::vector<Check>& checks = {}) {
  JsonArray found;
  for (const Check& check : checks) found.push_back(check_json(check));
  return {{"id", context.show(challenge.id)},
          {"tenant_id", context.show(challenge.tenant)},
          {"account_id", context.show(challenge.account)},
          {"purpose", name_of(challenge.purpose)},
          {"status", name_of(challenge.status_at(now))},
          {"moves", JsonArray(challenge.moves.begin(), challenge.moves.end())},
          {"amount", Context::show(challenge.payment.amount)},
          {"to_wallet_id", context.show(challenge.payment.to_wallet)},
          {"to_payment_method_id", context.show(challenge.payment.to_method)},
          {"reader_id", context.show(challenge.reader)},
          {"checks", std::move(found)},
          {"expires_at", Context::show(challenge.expires)}};
}

Command create_challenge(Call& call) {
  Challenge asked = draw_challenge();
  asked.purpose = call.body.required("purpose")
                      .one_of({Purpose::identity, Purpose::verification, Purpose::payment})
                      .value_or(Purpose::none);
  if (asked.purpose == Purpose::payment) {
    const Field to = call.body.required("to");
    asked.payment.amount = {call.body.required("amount").amount(),
                            call.body.required("currency").currency()};
    if (to.mentions("payment_method_id")) {
      asked.payment.to_method = to.required("payment_method_id").id<MethodId>();
    } else {
      asked.payment.to_wallet = read_wallet_name(to);
    }
  }
  return [asked](Change& change) -> Outcome {
    const auto opened = open_challenge(registry_of(change), own_account(change), asked);
    if (!opened) return base::fail(opened);
    return created(challenge_json(change, *opened, change.step.now()));
  };
}

Answer<Challenge> find_challenge(const Change& change, ChallengeId id) {
  const Challenge* found = change.find(change.services.office.tables.challenges, id);
  if (found == nullptr) return not_found("challenge");
  return *found;
}

Query get_own_challenge(Call& call) {
  return [id = call.path_id<ChallengeId>()](const View& view) -> Outcome {
    const auto challenge = view.find<Challenge>(id);
    if (!challenge) return not_found("challenge");
    return ok(challenge_json(view, *challenge, base::wall_clock()));
  };
}

Answer<std::vector<std::string_view>> read_frames(const Request& request) {
  const auto parts = read_form(request);
  if (!parts) return base::fail(parts);
  std::vector<std::string_view> frames;
  for (const FormPart& part : *parts) {
    const std::string place = fmt::format("frame[{}]", frames.size());
    if (part.name != "frame") return refuse(422, "UNKNOWN_FIELD", "", "each part is named frame");
    const auto type = identify_file(part.content);
    if (!type || type == FileType::pdf) {
      return refuse(422, "INVALID_FORMAT", place,
                    type ? "must be a PNG or a JPEG" : type.error().message);
    }
    frames.push_back(part.content);
  }
  if (frames.size() == moves_in_challenge + 1) return frames;
  return refuse(
      422, "INVALID_VALUE", "frame",
      fmt::format("send {}: one facing the camera, and one for each move", moves_in_challenge + 1));
}

struct Sitting {
  Challenge challenge;
  FileId enrolled_selfie;
};

Answer<Sitting> begin_sitting(Change& change, ChallengeId id) {
  auto challenge = find_challenge(change, id);
  if (!challenge) return base::fail(challenge);
  const Registry registry = registry_of(change);
  const FileId enrolled = application_of(registry.persons, own_account(change)).enrolled_selfie;
  if (challenge->purpose == Purpose::verification ||
      (challenge->purpose == Purpose::payment && !enrolled)) {
    return refuse(409, "CONFLICT", "purpose", "only an agent's reader answers this challenge");
  }
  if (challenge->purpose == Purpose::payment &&
      registry.step.at(registry.tables.files, enrolled).type == FileType::pdf) {
    return refuse(409, "CONFLICT", "documents.selfie",
                  "the approved one is a PDF; have a photo reviewed, or go to an agent");
  }
  return take_answer(registry, *challenge).map([&] { return Sitting{*challenge, enrolled}; });
}

/// Its first frame becomes the selfie, whatever the verdict, so that a reviewer has one.
Answer<Command> keep_selfie(const Desk& desk, const Challenge& challenge, std::string_view frame,
                            const Check& liveness) {
  const auto selfie =
      store_file(desk, {.customer = challenge.customer, .kind = FileKind::selfie}, frame);
  if (!selfie) return base::fail(selfie);
  return Command([challenge, liveness, stored = *selfie](Change& change) -> Outcome {
    const Registry registry = registry_of(change);
    Challenge answered = challenge;
    const auto noted = add_file(registry, stored).and_then([&](const File& file) {
      return note_liveness(registry, answered, file.id, liveness);
    });
    if (!noted) return base::fail(noted);
    return ok(challenge_json(change, answered, change.step.now(), {liveness}));
  });
}

Answer<Command> judge_payer(const Desk& desk, const Sitting& sitting, std::string_view frame,
                            const Check& liveness) {
  const auto enrolled = load_file(desk, sitting.enrolled_selfie);
  if (!enrolled) return base::fail(enrolled);
  const std::vector checks{liveness, desk.services.office.parties->match_faces(*enrolled, frame)};
  return Command([challenge = sitting.challenge, checks](Change& change) {
    Challenge answered = challenge;
    const auto passes = [](const Check& check) { return check.verdict == Verdict::pass; };
    if (std::ranges::all_of(checks, passes)) pass_challenge(registry_of(change), answered);
    return ok(challenge_json(change, answered, change.step.now(), checks));
  });
}

Consultation answer_with_frames(Call& call) {
  return [id = call.path_id<ChallengeId>(),
          &request = call.request](const Desk& desk) -> Answer<Command> {
    const auto frames = read_frames(request);
    // The frames' faults do not use up the challenge, and are told only to its owner.
    const auto sitting = desk.change([&](Change& change) {
      return begin_sitting(change, id).and_then([&](const Sitting& begun) {
        return frames.map([&](const auto&) { return begun; });
      });
    });
    if (!sitting) return base::fail(sitting);
    const Check liveness =
        desk.services.office.parties->check_liveness(sitting->challenge.moves, *frames);
    return sitting->challenge.purpose == Purpose::identity
               ? keep_selfie(desk, sitting->challenge, frames->front(), liveness)
               : judge_payer(desk, *sitting, frames->front(), liveness);
  };
}

/// An agent learns whom to expect only while that is of use.
bool awaits_agent(const Challenge& challenge, base::Instant now) {
  return challenge.purpose != Purpose::identity &&
         challenge.status_at(now) == ChallengeStatus::open;
}

Download get_selfie_for_agent(Call& call) {
  return [id = call.path_id<ChallengeId>()](const Desk& desk) {
    const auto selfie = desk.read([&](const View& view) -> Answer<FileId> {
      const auto challenge = view.find<Challenge>(id);
      if (!challenge) return not_found("challenge");
      if (!awaits_agent(*challenge, base::wall_clock())) {
        return refuse(409, "CONFLICT", "status", "the challenge does not wait for an agent");
      }
      const auto account = view.stored.at<Account>(challenge->account);
      return application_of(view.services.office.persons, account).enrolled_selfie;
    });
    return selfie.and_then([&](FileId file) { return download_file(desk, file); });
  };
}

Query get_challenge_for_agent(Call& call) {
  return [id = call.path_id<ChallengeId>()](const View& view) -> Outcome {
    const auto challenge = view.find<Challenge>(id);
    if (!challenge) return not_found("challenge");
    const base::Instant now = base::wall_clock();
    JsonObject json = challenge_json(view, *challenge, now);
    const bool is_for_agent = awaits_agent(*challenge, now);
    const Application application =
        is_for_agent ? application_of(view.services.office.persons,
                                      view.stored.at<Account>(challenge->account))
                     : Application{};
    const bool is_vendor = application.identity.document != IdKind::none;
    json["statement"] = is_for_agent ? Json(statement_of(view, *challenge)) : Json();
    json["name"] =
        Context::show(is_vendor ? application.identity.facts.name : application.approved.name());
    json["id_number"] = Context::show(application.identity.facts.number);
    json["template_id"] = Context::show(application.enrolled_template);
    return ok(std::move(json));
  };
}

Command answer_with_capture(Call& call) {
  const Field modality = call.body.required("modality");
  const Capture capture{modality.text(max_field_bytes), call.body.required("match").boolean(),
                        call.body.required("template_id").text(max_field_bytes)};
  if (modality && capture.modality != "fingerprint" && capture.modality != "face") {
    modality.refuse("must be one of: fingerprint, face");
  }
  return [id = call.path_id<ChallengeId>(), capture,
          reader_id = call.body.required("reader_id").text(max_field_bytes),
          signature =
              call.body.required("signature").base64(max_field_bytes)](Change& change) -> Outcome {
    const Registry registry = registry_with_errands(change);
    auto challenge = find_challenge(change, id);
    if (!challenge) return base::fail(challenge);
    const Reader* reader =
        change.find(registry.tables.readers,
                    change.services.ids.parse<ReaderId>(reader_id).value_or(ReaderId{}));
    if (reader == nullptr || reader->tenant != challenge->tenant ||
        reader->revoked != base::Instant{}) {
      return refuse(422, "INVALID_VALUE", "reader_id", "the tenant has no such enrolled reader");
    }
    const std::string message =
        fmt::format("{}{}\n{}\n{}\n", statement_of(change, *challenge), capture.modality,
                    capture.is_match ? "match" : "no_match", capture.template_id);
    if (!is_signed_by(reader->public_key, message, signature)) {
      return refuse(422, "INVALID_VALUE", "signature", "is not this reader's, of this result");
    }
    const auto noted = note_capture(registry, *challenge, reader->id, capture);
    if (!noted) return base::fail(noted);
    return ok(challenge_json(change, *challenge, change.step.now()));
  };
}

}  // namespace

void add_biometric_routes(Router& router) {
  constexpr Permission own = Permission::use_account;
  router.command("POST", "/v1/account/biometric-challenges", own, create_challenge);
  router.query("GET", "/v1/account/biometric-challenges/{id}", own, get_own_challenge);
  Route& frames = router.consulted("POST", "/v1/account/biometric-challenges/{id}/frames", own,
                                   answer_with_frames);
  frames.raw_body = frames.carries_secrets = frames.slow = true;
  frames.max_body_bytes = Route::max_form_bytes;
  constexpr Permission agent = Permission::act_as_agent;
  router.query("GET", "/v1/biometric-challenges/{id}", agent, get_challenge_for_agent);
  router.download("/v1/biometric-challenges/{id}/selfie", agent, get_selfie_for_agent);
  router.command("POST", "/v1/biometric-challenges/{id}/result", agent, answer_with_capture);
}

}  // namespace admin_api::signup
