#include "hsm/calculator_lines.hpp"

#include <boost/json/parse.hpp>
#include <map>

#include "base/text.hpp"
#include "hsm/calculator.hpp"

namespace hsm::calculator {
namespace {

/// Ends the work on a line.
struct Refused {
  base::Error error;
};

[[noreturn]] void refuse(std::string_view name, std::string_view why) {
  throw Refused{{base::ErrorCode::invalid_value, std::string(name), std::string(why)}};
}

template <class T>
T sure(base::Result<T> result) {
  if (!result) throw Refused{result.error()};
  return *std::move(result);
}

std::string hex(const Value& bytes) { return base::to_hex(sure(bytes)); }
std::string hex(const base::Result<ClearKey>& key) { return base::to_hex(sure(key).bytes); }

class Line {
 public:
  explicit Line(const boost::json::object& members) : members_(members) {}

  bool has(std::string_view name) const { return members_.contains(name); }

  std::string text(std::string_view name) const {
    if (!has(name)) refuse(name, "it is missing");
    if (!members_.at(name).is_string()) refuse(name, "it must be a string");
    return std::string(members_.at(name).get_string());
  }

  /// Hex of this many bytes, unless that is zero.
  std::string bytes(std::string_view name, std::size_t size = 0) const {
    std::string digits = text(name);
    std::erase(digits, ' ');
    const auto value = base::from_hex(digits);
    if (!value) refuse(name, "it must be pairs of hex digits");
    if (size != 0 && value->size() != size) {
      refuse(name, "it must be " + std::to_string(2 * size) + " hex digits");
    }
    return *value;
  }

  /// A number, or its digits in a string.
  unsigned number(std::string_view name, unsigned most) const {
    const bool bare = has(name) && members_.at(name).is_number();
    const auto* whole = bare ? members_.at(name).if_int64() : nullptr;
    const auto value = base::parse_digits(whole != nullptr ? std::to_string(*whole)
                                          : bare           ? ""
                                                           : text(name));
    if (!value || *value > most) refuse(name, "it must be from 0 to " + std::to_string(most));
    return static_cast<unsigned>(*value);
  }

  char letter(std::string_view name) const {
    const std::string value = base::to_upper(text(name));
    if (value.size() != 1) refuse(name, "it must be one character");
    return value[0];
  }

  ClearKey key(std::string_view name, Algorithm algorithm = Algorithm::tdes) const {
    ClearKey found{bytes(name), algorithm};
    if (const auto usable = check_value(found); !usable) refuse(name, usable.error().message);
    return found;
  }
  ClearKey pin_key(std::string_view name, PinFormat format) const {
    return key(name, format == PinFormat::iso4 ? Algorithm::aes : Algorithm::tdes);
  }

  PinFormat format(std::string_view name) const {
    using enum PinFormat;
    for (const PinFormat known : {iso0, iso1, iso3, iso4}) {
      if (name_of(known) == text(name)) return known;
    }
    refuse(name, "it must be iso0, iso1, iso3 or iso4");
  }

  Line inner(std::string_view name) const {
    if (!has(name) || !members_.at(name).is_object()) refuse(name, "it must be an object");
    return Line(members_.at(name).get_object());
  }

  /// Its members as EMV tags.
  ChipData as_chip_data() const {
    ChipData data;
    for (const auto& member : members_) {
      const auto name = base::from_hex(member.key());
      if (!name || name->size() > 4) refuse("tags", "a tag is up to eight hex digits");
      std::uint32_t tag = 0;
      for (const char byte : *name) tag = tag << 8U | static_cast<std::uint8_t>(byte);
      data.take(tag, bytes(member.key()));
    }
    return data;
  }

 private:
  const boost::json::object& members_;
};

std::string pan_for(const Line& in, PinFormat format) {
  const bool unused = format == PinFormat::iso1 && !in.has("pan");
  return unused ? std::string(base::Pan::min_digits, '0') : in.text("pan");
}

std::string pin_in_block(const Line& in, PinFormat format) {
  return sure(pin_of(in.pin_key("key", format), format, in.bytes("block"), pan_for(in, format)));
}

std::string block_of_pin(const Line& in, std::string_view key, PinFormat format,
                         std::string_view pin) {
  return hex(pin_block(in.pin_key(key, format), format, pin, pan_for(in, format)));
}

std::string pvv_for(const Line& in, std::string_view pin) {
  return sure(pvv(in.key("pvk"), in.number("pvki", 15), in.text("pan"), pin));
}

std::string offset_for(const Line& in, std::string_view pin) {
  const auto pad = base::from_hex(std::string{'0', in.letter("pad")});
  if (!pad) refuse("pad", "it must be a hex digit");
  const std::string table = in.text("dec_table");
  if (table.size() != 16) refuse("dec_table", "it must be 16 digits");
  const Ibm3624 method{
      std::string_view(table), static_cast<std::uint8_t>(in.number("pan_start", 19)),
      static_cast<std::uint8_t>(in.number("pan_len", 16)), static_cast<std::uint8_t>(pad->front())};
  return sure(offset(in.key("pvk"), method, in.text("pan"), pin));
}

std::string change_pin(const Line& in) {
  const PinFormat format = in.format("format");
  const bool by_pvv = in.has("pvv");
  const auto reference = by_pvv ? pvv_for : offset_for;
  if (reference(in, pin_in_block(in, format)) != in.text(by_pvv ? "pvv" : "offset")) {
    refuse("block", "the old PIN is wrong");
  }
  return reference(
      in, sure(pin_of(in.pin_key("key", format), format, in.bytes("new_block"), in.text("pan"))));
}

Chip chip_of(const Line& in, CryptogramScheme scheme) {
  return {in.key("imk"), scheme, in.text("pan"), in.number("psn", 99)};
}

std::string status_update(const Line& in) {
  return in.bytes("csu", 4) + (in.has("prop_data") ? in.bytes("prop_data") : "");
}

using Ops = std::map<std::string, std::function<std::string(const Line&)>, std::less<>>;

void add_pin_ops(Ops& ops) {
  using enum PinFormat;
  for (const PinFormat format : {iso0, iso1, iso3, iso4}) {
    ops["pin_" + std::string(name_of(format))] = [=](const Line& in) {
      return pin_in_block(in, format);
    };
  }
  ops["pin_block"] = [](const Line& in) {
    return block_of_pin(in, "key", in.format("format"), in.text("pin"));
  };
  ops["pin_translate"] = [](const Line& in) {
    const std::string pin = pin_in_block(in, in.format("format"));
    return block_of_pin(in, "to_key", in.format("to_format"), pin);
  };
  ops["pin_change"] = change_pin;
  ops["pvv"] = [](const Line& in) { return pvv_for(in, in.text("pin")); };
  ops["ibm3624_offset"] = [](const Line& in) { return offset_for(in, in.text("pin")); };
}

void add_cvv_and_mac_ops(Ops& ops) {
  for (const auto& [op, usual] : {std::pair("cvv", ""), {"cvv2", "000"}, {"icvv", "999"}}) {
    ops[op] = [code = std::string(usual)](const Line& in) {
      const bool given = code.empty() || in.has("service_code");
      return sure(cvv(in.key("cvk"), in.text("pan"), in.text("expiry"),
                      given ? in.text("service_code") : code));
    };
  }
  ops["retail_mac"] = [](const Line& in) {
    const unsigned padding = in.number("padding", 99);
    if (padding != 1 && padding != 2) refuse("padding", "it must be 1 or 2");
    const auto algorithm = padding == 1 ? MacAlgorithm::retail : MacAlgorithm::retail_padded;
    return hex(mac(in.key("key"), algorithm, in.bytes("data")));
  };
}

void add_ops_of(Ops& ops, Algorithm algorithm) {
  const bool is_aes = algorithm == Algorithm::aes;
  const std::string name(name_of(algorithm));
  ops["kcv_" + name] = [=](const Line& in) { return hex(check_value(in.key("key", algorithm))); };
  ops[name + "_cmac"] = [=](const Line& in) {
    return hex(mac(in.key("key", algorithm), MacAlgorithm::cmac, in.bytes("data")));
  };
  ops[is_aes ? "dukpt_aes_ik" : "dukpt_tdes_ipek"] = [=](const Line& in) {
    return hex(dukpt_initial_key(in.key("bdk", algorithm),
                                 is_aes ? in.bytes("ikid", 8) : in.bytes("ksn", 10)));
  };
  const auto pin_key = [=](const Line& in) {
    const unsigned bits = is_aes ? in.number("key_bits", 256) : 128;
    if (bits == 0 || bits % 64 != 0) refuse("key_bits", "it must be 128, 192 or 256");
    return dukpt_pin_key(in.key("bdk", algorithm), in.bytes("ksn"), bits / 8);
  };
  ops["dukpt_" + name + "_pin_key"] = [=](const Line& in) { return hex(pin_key(in)); };
  ops["dukpt_" + name + "_pin"] = [=](const Line& in) {
    return sure(pin_of(sure(pin_key(in)), is_aes ? PinFormat::iso4 : PinFormat::iso0,
                       in.bytes("block"), in.text("pan")));
  };
}

void add_key_block_ops(Ops& ops, const std::string& version, Algorithm algorithm) {
  ops["tr31_unwrap_" + version] = [=](const Line& in) {
    return hex(tr31_unwrap(in.key("kbpk", algorithm), in.text("block")));
  };
  ops["tr31_wrap_" + version] = [=](const Line& in) {
    const char kind = in.letter("algorithm");
    if (kind != 'T' && kind != 'A') refuse("algorithm", "it must be T or A");
    return sure(tr31_wrap(in.key("kbpk", algorithm),
                          in.key("key", kind == 'A' ? Algorithm::aes : Algorithm::tdes),
                          base::to_upper(in.text("usage")), in.letter("mode"),
                          in.has("exportability") ? in.letter("exportability") : 'E'));
  };
}

void add_emv_key_ops(Ops& ops) {
  for (const bool option_b : {false, true}) {
    ops[option_b ? "icc_mk_b" : "icc_mk_a"] = [=](const Line& in) {
      return hex(card_key(in.key("imk"), option_b, in.text("pan"), in.number("psn", 99)));
    };
  }
  ops["session_key_common"] = [](const Line& in) {
    return hex(session_key(in.key("icc_mk"), in.bytes("atc")));
  };
  ops["session_key_mastercard"] = [](const Line& in) {
    return hex(session_key(in.key("icc_mk"), in.bytes("atc"), in.bytes("un", 4)));
  };
  ops["arpc_method1"] = [](const Line& in) {
    return hex(arpc_under(in.key("key"), in.bytes("arqc"), in.bytes("arc", 2)));
  };
  ops["arpc_method2"] = [](const Line& in) {
    return hex(arpc_under(in.key("key"), in.bytes("arqc"), status_update(in)));
  };
}

void add_scheme_ops(Ops& ops, CryptogramScheme scheme) {
  const std::string name(name_of(scheme));
  ops["arqc_" + name] = [=](const Line& in) {
    return hex(arqc(chip_of(in, scheme), in.inner("tags").as_chip_data()));
  };
  ops["arpc_" + name] = [=](const Line& in) {
    ChipData data;
    data.take(0x9F36, in.bytes("atc", 2));
    data.take(0x9F26, in.bytes("arqc", 8));
    const bool updates = scheme == CryptogramScheme::visa_cvn18;
    return hex(arpc(chip_of(in, scheme), data, updates ? status_update(in) : in.bytes("arc", 2)));
  };
}

Ops all_ops() {
  using enum CryptogramScheme;
  Ops ops;
  add_pin_ops(ops);
  add_cvv_and_mac_ops(ops);
  add_ops_of(ops, Algorithm::tdes);
  add_ops_of(ops, Algorithm::aes);
  add_key_block_ops(ops, "b", Algorithm::tdes);
  add_key_block_ops(ops, "d", Algorithm::aes);
  add_emv_key_ops(ops);
  for (const auto scheme : {visa_cvn10, visa_cvn18, mc_cvn10, mc_cvn14})
    add_scheme_ops(ops, scheme);
  return ops;
}

}  // namespace

base::Result<std::string> calculate(std::string_view line) {
  static const Ops ops = all_ops();
  boost::json::error_code error;
  const boost::json::value parsed = boost::json::parse(line, error);
  try {
    if (!parsed.is_object()) refuse("", "the line is not a JSON object");
    const Line in(parsed.get_object());
    const auto op = ops.find(in.text("op"));
    if (op == ops.end()) refuse("op", "there is no such op");
    return op->second(in);
  } catch (const Refused& refused) {
    return tl::unexpected(refused.error);
  }
}

}  // namespace hsm::calculator
