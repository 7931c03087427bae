#include "onboarding/media/sticker.hpp"

#include <gmock/gmock.h>

#include <future>

#include "onboarding/emv_qr.hpp"
#include "onboarding/media/file_type.hpp"
#include "tests/base/temp_folder.hpp"
#include "tests/onboarding/programs.hpp"

namespace onboarding {
namespace {

Sticker stall(std::string name = "Banca da Conceição") {
  return {"mz.holdfast", "104729", std::move(name), "Chókwè", "5411", base::Currency::mzn};
}

constexpr std::string_view scan_command = "zbarimg -q --nodbus --raw --oneshot -Sbinary ";

TEST(Sticker, ThePayloadIsAStaticCode) {
  // The CRC is from Python's binascii.crc_hqx.
  EXPECT_EQ(payload_of(stall()).value(),
            "00020101021126250011mz.holdfast01061047295204541153039435802MZ"
            "5918BANCA DA CONCEICAO6006CHOKWE6304B954");
}

TEST(Sticker, AnyNameMakesACode) {
  for (const auto& [name, expected] : std::vector<std::pair<std::string, std::string>>{
           {"Padaria e Pastelaria São João, Lda", "PADARIA E PASTELARIA SAO"},
           {" 🍅 Tomate\n&\tCebola 王", "TOMATE & CEBOLA"},
           {"王\uFFFF\U0010FFFF", "104729"},
           {std::string("Jos\xE9\0", 5), "JOSE"},
           {"", "104729"},
           {std::string(5000, 'w'), std::string(25, 'W')},
       }) {
    EXPECT_EQ(emv_qr::decode(payload_of(stall(name)).value()).value().at(59), expected);
    EXPECT_TRUE(sticker_pdf(stall(name))) << expected;
  }
}

TEST(Sticker, NamesTheMemberAtFault) {
  const auto fault = [](auto member, auto value) {
    Sticker sticker = stall();
    sticker.*member = std::move(value);
    return sticker_png(sticker).error().field;
  };
  EXPECT_EQ(fault(&Sticker::scheme, std::string(33, 'x')), "scheme");
  EXPECT_EQ(fault(&Sticker::biller_code, "nº 1"), "biller_code");
  EXPECT_EQ(fault(&Sticker::mcc, "541"), "mcc");
  EXPECT_EQ(fault(&Sticker::currency, base::Currency::none), "currency");
}

TEST(Sticker, ZbarReadsBothFilesBack) {
  Sticker longest = stall("Cooperativa dos Pescadores Artesanais da Ilha de Moçambique");
  longest.scheme = longest.biller_code = longest.city = std::string(32, '7');
  const base::TempFolder folder;
  for (const Sticker& sticker : {stall(), longest}) {
    auto drawing = std::async(std::launch::async, sticker_png, sticker);
    const std::string pdf = sticker_pdf(sticker).value();
    const std::string png = drawing.get().value();
    EXPECT_EQ(identify_file(png).value(), FileType::png);
    EXPECT_EQ(identify_file(pdf).value(), FileType::pdf);
    const std::string pdf_path = folder.write("sticker.pdf", pdf);
    const std::string page = folder / "page";
    output_of(std::string("pdftoppm -gray -singlefile ").append(pdf_path + " ").append(page));
    for (const std::string& path : {folder.write("sticker.png", png).string(), page + ".pgm"}) {
      EXPECT_EQ(output_of(std::string(scan_command) + path), payload_of(sticker).value());
    }
  }
}

TEST(Sticker, IsAnA6PageWithTheRealName) {
  const base::TempFolder folder;
  const std::string path = folder.write("sticker.pdf", sticker_pdf(stall()).value());
  const std::string text = output_of("pdftotext -enc UTF-8 " + path + " -");
  for (const char* words : {"Pague aqui", "Banca da Conceição", "Chókwè", "104729"}) {
    EXPECT_THAT(text, testing::HasSubstr(words));
  }
  // 105 by 148 mm.
  EXPECT_THAT(output_of("pdfinfo " + path), testing::HasSubstr("297.638 x 419.528 pts"));
}

}  // namespace
}  // namespace onboarding
