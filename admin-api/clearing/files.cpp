#include "admin-api/clearing/file_json.hpp"
#include "admin-api/clearing/record_json.hpp"
#include "admin-api/clearing/routes.hpp"
#include "admin-api/page.hpp"
#include "admin-api/upload.hpp"
#include "clearing/ingest/load.hpp"
#include "clearing/tables.hpp"
#include "store/store.hpp"

namespace admin_api {
namespace clearing_files {
namespace {

namespace ingest = clearing::ingest;
using clearing::FileId;
using clearing::Record;
using ingest::File;

ingest::LoadOptions load_options(const Call& call) {
  ingest::LoadOptions options{.allow_test = call.query.optional("allow_test").boolean(),
                              .dry_run = call.query.optional("dry_run").boolean()};
  for (const char* name : {"format", "encoding", "framing", "counting", "file_id", "date"}) {
    const Field field = call.query.optional(name);
    if (!field) continue;
    const auto set = options.reading.set(name, field.text(64));
    if (!set) field.refuse(set.error().message);
  }
  if (const Field field = call.query.optional("mapping")) {
    // Read apart, because a Field's text has no line breaks.
    options.reading.mapping = call.request.query.find("mapping").value_or("");
    const auto checked = clearing::check_mapping(options.reading.mapping, "mapping");
    if (!checked) field.refuse(checked.error().text());
  }
  return options;
}

/// Says nothing until the file has passed, so that a refusal has its own status.
bool send_progress(Lines& lines, const Upload& upload, const ingest::Progress& progress) {
  if (!lines.services.is_serving() || !lines.is_open() || upload.is_broken()) return false;
  if (progress.phase < ingest::Phase::posting) return true;
  const JsonObject line{{"phase", progress.phase == ingest::Phase::paused ? "paused" : "posting"},
                        {"done", progress.done},
                        {"total", progress.total}};
  return lines.send({{"progress", line}});
}

std::string_view outcome_of(ingest::Novelty novelty, bool dry_run) {
  if (novelty == ingest::Novelty::known) return "already_loaded";
  if (dry_run) return "checked";
  return novelty == ingest::Novelty::resumed ? "resumed" : "posted";
}

base::Result<void, Refusal> send_loaded(Lines& lines, const ingest::Loaded& loaded, bool dry_run) {
  std::vector<JsonObject> all;
  const auto read = lines.with_view([&](const View& view) {
    for (const auto& [file, novelty] : loaded.files) {
      JsonObject json = file_json(view, file, loaded.gaps);
      json["outcome"] = outcome_of(novelty, dry_run);
      if (dry_run && novelty != ingest::Novelty::known) json["status"] = "checked";
      all.push_back({{"file", std::move(json)}});
      if (file.id && lines.target.empty()) lines.target = view.services.ids.format(file.id);
    }
    for (const ingest::Gap& gap : loaded.gaps) all.push_back({{"gap", gap_json(view, gap)}});
  });
  if (!read) return base::fail(read);
  for (const JsonObject& line : all) lines.send(line);
  return {};
}

Stream upload_file(Call& call) {
  return [options = load_options(call),
          upload = call.request.upload](Lines& lines) -> base::Result<void, Refusal> {
    const Services& services = lines.services;
    if (services.jobs == nullptr) return not_found("job runner", "");
    const auto loaded = ingest::load(
        {services.store, services.keys, *services.jobs, services.clearing}, options,
        [&] { return upload->take(); },
        [&](const ingest::Progress& progress) { return send_progress(lines, *upload, progress); });
    if (!loaded) return base::fail(loaded);
    return send_loaded(lines, *loaded, options.dry_run);
  };
}

Query list_files(Call& call) {
  return [paging = Paging(call)](const View& view) {
    const auto gaps = ingest::open_gaps(view.stored);
    return Listing<File>(view, paging,
                         [&](const File& file) { return file_json(view, file, gaps); })
        .all();
  };
}

Query get_file(Call& call) {
  return [id = call.path_id<FileId>()](const View& view) -> Outcome {
    const auto file = view.find<File>(id);
    if (!file) return not_found("clearing file");
    return ok(file_json(view, *file, ingest::open_gaps(view.stored)));
  };
}

Query list_gaps(Call& /*call*/) {
  return [](const View& view) {
    JsonArray gaps;
    for (const auto& gap : ingest::open_gaps(view.stored)) gaps.push_back(gap_json(view, gap));
    return ok({{"data", std::move(gaps)}});
  };
}

Preparation accept_gap(Call& call) {
  return [id = call.path_id<FileId>(), reason = call.body.required("reason").label(200)](
             const View& view) -> base::Result<Command, Refusal> {
    if (!view.find<File>(id)) return not_found("clearing file");
    const auto gaps = ingest::open_gaps(view.stored);
    const auto gap = std::ranges::find(gaps, id, &ingest::Gap::before);
    if (gap == gaps.end()) return refuse(409, "CONFLICT", "id", "no file is missing before it");
    return Command([gap = *gap, reason](Change& change) {
      auto& files = change.services.clearing.ingest.files;
      File file = files.at(gap.before);
      file.is_gap_accepted = true;
      change.step.put(files, file);
      change.reason = reason;
      return ok(gap_json(change, gap));
    });
  };
}

/// Reads the filters that both lists of records have.
class RecordList {
 public:
  explicit RecordList(const Call& call)
      : paging_(Paging::by_tenant(call)),
        card_(call.query.optional("card_id").id<issuing::CardId>()),
        kind_(call.query.optional("kind").one_of(
            {clearing::Kind::presentment, clearing::Kind::chargeback,
             clearing::Kind::second_presentment, clearing::Kind::fee, clearing::Kind::position,
             clearing::Kind::other})) {}

  [[nodiscard]] Outcome all(const View& view) const { return listing(view, {}).all(); }

  /// As they were posted, and so without those that an operator has made since.
  [[nodiscard]] Outcome of(const View& view, const File& file) const {
    return listing(view, file.id).of([&](Listing<Record>::Offer offer) {
      if (!file.last_record) return;
      const auto from = paging_.from != 0 ? clearing::RecordId{paging_.from} : file.last_record;
      view.stored.each<Record>(from, tables::Order::descending, [&](const Record& record) {
        return record.id >= file.first_record && offer(record.id.number, record);
      });
    });
  }

 private:
  [[nodiscard]] Listing<Record> listing(const View& view, FileId file) const {
    return {view, paging_, [this, &view, file](const Record& record) {
              const bool fits = (!file || (record.file == file && !record.replaces)) &&
                                (!card_ || record.cleared.card == card_) &&
                                (!kind_ || record.facts.kind == kind_);
              return fits ? Json(record_json(view, record)) : Json();
            }};
  }

  Paging paging_;
  issuing::CardId card_;
  std::optional<clearing::Kind> kind_;
};

Query list_file_records(Call& call) {
  return [id = call.path_id<FileId>(), list = RecordList(call)](const View& view) -> Outcome {
    const auto file = view.find<File>(id);
    if (!file) return not_found("clearing file");
    return list.of(view, *file);
  };
}

Query list_records(Call& call) {
  return [list = RecordList(call)](const View& view) { return list.all(view); };
}

Query get_record(Call& call) {
  return [id = call.path_id<clearing::RecordId>()](const View& view) -> Outcome {
    const auto record = view.find<Record>(id);
    if (!record) return not_found("clearing record");
    return ok(record_json(view, *record));
  };
}

}  // namespace
}  // namespace clearing_files

void add_clearing_file_routes(Router& router) {
  using namespace clearing_files;
  Route& upload =
      router.stream("POST", "/v1/clearing-files", Permission::manage_funds, upload_file);
  upload.raw_body = upload.streams_body = true;
  upload.max_body_bytes = clearing::ingest::max_file_bytes;
  router.query("GET", "/v1/clearing-files", Permission::read_links, list_files);
  router.query("GET", "/v1/clearing-files/{id}", Permission::read_links, get_file);
  router.query("GET", "/v1/clearing-files/{id}/records", Permission::read_links, list_file_records);
  router.prepared("POST", "/v1/clearing-files/{id}/accept-gap", Permission::manage_funds,
                  accept_gap);
  router.query("GET", "/v1/clearing-gaps", Permission::read_links, list_gaps);
  router.query("GET", "/v1/clearing-records", Permission::read_books, list_records);
  router.query("GET", "/v1/clearing-records/{id}", Permission::read_books, get_record);
}

}  // namespace admin_api
