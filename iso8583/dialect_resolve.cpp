#include <fmt/core.h>

#include "base/text.hpp"
#include "iso8583/dialect_draft.hpp"
#include "iso8583/emv_tags.hpp"
#include "iso8583/wire.hpp"

namespace iso8583 {
namespace draft {
namespace {

/// These hold in a file that stands alone too, so that forgetting a key reveals nothing.
Secrecy standard_secrecy(Edition edition, int field) {
  if (FieldSet{2, 34, 102, 103}.contains(field)) return Secrecy::card_number;
  if (FieldSet{14, 35, 36, 45, 52, 53, 96}.contains(field)) return Secrecy::secret;
  const auto within = [field](int first, int last) { return field >= first && field <= last; };
  const bool private_use =
      edition == Edition::iso1987
          ? within(46, 48) || within(55, 63) || within(105, 127)
          : within(47, 48) || within(59, 63) || within(111, 127) || field == 55 || field == 72;
  return private_use ? Secrecy::private_use : Secrecy::clear;
}

Format plain_format(Shape shape) {
  Format format{.length = shape.length, .type = shape.type, .prefix_digits = shape.prefix_digits};
  if (shape.type == FieldType::binary) {
    format.encoding = Encoding::hex;
    format.pad = '\0';
  } else if (shape.type == FieldType::text) {
    format.pad_side = Side::right;
  } else if (shape.type != FieldType::track) {
    format.pad_side = Side::left;
    format.pad = '0';
  }
  if (shape.prefix_digits != 0 || shape.type == FieldType::track) {
    format.nibble_side = Side::right;
    format.nibble = 0xF;
  }
  return format;
}

void apply(const WireOptions& options, Format& format) {
  format.encoding = options.encoding.value_or(format.encoding);
  format.prefix_encoding = options.prefix_encoding.value_or(format.prefix_encoding);
  format.prefix_counts_bytes = options.prefix_counts_bytes.value_or(format.prefix_counts_bytes);
  format.pad_side = options.pad_side.value_or(format.pad_side);
  format.pad = options.pad.value_or(format.pad);
  format.nibble_side = options.nibble_side.value_or(format.nibble_side);
  format.nibble = options.nibble.value_or(format.nibble);
  format.separator = options.separator.value_or(format.separator);
}

std::optional<std::string> conflict_in(const Format& format) {
  const bool for_bytes = format.encoding == Encoding::binary || is_hex(format.encoding);
  if (for_bytes != (format.type == FieldType::binary)) {
    return "type b, and no other, takes the encodings binary, hex and ebcdic-hex";
  }
  if (format.encoding == Encoding::bcd) {
    if (format.type == FieldType::text) return "text cannot be in BCD; use type n";
    if (format.pad_side != Side::none && !base::is_digit(format.pad)) {
      return "BCD can be padded only with a digit";
    }
    if (format.type == FieldType::track && format.nibble == 0xD) {
      return "the nibble D is a track's separator";
    }
  }
  if (format.type == FieldType::signed_amount &&
      (format.prefix_digits != 0 || format.length < 2 || format.pad != '0' ||
       format.pad_side == Side::right)) {
    return "type x has a fixed length of 2 or more, and is padded with zeros on the left";
  }
  const std::size_t needed = wire::prefix_count(format, format.length);
  const std::size_t most = wire::max_length(format.prefix_encoding, format.prefix_digits);
  if (format.prefix_digits != 0 && needed > most) {
    return fmt::format("its prefix counts up to {}, and its length needs {}", most, needed);
  }
  return std::nullopt;
}

std::optional<std::string> conflict_in_layout(const Field& field, FieldType type) {
  if (field.layout != LayoutKind::tlv && (field.skip || field.tag_size || field.length_size)) {
    return "skip, tag_size and length_size need layout = \"tlv\"";
  }
  if (field.layout != LayoutKind::bitmap && (field.bitmap_bytes || field.bitmap_encoding)) {
    return "bitmap_bytes and bitmap_encoding need layout = \"bitmap\"";
  }
  if (!field.layout && !field.subfields.empty()) return "subfields need a layout";
  if (field.layout == LayoutKind::ber_tlv && type != FieldType::binary) {
    return "layout \"ber-tlv\" needs type b; layout = \"none\" drops it";
  }
  if (field.layout == LayoutKind::tlv && type == FieldType::binary) {
    return "layout \"tlv\" is for text, not for type b";
  }
  const bool numbered = field.layout == LayoutKind::positions || field.layout == LayoutKind::bitmap;
  if (numbered && field.subfields.empty()) return "its layout needs subfields";
  return std::nullopt;
}

/// A field of a draft, and what it takes from its surroundings.
struct Site {
  const Field& field;
  std::string path;
  Secrecy secrecy = Secrecy::clear;
  /// False inside text, which has been converted to ASCII by the time it is divided.
  bool on_wire = true;
  /// Set for a tag, whose length comes from the layout.
  std::optional<FieldType> tag_type;

  [[nodiscard]] tl::unexpected<base::Error> fail(std::string_view cause) const {
    return base::fail(base::ErrorCode::invalid_value, field.place,
                      fmt::format("field {}: {}", base::printable(path), cause));
  }
};

base::Result<Format> resolve_format(const File& file, const Site& site) {
  const Field& field = site.field;
  if (site.tag_type) {
    if (field.shape || field.wire != WireOptions()) {
      return site.fail("a tag takes no format, encoding or padding");
    }
    return Format{.type = *site.tag_type};
  }
  if (!field.shape) return site.fail("it needs a format, such as \"n6\" or \"LLL t999\"");
  Format format = plain_format(*field.shape);
  if (site.on_wire) {
    format.prefix_encoding = file.prefix_encoding;
    if (const auto found = file.defaults.find(format.type); found != file.defaults.end()) {
      apply(found->second, format);
    }
    if (format.type == FieldType::numeric && format.prefix_digits != 0) {
      apply(file.variable_numeric_defaults, format);
    }
  }
  apply(field.wire, format);
  if (format.prefix_digits != 0) {
    if (field.wire.pad || field.wire.pad_side) {
      return site.fail("only a fixed field is padded; for BCD, see nibble and nibble_side");
    }
    format.pad_side = Side::none;
  }
  if (const auto conflict = conflict_in(format)) return site.fail(*conflict);
  return format;
}

base::Result<FieldSpec> resolve_field(const File& file, const Site& site);

base::Result<> add_subfield(const File& file, const Site& parent, FieldType parent_type,
                            const Field& field, Layout& layout) {
  Site site{.field = field,
            .path = parent.path + "." + field.key,
            .on_wire = parent_type == FieldType::binary};
  const auto key = layout.key_of(field.key);
  if (!key) return site.fail("the layout cannot have a subfield of that number or tag");
  if (layout.kind == LayoutKind::tlv) site.tag_type = FieldType::text;
  if (layout.kind == LayoutKind::ber_tlv) {
    site.tag_type = FieldType::binary;
    if (const Secrecy known = emv_tag(*key).secrecy; known != Secrecy::private_use) {
      site.secrecy = known;
    }
  }
  auto spec = resolve_field(file, site);
  if (!spec) return base::fail(spec);
  if (!layout.subfields.emplace(*key, std::move(*spec)).second) return site.fail("it is repeated");
  return {};
}

base::Result<Layout> resolve_layout(const File& file, const Site& site, LayoutKind kind,
                                    FieldType type) {
  const Field& field = site.field;
  Layout layout{.kind = kind};
  layout.skip = field.skip.value_or(layout.skip);
  layout.tag_size = field.tag_size.value_or(layout.tag_size);
  layout.length_size = field.length_size.value_or(layout.length_size);
  layout.bitmap = {.length = static_cast<std::uint32_t>(field.bitmap_bytes.value_or(8)),
                   .type = FieldType::binary,
                   .encoding = field.bitmap_encoding.value_or(
                       type == FieldType::binary ? Encoding::binary : Encoding::hex)};
  for (const Field& subfield : field.subfields) {
    const auto added = add_subfield(file, site, type, subfield, layout);
    if (!added) return base::fail(added);
  }
  if (kind == LayoutKind::positions && layout.subfields.rbegin()->first != field.subfields.size()) {
    return site.fail("positions are numbered from 1, with no gaps");
  }
  return layout;
}

base::Result<FieldSpec> resolve_field(const File& file, const Site& site) {
  const Field& field = site.field;
  const auto format = resolve_format(file, site);
  if (!format) return base::fail(format);
  if (const auto conflict = conflict_in_layout(field, format->type)) return site.fail(*conflict);
  const Secrecy usual = format->type == FieldType::track ? Secrecy::secret : site.secrecy;
  FieldSpec spec{.format = *format, .secrecy = field.secrecy.value_or(usual), .name = field.name};
  if (field.layout) {
    auto layout = resolve_layout(file, site, *field.layout, format->type);
    if (!layout) return base::fail(layout);
    spec.layout = std::make_shared<const Layout>(std::move(*layout));
  }
  return spec;
}

}  // namespace

base::Result<Dialect> resolve(const File& file, std::string_view file_name) {
  if (file.fields.empty()) {
    return base::fail(base::ErrorCode::required, fmt::format("{}:1", file_name),
                      "a dialect needs `extends` or [fields]");
  }
  Dialect dialect{
      .name = std::string(file_name),
      .edition = file.edition,
      .mti = {.length = 4, .type = FieldType::numeric, .encoding = file.mti_encoding},
      .bitmap = {.length = 8, .type = FieldType::binary, .encoding = file.bitmap_encoding},
      .always_secondary_bitmap = file.always_secondary_bitmap};
  for (const Field& field : file.fields) {
    Site site{.field = field, .path = field.key};
    const std::uint64_t number = base::parse_digits(field.key).value_or(0);
    if (number < first_field || number > last_field || number == 65) {
      return site.fail("fields are numbered from 2 to 128, and 65 would announce a third bitmap");
    }
    if (dialect.find(static_cast<int>(number)) != nullptr) return site.fail("it is repeated");
    site.secrecy = standard_secrecy(file.edition, static_cast<int>(number));
    auto spec = resolve_field(file, site);
    if (!spec) return base::fail(spec);
    dialect.fields.at(number) = std::move(*spec);
  }
  return dialect;
}

}  // namespace draft

base::Result<Dialect> parse_dialect(std::string_view toml, std::string_view name) {
  const auto file = draft::read(toml, name);
  if (!file) return base::fail(file);
  return draft::resolve(*file, name);
}

}  // namespace iso8583
