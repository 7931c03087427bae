"""What happens to the demo's folder, so that every table gets a row. A chapter is a method."""

import datetime
import itertools
import shutil
import subprocess
from copy import deepcopy

import ipm
from decision_server import decision_server
from harness import BINARY
from host import Link, free_port, pan, request
from local_chain import LocalChain, Viem
from onboarding import DETAILS, MINE, POOL, Client, FingerprintReader
from proxy import Proxy
from shop import BDK, KEK, PIN, Shop
from stage import CHAIN, USDC, ChainTest
from wires import Wire

# The demo's own cards come before these.
KNOWN, BUYER, ASKED, MIRROR = range(500, 504)
FUNDS, HELD, DISPUTED, REFUNDED = 1_000_000, 12_345, 5_000, 1_000
TRANSFER_FEE = 294 + 6  # The demo's commission, and 2% of that as stamp tax.
ZONE = "A1A2A4A7A8ABADAEB0B3B5B6B9BABCBF"
NAME, PHONE = "Júlia Macuácua", "+258841239001"
PAYEE = {"holder": "Payee", "iban": POOL}


class Story(Shop):
    CHAPTERS = ("keys", "cards", "device_tokens", "referral", "clearing", "people", "merchant_side",
                "terminals", "routing", "treasury", "self_custody", "loose_ends")

    def serve(self, balances, settings="", faults=False):
        """As for any system test, but on the folder that the demo leaves."""
        host = super().serve(balances, 'deadline = "2m"\n' + settings, faults)
        host.stop()
        toml = (host.dir / "holdfast.toml").read_text()
        shutil.rmtree(host.dir)
        with subprocess.Popen([BINARY, "demo", "--dir", host.dir], text=True,
                              stdout=subprocess.PIPE) as demo:
            any("Ctrl-C" in line for line in demo.stdout)
            demo.terminate()
            demo.communicate()
        self.assertEqual(demo.returncode, 0)
        (host.dir / "holdfast.toml").write_text(toml)
        host.start(self.faults.environment)

    def begin(self):
        self.terminal_port, self.payer_port, self.keyed_port = (free_port() for _ in range(3))
        self.serials, self.files = 0, itertools.count(2)
        self.issuer = self.enterContext(Wire())
        self.open(more=f'''
[[link]]
name = "keyed"
listen = "127.0.0.1:{self.keyed_port}"
pin_key = "known-zone"
[[link]]
name = "pos"
listen = "127.0.0.1:{self.terminal_port}"
[link.terminals]
[[link]]
name = "simo"
listen = "127.0.0.1:{self.payer_port}"
payer = {{ institution = "simo", closes_day = false }}
[[link]]
name = "far"
connect = "127.0.0.1:{self.issuer.port}"
issuer = {{ institution = "far", acquirer_id = "508001", prefixes = ["5"], answer_time = "1s" }}
[[link]]
name = "bank"
listen = "127.0.0.1:{free_port()}"
bank = {{ tenant = "default" }}
''')

    def ask(self, mti, fields, port=None):
        with Link(port or self.keyed_port) as link:
            reply = link.ask(mti, fields)
        self.assertEqual(reply[39], "00", fields)
        return reply

    def clear(self, *messages):
        """Returns their records."""
        path = ipm.write(self.host.scratch / "clearing", messages, sequence=next(self.files))
        self.host.run("clearing", "ingest", path)
        return self.owner.get(f"/clearing-records?limit={len(messages)}")["data"][::-1]

    def keys(self):
        for name, usage, value in (("bdk", "bdk", BDK), ("loader", "kek", KEK),
                                   ("known-zone", "pin", ZONE)):
            self.host.run("keys", "import", name, "--usage", usage, typed=value)
        # Enough retired versions that the key's row forgets some.
        self.owner.post("/keys/worn/generate", {"usage": "mac"})
        for version in range(1, 40):
            self.owner.post("/keys/worn/generate", {"usage": "mac"})
            self.owner.post("/keys/worn/retire", {"version": version, "force": True})

    def cards(self):
        self.owner.post("/programs", {"id": "ranged", "name": "Ranged",
                                      "bin_ranges": [{"prefix": "411112"}]})
        rows = "".join(f"{pan(card)},3512,MZN,{FUNDS // 100},Holder,C-{card},W-{card}\n"
                       for card in (KNOWN, BUYER, ASKED))
        self.host.run("cards", "import", "-",
                      typed="pan,expiry,currency,balance,holder,customer,wallet\n" + rows)
        self.host.run("holds", "import", "-", typed="pan,amount,currency,reference,approval_code\n"
                      f"{pan(BUYER)},15.00,MZN,607310000101,A1B2C3\n")
        self.known, self.buyer = (self.owner.post("/cards/find", {"pan": pan(card)})
                                  for card in (KNOWN, BUYER))
        for card in (self.known, self.buyer):
            self.owner.call("PUT", f"/cards/{card['id']}/pin", {"pin": PIN})
        self.owner.post("/rules", {
            "scope": {"program_id": "default"}, "name": "Card testing", "kind": "card_testing",
            "per": "merchant", "max_count": 50, "window": "1h",
            "small_amount": {"amount": 1_000, "currency": "MZN"}})
        self.ask("0100", request(pan(BUYER), 700))
        held = self.owner.get("/transactions?card_id=" + self.buyer["id"])["data"][0]
        self.owner.post(f"/transactions/{held['id']}/release", {"reason": "The shop has closed"})
        with Link(self.keyed_port) as link:
            link.ask("0100", request(pan(999_999), 100))

    def device_tokens(self):
        token = self.owner.post("/device-tokens", {
            "card_id": self.buyer["id"], "expiry": "3512", "provider": "apple_pay",
            "entry": "issuer_app", "recommendation": "approve", "reference": "phone-1"})
        self.owner.post(f"/device-tokens/{token['device_token']['id']}/activate",
                        {"number": pan(900_000)})

    def referral(self):
        hook = "/programs/default/decision-webhook"
        with decision_server() as server, Link(self.keyed_port) as link:
            self.owner.call("PUT", hook, {"url": f"http://127.0.0.1:{server.server_port}/",
                                          "fallback": "decline"})
            link.send("0100", request(pan(ASKED), 900))
            server.questions.get(timeout=60).answer({"decision": "approve"})
            link.receive()
        self.owner.call("DELETE", hook, status=(200, 204))

    def clearing(self):
        self.owner.call("PUT", "/programs/default/rewards",
                        {"rules": [{"currency": "MZN", "kind": "cashback", "bps": 100}]})
        self.owner.call("PUT", "/tenants/default/dispute-settings", {"chargeback_days": 100})
        self.owner.call("PUT", "/ledger-codes", {"codes": [{"role": "wallet", "code": "2100"}]})
        today = f"{datetime.datetime.now(datetime.UTC):%y%m%d}"
        sale = {2: pan(BUYER), 42: "SHOP00000000001", 49: "943"}
        record, = self.clear(ipm.presentment(sale, DISPUTED, date=today))
        self.dispute = self.owner.post("/disputes", {
            "record_id": record["id"], "reason": "4853", "provisional_credit": True})
        self.clear(ipm.presentment(sale | {3: "200000"}, REFUNDED, date=today))
        # With no id of its own, it is stored under one that is made up.
        nameless = self.host.scratch / "nameless.csv"
        nameless.write_text("type,pan,amount,currency,date,reference\n"
                            f"purchase,{pan(ASKED)},0.01,MZN,2026-03-14,607310000199\n")
        self.host.run("clearing", "ingest", nameless)
        self.owner.post("/chargeback-files", {"member_id": "12345"})
        self.owner.call("PUT", "/programs/default/rewards", {"rules": [{
            "currency": "MZN", "kind": "points", "earn": {"points": 1, "amount": 100},
            "redeem": {"points": 1, "amount": 1}}]})
        self.owner.post(f"/cards/{self.buyer['id']}/points/adjustments",
                        {"points": 50, "reason": "Welcome"})

    def people(self):
        self.customer = self.owner.post("/customers", {"name": NAME, "phone": PHONE})["id"]
        self.wallet = self.owner.post("/wallets", MINE | {"customer_id": self.customer})["id"]
        methods = f"/customers/{self.customer}/payment_methods"
        self.sandbox("POST", "/instruments", holder=NAME, phone=PHONE, balance=100_000,
                     instrument={"type": "mobile_wallet", "phone": PHONE})
        method = methods + "/" + self.owner.post(
            methods, {"partner_id": "mpesa", "fields": {"phone": PHONE}})["id"]
        self.eventually(lambda: self.owner.get(method)["stage"] == "awaiting_otp")
        self.owner.post(method + "/transactions",
                        {"type": "validata", "otp": self.last_code(PHONE)})
        self.eventually(lambda: self.owner.get(method)["stage"] == "active")
        self.owner.post(method + "/top-ups", {"wallet_id": self.wallet, "amount": 50_000})
        self.eventually(lambda: self.owner.get("/wallets/" + self.wallet)["posted"])
        FingerprintReader(self).enrol(self.owner)
        self.sign_in("+258841239002", "vendor").post("/account/biometric-challenges",
                                                     {"purpose": "identity"})

    def merchant_side(self):
        details = deepcopy(DETAILS)
        details["business_details"] |= {"legal_name": "Capulanas, Lda", "nuit": "599990038"}
        self.shop = self.merchant("capulanas", details | {"contact": {"phone": "+258841239003"}})
        self.shop.post("/account/api-keys", {"name": "till"})
        self.shop.post("/qr-codes", {"amount": 2_500})
        account = self.shop.account
        paid = request(pan(BUYER), 4_000, "260000", {103: account["biller_code"]})
        self.ask("0200", {n: paid[n] for n in paid.keys() - {2, 14, 18, 22, 41, 42, 43}},
                 self.payer_port)
        small = self.owner.post("/wallet-types", MINE | {
            "name": "Small", "kind": "digital",
            "limits": [{"level": 0, "balance": 10_000, "daily": 10_000, "yearly": 10_000}]})
        self.owner.call("PATCH", "/wallets/" + account["wallet_id"], {"type_id": small["id"]})
        self.owner.post("/transfers", self.transfer(self.wallet, account["wallet_id"], 9_900))
        self.owner.post("/transfers", self.transfer(account["wallet_id"], self.wallet, 100))

    def terminals(self):
        self.sell(self.terminal("dukpt"), 3_000, pan(BUYER))
        self.till = self.terminal("session_keys")
        self.sell(self.till, 2_000, pan(BUYER))
        self.till.ask("0500", self.till.fields({3: "960000"}))

    def routing(self):
        self.owner.post("/counterparties/close-day", {"link": "simo"})
        # The issuer never answers, so the reversal stays stored.
        reply = self.till.ask("0200", self.till.card_fields("5555550000000007", 800))
        self.assertEqual(reply[39], "68")

    def treasury(self):
        channels = {each["flow"]: each["id"] for each in self.owner.get("/channels")["data"]}
        friendly = self.owner.get("/wallets/" + self.wallet)["friendly_id"]
        batch = self.owner.post("/funding-batches", {
            "flow": "retail_cash_in", "currency": "MZN", "reference": "till-1",
            "lines": [{"wallet": friendly, "amount": 7_000}]})
        self.owner.post(f"/funding-batches/{batch['id']}/allocate")
        self.owner.post("/partner-bank/settlements",
                        {"channel_id": channels["to_partner_bank"], "account": "fees"})
        line = self.owner.get("/suspense")["data"][0]
        self.owner.post(f"/suspense/{line['id']}/return", PAYEE)
        self.owner.post("/payment-files", MINE)
        cash = self.owner.post("/system-wallets", MINE | {"role": "destination", "name": "ATMs"})
        atms = self.owner.post("/channels", MINE | {
            "name": "ATMs", "flow": "atm_cash", "enabled": True, "partner": PAYEE,
            "destination_wallet_id": cash["id"]})
        code = self.owner.post("/cash-tokens", {"wallet_id": self.wallet, "amount": 10_000,
                                                "flow": "atm_cash"})["code"]
        self.owner.refused("POST", "/cash-tokens/redeem", {
            "channel_id": atms["id"], "code": code[:-1] + str(9 - int(code[-1])),
            "amount": 10_000, "terminal": "ATM1"})

    def self_custody(self):
        self.addCleanup(Custody.doClassCleanups)
        stage = Custody.join(self.host)
        self.addCleanup(stage.doCleanups)
        cards = stage.cards_of(Custody.STRATEGIES)
        for card in cards:
            card.buy(10_000, "0200")
        cards[1].buy(5_000)
        finance = self.owner.post("/tokens", {"name": "Accountant", "role": "finance"})
        asked = Client(self, finance["secret"]).post("/manual-postings", {
            "from": {"role": "adjustments"}, "to": {"wallet_id": cards[0].mirror}, "amount": 1_000,
            "currency": "MZN", "reason": "Goodwill"})
        self.owner.post(f"/approvals/{asked['id']}/approve")
        cards[1].wallet.setCap(cards[1].source, 0)
        stage.settle()
        self.owner.post(CHAIN + "/offramp-payments",
                        {"currency": "MZN", "token_amount": USDC, "amount": 5_000})
        self.chain = Custody.chain.settings

    def loose_ends(self):
        """Leaves what a later build must carry on with, and describes it in `self.facts`."""
        # Their addresses were the demo's.
        for endpoint in self.owner.get("/webhook-endpoints")["data"]:
            self.owner.post(f"/webhook-endpoints/{endpoint['id']}/disable")
        hold = request(pan(KNOWN), HELD, more={11: "900001", 37: "900000000001"})
        call = self.transfer(self.known["wallet_id"], self.wallet, 2_000)
        self.facts = {
            "card": {"pan": pan(KNOWN), "pin": PIN, "zone_key": ZONE, "opening_balance": FUNDS,
                     "wallet_id": self.known["wallet_id"]},
            "hold": {"request": hold, "reply": self.ask("0100", hold)},
            "transfer": {"key": "stored", "request": call, "fee": TRANSFER_FEE,
                         "reply": self.owner.post("/transfers", call, key="stored")},
            "person": {"id": self.customer, "name": NAME, "phone": PHONE},
            "dispute": {"id": self.dispute["id"], "wallet_id": self.buyer["wallet_id"],
                        "credited": DISPUTED, "refunded": REFUNDED}}


class Custody(ChainTest):
    """The stage of the chain's tests, on a host that has a past."""

    STRATEGIES = ("prepaid", "escrow", "cosigner")

    @classmethod
    def join(cls, host):
        cls.viem = cls.enterClassContext(Viem())
        cls.chain = cls.enterClassContext(LocalChain(cls.viem))
        cls.proxy = cls.enterClassContext(Proxy(cls.chain.url))
        cls.host, cls.days, cls.maker_settings = host, 0, ""
        cls.common = (host.dir / "holdfast.toml").read_text()
        cls.restart()
        cls.cards = dict(enumerate(host.import_cards([0] * len(cls.STRATEGIES), MIRROR), MIRROR))
        cls.unused = iter(cls.cards)
        cls.api("POST", CHAIN + "/keys")
        for name in ("hold", "settlement"):
            cls.chain.set_gas(cls.get(CHAIN)["keys"][name])
        host.run("chain", "deploy")
        cls.contracts = cls.get(CHAIN)["contracts"]
        cls.chain.mint(cls.contracts["refunds"], 1000 * USDC)
        cls.set_rate()
        cls.await_ready()
        return cls()
