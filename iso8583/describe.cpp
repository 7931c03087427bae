#include "iso8583/describe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/pan.hpp"
#include "base/text.hpp"
#include "iso8583/emv_tags.hpp"
#include "iso8583/subfields.hpp"
#include "iso8583/tlv.hpp"

namespace iso8583 {
namespace {

/// Text fields of references and amounts, whose digits can pass for a card number by chance.
constexpr FieldSet coded_text_fields{22, 37, 42, 54, 95};

/// A value, and all that decides how it is shown.
struct Item {
  std::string path;
  std::string_view name;
  std::string_view value;
  FieldType type = FieldType::text;
  Secrecy secrecy = Secrecy::private_use;
  const Layout* layout = nullptr;
  int depth = 0;
  bool coded = false;
};

std::string plain_text(const Item& item) {
  return item.type == FieldType::binary ? base::to_hex(item.value) : std::string(item.value);
}

std::string masked_text(const Item& item) {
  if (item.secrecy == Secrecy::secret || item.secrecy == Secrecy::private_use) {
    return std::string(hidden_value);
  }
  std::string text = plain_text(item);
  if (item.secrecy == Secrecy::card_number) {
    text.erase(text.find_last_not_of(item.type == FieldType::binary ? 'F' : ' ') + 1);
    return base::mask_pan(text);
  }
  return item.type == FieldType::text && !item.coded ? base::mask_pans_in(text) : text;
}

Item item_of(const Item& parent, const Subfield& subfield) {
  const Layout& layout = *parent.layout;
  Item item{.path = parent.path + "." + layout.name_of(subfield.key),
            .value = subfield.value,
            .type = parent.type,
            .depth = parent.depth + 1};
  if (layout.kind == LayoutKind::ber_tlv) {
    const EmvTag known = emv_tag(subfield.key);
    item.name = known.name;
    item.secrecy = known.secrecy;
    if (is_template(subfield.key)) item.layout = &layout;
  }
  if (subfield.spec != nullptr) {
    if (!subfield.spec->name.empty()) item.name = subfield.spec->name;
    if (subfield.spec->layout) item.layout = subfield.spec->layout.get();
    item.type = subfield.spec->format.type;
    item.secrecy = subfield.spec->secrecy;
  }
  return item;
}

class RowWriter {
 public:
  explicit RowWriter(Masking masking) : revealed_(masking == Masking::revealed) {}

  void add(const Item& item, std::span<char> scratch) {
    // Even the tags of a secret could be its content, if the layout is wrong.
    const bool closed = item.secrecy == Secrecy::secret || item.secrecy == Secrecy::card_number;
    const bool too_deep = static_cast<std::size_t>(item.depth) > max_subfield_depth + max_tlv_depth;
    if (item.layout == nullptr || (closed && !revealed_)) {
      add_row(item, revealed_ ? plain_text(item) : masked_text(item));
      return;
    }
    const auto problem = too_deep ? FaultKind::too_deep : first_fault(item, scratch);
    const std::string note = problem ? fmt::format("unreadable: {}", name_of(*problem)) : "";
    if (revealed_) {
      add_row(item, plain_text(item) + (problem ? " [" + note + "]" : ""));
    } else {
      add_row(item, problem ? "[" + note + "]" : "[see subfields]");
    }
    // Bytes that do not fit their layout may have put a secret where a clear subfield should be.
    if (!problem || (revealed_ && !too_deep)) add_subfields(item, scratch);
  }

  [[nodiscard]] std::vector<DisplayRow> take() { return std::move(rows_); }

 private:
  static std::optional<FaultKind> first_fault(const Item& item, std::span<char> scratch) {
    for (SubfieldReader reader(*item.layout, item.value, scratch); !reader.done();) {
      if (const auto subfield = reader.next(); !subfield) return subfield.error().kind;
    }
    return std::nullopt;
  }

  void add_subfields(const Item& item, std::span<char> scratch) {
    for (SubfieldReader reader(*item.layout, item.value, scratch); !reader.done();) {
      if (const auto subfield = reader.next()) add(item_of(item, *subfield), subfield->spare);
    }
  }

  void add_row(const Item& item, std::string_view value) {
    rows_.push_back({base::printable(item.path), base::printable(item.name), base::printable(value),
                     item.depth});
  }

  bool revealed_;
  std::vector<DisplayRow> rows_;
};

}  // namespace

std::vector<DisplayRow> describe(const Dialect& dialect, const Message& message, Masking masking) {
  RowWriter writer(masking);
  Scratch scratch;
  if (!message.mti().empty()) {
    writer.add(
        {.path = "mti", .name = "Message type", .value = message.mti(), .secrecy = Secrecy::clear},
        scratch);
  }
  for (const int field : message.fields()) {
    Item item{.path = std::to_string(field),
              .value = message.get(field),
              .coded = coded_text_fields.contains(field)};
    if (const FieldSpec* spec = dialect.find(field)) {
      item.name = spec->name;
      item.type = spec->format.type;
      item.secrecy = spec->secrecy;
      item.layout = spec->layout.get();
    }
    writer.add(item, scratch);
  }
  return writer.take();
}

std::string format_table(const std::vector<DisplayRow>& rows) {
  std::size_t path_width = 0;
  std::size_t name_width = 0;
  for (const DisplayRow& row : rows) {
    path_width = std::max(path_width, row.path.size());
    name_width = std::max(name_width, row.name.size());
  }
  std::string table;
  for (const DisplayRow& row : rows) {
    fmt::format_to(std::back_inserter(table), "{:{}}  {:{}}  {}\n", row.path, path_width, row.name,
                   name_width, row.value);
  }
  return table;
}

}  // namespace iso8583
