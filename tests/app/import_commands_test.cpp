#include "app/import_commands.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <future>
#include <sstream>

#include "app/api_client.hpp"
#include "app/progress_bar.hpp"
#include "tests/base/temp_folder.hpp"
#include "tests/net/test_socket.hpp"

namespace app {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

/// The commands against a peer that answers once, with the bytes that docs/importing.md gives.
class ImportCommands : public testing::Test {
 protected:
  ExitStatus run() {
    auto api = ApiClient::create({fmt::format("http://127.0.0.1:{}", server.port()), "secret"});
    if (!api) throw std::runtime_error(api.error().text());
    std::istringstream in;
    return cards_import(options, *api, {in, out, err});
  }

  ExitStatus run_against(const std::string& reply) {
    server.listen();
    auto peer = std::async(std::launch::async, [&] {
      net::TestSocket client = server.accept();
      request = client.read_through("the file");
      client.send(reply);
    });
    const ExitStatus status = run();
    peer.get();
    return status;
  }

  /// In chunks of seven bytes, so that lines arrive in pieces.
  static std::string stream(std::string_view lines, std::string_view end = "0\r\n\r\n") {
    std::string reply = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
    for (std::size_t at = 0; at < lines.size(); at += 7) {
      reply += fmt::format("{}\r\n{}\r\n", lines.substr(at, 7).size(), lines.substr(at, 7));
    }
    return reply += end;
  }

  base::TempFolder folder;
  net::TestSocket server = net::TestSocket::bound();
  ImportOptions options{.file = folder.write("cards.csv", "the file")};
  std::string request;
  std::ostringstream out;
  std::ostringstream err;
};

TEST_F(ImportCommands, PrintsOnlyTheRowsOnStandardOutput) {
  options.json = true;
  options.decimal_mark = ",";
  EXPECT_EQ(run_against(stream(R"({"progress":{"phase":"applying","done":1,"total":2}}
{"ignored_column":{"place":6,"name":"Branch"}}
{"row":{"card_id":"a","wallet_id":"b"}}
{"summary":{"status":"imported","added":1,"faults":0}}
)")),
            ExitStatus::done);
  EXPECT_THAT(
      request,
      StartsWith("POST /v1/imports/cards?dry_run=false&omit_rows=false&decimal_mark=comma "));
  EXPECT_THAT(request, HasSubstr("Authorization: Bearer secret\r\n"));
  EXPECT_EQ(out.str(), "{\"card_id\":\"a\",\"wallet_id\":\"b\"}\n");
  EXPECT_THAT(err.str(), HasSubstr("Importing 50%\nColumn 6, \"Branch\", is ignored.\n"));
}

TEST_F(ImportCommands, SumsUpInWords) {
  EXPECT_EQ(run_against(stream(R"({"summary":{"status":"imported","added":1,"known":5}})"
                               "\n")),
            ExitStatus::done);
  EXPECT_EQ(out.str(), "Imported 1 card; 5 had been imported before.\n");
}

TEST_F(ImportCommands, ListsTheFaults) {
  EXPECT_EQ(run_against(stream(R"({"fault":{"line":7,"column":"balance","cause":"it is missing"}}
{"summary":{"status":"refused","faults":250}}
{"errors":[{"message":"the file has faults"}]}
)")),
            ExitStatus::failed);
  EXPECT_THAT(err.str(), HasSubstr("line 7, column balance: it is missing\n"));
  EXPECT_THAT(err.str(), HasSubstr("250 faults"));
  EXPECT_EQ(out.str(), "");
}

TEST_F(ImportCommands, ACutStreamIsAFailureThatIsSafeToRepeat) {
  EXPECT_EQ(run_against(stream(R"({"progress":{"phase":"applying"}})"
                               "\n{\"prog",
                               "")),
            ExitStatus::failed);
  EXPECT_THAT(err.str(), HasSubstr("resumes by itself"));
  EXPECT_THAT(err.str(), HasSubstr("safe to run this again"));
}

TEST_F(ImportCommands, PassesOnARefusal) {
  EXPECT_EQ(run_against("HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n"
                        R"({"errors":[{"field":"","message":"not for this role","code":"X"}]})"),
            ExitStatus::failed);
  EXPECT_THAT(err.str(), HasSubstr("holdfast: not for this role\n"));
}

TEST_F(ImportCommands, SaysThatNoServerIsRunning) {
  EXPECT_EQ(run(), ExitStatus::failed);
  EXPECT_THAT(err.str(), HasSubstr("no server is running"));
}

TEST_F(ImportCommands, RefusesABadOptionOrFileItself) {
  options.file = folder / "missing.csv";
  EXPECT_EQ(run(), ExitStatus::failed);
  EXPECT_THAT(err.str(), HasSubstr("missing.csv: cannot open it"));
  options.decimal_mark = "dot";
  EXPECT_EQ(run(), ExitStatus::wrong_usage);
}

TEST(ProgressBar, RedrawsOnATerminalAndIsBriefElsewhere) {
  std::ostringstream plain;
  ProgressBar lines(plain, false);
  for (std::uint64_t done = 0; done <= 1000; ++done) lines.show("A", done, 1000);
  EXPECT_EQ(plain.str(), "A 0%\nA 25%\nA 50%\nA 75%\nA 100%\n");

  std::ostringstream terminal;
  ProgressBar bar(terminal, true);
  bar.show("A", 1, 10);
  bar.clear();
  EXPECT_EQ(terminal.str(), "\r\x1B[KA          [###" + std::string(27, '-') + "]  10%\r\x1B[K");
}

}  // namespace
}  // namespace app
