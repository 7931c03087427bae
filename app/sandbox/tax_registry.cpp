#include "app/sandbox/tax_registry.hpp"

namespace app::sandbox {

Action TaxRegistry::read(std::string_view route, const admin_api::Field& body) {
  if (route == "POST /taxpayers") {
    return [this, taxpayer = read_taxpayer(body)](const Respond& respond) {
      taxpayers_.put(taxpayer.nuit, taxpayer);
      respond(admin_api::ok({}));
    };
  }
  const auto call = Call::parse(route);
  if (!call || call->party != tax_party || call->operation != "checks") return nullptr;
  const std::string id = call->read_id(body);
  return desk_.once(*call, id, [this, claimed = read_taxpayer(body)] {
    return admin_api::ok({{"disputes", disputes(claimed)}});
  });
}

TaxRegistry::Taxpayer TaxRegistry::read_taxpayer(const admin_api::Field& body) {
  return {body.required("nuit").text(40), body.required("legal_name").text(max_name_bytes),
          body.optional("vat_number").text(100)};
}

admin_api::JsonArray TaxRegistry::disputes(const Taxpayer& claimed) const {
  admin_api::JsonArray found;
  const auto dispute = [&](const char* field, const char* reason) {
    found.push_back(admin_api::JsonObject{{"field", field}, {"reason", reason}});
  };
  const Taxpayer* on_file = taxpayers_.find(claimed.nuit);
  if (on_file == nullptr || desk_.behaviour_of(std::string(tax_party)).refuse) {
    dispute("nuit", "no taxpayer has this NUIT");
    return found;
  }
  if (!is_same_name(claimed.legal_name, on_file->legal_name)) {
    dispute("legal_name", "this NUIT is registered under another name");
  }
  if (!claimed.vat_number.empty() && claimed.vat_number != on_file->vat_number) {
    dispute("vat_number", "this VAT number is not registered under this NUIT");
  }
  return found;
}

}  // namespace app::sandbox
