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
                          "due_date\tamount\tnumber\r2030-01-31\t\"1,234.50\"\t A 1 "}) {
    const auto rows = read_invoices(csv, base::Currency::mzn);
    ASSERT_TRUE(rows && rows->size() == 1) << testing::PrintToString(faults_of(csv));
    const Bill& bill = rows->front().bill;
    EXPECT_EQ(std::tuple(bill.number, bill.amount.minor_units, base::format_date(bill.due)),
              std::tuple("A 1", 123'450, "2030-01-31"));
  }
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
