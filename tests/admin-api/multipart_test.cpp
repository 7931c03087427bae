#include "admin-api/multipart.hpp"

#include <gmock/gmock.h>

namespace admin_api::multipart_test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

/// Such as "[kind=alvara]", or the error.
std::string read(const std::string& body, const char* type = "multipart/form-data; boundary=b") {
  const auto parts = parse_multipart(type, body);
  if (!parts) return parts.error().text();
  std::string text;
  for (const FormPart& part : *parts)
    text += "[" + part.name + "=" + std::string(part.content) + "]";
  return text;
}

std::string part(const std::string& parameters, const std::string& content = "x") {
  return "--b\r\nContent-Disposition: form-data; " + parameters + "\r\n\r\n" + content + "\r\n";
}

TEST(Multipart, KeepsEveryByteOfAFile) {
  const std::string file = "\r\n\x89PNG\0\r\n--bb\r\n--b--more\n--b\r\n\r\n"s;
  EXPECT_EQ(read(part("name=\"kind\"", "alvara") +
                 part("name=\"file\"; filename=\"a.png\"\r\nContent-Type: image/png", file) +
                 "--b--\r\n"),
            "[kind=alvara][file=" + file + "]");
}

TEST(Multipart, TakesEachWayOfNamingAPart) {
  for (const char* parameters : {
           "name=file; filename=a.pdf; filename*=utf-8''a.pdf",
           R"(filename="x; name=other"; NAME="file")",
           R"(name="file"; filename="a \"b\"; name=\"c\".pdf")",
           R"(name="file"; filename="Alvará %22novo%22\")",
           R"(name = "file" ;)",
           "name=file\r\ncontent-transfer-encoding: Binary",
       }) {
    EXPECT_EQ(read(part(parameters) + "--b--"), "[file=x]") << parameters;
  }
}

TEST(Multipart, TakesWhatRfc2046Allows) {
  EXPECT_EQ(read("preamble\r\n--a b:c \t\r\ncontent-disposition:form-data;name=a\r\n"
                 "\r\n--a b:c-- \r\nepilogue",
                 R"(Multipart/Form-Data; charset=utf-8; Boundary="a b:c")"),
            "[a=]");
  EXPECT_EQ(read(part("name=a", "") + part("name=a") + "--b--"), "[a=][a=x]");
  EXPECT_EQ(read("--b--\r\n"), "");
}

TEST(Multipart, SaysWhatIsWrong) {
  EXPECT_EQ(read("{}", "application/json"), "Content-Type: must be multipart/form-data");
  EXPECT_THAT(read("", "multipart/form-data"), HasSubstr("one boundary"));
  EXPECT_THAT(read("", "multipart/form-data; boundary=a; boundary=b"), HasSubstr("one boundary"));
  EXPECT_THAT(read("--b\nContent-Disposition: form-data; name=a\n\nx\n--b--"), HasSubstr("CRLF"));
  EXPECT_THAT(read(part("name=a")), HasSubstr("closing boundary"));
  EXPECT_THAT(read(part("name=a\r\nsecret") + "--b--"), HasSubstr("part 1 has a malformed header"));
  EXPECT_THAT(read(part("name=a\r\nContent-Transfer-Encoding: base64") + "--b--"),
              HasSubstr("as they are"));
  for (const char* parameters : {"filename=a", "name=\"a", "name=a; name=b", "name=\"\""}) {
    EXPECT_THAT(read(part("name=a") + part(parameters) + "--b--"), HasSubstr("part 2 needs"));
  }
}

TEST(Multipart, HasAtMostSixteenParts) {
  std::string body;
  for (int i = 0; i < 16; ++i) body += part("name=a");
  EXPECT_THAT(read(body + "--b--"), testing::StartsWith("[a=x]"));
  EXPECT_EQ(read(body + part("name=a") + "--b--"), "body: has more than 16 parts");
}

}  // namespace
}  // namespace admin_api::multipart_test
