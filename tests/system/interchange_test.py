"""Interchange, its share and rewards, from clearing files. Cards bill MZN and settle in USD."""

import csv
import datetime
import json
import subprocess
import time
import unittest
import uuid
from pathlib import Path

import ipm
from harness import SystemTest
from host import pan

ROOT = Path(__file__).parents[2]
SAMPLE = json.loads((ROOT / "config/samples/interchange-rates.json").read_text())
# The longest name that a payment file has room for.
PAYEE = {"holder": "Banco Parceiro".ljust(140, "o"), "iban": "MZ59000100000011834194157"}
TERMS = {"currency": "USD", "sponsor": {"name": "Sponsor", "bps": 1000, "pay_to": PAYEE},
         "tiers": [{"from_volume": 0, "issuer_bps": 5000},
                   {"from_volume": 100_000, "issuer_bps": 3000},
                   {"from_volume": 1_000_000, "issuer_bps": 2000}]}
YEAR = datetime.date.today().year + 1
MARCH, APRIL = f"{YEAR}-03", f"{YEAR}-04"
PURCHASE, CASH, REFUND = "000000", "010000", "200000"
OPENING = 100_000_000


def sale(cents, interchange, code=PURCHASE, card=0, **more):
    """At MZN 64 to the dollar."""
    return ipm.presentment({2: pan(card), 3: code, 49: "943"}, cents * 64, settled=(cents, "840"),
                           interchange=interchange, **more)


def lines_of(document):
    return {line["kind"]: line["amount"] for line in document["lines"] if line["amount"]}


class InterchangeTest(SystemTest):
    def setUp(self):
        self.exchanges, self.files = [], 0
        self.serve([OPENING, OPENING], faults=True)
        self.go_to(MARCH)
        self.api("POST", "/interchange/rate-tables", SAMPLE)
        self.api("PUT", "/programs/default/interchange", {"home_country": "MZ", "product": "mds"})

    def tearDown(self):
        self.stop()
        self.host.run("verify")
        subprocess.run(["/usr/bin/python3", ROOT / "tests/admin-api/check_replies.py",
                        ROOT / "config/openapi", "/dev/stdin"],
                       input="\n".join(dict.fromkeys(self.exchanges)), text=True, check=True)

    def go_to(self, month):
        self.host.kill()
        then = datetime.datetime.fromisoformat(month + "-14T08:00:00+00:00")
        self.faults.move_clock(int(then.timestamp() - time.time()))
        self.host.start(self.faults.environment)
        self.host.http("POST", "/v1/clock/accept")

    def api(self, method, path, body=None, expect=(200, 201)):
        status, reply = self.host.http(method, "/v1" + path, body, key=str(uuid.uuid4()))
        self.assertIn(status, expect, reply)
        self.exchanges.append(json.dumps({
            "method": method, "target": "/v1" + path, "status": status,
            "reply": json.dumps(reply, separators=(",", ":")),
            "request": json.dumps(body) if body and status < 300 else "",
            "content_type": "application/json"}))
        return reply

    def faults_of(self, method, path, body, status=422):
        return [error["field"] for error in self.api(method, path, body, [status])["errors"]]

    def clear(self, *records, options=()):
        self.files += 1
        file = ipm.write(self.host.scratch / f"{self.files}.ipm", records, sequence=self.files)
        self.host.run("clearing", "ingest", file, *options)

    def report(self, name, month=MARCH, currency="USD", more=""):
        return self.api("GET", f"/interchange/{name}?month={month}&currency={currency}{more}")

    def share(self, month, currency="USD", expect=(201,)):
        return self.api("POST", "/interchange/statements", {"month": month, "currency": currency},
                        expect)

    def invoice(self, month, currency="USD"):
        return self.api("POST", "/invoices",
                        {"month": month, "currency": currency, "pay_to": PAYEE})

    def posted(self, role, currency="USD"):
        return sum(account["posted"] for account in self.api("GET", "/system-accounts")["data"]
                   if (account["role"], account["currency"]) == (role, currency))


class Rates(InterchangeTest):
    def quote(self, **sale):
        return self.api("POST", "/interchange/quotes",
                        {"amount": 10_000, "currency": "USD"} | sale)["interchange"]

    def test_the_sample(self):
        fees = {"DE": 20, "US": 200, "BR": 150, "MZ": 150, "IN": 150, "AE": 150, "CA": None}
        self.assertEqual({home: self.quote(home_country=home) for home in fees}, fees)
        self.assertEqual(self.quote(program_id="default", operation="refund"), -150)
        self.assertEqual(self.quote(program_id="default", operation="cash"), -50)

    def test_a_table_holds_from_its_date_and_reads_back(self):
        rate = {"designator": "Y1", "operations": ["purchase"], "network": "mastercard",
                "region": "home", "merchant_region": "away", "products": ["MDS"],
                "categories": [{"first": 5411, "last": 5499}], "entry_modes": ["chip"],
                "cross_border": True, "max_days": 3, "currency": "USD", "bps": 110, "fixed": 10,
                "minimum": 15, "maximum": 500}
        table = {"name": "New", "effective_from": "2026-12-24", "rates": [rate], "regions": [
            {"id": "home", "countries": ["MZ"]}, {"id": "away", "countries": ["US"]}]}
        self.api("POST", "/interchange/rate-tables", table)
        shown = self.api("GET", "/interchange/rates?date=2026-12-24")
        self.assertEqual({key: shown[key] for key in table}, table)
        self.assertEqual(len(self.api("GET", "/interchange/rate-tables")["data"]), 2)
        self.assertEqual(self.quote(program_id="default", date="2026-12-23"), 150)
        self.assertEqual(self.quote(
            program_id="default", date="2026-12-24", network="mastercard", merchant_country="US",
            merchant_category=5411, entry_mode="chip", days=3), 120)
        chip = {22: "M10101C13346"}
        prompt = sale(10_000, 120, more=chip | {12: "261221235959"})
        self.clear(prompt, sale(10_000, 90, more=chip | {12: "261220235959"}))
        self.clear(ipm.reversal(prompt) | {"0158": "MCC40760017526123001"})
        totals = self.report("comparison")
        self.assertEqual([(row["expected_designator"], row["records"], row["paid"])
                          for row in totals["designators"]], [(None, 1, 90), ("Y1", 2, 0)])
        self.assertEqual((totals["unrated_records"], totals["differing_records"]), (1, 0))

    def test_each_fault_in_a_table_is_named(self):
        self.assertCountEqual(self.faults_of("POST", "/interchange/rate-tables", {
            "name": "Bad", "effective_from": "2026-01-01",
            "regions": [{"id": "a", "countries": ["MZ", "XX"]}, {"id": "a", "countries": ["moz"]}],
            "rates": [{"designator": "A", "region": "b", "fixed": 5},
                      {"designator": "=1", "currency": "USD", "minimum": 9, "maximum": 8}]}),
            ["regions[0].countries[1]", "regions[1].id", "regions[1].countries[0]",
             "rates[0].region", "rates[0].currency", "rates[1].designator", "rates[1].maximum"])

    def test_what_was_paid_is_booked_and_what_differs_is_listed(self):
        self.clear(sale(10_000, 150), sale(20_000, 220, designator="79"), sale(10_000, 151),
                   sale(4_000, -60, REFUND))
        self.assertEqual(self.posted("interchange"), 461)
        totals = self.report("comparison")
        self.assertEqual((totals["paid"], totals["expected"], totals["difference"]),
                         (461, 540, -79))
        self.assertEqual([(row["designator"], row["records"], row["difference"])
                          for row in totals["designators"]], [("75", 3, 1), ("79", 1, -80)])
        first = self.report("differences", more="&limit=1")
        second = self.report("differences", more="&limit=1&cursor=" + first["next"])
        self.assertEqual([(row["paid"], row["expected"]) for row in first["data"] + second["data"]],
                         [(151, 150), (220, 300)])
        self.assertFalse(second["has_more"])
        self.assertEqual(len(self.report("differences", more="&min_difference=2")["data"]), 1)

    def test_interchange_and_fees_never_touch_the_holder(self):
        self.clear(sale(10_000, 150), ipm.fee(700, "840") | {2: pan(0)}, ipm.fee(300, "840"))
        self.assertEqual(self.balances(), (OPENING - 640_000, 0))
        self.assertEqual((self.posted("interchange"), self.posted("network_fees")), (150, -1000))
        page = self.api("GET", "/interchange/statements?limit=1")
        rest = self.api("GET", "/interchange/statements?limit=1&cursor=" + page["next"])
        self.assertEqual([(row["tenant_id"], lines_of(row).get("network_fees"))
                          for row in page["data"] + rest["data"]],
                         [("default", None), (None, -300)])


class Share(InterchangeTest):
    def test_a_month_from_gross_to_the_invoice(self):
        self.clear(sale(200_000, 3001), sale(20_000, -100, CASH), sale(40_000, -600, REFUND),
                   ipm.fee(250, "840") | {2: pan(0)})
        self.assertIn("not over", self.share(MARCH, expect=[409])["errors"][0]["message"])
        self.go_to(APRIL)
        self.assertIn("no interchange terms",
                      self.share(MARCH, expect=[409])["errors"][0]["message"])
        self.api("PUT", "/tenants/default/interchange-terms", TERMS)
        forecast, statement = self.report("statement"), self.share(MARCH)
        # 10% of 2,301 is 230, and 30% of the other 2,071 is 621.
        self.assertEqual(lines_of(statement), {
            "gross_interchange": 3001, "cash": -100, "refunds": -600, "net_interchange": 2301,
            "to_share": 2301, "sponsor_share": -230, "issuer_share": -621, "tenant_share": 1450,
            "network_fees": -250, "net_to_tenant": 1200})
        self.assertEqual((statement["volume"], forecast["lines"]), (160_000, statement["lines"]))
        self.assertEqual(self.share(MARCH, expect=[200]), statement)
        books = {"interchange": 0, "network_fees": 0, "sponsor_payable": 0,
                 "payments_in_transit": 230, "platform_revenue": 621, "tenant_payable": 1200}
        self.assertEqual({role: self.posted(role) for role in books}, books)
        invoice = self.invoice(MARCH)
        self.assertEqual(lines_of(invoice), {"interchange_share": 1450, "network_fees": -250})
        self.assertEqual((invoice["total"], self.posted("tenant_payable")), (1200, 0))

        status, text = self.host.fetch(
            "GET", f"/v1/interchange/statement/export?month={MARCH}&currency=USD")
        rows = {row["line"]: row["amount"]
                for row in csv.DictReader(text.decode("utf-8-sig").splitlines())}
        self.assertEqual((status, rows), (200, {"volume": "1600.00"} | {
            line["kind"]: f"{line['amount'] / 100:.2f}" for line in statement["lines"]}))

    def test_a_loss_is_carried_forward_and_months_go_in_order(self):
        self.api("PUT", "/tenants/default/interchange-terms", TERMS)
        self.api("PUT", "/tenants/default/interchange-terms", {
            "currency": "USD", "from_month": APRIL, "tiers": TERMS["tiers"][:1]})
        self.assertEqual(len(self.api("GET", "/tenants/default/interchange-terms")["data"]), 2)
        self.clear(sale(20_000, -300, REFUND))
        self.go_to(APRIL)
        self.clear(sale(100_000, 1500))
        self.go_to(f"{YEAR}-05")
        self.assertEqual(self.share(APRIL, expect=[409])["errors"][0]["message"],
                         f"share {MARCH} first")
        self.assertEqual(lines_of(self.share(MARCH)),
                         {"refunds": -300, "net_interchange": -300, "loss_carried_forward": 300})
        self.assertEqual(lines_of(self.invoice(MARCH)), {})
        self.assertEqual(lines_of(self.share(APRIL)), {
            "gross_interchange": 1500, "net_interchange": 1500, "loss_brought_forward": -300,
            "to_share": 1200, "issuer_share": -600, "tenant_share": 600, "net_to_tenant": 600})
        self.assertEqual(lines_of(self.invoice(APRIL)), {"interchange_share": 600})
        self.assertEqual(self.posted("interchange"), 0)

    def test_terms_keep_to_their_bounds_and_need_a_second_operator(self):
        path = "/tenants/default/interchange-terms"
        self.assertCountEqual(self.faults_of("PUT", path, {"currency": "USD", "tiers": [
            {"from_volume": 5, "issuer_bps": 1999}, {"from_volume": 5, "issuer_bps": 5001}]}),
            [f"tiers[{n}].{field}" for n in (0, 1) for field in ("from_volume", "issuer_bps")])
        token = self.host.dir / "admin.token"
        owner = token.read_text()
        token.write_text(self.api("POST", "/tokens", {"name": "f", "role": "finance"})["secret"])
        approval = self.api("PUT", path, TERMS, [202])
        self.assertEqual(self.api("GET", path)["data"], [])
        token.write_text(owner)
        self.api("POST", f"/approvals/{approval['id']}/approve")
        self.assertEqual(self.api("GET", path)["data"][0]["tiers"], TERMS["tiers"])


class Rewards(InterchangeTest):
    def offer(self, **rule):
        self.api("PUT", "/programs/default/rewards", {"rules": [{"currency": "MZN"} | rule]})
        self.assertLessEqual(rule.items(),
                             self.api("GET", "/programs/default/rewards")["rules"][0].items())
        self.card = "/cards/" + self.api("POST", "/cards/find", {"pan": pan(0)})["id"]

    def test_cashback_is_paid_taken_back_and_charged_to_the_tenant(self):
        self.offer(kind="cashback", bps=100, transaction_cap=5_000)
        self.clear(sale(1_000, 15), options=["--dry-run"])
        self.clear(sale(1_000, 15), sale(10_000, 150), sale(1_000, -5, CASH), sale(500, -8, REFUND))
        earned = 640 + 5_000 - 320
        self.assertEqual(self.balances(), (OPENING - 11_500 * 64 + earned, 0))
        self.assertEqual(self.api("GET", self.card + "/rewards")["cashback"]["earned"], earned)
        self.go_to(APRIL)
        self.assertEqual(lines_of(self.share(MARCH, "MZN")),
                         {"cashback": -earned, "net_to_tenant": -earned})
        self.assertEqual(lines_of(self.invoice(MARCH, "MZN")), {"rewards": -earned})
        self.assertEqual(self.posted("rewards", "MZN"), 0)

    def test_a_capped_reward_does_not_outlast_its_spend(self):
        self.offer(kind="cashback", bps=100, transaction_cap=640)
        for purchases in [sale(1_000, 0) for _ in range(10)], [sale(10_000, 0)]:
            self.clear(*purchases)
            self.assertEqual(self.balances()[0], OPENING - 640_000 + 640 * len(purchases))
            self.clear(sale(10_000, 0, REFUND))
            self.assertEqual(self.balances()[0], OPENING)

    def test_a_tenant_cannot_make_money_out_of_rewards(self):
        self.offer(kind="points", earn={"points": 1, "amount": 1},
                   redeem={"points": 1, "amount": 1})
        token = self.host.dir / "admin.token"
        owner = token.read_text()
        token.write_text(self.api("POST", "/tokens", {"name": "theirs", "role": "owner",
                                                      "tenant_id": "default"})["secret"])
        self.api("POST", self.card + "/points/adjustments", {"points": 10**12, "reason": "Mine"},
                 [403])
        self.api("PUT", "/programs/default/rewards",
                 {"rules": [{"currency": "MZN", "kind": "cashback", "bps": 10_000}]}, [403])
        token.write_text(owner)

    def test_a_won_dispute_takes_back_its_part(self):
        self.offer(kind="cashback", bps=100)
        purchase = sale(1_000, 15)
        self.clear(purchase)
        record, = self.api("GET", "/clearing-records")["data"]
        case = self.api("POST", "/disputes",
                        {"record_id": record["id"], "reason": "4853", "amount": 16_000})
        self.clear(ipm.chargeback(purchase, 16_000))
        self.api("POST", f"/disputes/{case['id']}/close", {"outcome": "won"})
        self.assertEqual(self.balances(), (OPENING - 48_000 + 480, 0))

    def test_points_are_earned_redeemed_and_adjusted(self):
        self.offer(kind="points", earn={"points": 2, "amount": 100},
                   redeem={"points": 10, "amount": 5})
        self.clear(sale(1_000, 15))
        redeem, adjust = self.card + "/points/redemptions", self.card + "/points/adjustments"
        self.api("POST", redeem, {"points": 1_281, "to_wallet": True}, [422])
        self.assertEqual(self.faults_of("POST", redeem, {"points": 1, "to_wallet": True}),
                         ["points"])
        entry = self.api("POST", redeem, {"points": 1_000, "to_wallet": True})
        self.assertEqual((entry["paid"]["amount"], entry["balance"]), (500, 280))
        self.api("POST", redeem, {"points": 80, "to_wallet": False, "reason": "A mug"})
        self.api("POST", adjust, {"points": 50, "reason": "Welcome"})
        self.api("POST", adjust, {"points": -251, "reason": "Too many"}, [422])
        self.assertEqual(self.balances(), (OPENING - 64_000 + 500, 0))
        self.clear(sale(1_000, -15, REFUND))
        self.assertEqual(self.api("GET", self.card + "/rewards")["points"]["balance"], 250 - 1_280)
        entries = self.api("GET", self.card + "/points/entries")["data"]
        self.assertEqual([entry["points"] for entry in entries], [50, -80, -1_000])
        self.assertEqual(lines_of(self.report("statement", currency="MZN")),
                         {"redeemed_points": -500, "net_to_tenant": -500})


if __name__ == "__main__":
    unittest.main()
