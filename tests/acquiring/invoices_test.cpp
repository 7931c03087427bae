#include <fmt/core.h>
#include <gmock/gmock.h>

#include "acquiring/invoice_csv.hpp"

namespace acquiring {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Erv, AReferenceHasThePublishedCheckDigits) {
  EXPECT_EQ(erv::reference(12'345, 123'456'701, erv::Form::fixed_amount, 314), "12345670154");
  // 1234512345670100 leaves 80 when divided by 97.
  EXPECT_EQ(erv::reference(12'345, 123'456'701, erv::Form::open_amount, 314), "12345670118");
}

std::vector<std::string> faults_of(std::string_view csv) {
  std::vector<std::string> faults;
  const auto rows = read_invoices(csv, base::Currency::mzn);
  for (const base::Error& error : rows ? std::vector<base::Error>() : rows.error())
    faults.push_back(error.text());
  return faults;
}

TEST(InvoiceFile, IsTheSameHoweverItWasSaved) {
  for (const char* csv : {"number,amount,due_date\nA 1,1234.50,2030-01-31\n",
                          "\xEF\xBB\xBFNumber;Amount;Due date\r\nA 1;1.234,50;31/01/2030\r\n;;\r\n",
                          "number,amount,due_date\r\nA 1,1234.5,1/31/2030 0:00\r\n",
                          "number;amount;due_date\nA 1;1234,5;31-jan-30\n",
                          "due_date\tamount\tnumber\r2030-01-31\t\"1,234.50\"\t A 1 "}) {
    const auto rows = read_invoices(csv, base::Currency::mzn);
    ASSERT_TRUE(rows && rows->size() == 1) << testing::PrintToString(faults_of(csv));
    const Bill& bill = rows->front().bill;
    EXPECT_EQ(std::tuple(bill.number, bill.amount.minor_units, base::format_date(bill.due)),
              std::tuple("A 1", 123'450, "2030-01-31"));
  }
}

TEST(InvoiceFile, TakesTheOrderOfADateFromTheOtherRows) {
  const auto first_due = [](std::string_view other) {
    const auto rows =
        read_invoices(fmt::format("number,amount,due_date\nA,1,03/04/2030\nB,1,{}\n", other),
                      base::Currency::mzn);
    return rows ? base::format_date(rows->front().bill.due) : rows.error().front().text();
  };
  EXPECT_EQ(first_due("13/04/2030"), "2030-04-03");
  EXPECT_EQ(first_due("04/13/2030"), "2030-03-04");
  EXPECT_THAT(first_due("2030-04-13"), AllOf(HasSubstr("line 2"), HasSubstr("day or the month"),
                                             testing::EndsWith("YYYY-MM-DD")));
  EXPECT_THAT(first_due("13/04/1930"), AllOf(HasSubstr("line 3"), HasSubstr("2000 to 2099")));
}

TEST(InvoiceFile, NamesTheDateThatBreaksTheOrder) {
  EXPECT_THAT(faults_of("number,amount,due_date\nA,1,13/04/2030\nB,1,04/13/2030\nC,1,25/04/2030\n"
                        "D,1,03/04/2030\nE,1,31/01/30\n"),
              ElementsAre(AllOf(HasSubstr("line 3"), HasSubstr("have the day first, and this one")),
                          AllOf(HasSubstr("line 5"), HasSubstr("month, as 13/04 and 04/13")),
                          AllOf(HasSubstr("line 6"), HasSubstr("year of two digits"))));
}

TEST(InvoiceFile, NamesEachFault) {
  EXPECT_THAT(faults_of("number,amount,due_date\nA,0,2030-01-01\nB,1,2030-02-30\nC,1,2030-01-01\nC,"
                        "2,2030-01-01\n"),
              ElementsAre(AllOf(HasSubstr("line 2"), HasSubstr("amount")),
                          AllOf(HasSubstr("line 3"), HasSubstr("due_date")),
                          AllOf(HasSubstr("line 5"), HasSubstr("number"))));
  EXPECT_THAT(faults_of("number,amount\nA,1\n"), ElementsAre(HasSubstr("due_date")));
}

}  // namespace
}  // namespace acquiring
