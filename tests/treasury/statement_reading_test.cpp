#include <gmock/gmock.h>

#include "treasury/statements/reading.hpp"
#include "treasury/statements/references.hpp"

namespace treasury::statements {
namespace reading_test {
namespace {

using testing::HasSubstr;

/// Such as "0 | 03-13 150 | 150", or the refusal.
std::string outline(std::string_view file, const Hints& hints = {}) {
  const auto statements = read_statements(file, hints);
  if (!statements) return statements.error().text();
  std::string text;
  for (const Statement& statement : *statements) {
    text += std::to_string(statement.opening.amount);
    for (const Entry& entry : statement.entries) {
      text +=
          " | " + base::format_date(entry.booked).substr(5) + " " + std::to_string(entry.amount);
      for (const Entry& part : entry.parts) text += " +" + std::to_string(part.amount);
      if (entry.is_reversal) text += " reversal";
    }
    const auto sum = check_sum(statement);
    text += " | " + (sum ? std::to_string(statement.closing.amount) : sum.error().message) + ";";
  }
  return text;
}

TEST(Mt940, JoinsPagesInsideSwiftBlocks) {
  EXPECT_EQ(outline("\xEF\xBB\xBF{1:F01BANK}{2:O940}{4::20:A\r\n:25:1\r\n:60F:D251231MZN1,\r\n"
                    ":61:2512310102C5,NTRFNONREF\r\n:86:at\r\n:12: noon\r\n:62M:C260102MZN4,\r\n"
                    "-}{5:}{1:F01BANK}{4:\r\n:20:A\r\n:25:1\r\n:60M:C260102MZN4,\r\n"
                    ":61:260102RCN5,NTRF\r\n:61:260102RD0,5NTRF\r\n:62F:D260102MZN0,50\r\n-}\r\n"),
            "-100 | 01-02 500 | 01-02 -500 reversal | 01-02 50 reversal | -50;");
}

TEST(Mt940, NamesTheLineOfAFault) {
  const std::string head = ":20:A\n:25:1\n:60F:C260101MZN0,\n";
  EXPECT_THAT(outline(head + ":61:260230C1,NTRF\n"), HasSubstr("line 4, field :61:"));
  EXPECT_THAT(outline(head + ":61:260101C1,001NTRF\n"), HasSubstr("more than 2 decimals"));
  EXPECT_THAT(outline(head + ":61:260101C1,NTRF\n"), HasSubstr("cut short"));
  EXPECT_THAT(outline(head + ":62F:C260101MZN1,"), HasSubstr("0.00, but it closes with 1.00"));
}

TEST(Camt053, SplitsABatchAndLeavesOutWhatIsPending) {
  const auto balance = [](const std::string& code, const std::string& amount) {
    return "<Bal><Tp><CdOrPrtry><Cd>" + code + "</Cd></CdOrPrtry></Tp><Amt Ccy='MZN'>" + amount +
           "</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2026-03-13</Dt></Dt></Bal>";
  };
  const std::string head =
      "<c:Document xmlns:c='urn:x'><c:BkToCstmrStmt><c:Stmt><Acct><Id><IBAN>1"
      "</IBAN></Id></Acct>" +
      balance("PRCD", "1") + balance("CLBD", "4.00");
  const std::string tail = "</c:Stmt></c:BkToCstmrStmt></c:Document>";
  EXPECT_EQ(outline(head +
                    "<Ntry><Amt Ccy='MZN'>9</Amt><Sts>PDNG</Sts></Ntry>"
                    "<Ntry><Amt Ccy='MZN'>3</Amt><CdtDbtInd>CRDT</CdtDbtInd><RvslInd>true</RvslInd>"
                    "<BookgDt><DtTm>2026-03-13T00:30:00+02:00</DtTm></BookgDt><NtryDtls>"
                    "<TxDtls><Amt Ccy='MZN'>1</Amt></TxDtls><TxDtls><AmtDtls><TxAmt>"
                    "<Amt Ccy='MZN'>2</Amt></TxAmt></AmtDtls></TxDtls></NtryDtls></Ntry>" +
                    tail),
            "100 | 03-13 300 +100 +200 reversal | 400;");
  EXPECT_THAT(outline(head + "<Ntry><Amt Ccy='MZN'>9</Amt></Ntry>" + tail),
              HasSubstr("Stmt 1, Ntry 1, CdtDbtInd"));
  EXPECT_THAT(outline("<a>\n<b>\n</a>"), HasSubstr("line 3"));
}

TEST(StatementCsv, ReadsEachLayout) {
  for (const char* file : {
           "date,amount,balance\n2026-03-13,5.00,6.00\n2026-03-13,-2.00,4.00\n",
           "Balance,Date,Amount\n4.00,13 Mar 2026,(2.00)\n6.00,13 Mar 2026,5.00\n",
           "Data;Débito;Crédito;Saldo\n13/03/2026;;5,00;6,00\n13/03/2026;2,00;;4,00\nTotal;2;5\n",
           "Opening balance,1.00\ndate,amount,D/C\n03/13/2026,5,C\n03/13/2026,2,D\nClosing "
           "balance: 4\n",
           "date,text,amount,balance\n,Saldo anterior,,1\n20260313,Saldo "
           "final,5,6\n20260313,Total,-2,4\n",
       }) {
    EXPECT_EQ(outline(file), "100 | 03-13 500 | 03-13 -200 | 400;") << file;
  }
}

TEST(StatementCsv, TakesOnlyATimeAfterADate) {
  const auto read = [](std::string_view day) {
    return outline(fmt::format("date;amount;balance\n{};5;5\n", day));
  };
  for (const char* day : {"2026-03-13T10:15:18.250Z",
                          "2026-03-13 10:15:18 +0200",
                          "2026-03-13T23:00:00-05:00",
                          "2026-03-13+02:00",
                          "13/03/2026 0:00",
                          "13/03/2026, 10h15",
                          "13.03.2026.",
                          "3/13/2026 1:05:00 PM",
                          "13-MAR-26 10.15.18.000000 AM",
                          "13 Março 2026",
                          "13 MARÇO 2026",
                          "March 13, 2026 at 10:15 CAT",
                          "2026-03-13 10:15:18-03",
                          "3/13/2026 1:05\u202FPM",
                          "13/03/2026\u00A010:15",
                          "13/03/2026 10:15 UTC+2",
                          "2026-03-13 10:15 +0200 CAT",
                          "2026-03-13-10.15.18.000000",
                          "13/03/2026 10h",
                          "3/13/2026 1 PM",
                          "20260313 10:15",
                          "Mar 13 2026 10:15:18:000AM",
                          "13 De Mar. De 2026",
                          "13/03/2026 10:15 a. m.",
                          "2026-03-13 10:15:18 Africa/Maputo",
                          "13 de março de 2026",
                          "13MAR2026:10:15:18",
                          "20260313T101518",
                          "20260313T1015+0200",
                          "13.03.2026 - 10:15"}) {
    EXPECT_EQ(read(day), "0 | 03-13 500 | 500;") << day;
  }
  for (const char* day : {"2026-03-1l",
                          "2026-03 10:00",
                          "2026-03-13-2026-04-13",
                          "13/03/2026x",
                          "13.03.2026 15.04.2026",
                          "13/03/2026/7",
                          "5 outros 2026",
                          "5 ma 2026",
                          "2026-03-13 TODO",
                          "13/03/2026 99:99",
                          "2026-03-13-03",
                          "13/03/2026 10",
                          "13.03.2026 - 14.03.26",
                          "13.03.2026 - 14.04",
                          "13/03/2026 10:15:69",
                          "202603131",
                          "20260313T2599",
                          "Mar 13 09:15:18",
                          "13 Mar 10:15:18",
                          "2026-03 10:15:18",
                          "13 Mar 10.15.18",
                          "13 Mar 10h15"}) {
    EXPECT_THAT(read(day), HasSubstr("line 2, column date")) << day;
  }
  EXPECT_THAT(read("13/03/2026x"), HasSubstr("what follows the date is not a time"));
  EXPECT_THAT(read("13/3/202"), HasSubstr("this is not a date"));
  EXPECT_THAT(read("Fri 13 Mar 2026"), HasSubstr("this is not a date"));
}

TEST(StatementCsv, TakesEightDigitsWithTheYearAtEitherEnd) {
  const auto read = [](std::string_view day, base::DateOrder order = base::DateOrder::unknown) {
    return outline(fmt::format("date;amount;balance\n{};5;5\n", day), {.date_order = order});
  };
  for (const char* day : {"20260320", "20032026", "03202026"})
    EXPECT_EQ(read(day), "0 | 03-20 500 | 500;") << day;
  EXPECT_THAT(read("03042026"), HasSubstr("the file does not show whether the day or the month"));
  EXPECT_EQ(read("03042026", base::DateOrder::day_first), "0 | 04-03 500 | 500;");
  EXPECT_EQ(read("03042026", base::DateOrder::month_first), "0 | 03-04 500 | 500;");
  EXPECT_EQ(read("20260304", base::DateOrder::day_first), "0 | 03-04 500 | 500;");
  EXPECT_THAT(read("20262003", base::DateOrder::day_first), HasSubstr("there is no such date"));
}

TEST(StatementCsv, GuessesNothing) {
  const char* unclear = "date,amount,balance\n03/04/2026,5,5\n";
  EXPECT_THAT(outline(unclear), HasSubstr("line 2, column date: the file does not show"));
  EXPECT_EQ(outline(unclear, {.date_order = base::DateOrder::day_first}), "0 | 04-03 500 | 500;");
  EXPECT_THAT(outline("date,amount\n2026-03-13,5\n"), HasSubstr("needs a balance column"));
  EXPECT_THAT(outline("date,amount,balance\n2026-03-13,5,5\n2026-03-14,5,11\n"),
              HasSubstr("the balance on line 3"));
}

// Damm's table gives 3 for 0000001, and 1 for 0000002.
TEST(References, AreFoundHoweverTheyAreWritten) {
  for (const char* text : {"W00000013", "pay w 0000-0013 500 MT", "REFW00000013/x", "W.000 000 13",
                           "W00000013 w00000013"}) {
    EXPECT_EQ(find_references(text).wallet, 1U) << text;
  }
  for (const char* text : {"W00000014", "W000000135", "NOW 00000013", "W0000013"}) {
    EXPECT_EQ(find_references(text), References{}) << text;
  }
  EXPECT_EQ(find_references("W00000013 W00000021"), References{.has_several = true});
}

}  // namespace
}  // namespace reading_test
}  // namespace treasury::statements
