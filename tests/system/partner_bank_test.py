"""Transfers with the partner bank, over real HTTP and TCP. MZN 100.00 is charged 2.94 + 0.06."""

import json
import subprocess
import unittest
import urllib.error
import urllib.request
import uuid
from pathlib import Path

from harness import BINARY, SystemTest
from host import LENGTHS, Link, follow_up, free_port, pack, request

ANA, BENTO = "000100000000000000101", "000100000000000000202"
PAYEE = {"holder": "Banco Parceiro", "iban": "MZ59000100000011834194157"}
LENGTHS.update({28: 9, 102: -2, 103: -2, 128: 16})
ROOT = Path(__file__).parents[2]
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def call(port, method, path, body=None, headers=None):
    data = None if body is None else json.dumps(body).encode()
    asked = urllib.request.Request(f"http://127.0.0.1:{port}{path}", data,
                                   {"Content-Type": "application/json"} | (headers or {}),
                                   method=method)
    try:
        reply = DIRECT.open(asked, timeout=60)
    except urllib.error.HTTPError as refusal:
        reply = refusal
    with reply:
        return reply.status, json.load(reply)


class BankTest(SystemTest):
    """Two wallets, of which the first has MZN 1,000.00, and a channel on the link `bank`."""

    def open_business(self, link, tenant="default", wait="60s", answer_time="60s"):
        self.exchanges = []
        self.serve([100_000, 0], f'''
[[link]]
name = "bank"
reconnect_min = "20ms"
reconnect_max = "20ms"
{link}
[link.bank]
tenant = "{tenant}"
wait = "{wait}"
answer_time = "{answer_time}"
repeat_interval = "100ms"
''', faults=True)
        self.channel = self.api("POST", "/v1/channels", {
            "name": "Bank", "flow": "to_partner_bank", "currency": "MZN", "link": "bank",
            "partner": PAYEE, "enabled": True})["id"]
        self.api("PUT", "/v1/tenants/default/fees/transfer",
                 {"currency": "MZN", "commission": {"fixed": 294}, "stamp_tax_bps": 200})
        self.friendly = [self.api("GET", f"/v1/wallets/{id}")["friendly_id"] for id in self.wallets]

    def api(self, method, path, body=None, expect=(200, 201)):
        token = (self.host.dir / "admin.token").read_text().strip()
        status, reply = call(self.host.admin, method, path, body, {
            "Authorization": f"Bearer {token}", "Idempotency-Key": str(uuid.uuid4())})
        self.assertIn(status, expect, reply)
        self.exchanges.append(json.dumps({
            "method": method, "target": path, "status": status, "reply": json.dumps(reply),
            "request": json.dumps(body) if body is not None and status < 300 else "",
            "content_type": "application/json"}))
        return reply

    def send(self, to, expect=(202,), amount=10_000):
        return self.api("POST", "/v1/transfers", {
            "from": {"wallet_id": self.wallets[0]}, "to": to, "amount": amount, "currency": "MZN"},
            expect)

    def status(self, transfer):
        return self.api("GET", "/v1/transfers/" + transfer["id"])["status"]

    def outcome(self, transfer):
        self.eventually(lambda: self.status(transfer) != "pending")
        return self.status(transfer)

    def books(self):
        accounts = self.api("GET", "/v1/system-accounts")["data"]
        return {account["role"]: account["posted"] for account in accounts
                if account["posted"] and account["role"] != "migration"}

    def tearDown(self):
        self.stop()
        self.host.run("verify")
        self.assertNotIn(ANA.encode(), self.everything_on_disk())
        subprocess.run(["/usr/bin/python3", ROOT / "tests/admin-api/check_replies.py",
                        ROOT / "config/openapi", "/dev/stdin"],
                       input="\n".join(dict.fromkeys(self.exchanges)), text=True, check=True)


class WithTheSandbox(BankTest):
    def start(self, **times):
        self.control, port = free_port(), free_port()
        sandbox = self.enterContext(subprocess.Popen(
            [BINARY, "sandbox", "--control", f"127.0.0.1:{self.control}",
             "--bank", f"127.0.0.1:{port}"], stderr=subprocess.PIPE))
        self.addCleanup(sandbox.terminate)
        self.assertIn(b"ready", sandbox.stderr.readline())
        self.bank("POST", "/accounts", {"account": ANA, "balance": 50_000})
        self.bank("POST", "/accounts", {"account": BENTO})
        self.open_business(f'connect = "127.0.0.1:{port}"\nprofile.session.send_sign_on = true',
                           **times)
        self.eventually(lambda: "0800" in self.bank()["received"])

    def bank(self, method="GET", path="", body=None):
        status, reply = call(self.control, method, "/bank" + path, body)
        self.assertEqual(status, 200, reply)
        return reply

    def behave(self, **switches):
        self.bank("PUT", "/behaviour", switches)

    def bank_sends(self, to, amount=10_000):
        return self.bank("POST", "/transfers", {"from": ANA, "to": to, "amount": amount})

    def four_routes(self):
        self.send({"wallet_id": self.wallets[1]}, expect=(201,))
        self.assertEqual((self.balances(0), self.balances(1)), ((89_700, 0), (10_000, 0)))
        self.assertEqual(self.books(), {"commission": 294, "stamp_tax": 6})

        self.assertEqual(self.outcome(self.send({"bank_account": BENTO})), "completed")
        self.assertEqual(self.balances(0), (79_400, 0))
        ours = {"commission": 588, "stamp_tax": 12}
        self.assertEqual(self.books(), ours | {"fiduciary": 10_000})
        self.assertEqual(self.bank()["accounts"], {ANA: 50_000, BENTO: 10_000})
        self.assertEqual(self.bank()["position"], 10_000)

        self.assertEqual(self.bank_sends(self.friendly[1]), {"code": "00", "fee": 300})
        self.assertEqual(self.balances(1), (20_000, 0))
        self.assertEqual(self.books(), ours | {
            "bank_commission": 294, "bank_stamp_tax": 6, "bank_fees_receivable": -300})

        self.assertEqual(self.bank_sends(BENTO), {"code": "00", "fee": 300})
        self.assertEqual(self.books(), ours | {
            "bank_commission": 588, "bank_stamp_tax": 12, "bank_fees_receivable": -600})
        bank = self.bank()
        self.assertEqual((bank["accounts"], bank["position"], bank["fees"]),
                         ({ANA: 29_400, BENTO: 20_000}, 0, 600))

    def expect_nothing_moved(self):
        self.assertEqual((self.balances(0), self.books()), ((100_000, 0), {}))
        bank = self.bank()
        self.assertEqual((bank["accounts"], bank["position"]), ({ANA: 50_000, BENTO: 0}, 0))

    def test_the_four_routes(self):
        self.start()
        self.four_routes()

    def test_the_four_routes_with_a_slow_bank_that_says_everything_twice(self):
        self.start()
        self.behave(twice=True, delay_ms=300)
        self.four_routes()

    def test_month_end_after_the_four_routes(self):
        self.start()
        self.four_routes()
        month = self.api("GET", "/v1/stamp-tax?currency=MZN")["months"][0]["month"]
        asked = {"currency": "MZN", "month": month, "pay_to": PAYEE}
        self.api("POST", "/v1/invoices", asked, expect=(409,))
        self.faults.move_clock(32 * 86_400)
        self.eventually(lambda: "clock has jumped" in self.host.log.read_text())
        self.api("POST", "/v1/clock/accept")
        invoice = self.api("POST", "/v1/invoices", asked, expect=(201,))
        lines = {line["kind"]: line["amount"] for line in invoice["lines"] if line["amount"]}
        self.assertEqual(lines,
                         {"commission": 588, "bank_commission": 588, "carried_forward": -588})
        self.assertEqual((invoice["number"], invoice["total"], invoice["stamp_tax"]), (1, 588, 24))
        self.assertEqual(self.api("POST", "/v1/invoices", asked, expect=(200,)), invoice)
        self.assertEqual(self.api("GET", "/v1/invoices")["data"], [invoice])
        self.assertEqual(self.api("GET", "/v1/invoices/" + invoice["id"]), invoice)
        tax = self.api("POST", "/v1/stamp-tax/remittances", asked, expect=(201,))
        self.assertEqual((tax["status"], tax["due"]), ("ordered", 24))
        self.assertEqual(self.api("POST", "/v1/stamp-tax/remittances", asked, expect=(200,)), tax)
        self.assertEqual(self.api("GET", "/v1/stamp-tax?currency=MZN")["months"], [tax])
        self.assertEqual(self.books(), {"bank_commission": 588, "bank_fees_receivable": -600,
                                        "payments_in_transit": 588 + 24})

    def test_a_decline_releases_the_money(self):
        self.start()
        self.assertEqual(self.outcome(self.send({"bank_account": "999"})), "failed")
        self.behave(refuse_with="62")
        transfer = self.send({"bank_account": ANA})
        self.assertEqual(self.outcome(transfer), "failed")
        self.assertIn("62", self.api("GET", "/v1/transfers/" + transfer["id"])["cause"])
        self.send({"bank_account": "no/account"}, expect=(422,))
        self.send({"bank_account": ANA}, expect=(409, 422), amount=99_701)
        self.expect_nothing_moved()

    def test_a_bank_that_is_down_is_sent_nothing(self):
        self.start(wait="300ms")
        self.behave(down=True)
        self.eventually(lambda: "closed the connection" in self.host.log.read_text())
        self.assertEqual(self.outcome(self.send({"bank_account": ANA})), "failed")
        self.assertEqual(set(self.bank()["received"]), {"0800"})
        self.expect_nothing_moved()

    def test_a_transfer_waits_for_a_bank_that_comes_back(self):
        self.start()
        self.behave(down=True)
        self.eventually(lambda: "closed the connection" in self.host.log.read_text())
        transfer = self.send({"bank_account": BENTO})
        self.assertEqual(self.balances(0), (100_000, 10_300))
        self.behave()
        self.assertEqual(self.outcome(transfer), "completed")

    def test_a_reversal_outlives_a_kill_and_a_late_approval(self):
        self.start(answer_time="200ms")
        self.behave(delay_ms=600, ignore_reversals=True)
        transfer = self.send({"bank_account": BENTO})
        self.eventually(lambda: self.bank()["received"].get("0421", 0) >= 6)
        self.host.kill()
        self.host.start()
        repeats = self.bank()["received"]["0421"]
        self.eventually(lambda: self.bank()["received"]["0421"] > repeats + 1)
        self.assertEqual((self.status(transfer), self.balances(0)), ("pending", (100_000, 10_300)))
        self.assertEqual(self.bank()["accounts"][BENTO], 10_000)
        self.behave()
        self.assertEqual(self.outcome(transfer), "failed")
        self.assertEqual(self.bank()["received"]["0200"], 1)
        self.expect_nothing_moved()

    def test_a_kill_while_the_bank_is_silent_makes_a_reversal(self):
        self.start()
        self.behave(silent=True)
        transfer = self.send({"bank_account": BENTO})
        self.eventually(lambda: self.bank()["accounts"][BENTO] == 10_000)
        self.host.kill()
        self.host.start()
        self.assertEqual(self.outcome(transfer), "failed")
        self.expect_nothing_moved()

    def test_an_operator_frees_a_hold_whose_reversal_the_bank_ignores(self):
        self.start(answer_time="200ms")
        self.behave(silent=True, ignore_reversals=True)
        transfer = self.send({"bank_account": BENTO})
        self.eventually(lambda: "0420" in self.bank()["received"])
        release = ("POST", f"/v1/transfers/{transfer['id']}/release", {"reason": "Bank is down"})
        self.assertEqual(self.api(*release)["status"], "failed")
        self.assertEqual(self.balances(0), (100_000, 0))
        self.api(*release, expect=(409,))
        self.behave()
        self.eventually(lambda: self.bank()["position"] == 0)
        self.expect_nothing_moved()

    def test_the_bank_reverses_when_its_customer_cannot_pay_the_fee(self):
        self.start()
        self.assertEqual(self.bank_sends(self.friendly[0], 50_000)["code"], "51")
        self.eventually(lambda: self.bank()["reversals_owed"] == 0)
        self.expect_nothing_moved()

    def test_nothing_is_settled_twice(self):
        self.start()

        def settle(account):
            return self.api("POST", "/v1/partner-bank/settlements",
                            {"channel_id": self.channel, "account": account})["amount"]

        self.bank_sends(self.friendly[1], 25_000)
        self.assertEqual([settle("fiduciary"), settle("fiduciary")], [-25_000, 0])
        self.assertEqual([settle("fees"), settle("fees")], [-300, 0])
        self.outcome(self.send({"bank_account": BENTO}))
        self.assertEqual(self.api("GET", "/v1/partner-bank/position?currency=MZN")["fiduciary"],
                         {"balance": -15_000, "expected": 25_000, "unsettled": 10_000})
        self.assertEqual([settle("fiduciary"), settle("fiduciary")], [10_000, 0])
        self.assertEqual(self.books()["payments_in_transit"], 10_000)


class WithRawMessages(BankTest):
    def start(self, more="", **settings):
        port = free_port()
        self.open_business(f'listen = "127.0.0.1:{port}"\n{more}', **settings)
        self.peer = self.enterContext(Link(port))

    def transfer(self, to, more=None):
        fields = request("", 10_000, "400000", {102: ANA, 103: to} | (more or {}))
        return {n: value for n, value in fields.items() if n in (3, 4, 7, 11, 32, 49, 102, 103)}

    def code(self, mti, fields):
        return self.peer.ask(mti, fields)[39]

    def test_messages_count_once_in_any_order(self):
        self.start()
        first, overtaken = self.transfer(self.friendly[1]), self.transfer(self.friendly[1])
        answer = self.peer.ask("0200", first)
        self.assertEqual(answer, first | {0: "0210", 28: "D00000300", 39: "00"})
        self.assertEqual(self.peer.ask("0201", first), answer)
        self.assertEqual(self.code("0220", follow_up("0200", first)), "00")
        self.assertEqual(self.code("0200", first | {4: "000000000001"}), "94")
        self.assertEqual(self.code("0420", follow_up("0200", overtaken)), "00")
        self.assertEqual(self.code("0200", overtaken), "12")
        self.assertEqual(self.balances(1), (10_000, 0))
        for mti in "0420", "0421":
            self.assertEqual(self.code(mti, follow_up("0200", first)), "00")
        self.assertEqual((self.balances(1), self.books()), ((0, 0), {}))

    def test_declines_and_an_advice_that_fits_no_wallet(self):
        self.start()
        wallet = self.friendly[1]
        mistyped = wallet[:-1] + str((int(wallet[-1]) + 1) % 10)
        self.assertEqual(self.code("0200", self.transfer(mistyped)), "14")
        self.assertEqual(self.code("0200", self.transfer(wallet, {4: "0" * 12})), "13")
        self.assertEqual(self.code("0200", self.transfer(wallet, {49: "840"})), "57")
        self.assertEqual(self.code("0200", self.transfer("")), "30")
        self.assertEqual(self.code("0200", request("4000000000000002", 100)), "12")
        self.assertNotEqual(self.link().ask("0200", self.transfer(wallet))[39], "00")
        self.assertEqual(self.books(), {})
        self.assertEqual(self.code("0220", self.transfer(mistyped)), "00")
        books = self.books()
        self.assertEqual((books["adjustments"], books["fiduciary"]), (10_000, -10_000))

    def test_a_link_serves_only_its_own_tenant(self):
        self.start(tenant="other")
        self.send({"bank_account": BENTO}, expect=(409,))
        self.assertEqual(self.code("0200", self.transfer(self.friendly[1])), "57")

    def test_an_approval_of_another_amount_is_reversed(self):
        self.start()
        transfer = self.send({"bank_account": BENTO})
        asked = self.peer.receive()
        self.peer.send("0210", {7: asked[7], 11: asked[11], 4: "000000005000", 39: "00"})
        reversal = self.peer.receive()
        self.assertEqual(reversal[90], "0200" + asked[11] + asked[7] + "0" * 22)
        self.peer.send("0430", {11: reversal[11], 39: "96"})
        self.assertEqual(self.peer.receive(), reversal | {0: "0421"})
        self.assertEqual(self.status(transfer), "pending")
        self.peer.send("0430", {11: reversal[11], 39: "00"})
        self.assertEqual(self.outcome(transfer), "failed")

    def test_an_answer_counts_only_with_its_mac(self):
        key = "0123456789ABCDEFFEDCBA9876543210"
        self.start('mac = { key = "bank", algorithm = "cmac" }')
        self.host.run("keys", "import", "bank", "--usage", "mac", "--algorithm", "aes",
                      typed=key + "\n")

        def signed(mti, fields):
            covered = pack(mti, fields | {128: "0" * 16})[2:-16]
            mac = subprocess.run(
                ["openssl", "mac", "-cipher", "AES-128-CBC", "-macopt", "hexkey:" + key, "CMAC"],
                input=covered, capture_output=True, check=True).stdout
            return fields | {128: mac[:16].decode()}

        transfer = self.send({"bank_account": BENTO})
        asked = self.peer.receive()
        del asked[0]
        self.assertEqual(asked, signed("0200", asked))
        decline = {11: asked[11], 39: "51", 103: BENTO}
        self.peer.send("0210", decline)
        self.peer.send("0210", decline | {128: "0" * 16})
        self.peer.send("0210", signed("0210", decline | {39: "00"}))
        self.assertEqual(self.outcome(transfer), "completed")
        incoming = self.transfer(self.friendly[1])
        self.assertEqual(self.code("0200", incoming | {128: "0" * 16}), "63")
        self.assertEqual(self.code("0200", signed("0200", incoming)), "00")


if __name__ == "__main__":
    unittest.main()
