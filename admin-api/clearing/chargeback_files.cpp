#include "admin-api/clearing/dispute_json.hpp"
#include "admin-api/page.hpp"
#include "base/text.hpp"
#include "clearing/disputes/outgoing.hpp"

namespace admin_api {
namespace {

namespace disputes = clearing::disputes;

JsonObject chargeback_file_json(const Context& context, const disputes::OutgoingFile& file) {
  JsonArray chargebacks;
  JsonArray reversals;
  for (const disputes::OutgoingFile::Line& line : file.lines) {
    (line.reverses == base::Date{} ? chargebacks : reversals).push_back(context.show(line.dispute));
  }
  const disputes::Envelope& envelope = file.envelope;
  return {{"id", context.show(file.id)},
          {"file_id", file_id_of(file).text()},
          {"member_id", fmt::format("{:06}", envelope.member)},
          {"sequence", envelope.sequence},
          {"encoding", name_of(envelope.encoding)},
          {"framing", name_of(envelope.framing)},
          {"test", envelope.is_test},
          {"chargebacks", std::move(chargebacks)},
          {"reversals", std::move(reversals)},
          {"created_at", Context::show(file.created)}};
}

disputes::Envelope read_envelope(const Field& body) {
  using clearing::Framing;
  using clearing::TextEncoding;
  const Field member = body.optional("member_id");
  const std::uint64_t number = base::parse_digits(member.text(11)).value_or(0);
  if (member && number == 0) member.refuse("must be 1 to 11 digits", "INVALID_FORMAT");
  return {
      .member = number,
      .sequence =
          static_cast<std::uint32_t>(body.optional("sequence").integer(1, disputes::max_sequence)),
      .encoding = body.optional("encoding")
                      .one_of({TextEncoding::ascii, TextEncoding::ebcdic, TextEncoding::cp037})
                      .value_or(TextEncoding::detect),
      .framing = body.optional("framing")
                     .one_of({Framing::vbs, Framing::blocked, Framing::rdw, Framing::rdw_blocked})
                     .value_or(Framing::detect),
      .is_test = body.optional("test").boolean()};
}

Preparation make_chargeback_file(Call& call) {
  return [slug = call.body.optional("tenant_id").slug(),
          envelope = read_envelope(call.body)](const View& view) -> base::Result<Command, Refusal> {
    const auto tenant = view.tenant(slug);
    if (!tenant) return base::fail(tenant);
    return Command([envelope, backlog = disputes::find_backlog(view.stored, *tenant)](
                       Change& change) -> Outcome {
      clearing::Tables& all = change.services.clearing;
      const auto id = disputes::make_file(all, backlog, envelope, change.step);
      if (!id) return base::fail(id);
      JsonObject reply = chargeback_file_json(change, change.step.at(all.cases->files, *id));
      reply["has_more"] = backlog.has_more;
      return created(std::move(reply));
    });
  };
}

Query list_chargeback_files(Call& call) {
  return [paging = Paging(call)](const View& view) {
    Page page(paging);
    const auto from = paging.first<disputes::OutgoingId>();
    view.stored.each<disputes::OutgoingFile>(
        from, tables::Order::descending, [&](const auto& file) {
          return page.offer(file.id.number, [&] { return Json(chargeback_file_json(view, file)); });
        });
    return page.finish();
  };
}

Query get_chargeback_file(Call& call) {
  return [id = call.path_id<disputes::OutgoingId>()](const View& view) -> Outcome {
    const auto file = view.stored.find<disputes::OutgoingFile>(id);
    if (!file) return not_found("chargeback file");
    return ok(chargeback_file_json(view, *file));
  };
}

Stream download_chargeback_file(Call& call) {
  return [id = call.path_id<disputes::OutgoingId>()](Lines& lines) -> base::Result<void, Refusal> {
    std::optional<disputes::OutgoingFile> file;
    base::Result<std::string> bytes;
    const auto read = lines.with_view([&](const View& view) {
      file = view.stored.find<disputes::OutgoingFile>(id);
      if (file) bytes = write_file(view.stored, lines.services.keys, *file);
    });
    if (!read) return base::fail(read);
    if (!file) return not_found("chargeback file");
    if (!bytes) return base::fail(bytes);
    lines.begin_file("application/octet-stream", file_id_of(*file).text() + ".ipm");
    lines.send_text(*bytes);
    return {};
  };
}

}  // namespace

void add_chargeback_file_routes(Router& router) {
  // As for the network's files, which hold card numbers too. A download is a POST, to be audited.
  constexpr Permission files = Permission::manage_funds;
  router.prepared("POST", "/v1/chargeback-files", files, make_chargeback_file).needs_key = true;
  router.query("GET", "/v1/chargeback-files", files, list_chargeback_files);
  router.query("GET", "/v1/chargeback-files/{id}", files, get_chargeback_file);
  router.stream("POST", "/v1/chargeback-files/{id}/download", files, download_chargeback_file);
}

}  // namespace admin_api
