"""Bank statements and suspense, on the real binary."""

import json
import os
import subprocess
import unittest

from back_office import MINE, PAYER, POOL, BackOffice, days_ago, mt940
from harness import BINARY

MONDAY, TUESDAY, WEDNESDAY = days_ago(3), days_ago(2), days_ago(1)
LINES = int(os.environ.get("STATEMENT_LINES", 10_000))


class Statements(BackOffice):
    def set_fee(self, flow, fixed):
        self.api("PUT", f"/tenants/default/fees/{flow}",
                 {"currency": "MZN", "commission": {"fixed": fixed}, "stamp_tax_bps": 200})

    def test_each_cause_waits_in_suspense_until_it_is_mended(self):
        kind = self.post("/wallet-types", MINE | {
            "name": "Small", "kind": "digital", "limits": [{"level": 0, "balance": 50}]})["id"]
        customer = self.post("/customers", {"name": "Customer"})["id"]
        small, blocked = self.wallet(type_id=kind, customer_id=customer), self.wallet()
        closed, plain = self.wallet(), self.wallet()
        self.post(f"/wallets/{blocked[0]}/block", {"reason": "Stolen phone"})
        self.post(f"/wallets/{closed[0]}/close", {"reason": "Left"})
        self.book(*((MONDAY, 100, wallet[1]) for wallet in (small, blocked, closed)))
        self.post(f"/channels/{self.channel}/disable")
        self.book((TUESDAY, 100, plain[1]))
        lines = self.suspense()
        self.assertEqual([line["cause"] for line in lines],
                         ["limit", "wallet_blocked", "wallet_closed", "no_channel"])

        self.api("PATCH", f"/channels/{self.channel}", {"enabled": True})
        self.api("PATCH", f"/wallet-types/{kind}", {"limits": [{"level": 0, "balance": 100}]})
        self.post(f"/wallets/{blocked[0]}/unblock", {"reason": "Found"})
        for statuses in ([200, 200, 409, 200], [409] * 4):
            self.assertEqual([self.ask("POST", f"/suspense/{line['id']}/retry", {}, self.maker)[0]
                              for line in lines], statuses)
        self.assertEqual([self.posted(wallet[0]) for wallet in (small, blocked, closed, plain)],
                         [100, 100, 0, 100])

    def test_a_line_that_two_ask_to_assign_is_credited_once(self):
        wallets = [self.wallet()[0] for _ in range(2)]
        self.book((MONDAY, 700, "rent"))
        path = f"/suspense/{self.suspense()[0]['id']}/assign"
        asked = [self.post(path, {"wallet_id": wallet}, self.maker) for wallet in wallets]
        self.assertIn((wallets[0], 700), [(line["account_id"], line["amount"])
                                          for line in asked[0]["effect"]["postings"][0]["lines"]])
        self.assertEqual(len(self.suspense()), 1)
        self.restart()
        self.assertEqual([self.ask("POST", f"/approvals/{each['id']}/approve", {}, self.checker)[0]
                          for each in asked], [200, 409])
        self.assertEqual([self.posted(wallet) for wallet in wallets], [700, 0])

    def test_a_return_that_the_bank_rejects_is_in_suspense_again(self):
        self.book((MONDAY, 700, "rent"))
        line, = self.suspense()
        for _ in range(2):
            payment = self.by_two(f"/suspense/{line['id']}/return", PAYER)["payment_id"]
            self.assertEqual(self.suspense(), [])
            self.restart()
            self.post(f"/bank-payments/{payment}/reject", {"cause": "No such account"})
            self.assertEqual([(each["id"], each["cause"]) for each in self.suspense()],
                             [(line["id"], "return_failed")])
        self.book((TUESDAY, -700, "recall"))
        self.by_two(f"/suspense/{self.suspense()[1]['id']}/assign", {"deposit_line_id": line["id"]})
        self.assertEqual(self.suspense(), [])

    def test_a_returned_payout_is_refunded_once_with_its_charge(self):
        wallet, reference = self.wallet()
        self.add_channel("bank_payout", destination_wallet_id=self.system_wallet("destination"))
        self.set_fee("bank_payout", 294)
        self.book((MONDAY, 50_000, reference))
        self.post("/payouts", {"wallet_id": wallet, "amount": 10_000, "creditor": PAYER})
        payment = self.get("/bank-payments")["data"][0]["reference"]
        self.book((TUESDAY, -10_000, payment))
        self.assertEqual(self.posted(wallet), 39_700)
        self.book(*[(WEDNESDAY, 10_000, f"devolucao {payment} {reference}")] * 2)
        self.assertEqual(self.posted(wallet), 50_000)
        self.assertEqual([line["cause"] for line in self.suspense()], ["wrong_status"])

    def test_a_recall_by_bank_reference_overdraws_a_wallet_that_has_spent(self):
        (wallet, reference), (other, _) = self.wallet(), self.wallet()
        self.set_fee("bank_deposit", 294)
        self.book((MONDAY, 10_000, reference, {"reference": "FT1"}))
        self.post("/transfers", {"from": {"wallet_id": wallet}, "to": {"wallet_id": other},
                                 "amount": 9_000, "currency": "MZN"})
        self.book((TUESDAY, -10_000, "anulacao", {"reference": "FT1", "mark": "RC"}))
        self.assertEqual((self.posted(wallet), self.posted(self.source)), (-9_000, 10**9))
        self.assertEqual([row["wallet_id"] for row in self.get("/overdrawn-wallets")["data"]],
                         [wallet])
        self.by_two(f"/wallets/{wallet}/write-off", {"reason": "Gone away"})
        self.assertEqual(self.get("/overdrawn-wallets")["data"], [])

    def test_a_later_deposit_with_an_earlier_value_date_is_no_repeat(self):
        wallet, reference = self.wallet()
        self.book((MONDAY, 100, reference), (MONDAY, -100, "sweep"))
        later = (TUESDAY, 100, reference, {"value": MONDAY})
        self.book(later)
        self.assertEqual(self.posted(wallet), 200)
        self.import_text(mt940(0, [later]))
        self.assertEqual(self.posted(wallet), 200)

    def test_a_date_in_the_future_does_not_shut_out_later_statements(self):
        wallet, reference = self.wallet()
        typo = f"IBAN,{POOL}\ndate,text,amount,balance\n{days_ago(-60)},{reference},1.00,1.00\n"
        self.assertIn("in the future", self.import_text(typo, check=False).stderr)
        self.book((MONDAY, 100, reference))
        self.assertEqual(self.posted(wallet), 100)

    def test_a_statement_of_no_pool_is_told_how_to_set_one(self):
        other = f"Conta,12345678\ndate,amount,balance\n{MONDAY},1.00,1.00\n"
        self.assertIn("or set the pool with PUT /v1/tenants/{id}/pools",
                      self.import_text(other, check=False).stderr)

    def test_a_long_file_is_posted_once_across_a_kill_and_a_repeat(self):
        wallets, days = [self.wallet() for _ in range(10)], LINES // 100
        file = self.host.scratch / "long"
        file.write_text("".join(
            mt940(day * 100, [(days_ago(days - day), 1, each[1]) for each in wallets] * 10)
            for day in range(days)))
        with subprocess.Popen([BINARY, "statements", "import", file, "--dir", self.host.dir],
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
            self.eventually(lambda: self.posted(wallets[0][0]) > 0)
            self.restart()
        again = self.host.run("statements", "import", file, "--json").stdout.splitlines()
        self.assertEqual([json.loads(line)["known"] for line in again], [100] * days)
        self.assertEqual([self.posted(each[0]) for each in wallets], [days * 10] * 10)
        self.pool = days * 100


if __name__ == "__main__":
    unittest.main()
