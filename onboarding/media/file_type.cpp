#include "onboarding/media/file_type.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace onboarding {
namespace {

constexpr std::string_view png_signature = "\x89PNG\r\n\x1A\n";
constexpr std::string_view jpeg_signature = "\xFF\xD8\xFF";
constexpr std::string_view pdf_signature = "%PDF-";
/// How far in a PDF's header may begin, as PDF readers allow.
constexpr std::size_t max_bytes_before_pdf = 1024;

struct ForeignFormat {
  std::size_t offset;
  std::string_view signature;
  std::string_view name;
};

constexpr auto foreign_formats = std::to_array<ForeignFormat>({
    {4, "ftyphei", "a HEIC picture"},
    {4, "ftyphev", "a HEIC picture"},
    {4, "ftypmif1", "a HEIC picture"},
    {4, "ftypmsf1", "a HEIC picture"},
    {4, "ftypavi", "an AVIF picture"},
    {4, "ftyp", "a video"},
    {8, "WEBP", "a WebP picture"},
    {0, "GIF8", "a GIF picture"},
    {0, {"II*\0", 4}, "a TIFF picture"},
    {0, {"MM\0*", 4}, "a TIFF picture"},
    {0, "BM", "a BMP picture"},
    {0, "<svg", "an SVG drawing"},
    {0, "PK\x03\x04", "a ZIP archive or an Office document"},
    {0, "\xD0\xCF\x11\xE0", "an Office document"},
    {0, "MZ", "a program"},
    {0, "\177ELF", "a program"},
});

tl::unexpected<base::Error> bad_file(std::string why) {
  return base::fail(base::ErrorCode::invalid_format, "file", std::move(why));
}

tl::unexpected<base::Error> cut_file(std::string_view format) {
  return bad_file(fmt::format("the {} is cut short; send it again", format));
}

tl::unexpected<base::Error> damaged_file(std::string_view format) {
  return bad_file(fmt::format("the {} is damaged", format));
}

std::uint64_t big_endian_number(std::string_view bytes) {
  std::uint64_t number = 0;
  for (const char byte : bytes) number = number << 8U | static_cast<unsigned char>(byte);
  return number;
}

base::Result<> check_pixels(std::uint64_t width, std::uint64_t height) {
  if (width == 0 || height == 0) return bad_file("the picture has no pixels");
  if (width * height <= max_picture_pixels) return {};
  return base::fail(
      base::ErrorCode::limit_exceeded, "file",
      fmt::format("a picture may have {} megapixels", max_picture_pixels / 1'000'000));
}

/// Each chunk is a length, a type, the data and a CRC.
base::Result<> check_png(std::string_view rest) {
  constexpr std::size_t frame_bytes = 12;
  constexpr std::size_t header_bytes = 13;
  rest.remove_prefix(png_signature.size());
  bool has_pixels = false;
  for (bool first = true; rest.size() >= frame_bytes; first = false) {
    const std::uint64_t length = big_endian_number(rest.substr(0, 4));
    const std::string_view type = rest.substr(4, 4);
    if (first != (type == "IHDR") || (first && length != header_bytes)) return damaged_file("PNG");
    if (length > rest.size() - frame_bytes) break;
    if (first) {
      auto fits =
          check_pixels(big_endian_number(rest.substr(8, 4)), big_endian_number(rest.substr(12, 4)));
      if (!fits) return fits;
    }
    if (type == "IDAT" && length > 0) has_pixels = true;
    if (type == "IEND") return has_pixels ? base::Result<>() : damaged_file("PNG");
    rest.remove_prefix(frame_bytes + length);
  }
  return cut_file("PNG");
}

/// The markers of ITU-T T.81, table B.1.
namespace jpeg_marker {
constexpr unsigned end_of_image = 0xD9;
constexpr unsigned start_of_scan = 0xDA;
constexpr unsigned number_of_lines = 0xDC;

constexpr bool starts_frame(unsigned marker) {
  return marker >= 0xC0 && marker <= 0xCF && marker != 0xC4 && marker != 0xC8 && marker != 0xCC;
}

/// Stuffing, fill and restarts, which occur among coded data and have no length.
constexpr bool stands_alone(unsigned marker) {
  return marker <= 0x01 || marker == 0xFF || (marker >= 0xD0 && marker <= 0xD7);
}
}  // namespace jpeg_marker

/// Segments are skipped by their length, or a thumbnail's end would pass for the picture's.
base::Result<> check_jpeg(std::string_view bytes) {
  std::uint64_t width = 0;
  std::uint64_t height = 0;
  bool has_scan = false;
  for (std::size_t at = bytes.find('\xFF', 2); at < bytes.size() - 1; at = bytes.find('\xFF', at)) {
    const unsigned marker = static_cast<unsigned char>(bytes[++at]);
    if (jpeg_marker::stands_alone(marker)) continue;
    if (marker == jpeg_marker::end_of_image) {
      return has_scan ? check_pixels(width, height) : damaged_file("JPEG");
    }
    const std::string_view rest = bytes.substr(++at);
    const std::uint64_t length = big_endian_number(rest.substr(0, 2));
    if (rest.size() < 2 || length > rest.size()) break;
    if (length < 2) return damaged_file("JPEG");
    const std::string_view body = rest.substr(2, length - 2);
    if (jpeg_marker::starts_frame(marker)) {
      if (body.size() < 6) return damaged_file("JPEG");
      // The largest counts, so that a small second frame cannot hide a huge first one.
      height = std::max(height, big_endian_number(body.substr(1, 2)));
      width = std::max(width, big_endian_number(body.substr(3, 2)));
    } else if (marker == jpeg_marker::number_of_lines) {
      // A scanner may learn the height only at the end of the page.
      height = std::max(height, big_endian_number(body.substr(0, 2)));
    } else if (marker == jpeg_marker::start_of_scan) {
      if (width == 0) return damaged_file("JPEG");
      has_scan = true;
    }
    at += length;
  }
  return cut_file("JPEG");
}

/// Readers rebuild a wrong or missing cross-reference table, so none is asked for.
base::Result<> check_pdf(std::string_view bytes) {
  const std::size_t end = bytes.rfind("%%EOF");
  // A linearized or updated file has an earlier end mark too, but objects follow that one.
  if (end == std::string_view::npos || bytes.find(" obj", end) != std::string_view::npos) {
    return cut_file("PDF");
  }
  if (bytes.find("obj") > end) return damaged_file("PDF");
  return {};
}

}  // namespace

std::string_view media_type_of(FileType type) {
  switch (type) {
    case FileType::png: return "image/png";
    case FileType::jpeg: return "image/jpeg";
    case FileType::pdf: return "application/pdf";
    case FileType::none: break;
  }
  return "application/octet-stream";
}

std::string_view extension_of(FileType type) {
  switch (type) {
    case FileType::png: return "png";
    case FileType::jpeg: return "jpg";
    case FileType::pdf: return "pdf";
    case FileType::none: break;
  }
  return "bin";
}

base::Result<FileType> identify_file(std::string_view bytes) {
  if (bytes.empty()) return bad_file("is empty");
  if (bytes.starts_with(png_signature)) return check_png(bytes).map([] { return FileType::png; });
  if (bytes.starts_with(jpeg_signature)) {
    return check_jpeg(bytes).map([] { return FileType::jpeg; });
  }
  // Before the PDF, whose header may also be found inside an archive.
  for (const auto& [offset, signature, name] : foreign_formats) {
    if (bytes.size() > offset && bytes.substr(offset).starts_with(signature)) {
      return bad_file(fmt::format("is {}; send a PNG, JPEG or PDF", name));
    }
  }
  const std::size_t header =
      bytes.substr(0, max_bytes_before_pdf + pdf_signature.size()).find(pdf_signature);
  if (header == std::string_view::npos) return bad_file("is not a PNG, JPEG or PDF");
  return check_pdf(bytes.substr(header)).map([] { return FileType::pdf; });
}

}  // namespace onboarding
