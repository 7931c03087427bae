#include "clearing/files/ipm_layout.hpp"

#include "clearing/files/values.hpp"

namespace clearing::files {
namespace {

struct DataElement {
  std::size_t number;
  std::uint8_t prefix_digits;
  std::uint32_t length;
  char type;  ///< n, t or b, as in a dialect's file.
};

constexpr DataElement data_elements[] = {
    {2, 2, 19, 'n'},    {3, 0, 6, 'n'},     {4, 0, 12, 'n'},    {5, 0, 12, 'n'},
    {6, 0, 12, 'n'},    {9, 0, 8, 'n'},     {10, 0, 8, 'n'},    {12, 0, 12, 'n'},
    {14, 0, 4, 'n'},    {22, 0, 12, 't'},   {23, 0, 3, 'n'},    {24, 0, 3, 'n'},
    {25, 0, 4, 'n'},    {26, 0, 4, 'n'},    {30, 0, 24, 'n'},   {31, 2, 23, 't'},
    {32, 2, 11, 'n'},   {33, 2, 11, 'n'},   {37, 0, 12, 't'},   {38, 0, 6, 't'},
    {40, 0, 3, 'n'},    {41, 0, 8, 't'},    {42, 0, 15, 't'},   {43, 2, 99, 't'},
    {48, 3, 999, 't'},  {49, 0, 3, 'n'},    {50, 0, 3, 'n'},    {51, 0, 3, 'n'},
    {54, 3, 999, 't'},  {55, 3, 255, 'b'},  {62, 3, 999, 't'},  {63, 3, 16, 't'},
    {71, 0, 8, 'n'},    {72, 3, 999, 't'},  {73, 0, 6, 'n'},    {93, 2, 11, 'n'},
    {94, 2, 11, 'n'},   {95, 2, 10, 't'},   {100, 2, 11, 'n'},  {105, 3, 999, 't'},
    {111, 3, 12, 'n'},  {123, 3, 999, 't'}, {124, 3, 999, 't'}, {125, 3, 999, 't'},
    {127, 3, 999, 't'},
};

iso8583::Format format_of(const DataElement& element, iso8583::Encoding text, bool is_strict) {
  iso8583::Format format{.length = element.length,
                         .encoding = text,
                         .prefix_digits = element.prefix_digits,
                         .prefix_encoding = text};
  if (element.type == 'b') {
    format.type = iso8583::FieldType::binary;
    format.encoding = iso8583::Encoding::binary;
  }
  if (!is_strict) {
    if (element.prefix_digits != 0) format.length = element.prefix_digits == 2 ? 99 : 999;
    return format;
  }
  const bool is_number = element.type == 'n';
  if (is_number) format.type = iso8583::FieldType::numeric;
  if (element.prefix_digits == 0) {
    format.pad_side = is_number ? iso8583::Side::left : iso8583::Side::right;
    format.pad = is_number ? '0' : ' ';
  }
  return format;
}

/// One for each TextEncoding.
std::vector<iso8583::Dialect> make_dialects(bool is_strict) {
  std::vector<iso8583::Dialect> dialects;
  for (const TextEncoding encoding :
       {TextEncoding::detect, TextEncoding::ascii, TextEncoding::ebcdic, TextEncoding::cp037}) {
    iso8583::Dialect& dialect = dialects.emplace_back();
    const iso8583::Encoding text = wire_encoding(encoding);
    dialect.mti = {.length = 4, .type = iso8583::FieldType::numeric, .encoding = text};
    dialect.bitmap = {
        .length = 8, .type = iso8583::FieldType::binary, .encoding = iso8583::Encoding::binary};
    dialect.always_secondary_bitmap = true;
    for (const DataElement& element : data_elements) {
      dialect.fields[element.number].format = format_of(element, text, is_strict);
    }
  }
  return dialects;
}

}  // namespace

const iso8583::Dialect& ipm_reading_dialect(TextEncoding encoding) {
  static const auto dialects = make_dialects(false);
  return dialects.at(static_cast<std::size_t>(encoding));
}

const iso8583::Dialect& ipm_writing_dialect(TextEncoding encoding) {
  static const auto dialects = make_dialects(true);
  return dialects.at(static_cast<std::size_t>(encoding));
}

}  // namespace clearing::files
