#include "clearing/files/ipm_record.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "iso8583/codec.hpp"

namespace clearing::files {
namespace {

constexpr std::size_t pds_head_bytes = 7;
constexpr std::size_t mti_and_bitmap_bytes = 20;

RawRecord::Content content_of(int field) {
  if (field == 2) return RawRecord::Content::card_number;
  // In a container, a card number would run into the digits around it and go unseen.
  const bool is_secret =
      field == 14 || field == chip_field || std::ranges::count(pds_containers, field) != 0;
  return is_secret ? RawRecord::Content::secret : RawRecord::Content::text;
}

}  // namespace

base::Result<void, IpmFlaw> IpmRecord::decode(std::string_view bytes) {
  pds_.clear();
  if (const auto decoded = iso8583::decode(dialect_, bytes, message_); !decoded) {
    const iso8583::Fault& fault = decoded.error();
    const bool is_undefined = fault.kind == iso8583::FaultKind::undefined_field;
    return tl::unexpected(
        IpmFlaw{fault.offset, "field " + fault.field_name(),
                std::string(is_undefined ? "IPM has no such field" : fault.cause())});
  }
  return split_pds();
}

base::Result<void, IpmFlaw> IpmRecord::split_pds() {
  containers_.clear();
  for (const int container : pds_containers) containers_ += field(container);
  for (std::string_view rest = containers_; !rest.empty();) {
    const auto head = base::parse_digits(rest.substr(0, pds_head_bytes));
    if (!head || rest.size() < pds_head_bytes + *head % 1000) {
      return tl::unexpected(flaw_in_containers(
          containers_.size() - rest.size(),
          head ? "a PDS runs past the end of the field" : "a PDS's tag and length must be digits"));
    }
    pds_.push_back({static_cast<int>(*head / 1000), rest.substr(pds_head_bytes, *head % 1000)});
    rest.remove_prefix(pds_head_bytes + *head % 1000);
  }
  return {};
}

std::string_view IpmRecord::pds(int tag) const {
  const auto found = std::ranges::find(pds_, tag, &Pds::tag);
  return found != pds_.end() ? found->value : std::string_view();
}

IpmFlaw IpmRecord::flaw_in_field(int number, std::string cause) const {
  std::size_t offset = mti_and_bitmap_bytes;
  for (const int before : message_.fields()) {
    if (before < number)
      offset += dialect_.find(before)->format.prefix_digits + field(before).size();
  }
  return {offset, fmt::format("field {}", number), std::move(cause)};
}

IpmFlaw IpmRecord::flaw_in_containers(std::size_t at, std::string cause) const {
  for (const int container : pds_containers) {
    if (at < field(container).size()) {
      IpmFlaw flaw = flaw_in_field(container, std::move(cause));
      flaw.offset += dialect_.find(container)->format.prefix_digits + at;
      return flaw;
    }
    at -= field(container).size();
  }
  return flaw_in_field(pds_containers[0], std::move(cause));
}

IpmFlaw IpmRecord::flaw_in_pds(int tag, std::string cause) const {
  std::size_t at = 0;
  for (const Pds& entry : pds_) {
    if (entry.tag == tag) break;
    at += pds_head_bytes + entry.value.size();
  }
  IpmFlaw flaw = flaw_in_containers(at, std::move(cause));
  flaw.field += fmt::format(", PDS {:04}", tag);
  return flaw;
}

std::string_view IpmRecord::canonical() {
  canonical_ = mti();
  for (const int number : message_.fields()) {
    const std::string_view value = field(number);
    canonical_ += static_cast<char>(number);
    canonical_ += static_cast<char>(value.size() >> 8U);
    canonical_ += static_cast<char>(value.size());
    canonical_ += value;
  }
  return canonical_;
}

RawRecord IpmRecord::raw() const {
  RawRecord raw{.format = Format::ipm, .type = std::string(mti())};
  for (const int number : message_.fields()) {
    const std::string_view value = field(number);
    raw.fields.push_back({std::to_string(number),
                          number == chip_field ? base::to_hex(value) : base::latin1_to_utf8(value),
                          content_of(number)});
  }
  for (const Pds& entry : pds_) {
    // PDS 0001 has the number of a card or of its token.
    raw.subfields.push_back(
        {fmt::format("{:04}", entry.tag), base::latin1_to_utf8(entry.value),
         entry.tag == 1 ? RawRecord::Content::secret : RawRecord::Content::text});
  }
  return raw;
}

}  // namespace clearing::files
