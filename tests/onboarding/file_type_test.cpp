#include "onboarding/media/file_type.hpp"

#include <gmock/gmock.h>

#include "tests/onboarding/programs.hpp"

namespace onboarding {
namespace {

using namespace std::string_literals;

constexpr std::string_view bare_pdf =
    "%PDF-1.0\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
    "2 0 obj<</Type/Pages/Kids[]/Count 0>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF";

std::string one_pixel(const std::string& options) {
  return pillow_file("Image.new('RGB', (1, 1))", options);
}

std::string refusal_of(std::string_view bytes) {
  const auto type = identify_file(bytes);
  return type ? "taken" : type.error().text();
}

void expect_only_whole(std::string_view file, FileType type) {
  EXPECT_EQ(identify_file(file).value_or(FileType::none), type) << refusal_of(file);
  for (std::size_t size = 0; size < file.size(); ++size) {
    ASSERT_THAT(refusal_of(file.substr(0, size)), testing::StartsWith("file: ")) << size;
  }
}

TEST(FileType, TakesWholeFilesAndNoPartOfOne) {
  expect_only_whole(one_pixel("'PNG'"), FileType::png);
  expect_only_whole(one_pixel("'JPEG'"), FileType::jpeg);
  expect_only_whole(pillow_file("Image.effect_noise((64, 64), 90)", "'JPEG', progressive=True"),
                    FileType::jpeg);
  expect_only_whole(bare_pdf, FileType::pdf);
  EXPECT_EQ(identify_file(one_pixel("'PDF'")).value(), FileType::pdf);
}

TEST(FileType, TakesWhatPhonesAndScannersAdd) {
  const std::string jpeg = one_pixel("'JPEG'");
  EXPECT_EQ(refusal_of(jpeg + "\0\0\0\030ftypmp42 a motion photo's video"s), "taken");
  EXPECT_EQ(refusal_of(jpeg.substr(0, 2) + "\xFF\xFF" + jpeg.substr(2)), "taken");
  EXPECT_EQ(refusal_of(one_pixel("'PNG'") + "trailer"), "taken");
  EXPECT_EQ(refusal_of("\xEF\xBB\xBF\r\n"s.append(bare_pdf) + std::string(4096, '\0')), "taken");
  EXPECT_EQ(refusal_of(std::string(1024, ' ').append(bare_pdf)), "taken");
  EXPECT_EQ(refusal_of(std::string(1025, ' ').append(bare_pdf)), "file: is not a PNG, JPEG or PDF");
}

TEST(FileType, AnEarlierEndMarkDoesNotHideACut) {
  const std::string jpeg = one_pixel("'JPEG'");
  const std::size_t length = jpeg.size() + 2;
  const std::string thumbnail =
      "\xFF\xE1"s + static_cast<char>(length >> 8U) + static_cast<char>(length) + jpeg;
  expect_only_whole(jpeg.substr(0, 2) + thumbnail + jpeg.substr(2), FileType::jpeg);
  EXPECT_EQ(refusal_of(std::string(bare_pdf) + "\n3 0 obj<</Len"),
            "file: the PDF is cut short; send it again");
}

TEST(FileType, RefusesPixelBombs) {
  std::string png = one_pixel("'PNG'");
  EXPECT_EQ(refusal_of(png.replace(16, 8, "\0\0\x3F\xC0\0\0\x2F\xD0"s)), "taken");  // 16320x12240
  EXPECT_EQ(refusal_of(png.replace(16, 8, 8, '\xFF')), "file: a picture may have 250 megapixels");
  EXPECT_EQ(refusal_of(png.replace(16, 4, 4, '\0')), "file: the picture has no pixels");
  std::string jpeg = one_pixel("'JPEG'");
  const std::size_t size_at = jpeg.find("\xFF\xC0") + 5;
  EXPECT_EQ(refusal_of(jpeg.replace(size_at, 4, "\x2F\xD0\x3F\xC0")), "taken");
  EXPECT_EQ(identify_file(jpeg.replace(size_at, 4, 4, '\xF0')).error().code,
            base::ErrorCode::limit_exceeded);
}

TEST(FileType, NamesOtherFormats) {
  EXPECT_EQ(refusal_of(one_pixel("'WEBP'")), "file: is a WebP picture; send a PNG, JPEG or PDF");
  EXPECT_THAT(refusal_of(one_pixel("'TIFF'")), testing::HasSubstr("TIFF"));
  EXPECT_THAT(refusal_of("\0\0\0\030ftypheic\0\0\0\0mif1heic"s), testing::HasSubstr("HEIC"));
  EXPECT_THAT(refusal_of("PK\3\4"s.append(bare_pdf)), testing::HasSubstr("ZIP"));
  EXPECT_EQ(refusal_of("\xFF\xD8\xFF\xD9"), "file: the JPEG is damaged");
  EXPECT_EQ(refusal_of("%PDF-1.4\n%%EOF"), "file: the PDF is damaged");
}

}  // namespace
}  // namespace onboarding
