#include "onboarding/media/id_reader.hpp"

#include <gmock/gmock.h>

#include <future>

#include "tests/base/temp_folder.hpp"
#include "tests/onboarding/programs.hpp"

namespace onboarding {
namespace {

constexpr std::string_view bi_text = R"(REPÚBLICA DE MOÇAMBIQUE
BILHETE DE IDENTIDADE
Nº: 1101O00000015
Nome / Name:
| AMÉLIA DO NASCIMENTO ae
JOÃO MACHAVA
Data de Nascimento / Date of Birth   Data de Emissão
01/02/1990   15/03/1999
Filiação: JOÃO MACHAVA E ROSA SITOE
)";

IdFacts amelia() { return {"AMÉLIA DO NASCIMENTO JOÃO MACHAVA", "1990-02-01", "110100000001S"}; }

std::string unconfirmed_in(std::string_view text, const IdFacts& facts, IdKind kind = IdKind::bi) {
  std::string names;
  for (const std::string_view name : unconfirmed_facts(kind, text, facts)) names += name;
  return names;
}

std::string card_photo(int degrees) {
  return pillow_file(
      "draw_card('bi', 'Inácio Cossa', datetime.date(1975, 11, 23), '990104567891B', "
      "Image.new('L', (9, 9), 120)).rotate(" +
          std::to_string(degrees) + ", Image.BICUBIC, expand=True, fillcolor='white')",
      "'JPEG', quality=90");
}

TEST(IdReader, FindsFactsInSeveralLayouts) {
  EXPECT_EQ(find_id_facts(IdKind::bi, bi_text), amelia());
  const IdFacts lucia{"LÚCIA SITOE", "2001-07-09", "040507788123B"};
  for (const char* text : {
           "N°040507788123B\nNome: LÚCIA SITOE Sexo: F\nData de nascimento: 09-07-2001",
           "BI 0405 0778 8123 B\nApelido\nSITOE\nNome(s)\nLÚCIA\nNascida a 9 de Julho de 2001",
           "Nome do pai: JOÃO SITOE\nN0ME COMPLETO LÚCIA SITOE\nNasc. 2001.07.09\n040507788123B8",
           "BILHETE DE IDENTIDADE\n0405077881238\nLÚCIA SITOE\nO9 JUL 2001\n15/03/2024",
       }) {
    EXPECT_EQ(find_id_facts(IdKind::bi, text), lucia) << text;
  }
  EXPECT_EQ(find_id_facts(IdKind::bi, "110304455667]").number, "110304455667I");
  EXPECT_EQ(find_id_facts(IdKind::bi, "\xFF nothing here\n"), IdFacts{});
  EXPECT_EQ(unconfirmed_in("", {}), "namebirth_datenumber");
}

TEST(IdReader, TheNameMustBeWholeAndTheHolders) {
  const auto with_name = [](const char* name) {
    IdFacts facts = amelia();
    facts.name = name;
    return unconfirmed_in(bi_text, facts);
  };
  EXPECT_EQ(with_name(" amelia do nascimento  Joa\u0303o machava"), "");
  for (const char* name :
       {"", "Amélia do Nascimento", "Amélia Machava", "João Machava", "Rosa Sitoe",
        "Amélio do Nascimento João Machava", "Amélia do Nascimento João Machava Sitoe",
        "Amélia do Nascimento João Machava 王"}) {
    EXPECT_EQ(with_name(name), "name") << name;
  }
  EXPECT_EQ(unconfirmed_in("Nome: LUClA S1T0E", {.name = "Lúcia Sitoe"}), "birth_datenumber");
  EXPECT_EQ(unconfirmed_in("Nome: |NES |COSSA", {.name = "Inês Cossa"}), "birth_datenumber");
  EXPECT_EQ(unconfirmed_in("Nome: | NES COSSA", {.name = "Inês Cossa"}), "namebirth_datenumber");
}

TEST(IdReader, NoOtherDateIsTheBirthDate) {
  for (const char* text : {
           "Data de Nascimento: 01/02/1990\nData de Emissão: 15/03/2019",
           "Data de Nascimento: ~~\nData de Emissão: 15/03/2019",
           "Data de Nascimento  Data de Emissão\n~~ 15/03/2019",
           "Data de Nascimento: ~~\nEmitido em\n15/03/2019\nVálido até 15/03/2029",
           "Nome: RUI DO NASCIMENTO\n15/03/2019",
       }) {
    EXPECT_THAT(unconfirmed_in(text, {.birth_date = "2019-03-15"}),
                testing::HasSubstr("birth_date"))
        << text;
  }
  EXPECT_EQ(find_id_facts(IdKind::bi, "Data de Nascimento: 30/02/1990").birth_date, "");
}

TEST(IdReader, ACardBearsOutOneNumber) {
  IdFacts facts = amelia();
  for (const char* number : {"110100000002S", "110100000001B", "110100000001", "10100000001S"}) {
    facts.number = number;
    EXPECT_EQ(unconfirmed_in(bi_text, facts), "number") << number;
  }
  EXPECT_EQ(comparable_number(IdKind::bi, "1101 0000 0001 q"),
            comparable_number(IdKind::bi, "110100000001O"));
  EXPECT_NE(comparable_number(IdKind::bi, "110100000001S"),
            comparable_number(IdKind::bi, "110100000002S"));

  constexpr auto voter = IdKind::voter_card;
  constexpr std::string_view text =
      "Nome: RUI COSSA\nNascimento: 01/02/1990\nPosto 7700123456789012\nN.º 11001-150418123";
  for (const char* number : {"11001-150418123", "11001 150418123", "II00I/I5O4I8I23"}) {
    EXPECT_EQ(unconfirmed_in(text, {"Rui Cossa", "1990-02-01", number}, voter), "") << number;
    EXPECT_EQ(comparable_number(voter, number), comparable_number(voter, "11001150418123"));
  }
  for (const char* number : {"150418123", "11001", "01021990", "7700123456789012"}) {
    EXPECT_EQ(unconfirmed_in(text, {"Rui Cossa", "1990-02-01", number}, voter), "number") << number;
  }
}

TEST(IdReader, ComparesNamesAsACardBearsThemOut) {
  EXPECT_EQ(comparable_name(" Conceição\u00A0 d’Araújo\tN\u0303guyễn "),
            comparable_name("C0NCEICAO DARAUJONGUYEN"));
  EXPECT_NE(comparable_name("Ana Cossa"), comparable_name("Ana Costa"));
}

TEST(IdReader, ReadsACardAnyWayUpFromManyThreads) {
  std::vector<std::future<base::Result<std::string>>> readings;
  for (const int degrees : {0, 90, 180, 270, 6, -6}) {
    readings.push_back(std::async(std::launch::async, read_card_text, "tesseract", IdKind::bi,
                                  card_photo(degrees)));
  }
  for (auto& reading : readings) {
    const std::string text = reading.get().value();
    EXPECT_EQ(unconfirmed_in(text, {"Inácio Cossa", "1975-11-23", "990104567891B"}), "") << text;
  }
}

TEST(IdReader, TellsAMissingReaderFromABadPicture) {
  std::string png = pillow_file("Image.new('L', (40, 40))", "'PNG'");
  EXPECT_EQ(read_text("tesseract", png).value(), "");
  EXPECT_EQ(read_text("/nowhere/tesseract", png).error().code, base::ErrorCode::unavailable);
  EXPECT_EQ(read_text("false", png).error().code, base::ErrorCode::unavailable);
  EXPECT_EQ(read_text("tesseract", "card.png\n").error().code, base::ErrorCode::invalid_value);
  png[png.find("IDAT") + 4] = '\xFF';
  EXPECT_EQ(read_text("tesseract", png).error().code, base::ErrorCode::invalid_value);
}

TEST(IdReader, TheReaderRunsWithinLimits) {
  const base::TempFolder folder;
  const auto program = [&](const char* name, const std::string& script) {
    const auto path = folder.write(name, "#!/bin/sh\n" + script);
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return path.string();
  };
  const std::string png = pillow_file("Image.new('L', (1, 1))", "'PNG'");
  const std::string limits =
      program("limits", "cat >/dev/null; for x in v t f c; do ulimit -$x; done; echo $HOME");
  EXPECT_EQ(read_text(limits, png).value(), "1572864\n20\n0\n0\n\n");
  EXPECT_FALSE(read_text(program("endless", "exec yes"), png));
  // It ends without reading, which must not raise SIGPIPE here.
  EXPECT_FALSE(read_text("false", png + std::string(4 << 20, ' ')));
}

}  // namespace
}  // namespace onboarding
