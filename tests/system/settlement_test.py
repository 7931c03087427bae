"""From a clearing file to the bank's statement and the close of the day. Every expected figure is
arithmetic on the file's amounts."""

import csv
import datetime
import io
import json
import math
import subprocess
import time
import unittest
import urllib.request
import uuid
from decimal import Decimal

import ipm
from harness import SystemTest
from host import pan
from month_test import bank_account, major
from partner_bank_test import DIRECT, ROOT

MZN, USD = "943", "840"
POOL, OTHER_POOL, FLOAT = map(bank_account, (1, 2, 3))
OURS, THEIRS, UNKNOWN = pan(0), pan(1), pan(2)
DAY = datetime.timedelta(1)


class SettlementTest(SystemTest):
    """The tenants `default` and `kul` each have a card and a pool, and share a float's account."""

    def setUp(self):
        self.exchanges, self.sequence, self.at_bank = [], 0, {}
        self.serve([1_000_000], faults=True)
        self.today = datetime.date.today() + 2 * DAY
        self.go_to(10)
        self.api("POST", "/tenants", {"id": "kul", "name": "Kul", "time_zone": "Africa/Maputo"})
        self.api("POST", "/programs", {"id": "kul", "name": "P", "tenant_id": "kul"})
        wallet = self.api("POST", "/wallets", {"tenant_id": "kul", "currency": "MZN"})["id"]
        self.api("POST", "/cards", {"pan": THEIRS, "expiry": "3512", "wallet_id": wallet,
                                    "program_id": "kul"})
        self.set_pool("default", POOL)
        self.set_pool("kul", OTHER_POOL)

    def tearDown(self):
        self.stop()
        self.host.run("verify")
        subprocess.run(["/usr/bin/python3", ROOT / "tests/admin-api/check_replies.py",
                        ROOT / "config/openapi", "/dev/stdin"],
                       input="\n".join(dict.fromkeys(self.exchanges)), text=True, check=True)

    def go_to(self, hour):
        """That hour of `today`, in UTC."""
        self.host.kill()
        then = datetime.datetime.combine(self.today, datetime.time(hour), datetime.timezone.utc)
        self.faults.move_clock(math.ceil(then.timestamp() - time.time()))
        self.host.start(self.faults.environment)

    def api(self, method, path, body=None, expect=(200, 201), token=None):
        token = token or (self.host.dir / "admin.token").read_text().strip()
        sent = json.dumps(body) if body is not None else ""
        asked = urllib.request.Request(
            f"http://127.0.0.1:{self.host.admin}/v1{path}", sent.encode() or None,
            {"Authorization": f"Bearer {token}", "Idempotency-Key": str(uuid.uuid4()),
             "Content-Type": "application/json"}, method=method)
        try:
            reply = DIRECT.open(asked, timeout=60)
        except urllib.error.HTTPError as refusal:
            reply = refusal
        with reply:
            text, kind = reply.read().decode("utf-8-sig"), reply.headers["Content-Type"]
        self.assertIn(reply.status, expect, text)
        self.exchanges.append(json.dumps({
            "method": method, "target": "/v1" + path, "status": reply.status, "reply": text,
            "request": sent, "content_type": kind}))
        if kind.startswith("text/csv"):
            return list(csv.DictReader(io.StringIO(text)))
        return [json.loads(line) for line in text.splitlines()] if "ndjson" in kind \
            else json.loads(text)

    def set_pool(self, tenant, account, target=0):
        self.api("PUT", f"/tenants/{tenant}/pools", {
            "currency": "MZN", "account": account,
            "card_float": {"target": target, "account": FLOAT}})

    def token_of(self, tenant):
        return self.api("POST", "/tokens",
                        {"name": "books", "role": "finance", "tenant_id": tenant})["secret"]

    def sale(self, card, amount, code="000000", **more):
        return ipm.presentment({2: card, 3: code, 49: MZN}, amount, date=f"{self.today:%y%m%d}",
                               **more)

    def position(self, net):
        return {0: "1644", 24: "685", 50: MZN, "0396": f"{'D' if net > 0 else 'C'}{abs(net):016d}"}

    def ingest(self, *messages):
        self.sequence += 1
        self.host.run("clearing", "ingest", ipm.write(
            self.host.scratch / "day.ipm", messages, sequence=self.sequence,
            date=f"{self.today:%y%m%d}"))

    def statement(self, account, *lines):
        """Returns what became of each line."""
        rows = [f"IBAN,{account['iban']}", "Moeda,MZN", "date,description,amount,balance"]
        for text, amount in lines:
            balance = self.at_bank[account["iban"]] = self.at_bank.get(account["iban"], 0) + amount
            rows.append(f"{self.today},{text},{major(amount)},{major(balance)}")
        file = self.host.scratch / "statement.csv"
        file.write_text("\n".join(rows))
        self.host.run("statements", "import", file)
        newest = self.api("GET", "/statements")["data"][0]["id"]
        return self.api("GET", f"/statements/{newest}/lines")["data"][::-1]

    def settlement(self):
        only, = self.api("GET", f"/network-settlements?date={self.today}")["data"]
        return only

    def books(self, tenant, currency="MZN"):
        return {account["role"]: account["posted"]
                for account in self.api("GET", "/system-accounts?limit=500")["data"]
                if (account["tenant_id"], account["currency"]) == (tenant, currency)
                and account["posted"] and account["role"] != "migration"}

    def advise(self, net):
        return self.api("POST", "/network-settlements/advices", {
            "date": str(self.today), "network": "mastercard", "currency": "MZN", "net": net})


class Nets(SettlementTest):
    def test_every_kind_of_record_adds_up_to_the_net_by_tenant(self):
        undone, disputed = self.sale(OURS, 700, interchange=7), self.sale(THEIRS, 4000)
        self.ingest(self.sale(OURS, 10_000, interchange=150), undone, ipm.reversal(undone),
                    self.sale(OURS, 5000, "010000", interchange=-60),
                    self.sale(OURS, 2000, "200000", interchange=-30), disputed,
                    ipm.chargeback(disputed), ipm.second_presentment(ipm.chargeback(disputed), 900),
                    self.sale(UNKNOWN, 300), ipm.fee(250, MZN, date=f"{self.today:%y%m%d}"),
                    self.position(14_400))
        report = self.settlement()
        total = report["total"]
        self.assertEqual(
            {name: (sum["count"], sum["amount"]) for name, sum in total.items()
             if isinstance(sum, dict)},
            {"purchases": (5, 14_300), "cash": (1, 5000), "refunds": (1, -2000), "fees": (1, 250),
             "chargebacks": (1, -4000), "second_presentments": (1, 900), "interchange": (5, -60)})
        self.assertEqual((total["net"], total["position"], total["difference"], total["status"]),
                         (14_390, 14_400, 10, "payable"))
        self.assertEqual({share["tenant_id"]: share["net"] for share in report["shares"]},
                         {None: 550, "default": 12_940, "kul": 900})
        self.assertEqual(self.books("default"), {"network_payable": 12_940, "interchange": 60})
        self.assertEqual(self.books("kul"), {"network_payable": 900, "dispute_suspense": 3100})
        self.assertEqual(self.books(None),
                         {"network_payable": 550, "card_suspense": -300, "network_fees": -250})
        self.assertEqual(self.advise(14_390)["total"]["difference"], 0)

        rows = self.api("GET", "/exports/network-settlements")
        self.assertEqual({(row["scope"], row["tenant"]): row["amount"] for row in rows
                          if row["line"] == "net"},
                         {("platform", ""): "5.50", ("tenant", "default"): "129.40",
                          ("tenant", "kul"): "9.00", ("total", ""): "143.90"})
        self.assertEqual({row["cause_id"] for row in self.api("GET", "/exports/postings")
                          if row["purpose"] == "settlement"}, {report["id"]})
        token = self.token_of("kul")
        own = self.api("GET", "/network-settlements/" + report["id"], token=token)
        self.assertEqual(own, report | {"total": None, "shares": report["shares"][2:]})
        self.assertEqual(self.api("GET", "/network-settlements", token=token)["data"], [own])
        self.assertEqual(self.api("GET", "/exports/network-settlements", token=token),
                         [row for row in rows if row["tenant"] == "kul"])

    def test_in_one_currency_field_6_less_field_5_is_a_gain(self):
        self.ingest(self.sale(OURS, 10_300, settled=(10_000, MZN)))
        self.assertEqual(self.balances(), (989_700, 0))
        self.assertEqual(self.books("default"), {"network_payable": 10_000, "exchange_result": 300})

    def test_mzn_billing_against_usd_settlement(self):
        self.ingest(self.sale(OURS, 640_000, settled=(10_000, USD), interchange=100))
        self.assertEqual(self.balances(), (360_000, 0))
        self.assertEqual(self.books("default"), {"exchange_position": 640_000})
        self.assertEqual(self.books("default", "USD"), {
            "exchange_position": -10_000, "network_payable": 9900, "interchange": 100})
        report = self.settlement()
        exchange = {"currency": "MZN", "billed": 640_000, "settled": 10_000, "billing_rate": "64"}
        self.assertEqual(report["shares"][0]["exchange"],
                         [exchange | {"rate": None, "result": None}])

        rates = f"/network-settlements/{report['id']}/rates"
        for slip in "sixty", "0.0157":
            self.api("POST", rates, {"currency": "MZN", "rate": slip}, [422])
        self.api("POST", rates, {"currency": "MZN", "rate": "63.50"})
        self.assertEqual(self.books("default")["exchange_result"], 640_000 - 635_000)

        far, near = self.statement(FLOAT, (report["reference"], -9900),
                                   (report["reference"], -99 * 6360))
        self.assertEqual((far["cause"], near["settlement_id"]), ("wrong_amount", report["id"]))
        self.assertEqual(self.books("default"), {
            "card_float": 629_640, "exchange_result": 4000, "exchange_position": 6360})
        self.assertEqual(self.books("default", "USD"),
                         {"exchange_position": -100, "interchange": 100})
        self.assertEqual(self.settlement()["shares"][0]["exchange"],
                         [exchange | {"rate": "63.6", "result": 4000}])
        self.api("POST", rates, {"currency": "MZN", "rate": "60"}, [409])

    def test_a_line_in_another_currency_pays_only_what_it_can_have_bought(self):
        self.ingest(self.sale(OURS, 640_000, settled=(10_000, USD)))
        report = self.settlement()
        *halves, more = self.statement(FLOAT, *[(report["reference"], -318_000)] * 2,
                                       (report["reference"], -10_800 * 64))
        self.assertEqual(more["cause"], "wrong_amount")
        for line in halves:
            assign, to = f"/suspense/{line['id']}/assign", {"settlement_id": report["id"]}
            self.api("POST", assign, to | {"covers": 10_000}, [409, 422])
            self.api("POST", assign, to | {"covers": 5000})
        self.assertEqual(self.books("default"), {"card_float": 636_000, "exchange_result": 4000})

    def test_the_shares_of_a_net_of_zero_pay_each_other(self):
        self.ingest(self.sale(OURS, 100), self.sale(THEIRS, 100, "200000"))
        self.assertEqual(self.books("default"), {"network_payable": 100})
        self.advise(0)
        self.assertEqual([self.books("default"), self.books("kul")],
                         [{"card_float": 100}, {"card_float": -100}])

    def test_across_currencies_they_wait_for_the_days_rate(self):
        self.ingest(self.sale(OURS, 6400, settled=(100, USD)),
                    self.sale(THEIRS, 6400, "200000", settled=(100, USD)),
                    self.position(0) | {50: USD})
        missing = self.api("GET", f"/business-days/missing?date={self.today}")["missing"]
        self.assertIn("unpaid", [item["kind"] for item in missing])
        self.api("POST", f"/network-settlements/{self.settlement()['id']}/rates",
                 {"currency": "MZN", "rate": "63"})
        self.assertEqual([self.books("default"), self.books("kul")],
                         [{"card_float": 6300, "exchange_result": 100},
                          {"card_float": -6300, "exchange_result": -100}])

    def test_the_float_pays_a_net_once_and_is_topped_up(self):
        def payments():
            return self.api("GET", "/bank-payments?tenant_id=default")["data"]

        self.set_pool("default", POOL, 50_000)
        self.eventually(payments)
        self.ingest(self.sale(OURS, 30_000), self.sale(THEIRS, 2000, "200000"))
        self.assertEqual(self.books("default")["card_float"], -50_000)
        stray, = self.statement(POOL, ("no reference", -28_000))
        self.assertEqual((stray["match"], self.settlement()["total"]["status"]),
                         ("suspense", "payable"))

        top_up = (payments()[0]["reference"], 50_000)
        lines = self.statement(FLOAT, top_up, ("MASTERCARD", -28_000))
        self.assertEqual([line["match"] for line in lines], ["float_top_up", "settlement"])
        self.assertEqual([share["status"] for share in self.settlement()["shares"]],
                         ["paid", "received"])
        self.assertEqual(self.books("kul"), {"card_float": -2000})
        self.eventually(lambda: len(payments()) == 2)
        self.assertEqual(payments()[0]["amount"], 30_000)
        report = self.api("GET", "/reconciliation")
        self.assertEqual(report["card_floats"], [
            {"currency": "MZN", "bank_balance": 22_000, "books": 52_000, "difference": -30_000}])
        self.assertTrue(all(pool["agrees"] for pool in report["pools"]))

        again = self.statement(FLOAT, ("MASTERCARD", -28_000), top_up)
        self.assertEqual([line["cause"] for line in again], ["no_reference", "wrong_status"])
        self.assertEqual(self.api("GET", "/suspense", token=self.token_of("kul"))["data"], [])

    def test_a_net_that_the_network_owes_is_received(self):
        self.ingest(self.sale(OURS, 2000, "200000"))
        self.assertEqual(self.settlement()["total"]["status"], "receivable")
        self.statement(FLOAT, ("MASTERCARD", 2000))
        self.assertEqual(self.settlement()["total"]["status"], "received")
        self.assertEqual(self.books("default"), {"card_float": -2000})

    def test_an_operator_assigns_a_part_and_the_pool_pays_the_rest(self):
        self.ingest(self.sale(OURS, 3000), self.sale(THEIRS, 1000))
        report = self.settlement()
        line, = self.statement(FLOAT, ("MASTERCARD", -1000))
        self.api("POST", f"/suspense/{line['id']}/assign", {"settlement_id": report["id"]})
        self.assertEqual([share["outstanding"] for share in self.settlement()["shares"]],
                         [2250, 750])
        self.assertEqual(self.books(None), {})
        self.statement(POOL, (report["reference"].lower(), -3000))
        self.assertEqual(self.books("default"), {"pool": 3000})
        self.assertEqual(self.books("kul"), {"card_float": 1000})

    def test_a_record_that_moves_to_a_tenant_after_the_net_is_paid_draws_on_its_float(self):
        self.ingest(self.sale(OURS, 3000), self.sale(UNKNOWN, 700, interchange=7))
        self.statement(FLOAT, ("MASTERCARD", -3693))
        stray, = self.api("GET", "/clearing-exceptions?doubt=unknown_card")["data"]
        card = self.api("POST", "/cards/find", {"pan": THEIRS})["id"]
        self.api("POST", f"/clearing-exceptions/{stray['id']}/match",
                 {"card_id": card, "reason": "Theirs"})
        self.assertEqual([self.books(tenant) for tenant in (None, "default", "kul")],
                         [{}, {"card_float": 3000}, {"card_float": 693, "interchange": 7}])


class Days(SettlementTest):
    def close(self, *words, check=True):
        return self.host.run("day", "close", *words, check=check)

    def closed(self, *words):
        return [json.loads(line) for line in self.close("--json", *words).stdout.splitlines()]

    @staticmethod
    def line(day, role):
        return next([line[name] for name in ("opening", "debits", "credits", "closing")]
                    for line in day["trial_balance"] if line["role"] == role)

    def missing(self):
        check = self.api("GET", f"/business-days/missing?date={self.today}")
        return {item["kind"]: item["stops_close"] for item in check["missing"]}

    def test_a_closed_day_never_changes_and_late_items_post_to_the_open_day(self):
        first = self.today
        self.ingest(self.sale(OURS, 10_000), self.sale(OURS, 1500, "200000"))
        self.assertIn("has not begun", self.close(first + DAY, check=False).stderr)
        self.api("GET", f"/business-days/closed?date={first}", expect=[404])
        days = self.closed("today")
        self.assertEqual([day["tenant_id"] for day in days], [None, "default", "kul"])
        self.assertEqual(self.line(days[1], "wallet"), [1_000_000, 10_000, 1500, 991_500])
        self.assertEqual(self.line(days[1], "network_payable"), [0, 0, 8500, 8500])

        self.ingest(self.sale(OURS, 700))
        self.assertEqual(self.settlement()["total"]["net"], 9200)
        self.today += 2 * DAY
        self.go_to(10)
        self.ingest(self.sale(OURS, 40))
        self.assertEqual(self.closed(first), days)
        self.assertEqual(self.api("GET", f"/business-days/closed?date={first}")["data"], days)
        again = self.api("POST", "/business-days/close", {"date": str(first)})
        self.assertEqual(again, [{"day": day, "is_new": False} for day in days])
        second, = self.closed("--tenant", "default")
        self.assertEqual((second["date"], self.line(second, "wallet")),
                         (str(first + DAY), [991_500, 700, 0, 990_800]))
        self.api("GET", f"/exports/general-ledger?date={first + DAY}", expect=[409])

    def test_what_is_missing_and_what_stops_a_close(self):
        self.ingest(self.sale(UNKNOWN, 300))
        notes = dict.fromkeys(["unpaid", "open_exceptions", "no_statement", "suspense"], False)
        self.assertEqual(self.missing(), notes | {"no_position": False})
        self.advise(500)
        self.sequence += 1
        self.ingest()
        self.assertEqual(self.missing(), notes | {"difference": True, "sequence_gap": True})
        refused = self.close("today", check=False)
        self.assertEqual(refused.returncode, 1)
        self.assertRegex(refused.stdout, r"STOPS difference .*MZN 3\.00.*MZN 5\.00")
        self.api("POST", "/business-days/close", {"date": "today"}, [409])
        self.close("today", "--force", "--dry-run")
        self.api("GET", "/business-days/closed?date=today", expect=[404])
        self.assertIn("is closed for kul, by force", self.close("today", "--force").stdout)
        own, = self.api("GET", "/business-days/closed?date=today",
                        token=self.token_of("kul"))["data"]
        self.assertEqual([item["tenant_id"] for item in own["missing"]], ["kul"])
        self.today += 2 * DAY
        self.go_to(10)
        self.assertEqual(self.missing(), notes | {
            "sequence_gap": True, "no_file": False, "earlier_day_open": False,
            "earlier_difference": False})
        self.assertEqual(self.close("14/03/26", check=False).returncode, 2)

    def test_totals_by_general_ledger_code(self):
        self.ingest(self.sale(OURS, 10_000, interchange=150))
        codes = [{"role": "wallet", "code": "2100"}, {"role": "interchange", "code": "9"},
                 {"role": "interchange", "currency": "MZN", "code": "=4100"},
                 {"role": "network_payable", "code": "2300"},
                 {"role": "card_settlement", "code": "2300"}]
        for bad in ({"role": "wallets", "code": "1"}, codes[0]):
            self.api("PUT", "/ledger-codes", {"codes": codes + [bad]}, [422])
        put = self.api("PUT", "/ledger-codes", {"tenant_id": "default", "codes": codes})
        self.assertEqual(self.api("GET", "/ledger-codes?tenant_id=default"), put)
        printed = self.close("today", "--tenant", "default", "--csv").stdout
        rows = self.api("GET", "/exports/general-ledger?date=today&tenant_id=default")
        self.assertEqual(list(csv.DictReader(io.StringIO(printed.lstrip("\ufeff")))), rows)
        columns = ("code", "roles", "debits", "credits")
        self.assertEqual([tuple(row[name] for name in columns) for row in rows], [
            ("", "migration", "0.00", "0.00"), ("2100", "wallet", "100.00", "0.00"),
            ("2300", "card_settlement network_payable", "100.00", "198.50"),
            ("'=4100", "interchange", "0.00", "1.50")])
        self.assertEqual(sum(Decimal(row["closing"]) for row in rows), 0)

    def test_the_cut_off_is_in_the_tenants_zone_and_a_date_never_goes_back(self):
        self.api("PATCH", "/tenants/kul", {"cut_off": "25:00"}, [422])
        tenant = self.api("PATCH", "/tenants/kul", {"cut_off": "17:00"})
        self.assertEqual((tenant["cut_off"], tenant["time_zone"]), ("17:00", "Africa/Maputo"))
        self.go_to(14)
        self.ingest(self.sale(THEIRS, 100))
        self.go_to(15)
        self.ingest(self.sale(THEIRS, 20))
        tenant = self.api("PATCH", "/tenants/kul", {"time_zone": "America/New_York"})
        self.assertEqual(tenant["cut_off"], "17:00")
        self.ingest(self.sale(THEIRS, 3))
        self.go_to(23)
        for date, spent in ((self.today, 100), (self.today + DAY, 23)):
            day, = self.closed(date, "--tenant", "kul")
            self.assertEqual(self.line(day, "wallet")[1], spent)


if __name__ == "__main__":
    unittest.main()
