"""A seeded month of three tenants' business, with kills. The test keeps books of its own, and plays
the pool's bank: it pays what the payment files order, and writes each day's statement."""

import collections
import datetime
import http.client
import itertools
import os
import random
import subprocess
import threading
import time
import unittest
from decimal import Decimal
from xml.etree import ElementTree

from harness import BINARY, SystemTest
from host import free_port, pan, request
from partner_bank_test import ANA, BENTO, call

SEED = int(os.environ.get("SEED", 1))
ACTIONS_A_DAY = 18
WALLETS = 4
# Fixed part, and basis points. The stamp tax is 2% of the commission.
TARIFFS = {"transfer": (294, 0), "bank_payout": (500, 25), "atm_cash": (0, 100),
           "value_added": (0, 50), "card_purchase": (100, 75), "retail_cash_in": (50, 0)}


def half_up(amount, bps):
    return (amount * bps + 5000) // 10_000


def bank_account(number):
    body = f"00019999{number:011d}"
    return {"holder": f"Holder {number}", "iban": f"{body}{98 - int(body) * 100 % 97:02d}"}


def major(amount):
    return str(Decimal(amount).scaleb(-2))


class Tenant:
    """What the test believes of one tenant."""

    def __init__(self, number):
        self.number, self.name = number, f"tenant{number}"
        self.control, self.bank_port = free_port(), free_port()
        self.balances, self.friendly, self.cards, self.channels = {}, {}, {}, {}
        self.earned = collections.Counter()
        self.pool, self.lines, self.credited, self.paid_to = 0, [], set(), collections.Counter()

    def account(self, purpose):
        purposes = ["pool", "float", "own", "tax", "atm", "partner_bank", "customer"]
        return bank_account(self.number * 100 + purposes.index(purpose))

    def charge(self, flow, amount, book=""):
        """Commission and tax together; with `book`, they are counted as earned."""
        fixed, bps = TARIFFS[flow]
        commission = fixed + half_up(amount, bps)
        tax = half_up(commission, 200)
        if book:
            self.earned.update({book: commission, "stamp_tax": tax})
        return commission + tax

    def spend(self, wallet, flow, amount):
        self.balances[wallet] -= amount + self.charge(flow, amount, "commission")

    def can_afford(self, wallet, flow, amount):
        return self.balances[wallet] >= amount + self.charge(flow, amount)

    def bank(self, method="GET", path="", body=None):
        return call(self.control, method, "/bank" + path, body)[1]


class Month(SystemTest):
    def setUp(self):
        self.random, self.keys, self.kills = random.Random(SEED), itertools.count(), 0
        self.tenants = [Tenant(number) for number in (1, 2, 3)]
        self.serve([], "".join(self.start_bank(tenant) for tenant in self.tenants), faults=True)
        self.first = (datetime.date.today().replace(day=1) + datetime.timedelta(32)).replace(day=1)
        self.go_to(self.first)
        for tenant in self.tenants:
            self.open_business(tenant)

    def start_bank(self, tenant):
        sandbox = self.enterContext(subprocess.Popen(
            [BINARY, "sandbox", "--control", f"127.0.0.1:{tenant.control}",
             "--bank", f"127.0.0.1:{tenant.bank_port}"], stderr=subprocess.PIPE))
        self.addCleanup(sandbox.terminate)
        self.assertIn(b"ready", sandbox.stderr.readline())
        for account in (ANA, BENTO):
            tenant.bank("POST", "/accounts", {"account": account, "balance": 10**9})
        return (f'[[link]]\nname = "{tenant.name}"\nconnect = "127.0.0.1:{tenant.bank_port}"\n'
                f'reconnect_min = "20ms"\nreconnect_max = "20ms"\n'
                f'profile.session.send_sign_on = true\n'
                f'bank = {{ tenant = "{tenant.name}", repeat_interval = "100ms" }}\n')

    def open_business(self, tenant):
        mine = {"tenant_id": tenant.name, "currency": "MZN"}
        self.post("/tenants", {"id": tenant.name, "name": "T", "time_zone": "Africa/Maputo"})
        self.post("/programs", {"id": tenant.name, "name": "P", "tenant_id": tenant.name})
        self.api("PUT", f"/tenants/{tenant.name}/pools", {
            "currency": "MZN", "account": tenant.account("pool"),
            "card_float": {"target": 200_000, "account": tenant.account("float")}})
        for flow, (fixed, bps) in TARIFFS.items():
            self.api("PUT", f"/tenants/{tenant.name}/fees/{flow}", {
                "currency": "MZN", "commission": {"fixed": fixed, "bps": bps},
                "stamp_tax_bps": 200})

        def system_wallet(role):
            return self.post("/system-wallets", mine | {"role": role, "name": role})["id"]

        source = system_wallet("source")
        self.post("/allocations", {"wallet_id": source, "amount": 10**10})
        channels = {
            "bank_deposit": {"source_wallet_id": source},
            "retail_cash_in": {"source_wallet_id": source},
            "bank_payout": {"destination_wallet_id": system_wallet("destination")},
            "value_added": {"destination_wallet_id": system_wallet("destination")},
            "atm_cash": {"destination_wallet_id": system_wallet("destination"),
                         "partner": tenant.account("atm")},
            "to_partner_bank": {"link": tenant.name, "partner": tenant.account("partner_bank")}}
        for flow, more in channels.items():
            tenant.channels[flow] = self.post(
                "/channels", mine | more | {"name": flow, "flow": flow, "enabled": True})["id"]
        for index in range(WALLETS):
            wallet = self.post("/wallets", mine)
            id, number = wallet["id"], pan(tenant.number * WALLETS + index)
            tenant.balances[id], tenant.friendly[id] = 0, wallet["friendly_id"]
            tenant.cards[id] = number
            self.post("/cards", {"pan": number, "expiry": "3512", "wallet_id": id,
                                 "program_id": tenant.name})
            self.deposit(tenant, id, 400_000)

    # Kills, and a client that retries as the manual says.

    def restart(self):
        self.host.kill()
        self.host.start(self.faults.environment)

    def go_to(self, day):
        self.host.kill()
        self.today = day
        morning = datetime.datetime.combine(day, datetime.time(8), datetime.timezone.utc)
        self.faults.move_clock(int(morning.timestamp() - time.time()))
        self.host.start(self.faults.environment)

    def despite_a_kill(self, attempt, chance=0.03, within=0.01):
        """Sometimes kills the server during the attempt, and then makes it again."""
        dies, delay = self.random.random() < chance, self.random.uniform(0, within)
        if not dies:
            return attempt()
        killer = threading.Timer(delay, self.host.process.kill)
        killer.start()
        try:
            attempt()
        except (OSError, RuntimeError, http.client.HTTPException):
            pass
        killer.join()
        self.kills += 1
        self.restart()
        return attempt()

    def ask(self, method, path, body=None):
        """A refusal is None, and may only be for want of funds."""
        key = str(next(self.keys))
        status, reply = self.despite_a_kill(lambda: self.host.http(method, "/v1" + path, body, key))
        if status < 300:
            return reply
        self.assertEqual(reply["errors"][0]["code"], "INSUFFICIENT_FUNDS", (path, reply))

    def api(self, method, path, body=None):
        status, reply = self.host.http(method, "/v1" + path, body, str(next(self.keys)))
        self.assertLess(status, 300, (path, reply))
        return reply

    def post(self, path, body):
        return self.api("POST", path, body)

    def get(self, path):
        status, reply = self.host.http("GET", "/v1" + path)
        self.assertEqual(status, 200, (path, reply))
        return reply

    def withdraw(self, tenant, wallet, flow, amount, path, body):
        made = self.ask("POST", path, body)
        self.assertEqual(made is not None, tenant.can_afford(wallet, flow, amount), (path, body))
        return made

    # What customers do.

    def deposit(self, tenant, wallet, amount):
        tenant.lines.append((f"deposito {tenant.friendly[wallet].lower()}", amount, wallet, amount))

    def stray_deposit(self, tenant, _wallet, amount):
        tenant.lines.append(("sem referencia", amount, None, 0))
        tenant.earned["suspense"] += amount

    def retail_cash(self, tenant, wallet, amount):
        batch = self.ask("POST", "/funding-batches", {
            "flow": "retail_cash_in", "currency": "MZN", "reference": f"till-{next(self.keys)}",
            "lines": [{"wallet": tenant.friendly[wallet], "amount": amount}]})
        share, = self.ask("POST", f"/funding-batches/{batch['id']}/allocate", {})["shares"]
        gain = amount - tenant.charge("retail_cash_in", amount, "commission")
        tenant.credited.add(share["credit_reference"])
        tenant.lines.append((share["credit_reference"], amount, wallet, gain))

    def transfer(self, tenant, wallet, amount):
        to = self.random.choice([other for other in tenant.balances if other != wallet])
        if self.withdraw(tenant, wallet, "transfer", amount, "/transfers", {
                "from": {"wallet_id": wallet}, "to": {"wallet_id": to}, "amount": amount,
                "currency": "MZN"}):
            tenant.spend(wallet, "transfer", amount)
            tenant.balances[to] += amount

    def to_partner_bank(self, tenant, wallet, amount):
        made = self.withdraw(tenant, wallet, "transfer", amount, "/transfers", {
            "from": {"wallet_id": wallet}, "to": {"bank_account": BENTO}, "amount": amount,
            "currency": "MZN"})
        if made:
            path = "/transfers/" + made["id"]
            self.eventually(lambda: self.get(path)["status"] != "pending")
            if self.get(path)["status"] == "completed":
                tenant.spend(wallet, "transfer", amount)

    def from_partner_bank(self, tenant, wallet, amount):
        to = self.random.choice([tenant.friendly[wallet], BENTO])
        order = {"from": ANA, "to": to, "amount": amount}
        # After a restart the link may still be down, and then the bank sends nothing.
        self.eventually(lambda: tenant.bank("POST", "/transfers", order).get("code") == "00")
        tenant.charge("transfer", amount, "bank_commission")
        if to != BENTO:
            tenant.balances[wallet] += amount

    def payout(self, tenant, wallet, amount):
        if self.withdraw(tenant, wallet, "bank_payout", amount, "/payouts", {
                "wallet_id": wallet, "amount": amount, "creditor": tenant.account("customer")}):
            tenant.spend(wallet, "bank_payout", amount)
            tenant.earned["customer"] += amount

    def atm_cash(self, tenant, wallet, amount):
        token = self.withdraw(tenant, wallet, "atm_cash", amount, "/cash-tokens",
                              {"wallet_id": wallet, "amount": amount, "flow": "atm_cash"})
        if token and not token["code"]:
            self.post(f"/withdrawals/{token['id']}/cancel", {})
        elif token:
            self.ask("POST", "/cash-tokens/redeem", {
                "channel_id": tenant.channels["atm_cash"], "code": token["code"], "amount": amount,
                "terminal": "ATM1"})
            tenant.spend(wallet, "atm_cash", amount)
            tenant.earned["atm"] += amount

    def airtime(self, tenant, wallet, amount):
        made = self.withdraw(tenant, wallet, "value_added", amount, "/purchases", {
            "wallet_id": wallet, "amount": amount, "product": "airtime", "recipient": "841234567"})
        if made and self.random.random() < 0.2:
            self.ask("POST", f"/withdrawals/{made['id']}/fail", {"cause": "No such number"})
        elif made:
            self.ask("POST", f"/withdrawals/{made['id']}/confirm", {})
            tenant.spend(wallet, "value_added", amount)
            tenant.earned["value_added"] += amount

    def card_purchase(self, tenant, wallet, amount):
        message = request(tenant.cards[wallet], amount)
        code = self.despite_a_kill(lambda: self.link().ask("0200", message)[39], chance=0.1)
        self.assertEqual(code, "00" if tenant.can_afford(wallet, "card_purchase", amount) else "51")
        if code == "00":
            tenant.spend(wallet, "card_purchase", amount)
            tenant.earned["card_spend"] += amount

    # What finance and the pool's bank do.

    def settle(self, tenant):
        self.ask("POST", f"/tenants/{tenant.name}/settlements", {})
        for account in ("fiduciary", "fees"):
            self.ask("POST", "/partner-bank/settlements",
                     {"channel_id": tenant.channels["to_partner_bank"], "account": account})
        for credit in self.get(f"/expected-credits?tenant_id={tenant.name}&limit=500")["data"]:
            if credit["reference"] not in tenant.credited:
                tenant.credited.add(credit["reference"])
                tenant.lines.append((credit["reference"], credit["amount"], None, 0))
                tenant.paid_to[tenant.account("partner_bank")["holder"]] -= credit["amount"]

    def pay(self, tenant):
        if not self.get(f"/bank-payments?tenant_id={tenant.name}&status=waiting")["data"]:
            return
        file = self.ask("POST", "/payment-files", {"tenant_id": tenant.name, "currency": "MZN"})
        xml = self.host.fetch("GET", f"/v1/payment-files/{file['id']}/pain001")[1]
        for payment in ElementTree.fromstring(xml).iterfind(".//{*}CdtTrfTxInf"):
            amount = int(Decimal(payment.findtext(".//{*}InstdAmt")).scaleb(2))
            tenant.lines.append((payment.findtext(".//{*}EndToEndId"), -amount, None, 0))
            tenant.paid_to[payment.findtext("{*}Cdtr/{*}Nm")] += amount

    def send_statement(self, tenant):
        rows = [f"IBAN,{tenant.account('pool')['iban']}", "Moeda,MZN",
                "date,description,amount,balance"]
        for text, amount, wallet, gain in tenant.lines:
            tenant.pool += amount
            rows.append(f"{self.today},{text},{major(amount)},{major(tenant.pool)}")
            if wallet:
                tenant.balances[wallet] += gain
        if tenant.lines:
            file = self.host.scratch / "statement.csv"
            file.write_text("\n".join(rows))
            self.despite_a_kill(lambda: self.host.run("statements", "import", file), 0.15, 0.08)
        tenant.lines = []

    def expect_agreement(self, tenant):
        def stored():
            wallets = self.get(f"/wallets?tenant_id={tenant.name}")["data"]
            return {wallet["id"]: wallet["available"] for wallet in wallets
                    if wallet["id"] in tenant.balances}

        deadline = time.time() + 30  # A batch's wallets are credited in the background.
        while stored() != tenant.balances and time.time() < deadline:
            time.sleep(0.02)
        self.assertEqual(stored(), tenant.balances, f"on {self.today}")
        report, = self.get(f"/reconciliation?tenant_id={tenant.name}")["pools"]
        differences = {row["role"]: row["amount"] for row in report["differences"]}
        self.assertEqual((report["bank_balance"], report["wallets"]["total"]),
                         (tenant.pool, sum(tenant.balances.values())))
        self.assertEqual(tenant.pool, sum(tenant.balances.values()) + sum(differences.values()))
        return differences

    def close_day(self, tenant):
        self.pay(tenant)
        self.send_statement(tenant)
        return self.expect_agreement(tenant)

    def close_month(self, tenant):
        self.settle(tenant)
        self.close_day(tenant)
        month = {"tenant_id": tenant.name, "currency": "MZN", "month": f"{self.first:%Y-%m}"}
        invoices = [self.ask("POST", "/invoices", month | {"pay_to": tenant.account("own")})
                    for _ in range(2)]
        self.assertEqual(invoices[0], invoices[1])
        earned, bank = tenant.earned, tenant.bank()
        lines = {kind: earned[kind] for kind in ("commission", "bank_commission", "value_added")}
        self.assertEqual({line["kind"]: line["amount"] for line in invoices[0]["lines"]
                          if line["amount"]}, lines)
        self.ask("POST", "/stamp-tax/remittances", month | {"pay_to": tenant.account("tax")})
        self.ask("POST", f"/tenants/{tenant.name}/card-float", {"currency": "MZN"})

        differences = self.close_day(tenant)
        # No clearing file comes, so card spend stays in the pool and draws nothing on the float.
        self.assertEqual(differences, {"card_float": -200_000, "bank_suspense": earned["suspense"],
                                       "card_settlement": earned["card_spend"]})
        owed = {"own": sum(lines.values()), "tax": earned["stamp_tax"], "atm": earned["atm"],
                "customer": earned["customer"], "partner_bank": bank["position"] - bank["fees"]}
        self.assertEqual({who: tenant.paid_to[tenant.account(who)["holder"]] for who in owed}, owed)

    def test_pool_wallets_fiduciary_account_and_invoices_agree(self):
        actions = [self.deposit, self.deposit, self.stray_deposit, self.retail_cash, self.transfer,
                   self.to_partner_bank, self.from_partner_bank, self.payout, self.atm_cash,
                   self.airtime, self.card_purchase]
        while self.today.month == self.first.month:
            for _ in range(ACTIONS_A_DAY):
                tenant = self.random.choice(self.tenants)
                self.random.choice(actions)(tenant, self.random.choice(list(tenant.balances)),
                                            self.random.randint(100, 300_000))
            for tenant in self.tenants:
                if self.today.day % 7 == 0:
                    self.settle(tenant)
                self.close_day(tenant)
            self.go_to(self.today + datetime.timedelta(1))
        for tenant in self.tenants:
            self.close_month(tenant)
        self.assertGreater(self.kills, 10)
        self.stop()
        self.host.run("verify")


if __name__ == "__main__":
    unittest.main()
