#include "clearing/disputes/outgoing.hpp"

#include "clearing/disputes/case_change.hpp"
#include "clearing/disputes/cases.hpp"
#include "clearing/disputes/deadlines.hpp"

namespace clearing::disputes {
namespace {

base::Result<Envelope> next_envelope(Envelope asked, const Envelope& last) {
  if (asked.member == 0) asked.member = last.member;
  if (asked.member == 0) {
    return base::fail(base::ErrorCode::required, "member_id", "is required for the first file");
  }
  if (asked.sequence == 0) asked.sequence = last.sequence % max_sequence + 1;
  if (asked.encoding == TextEncoding::detect) asked.encoding = last.encoding;
  if (asked.framing == Framing::detect) asked.framing = last.framing;
  return asked;
}

base::Result<> add_line(clearing::Tables& all, Dispute dispute, OutgoingFile& file,
                        tables::Step& step) {
  if (!dispute.owes_reversal) {
    file.lines.push_back({dispute.id, dispute.claim(), dispute.reference, dispute.has_documents});
    return mark_sent(all, dispute.id, file.id, "", step);
  }
  const OutgoingFile& earlier = step.at(all.cases->files, dispute.file);
  const auto sent = std::ranges::find(earlier.lines, dispute.id, &OutgoingFile::Line::dispute);
  base::invariant(sent != earlier.lines.end(), "a case's file has its chargeback");
  file.lines.emplace_back(*sent).reverses = day_of(earlier.created);
  dispute.owes_reversal = false;
  return store_case(all, std::move(dispute),
                    {.type = EventType::reversal_sent, .amount = sent->amount, .file = file.id},
                    step);
}

std::string_view processing_code_of(issuing::Operation operation) {
  switch (operation) {
    case issuing::Operation::cash: return "010000";
    case issuing::Operation::cashback: return "090000";
    case issuing::Operation::quasi_cash: return "180000";
    default: return "000000";
  }
}

std::string digits_of(base::Currency currency) {
  return fmt::format("{:03}", static_cast<unsigned>(currency));
}

/// Each amount is the same part of the presentment's.
void set_amounts(IpmMessage& message, const Facts& facts, base::Money sold, std::int64_t amount) {
  std::map<base::Currency, int> exponents;
  for (const auto& [field, whole] :
       {std::pair{4, sold}, {5, facts.settlement}, {6, facts.billing}}) {
    const auto part =
        base::scale(amount, whole.minor_units, facts.billing.minor_units, base::Rounding::half_up);
    message.fields[field] = fmt::format("{:012}", part.value_or(0));
    message.fields[field + 45] = digits_of(whole.currency);
    if (is_known(whole.currency)) exponents[whole.currency] = exponent(whole.currency);
  }
  for (const auto& [currency, places] : exponents) {
    message.pds[148] += fmt::format("{}{}", digits_of(currency), places);
  }
  message.fields[24] = amount == facts.billing.minor_units ? "450" : "453";
  message.fields[30] = fmt::format("{:012}{:012}", sold.minor_units, facts.settlement.minor_units);
  message.pds[149] = digits_of(sold.currency) + digits_of(facts.settlement.currency);
}

/// Field 43 is `name\street\city\`, a postcode, a state and a country. A sale keeps only one text,
/// which ends with its country, so the rest of that stands for the name.
std::string name_and_place_of(const issuing::Message& sale) {
  std::string_view name = sale.merchant_name.view();
  std::string_view country;
  if (name.size() > 4 && name[name.size() - 4] == ' ' &&
      base::parse_country(name.substr(name.size() - 3)) == sale.merchant_country) {
    country = name.substr(name.size() - 3);
    name.remove_suffix(4);
  }
  return fmt::format(R"({}\\\{:>16})", name, country);
}

/// The fields that a chargeback repeats, as far as the presentment had them.
void set_sale(IpmMessage& message, const Facts& facts, const issuing::Message& sale) {
  const std::initializer_list<std::pair<int, std::string_view>> texts{
      {3, processing_code_of(facts.operation)},
      {22, facts.point_of_service.view()},
      {31, facts.arn.view()},
      {32, facts.acquirer.view()},
      {37, sale.reference.view()},
      {38, sale.approval_code.view()},
      {41, sale.terminal.view()},
      {42, sale.merchant_id.view()},
      {93, facts.originator.view()}};
  for (const auto& [field, text] : texts) {
    if (!text.empty()) message.fields[field] = text;
  }
  if (facts.purchased != std::chrono::sys_seconds{}) {
    message.fields[12] = base::format_stamp(facts.purchased);
  }
  message.fields[43] = name_and_place_of(sale);
  message.fields[26] = fmt::format("{:04}", sale.merchant_category);
  if (!sale.trace_id.empty()) message.fields[63] = fmt::format(" {:15.15}", sale.trace_id.view());
  if (!facts.designator.empty())
    message.pds[158] = fmt::format("{:10}{}", "", facts.designator.view());
}

base::Result<IpmMessage> chargeback_of(const tables::Reader& stored, const hsm::Keyring& keys,
                                       const OutgoingFile& file, const OutgoingFile::Line& line) {
  const auto dispute = stored.at<Dispute>(line.dispute);
  const auto record = stored.at<Record>(dispute.record);
  const issuing::Message sale = stored.at<issuing::CardEvent>(record.cleared.event).message;
  auto card = secrets_of(keys, stored.at<issuing::CardProfile>(dispute.card));
  if (!card) return base::fail(card);
  IpmMessage message{"1442"};
  set_amounts(message, record.facts, sale.amount, line.amount);
  set_sale(message, record.facts, sale);
  message.fields[2] = std::move(card->pan);
  message.fields[25] = dispute.reason.view();
  message.fields[33] = message.fields[94] = fmt::format("{:06}", file.envelope.member);
  message.fields[95] = line.reference.view();
  message.pds[165] = "M";  // The network settles it.
  message.pds[262] = line.has_documents ? "1" : "0";
  if (line.reverses != base::Date{}) {
    message.pds[25] = "R" + base::format_stamp(line.reverses).substr(0, 6);
  }
  return message;
}

}  // namespace

Backlog find_backlog(const tables::Reader& stored, base::TenantId tenant) {
  Backlog backlog;
  tables::each_member<Listed>(stored, List::waiting_for_file, {}, tables::Order::ascending,
                              [&](DisputeId id) {
                                if (tenant && stored.at<Dispute>(id).tenant != tenant) return true;
                                backlog.has_more = backlog.cases.size() == max_chargebacks_per_file;
                                if (!backlog.has_more) backlog.cases.push_back(id);
                                return !backlog.has_more;
                              });
  stored.each<OutgoingFile>(std::nullopt, tables::Order::descending, [&](const OutgoingFile& file) {
    backlog.last_file = file.id;
    return false;
  });
  return backlog;
}

base::Result<OutgoingId> make_file(clearing::Tables& all, const Backlog& backlog,
                                   const Envelope& asked, tables::Step& step) {
  Tables& tables = *all.cases;
  if (tables.files.last_kept_number() != backlog.last_file.number) {
    return conflict("", "another file has just been made; try again");
  }
  const auto envelope = next_envelope(
      asked, backlog.last_file
                 ? step.at(tables.files, backlog.last_file).envelope
                 : Envelope{.encoding = TextEncoding::ascii, .framing = Framing::vbs});
  if (!envelope) return base::fail(envelope);
  OutgoingFile file{step.next_id(tables.files), step.now(), *envelope};
  for (Dispute& dispute : load_cases(tables, backlog.cases, step)) {
    if (!dispute.waits_for_file()) continue;
    if (auto added = add_line(all, std::move(dispute), file, step); !added)
      return base::fail(added);
  }
  if (file.lines.empty()) return conflict("", "no chargeback waits for a file");
  step.put(tables.files, file);
  return file.id;
}

IpmFileId file_id_of(const OutgoingFile& file) {
  return {.date = day_of(file.created),
          .processor = file.envelope.member,
          .sequence = file.envelope.sequence};
}

bool is_outgoing_file(const tables::Reader& stored, std::string_view id) {
  bool is_found = false;
  if (!id.starts_with("002")) return false;
  stored.each<OutgoingFile>(std::nullopt, tables::Order::descending, [&](const OutgoingFile& file) {
    is_found = file_id_of(file).text() == id;
    return !is_found;
  });
  return is_found;
}

base::Result<std::string> write_file(const tables::Reader& stored, const hsm::Keyring& keys,
                                     const OutgoingFile& file) {
  IpmWriter writer(file.envelope.encoding, file.envelope.framing);
  if (auto begun = writer.begin(file_id_of(file), file.envelope.is_test); !begun) {
    return base::fail(begun);
  }
  for (const OutgoingFile::Line& line : file.lines) {
    const auto added = chargeback_of(stored, keys, file, line).and_then([&](const auto& message) {
      return writer.add(message);
    });
    if (!added) return base::fail(added);
  }
  writer.end();
  return writer.finish();
}

}  // namespace clearing::disputes
