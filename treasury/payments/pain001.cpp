#include "treasury/payments/pain001.hpp"

#include <pugixml.hpp>
#include <sstream>

#include "base/text.hpp"

namespace treasury {
namespace {

constexpr std::size_t max_party_characters = 140;
constexpr std::size_t max_remittance_characters = 140;

/// At most so many characters, each of which XML 1.0 allows.
std::string pain_text(std::string_view any, std::size_t max_characters) {
  std::string text = base::printable(any);
  for (const std::string_view barred : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
    for (auto at = text.find(barred); at != std::string::npos; at = text.find(barred, at)) {
      text.replace(at, barred.size(), "\xEF\xBF\xBD");
    }
  }
  for (std::size_t at = 0, characters = 0; at < text.size(); ++at) {
    const bool starts_one = (static_cast<unsigned char>(text[at]) & 0xC0U) != 0x80U;
    if (starts_one && ++characters > max_characters) text.resize(at);
  }
  return text;
}

/// Adds nested elements, and returns the innermost.
pugi::xml_node add_element(pugi::xml_node parent, std::initializer_list<const char*> path,
                           const std::string& text) {
  for (const char* name : path) parent = parent.append_child(name);
  parent.text() = text.c_str();
  return parent;
}

void add_totals(pugi::xml_node parent, const PaymentFile& file) {
  add_element(parent, {"NbOfTxs"}, std::to_string(file.payments.size()));
  add_element(parent, {"CtrlSum"}, base::format_major_units(file.total));
}

void add_group_header(pugi::xml_node header, const PaymentFile& file) {
  constexpr std::size_t to_the_second = 19;
  add_element(header, {"MsgId"}, message_id_of(file));
  add_element(header, {"CreDtTm"},
              base::format_instant(file.created).substr(0, to_the_second) + 'Z');
  add_totals(header, file);
  add_element(header, {"InitgPty", "Nm"}, pain_text(file.debtor.holder, max_party_characters));
}

void add_debtor_side(pugi::xml_node batch, const PaymentFile& file) {
  add_element(batch, {"PmtInfId"}, message_id_of(file));
  add_element(batch, {"PmtMtd"}, "TRF");
  // So that each payment has a line of its own on the statement.
  add_element(batch, {"BtchBookg"}, "false");
  add_totals(batch, file);
  add_element(batch, {"ReqdExctnDt"}, base::format_date(file.execution_date));
  add_element(batch, {"Dbtr", "Nm"}, pain_text(file.debtor.holder, max_party_characters));
  add_element(add_element(batch, {"DbtrAcct", "Id", "IBAN"}, file.debtor.iban).parent().parent(),
              {"Ccy"}, std::string(base::currency_code(file.total.currency)));
  if (file.debtor.bic.empty()) {
    add_element(batch, {"DbtrAgt", "FinInstnId", "Othr", "Id"}, "NOTPROVIDED");
  } else {
    add_element(batch, {"DbtrAgt", "FinInstnId", "BIC"}, file.debtor.bic);
  }
}

void add_credit_transfer(pugi::xml_node transfer, const BankPayment& payment,
                         const wallets::BankAccount& creditor) {
  const std::string reference = reference_of(payment.id);
  add_element(transfer, {"PmtId", "EndToEndId"}, reference);
  add_element(transfer, {"Amt", "InstdAmt"}, base::format_major_units(payment.amount))
      .append_attribute("Ccy") = std::string(base::currency_code(payment.amount.currency)).c_str();
  if (!creditor.bic.empty()) add_element(transfer, {"CdtrAgt", "FinInstnId", "BIC"}, creditor.bic);
  add_element(transfer, {"Cdtr", "Nm"}, pain_text(creditor.holder, max_party_characters));
  add_element(transfer, {"CdtrAcct", "Id", "IBAN"}, creditor.iban);
  // Also here, for a bank whose statements drop the end-to-end id.
  add_element(transfer, {"RmtInf", "Ustrd"},
              pain_text(base::trim(reference + ' ' + payment.order.description),
                        max_remittance_characters));
}

}  // namespace

std::string message_id_of(const PaymentFile& file) {
  return fmt::format("HF{}-{}", base::format_stamp(file.created), file.id.number);
}

base::Result<std::string> write_pain001(const tables::Reader& stored, const hsm::Keyring& keys,
                                        const PaymentFile& file) {
  pugi::xml_document document;
  pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  declaration.append_attribute("version") = "1.0";
  declaration.append_attribute("encoding") = "UTF-8";
  pugi::xml_node root = document.append_child("Document");
  root.append_attribute("xmlns") = "urn:iso:std:iso:20022:tech:xsd:pain.001.001.03";
  pugi::xml_node message = root.append_child("CstmrCdtTrfInitn");
  add_group_header(message.append_child("GrpHdr"), file);
  pugi::xml_node batch = message.append_child("PmtInf");
  add_debtor_side(batch, file);
  for (const PaymentId id : file.payments) {
    const auto payment = stored.at<BankPayment>(id);
    const auto creditor = creditor_of(keys, payment.order);
    if (!creditor) return base::fail(creditor);
    add_credit_transfer(batch.append_child("CdtTrfTxInf"), payment, *creditor);
  }
  std::ostringstream out;
  document.save(out, "  ", pugi::format_indent, pugi::encoding_utf8);
  return std::move(out).str();
}

}  // namespace treasury
