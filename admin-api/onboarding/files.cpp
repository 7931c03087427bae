#include "onboarding/files.hpp"

#include "admin-api/onboarding/common.hpp"
#include "base/text.hpp"

namespace admin_api::signup {
namespace {

Answer<File> read_upload(const Desk& desk, const std::vector<FormPart>& parts,
                         std::string_view& content) {
  File file{.customer = desk.caller.customer};
  std::vector<Fault> faults;
  std::map<std::string_view, std::string_view> given;
  for (const FormPart& part : parts) {
    if (part.name != "kind" && part.name != "file" && part.name != "customer_id") {
      faults.push_back(
          {base::mask_pans_in(part.name), "this route has no such field", "UNKNOWN_FIELD"});
    } else if (!given.emplace(part.name, part.content).second) {
      faults.push_back({part.name, "is given twice", "DUPLICATE_FIELD"});
    }
  }
  for (const char* name : {"kind", "file", "customer_id"}) {
    if (given.contains(name) || (file.customer && name == std::string_view("customer_id")))
      continue;
    faults.push_back({name, "is required", "REQUIRED"});
  }
  std::vector<std::string_view> names;
  for (const FileKind kind : file_kinds) {
    if (!given.contains("kind")) break;
    if (names.emplace_back(name_of(kind)) == base::trim(given["kind"])) file.kind = kind;
  }
  if (!names.empty() && file.kind == FileKind::none) {
    faults.push_back(
        {"kind", fmt::format("must be one of: {}", fmt::join(names, ", ")), "INVALID_VALUE"});
  }
  if (!faults.empty()) return tl::unexpected(Refusal(422, std::move(faults)));
  if (given.contains("customer_id")) {
    file.customer = desk.services.ids.parse<wallets::CustomerId>(base::trim(given["customer_id"]))
                        .value_or(wallets::CustomerId{});
  }
  content = given["file"];
  return file;
}

Consultation upload_file(Call& call) {
  return [&request = call.request](const Desk& desk) -> Answer<Command> {
    std::string_view content;
    const auto file =
        read_form(request)
            .and_then([&](const auto& parts) { return read_upload(desk, parts, content); })
            .and_then([&](const File& asked) { return store_file(desk, asked, content); });
    if (!file) return base::fail(file);
    return Command([stored = *file](Change& change) -> Outcome {
      const auto added = add_file(registry_of(change), stored);
      if (!added) return base::fail(added);
      return created(file_json(change, *added));
    });
  };
}

Query get_file(Call& call) {
  return [id = call.path_id<FileId>()](const View& view) -> Outcome {
    const auto file = view.find<File>(id);
    if (!file) return not_found("file");
    return ok(file_json(view, *file));
  };
}

Answer<File> find_file(const Desk& desk, FileId id) {
  return desk.read([&](const View& view) -> Answer<File> {
    const auto file = view.find<File>(id);
    if (!file) return not_found("file");
    return *file;
  });
}

Download get_file_content(Call& call) {
  return [id = call.path_id<FileId>()](const Desk& desk) { return download_file(desk, id); };
}

}  // namespace

Answer<std::vector<FormPart>> read_form(const Request& request) {
  auto parts = parse_multipart(request.headers.find("Content-Type").value_or(""), request.body);
  if (!parts) return tl::unexpected(Refusal(400, {to_fault(parts.error())}));
  return *std::move(parts);
}

Answer<File> store_file(const Desk& desk, File file, std::string_view content) {
  if (content.size() > File::max_bytes) {
    return refuse(413, "LIMIT_EXCEEDED", "file",
                  fmt::format("is larger than {} MiB", File::max_bytes >> 20U));
  }
  const auto type = identify_file(content);
  if (!type) return base::fail(type);
  file.type = *type;
  file.bytes = content.size();
  if (!desk.services.store.has_room_for_files()) {
    return refuse(503, "UNAVAILABLE", "", "the disk is too full for files");
  }
  auto admitted = desk.change([&](Change& change) -> Answer<File> {
    const Registry registry = registry_of(change);
    if (change.find(registry.tables.wallets.customers, file.customer) == nullptr) {
      return not_found("customer", "customer_id");
    }
    return admit_file(registry, file);
  });
  if (!admitted) return admitted;
  const auto name = desk.services.office.persons.put_file(admitted->person, content);
  if (!name && name.error().code == base::ErrorCode::conflict) return base::fail(name);
  if (!name) {
    base::log::error("a file was not stored: {}", name.error().text());
    return refuse(503, "UNAVAILABLE", "", "the file could not be stored; try again");
  }
  admitted->name = *name;
  return admitted;
}

Answer<std::string> load_file(const Desk& desk, FileId id) {
  return find_file(desk, id).and_then([&](const File& file) -> Answer<std::string> {
    return desk.services.office.persons.file(file.person, file.name);
  });
}

Answer<Response> download_file(const Desk& desk, FileId id) {
  const auto file = find_file(desk, id);
  if (!file) return base::fail(file);
  auto content = desk.services.office.persons.file(file->person, file->name);
  if (!content) return base::fail(content);
  return attachment(media_type_of(file->type),
                    fmt::format("{}.{}", name_of(file->kind), extension_of(file->type)),
                    *std::move(content));
}

JsonObject file_json(const Context& context, const File& file) {
  return {{"id", context.show(file.id)},
          {"tenant_id", context.show(file.tenant)},
          {"customer_id", context.show(file.customer)},
          {"kind", name_of(file.kind)},
          {"media_type", media_type_of(file.type)},
          {"bytes", file.bytes},
          {"created_at", Context::show(file.created)}};
}

void add_file_routes(Router& router) {
  Route& upload = router.consulted("POST", "/v1/files", Permission::upload_files, upload_file);
  // A retry has another boundary, so it is known by its content and not by a key.
  upload.raw_body = upload.carries_secrets = true;
  upload.max_body_bytes = Route::max_form_bytes;
  router.query("GET", "/v1/files/{id}", Permission::read_documents, get_file);
  router.download("/v1/files/{id}/content", Permission::read_documents, get_file_content);
}

}  // namespace admin_api::signup
