#include "onboarding/media/sticker.hpp"

#include <cairo-pdf.h>
#include <cairo.h>
#include <fmt/core.h>
#include <qrencode.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>
#include <numbers>

#include "base/money.hpp"
#include "onboarding/media/letters.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

namespace onboarding {
namespace {

constexpr std::size_t max_drawn_characters = 200;

// The sticker is laid out in millimetres.
constexpr double sticker_width = 105;
constexpr double sticker_height = 148;
constexpr double sticker_text_width = 91;
constexpr double dots_per_mm = 300 / 25.4;
constexpr double points_per_mm = 72 / 25.4;

struct Ink {
  double red, green, blue;
};
constexpr Ink green_ink{0, 0.38, 0.33};
constexpr Ink yellow_ink{0.99, 0.82, 0.09};
constexpr Ink white_ink{1, 1, 1};
constexpr Ink black_ink{0, 0, 0};
constexpr Ink grey_ink{0.33, 0.36, 0.36};

using CairoSurface = std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)>;

class StickerPen {
 public:
  StickerPen(cairo_surface_t* surface, double units_per_mm)
      : owned_(cairo_create(surface), cairo_destroy), cairo_(owned_.get()) {
    cairo_scale(cairo_, units_per_mm, units_per_mm);
  }

  [[nodiscard]] cairo_status_t draw(const Sticker& sticker, const QRcode& code) {
    band(white_ink, 0, sticker_height + 1);
    band(green_ink, 0, 27);
    band(yellow_ink, 27, 1.6);
    band(green_ink, 127, sticker_height);
    write("Pague aqui", white_ink, CAIRO_FONT_WEIGHT_BOLD, 12, 16);
    write(sticker.amount != 0 ? base::format_money({sticker.amount, sticker.currency})
                              : "Leia o código com o seu telemóvel",
          white_ink, CAIRO_FONT_WEIGHT_NORMAL, 3.6, 23.3);
    frame(15.5, 33, 74);
    modules(code, 17, 34.5, 71);
    name(drawable(sticker.name));
    write(drawable(sticker.city), grey_ink, CAIRO_FONT_WEIGHT_NORMAL, 3.6, 124);
    write("Código do comerciante", white_ink, CAIRO_FONT_WEIGHT_NORMAL, 3.4, 133.3);
    write(sticker.biller_code, yellow_ink, CAIRO_FONT_WEIGHT_BOLD, 8.5, 142.5);
    return cairo_status(cairo_);
  }

 private:
  void use(Ink ink) { cairo_set_source_rgb(cairo_, ink.red, ink.green, ink.blue); }

  void use(cairo_font_weight_t weight, double size) {
#ifdef __SANITIZE_ADDRESS__
    // Fontconfig links the patterns that Cairo caches by offsets, which look like leaks.
    const __lsan::ScopedDisabler cached;
#endif
    cairo_select_font_face(cairo_, "DejaVu Sans", CAIRO_FONT_SLANT_NORMAL, weight);
    cairo_set_font_size(cairo_, size);
    cairo_get_scaled_font(cairo_);  // Looks it up now.
  }

  void band(Ink ink, double top, double height) {
    use(ink);
    cairo_rectangle(cairo_, 0, top, sticker_width + 1, height);
    cairo_fill(cairo_);
  }

  void frame(double left, double top, double side) {
    constexpr double radius = 4;
    constexpr double quarter = std::numbers::pi / 2;
    const double near = radius;
    const double far = side - radius;
    cairo_new_path(cairo_);
    cairo_arc(cairo_, left + far, top + far, radius, 0, quarter);
    cairo_arc(cairo_, left + near, top + far, radius, quarter, 2 * quarter);
    cairo_arc(cairo_, left + near, top + near, radius, 2 * quarter, 3 * quarter);
    cairo_arc(cairo_, left + far, top + near, radius, 3 * quarter, 4 * quarter);
    cairo_close_path(cairo_);
    use(green_ink);
    cairo_set_line_width(cairo_, 0.7);
    cairo_stroke(cairo_);
  }

  /// `side` includes the quiet zone. Modules are whole dots and one path, so no seam shows.
  void modules(const QRcode& code, double left, double top, double side) {
    constexpr int quiet_modules = 4;
    const auto whole_dots = [](double mm) { return std::floor(mm * dots_per_mm) / dots_per_mm; };
    const double step = whole_dots(side / (code.width + 2 * quiet_modules));
    const double margin = (side - step * code.width) / 2;
    for (int row = 0; row < code.width; ++row) {
      for (int column = 0; column < code.width; ++column) {
        if ((code.data[row * code.width + column] & 1U) == 0) continue;
        cairo_rectangle(cairo_, whole_dots(left + margin) + column * step,
                        whole_dots(top + margin) + row * step, step, step);
      }
    }
    use(black_ink);
    cairo_fill(cairo_);
  }

  /// Without what the font lacks, which would print as boxes, or Cairo refuses.
  std::string drawable(std::string_view text) {
    use(CAIRO_FONT_WEIGHT_BOLD, 1);
    const std::string spaced = single_spaced(text);
    std::vector<std::string_view> characters = characters_of(spaced);
    characters.resize(std::min(characters.size(), max_drawn_characters));
    std::string kept;
    for (const std::string_view character : characters) {
      if (has_glyph(character)) kept += character;
    }
    return single_spaced(kept);
  }

  bool has_glyph(std::string_view character) {
    // From U+F000 up are the replacement character and non-characters, which spoil Cairo's font.
    if (static_cast<unsigned char>(character.front()) >= 0xEF) return false;
    cairo_glyph_t* glyphs = nullptr;
    int count = 0;
    cairo_scaled_font_text_to_glyphs(cairo_get_scaled_font(cairo_), 0, 0, character.data(),
                                     static_cast<int>(character.size()), &glyphs, &count, nullptr,
                                     nullptr, nullptr);
    const bool found = count > 0 && glyphs->index != 0;
    cairo_glyph_free(glyphs);
    return found;
  }

  double width_of(const std::string& text) {
    cairo_text_extents_t extents{};
    cairo_text_extents(cairo_, text.c_str(), &extents);
    return extents.x_advance;
  }

  /// Centred, and smaller than `size` if it would not fit.
  void write(const std::string& text, Ink ink, cairo_font_weight_t weight, double size,
             double baseline) {
    use(ink);
    use(weight, size);
    const double width = width_of(text);
    if (width > sticker_text_width) use(weight, size * sticker_text_width / width);
    cairo_move_to(cairo_, (sticker_width - width_of(text)) / 2, baseline);
    cairo_show_text(cairo_, text.c_str());
    cairo_new_path(cairo_);
  }

  /// A long one is broken at the space nearest its middle.
  void name(const std::string& text) {
    constexpr auto bold = CAIRO_FONT_WEIGHT_BOLD;
    constexpr double two_line_size = 4.6;
    const std::size_t middle = text.size() / 2;
    const std::size_t before = text.rfind(' ', middle);
    const std::size_t after = text.find(' ', middle);
    const std::size_t gap =
        before != std::string::npos && middle - before < after - middle ? before : after;
    use(bold, two_line_size);
    if (width_of(text) <= sticker_text_width || gap == std::string::npos) {
      write(text, black_ink, bold, 6.5, 117);
      return;
    }
    const std::string first = text.substr(0, gap);
    const std::string second = text.substr(gap + 1);
    const double widest = std::max({width_of(first), width_of(second), sticker_text_width});
    write(first, black_ink, bold, two_line_size * sticker_text_width / widest, 113.3);
    write(second, black_ink, bold, two_line_size * sticker_text_width / widest, 118.8);
  }

  std::unique_ptr<cairo_t, decltype(&cairo_destroy)> owned_;
  cairo_t* cairo_;
};

cairo_status_t append_drawn_bytes(void* file, const unsigned char* bytes, unsigned size) {
  static_cast<std::string*>(file)->append(reinterpret_cast<const char*>(bytes), size);
  return CAIRO_STATUS_SUCCESS;
}

cairo_status_t draw_png(const Sticker& sticker, const QRcode& code, std::string& file) {
  const auto dots = [](double mm) { return static_cast<int>(std::lround(mm * dots_per_mm)); };
  const CairoSurface surface(
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, dots(sticker_width), dots(sticker_height)),
      cairo_surface_destroy);
  const cairo_status_t status = StickerPen(surface.get(), dots_per_mm).draw(sticker, code);
  if (status != CAIRO_STATUS_SUCCESS) return status;
  return cairo_surface_write_to_png_stream(surface.get(), append_drawn_bytes, &file);
}

cairo_status_t draw_pdf(const Sticker& sticker, const QRcode& code, std::string& file) {
  const CairoSurface surface(
      cairo_pdf_surface_create_for_stream(append_drawn_bytes, &file, sticker_width * points_per_mm,
                                          sticker_height * points_per_mm),
      cairo_surface_destroy);
  const cairo_status_t status = StickerPen(surface.get(), points_per_mm).draw(sticker, code);
  cairo_surface_finish(surface.get());
  return status != CAIRO_STATUS_SUCCESS ? status : cairo_surface_status(surface.get());
}

base::Result<std::string> draw_sticker(const Sticker& sticker, decltype(draw_png)& draw) {
  const auto payload = payload_of(sticker);
  if (!payload) return base::fail(payload);
  // The libraries keep tables and font caches for the whole process.
  static std::mutex libraries;
  const std::scoped_lock lock(libraries);
  // Level Q survives the loss of a quarter of the code, and a sticker lives outdoors.
  const std::unique_ptr<QRcode, decltype(&QRcode_free)> code(
      QRcode_encodeString8bit(payload->c_str(), 0, QR_ECLEVEL_Q), QRcode_free);
  std::string file;
  const cairo_status_t status = code ? draw(sticker, *code, file) : CAIRO_STATUS_NO_MEMORY;
  if (status == CAIRO_STATUS_SUCCESS) return file;
  return base::fail(base::ErrorCode::unavailable, "",
                    fmt::format("cannot draw the sticker: {}", cairo_status_to_string(status)));
}

}  // namespace

base::Result<std::string> sticker_png(const Sticker& sticker) {
  return draw_sticker(sticker, draw_png);
}

base::Result<std::string> sticker_pdf(const Sticker& sticker) {
  return draw_sticker(sticker, draw_pdf);
}

}  // namespace onboarding
