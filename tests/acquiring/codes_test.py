"""QR codes and invoices, paid from wallets, by another institution and on a bank statement."""

import binascii
import csv
import io
import json
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor

from back_office import days_ago, mt940
from host import Link, follow_up, free_port, request
from onboarding import Client, exchange
from shop import CARD, FUNDS, Shop

NAME = "CASTANHAS DO INDICO, LDA"


def altered(payload, old, new):
    body = payload.replace(old, new)[:-4]
    return f"{body}{binascii.crc_hqx(body.encode(), 0xFFFF):04X}"


def payers(code, amount, more):
    fields = request(CARD, amount, code, more)
    return {n: value for n, value in fields.items() if n not in (2, 14, 18, 22, 41, 42, 43)}


class Codes(Shop):
    def setUp(self):
        self.payer_port = free_port()
        self.open_shop(f'[[link]]\nname = "simo"\nlisten = "127.0.0.1:{self.payer_port}"\n'
                       '[link.payer]\ninstitution = "simo"\ncloses_day = false\n')
        self.simo = self.enterContext(Link(self.payer_port))

    def pay(self, **body):
        return self.owner.send("POST", "/qr-payments", {"wallet_id": self.wallets[0]} | body)

    def scan(self, client, path):
        page = self.host.scratch / "page"
        subprocess.run(["pdftoppm", "-png", "-singlefile", "-", page], check=True,
                       input=client.get(path))
        return subprocess.run(["zbarimg", "-q", "--raw", "--nodbus", f"{page}.png"],
                              capture_output=True, text=True, check=True).stdout

    def vendor(self, phone):
        folder = self.host.scratch
        subprocess.run(["/usr/bin/python3", "-c", "import sys; from PIL import Image; "
                        "Image.new('RGB', (400, 400), 'grey').save(sys.argv[1])",
                        folder / "face.jpg"], check=True)
        vendor, picture = self.sign_in(phone, "vendor"), (folder / "face.jpg").read_bytes()
        for kind in ("bi", "selfie"):
            vendor.upload(kind, picture)
        sent = vendor.post("/account/identity", {
            "name": "Amélia Cossa", "birth_date": "1990-03-14", "number": "110100234567B",
            "pin": "7391", "trade_name": "Banca da Amélia", "city": "Xai-Xai"})
        self.reviewer.post(f"/accounts/{sent['id']}/approve")
        return vendor

    def test_a_vendors_printed_sticker_is_scanned_paid_and_paid_out(self):
        phone = "+258841230001"
        vendor = self.vendor(phone)
        account = vendor.account["id"]
        self.charge("qr_acceptance", bps=100)
        scanned = self.scan(vendor, "/account/sticker")
        forged = altered(scanned.strip(), "BANCA DA AMELIA", "ELECTRICIDADE M")
        preview = self.owner.post("/qr-payments/preview", {"payload": forged})
        self.assertEqual((preview["payee"]["name"], preview["amount"]), ("Banca da Amélia", None))
        self.assertEqual([self.pay(payload=scanned)[0], self.pay(payload=scanned[:-2], amount=1)[0],
                          self.pay(payload=scanned, amount=FUNDS + 1)[0]], [422] * 3)
        status, paid = self.pay(payload=scanned, amount=15_000)
        self.assertEqual((status, self.balances(), self.takings(vendor)),
                         (201, (FUNDS - 15_000, 0), 14_850))
        self.eventually(lambda: paid["approval_code"] in self.texts(phone)[-1])
        self.assertEqual(self.events("merchant_payments", vendor), ["received"])

        name = self.simo.ask("0100", payers("330000", 0, {62: forged}))
        self.assertEqual((name[39], name[43]), ("00", f"{'BANCA DA AMELIA':25}{'XAI-XAI':13}MZ"))
        self.assertEqual(self.simo.ask("0200", payers("260000", 5_000, {62: forged}))[39], "00")
        refunds = f"/merchant-payments/{paid['id']}/refunds"
        self.assertEqual(vendor.refused("POST", refunds, {"amount": 15_001}),
                         "422 amount:LIMIT_EXCEEDED")
        vendor.post(refunds, {"amount": 1_000})
        self.assertEqual((self.balances(), vendor.available()), ((FUNDS - 14_000, 0), 0))

        self.pass_time(86_400)
        listed = "/merchant-payouts?account_id=" + account
        self.eventually(lambda: self.owner.get(listed)["data"])
        payout, = self.owner.get(listed)["data"]
        self.assertEqual((payout["status"], payout["scheduled"], payout["amount"]),
                         ("completed", True, 18_800))
        self.assertEqual(payout["figures"], {"opening": 0, "payments": 20_000, "refunds": 1_000,
                                             "fees": 200, "drawn": 0, "balance": 18_800})
        self.assertEqual(self.owner.get("/wallets/" + preview["payee"]["wallet_id"])["available"],
                         18_800)
        path = f"/merchant-payouts/{payout['id']}/statement"
        rows = csv.DictReader(io.StringIO(self.owner.get(path + ".csv").decode("utf-8-sig")))
        self.assertEqual([(row["type"], row["net"]) for row in rows], [
            ("received", "148.50"), ("received", "49.50"), ("refunded", "-10.00"),
            ("paid", "-188.00")])
        self.assertEqual([line["amount"] for line in self.owner.get(path)["data"]],
                         [-18_800, -1_000, 5_000, 15_000])

    def test_a_dynamic_code_is_paid_once_whatever_the_race(self):
        def by_link(payload, mti):
            with Link(self.payer_port) as link:
                return link.ask(mti, payers("260000", 2_500, {62: payload}))[39] == "00"

        for _ in range(10):
            code = self.shop.post("/qr-codes", {"amount": 2_500})
            ways = [lambda: self.pay(payload=code["payload"])[0] == 201,
                    lambda: by_link(code["payload"], "0200"),
                    lambda: by_link(code["payload"], "0220")] * 3
            with ThreadPoolExecutor(len(ways)) as pool:
                self.assertEqual(sum(pool.map(lambda way: way(), ways)), 1)
        self.assertEqual((self.takings(), self.shop.get("/qr-codes/" + code["id"])["status"]),
                         (25_000, "paid"))

        code, late, withdrawn = (self.shop.post("/qr-codes", {"amount": 2_500, "expires_in": life})
                                 for life in (3_000, 60, 3_000))
        self.assertEqual(self.scan(self.shop, f"/qr-codes/{code['id']}/image").strip(),
                         code["payload"])
        self.shop.post(f"/qr-codes/{withdrawn['id']}/cancel")
        self.pass_time(61)
        self.assertEqual([self.pay(**body)[0] for body in (
            {"payload": altered(code["payload"], "540525.00", "540501.00")},
            {"payload": code["payload"], "amount": 1}, {"payload": late["payload"]},
            {"payload": withdrawn["payload"]})], [422, 422, 409, 409])

        def status(of):
            return self.simo.ask("0100", follow_up("0200", of, {3: "380000"}))[39]

        payment, unsent = (payers("260000", 2_500, {62: code["payload"]}) for _ in range(2))
        self.assertEqual((status(unsent), self.simo.ask("0200", unsent)[39]), ("25", "25"))
        first = self.simo.ask("0200", payment)
        self.restart()
        self.simo = self.enterContext(Link(self.payer_port))
        self.assertEqual((self.simo.ask("0201", payment)[38], status(payment), self.takings()),
                         (first[38], "00", 27_500))
        self.assertEqual([self.simo.ask("0420", follow_up("0200", payment, more))[39]
                          for more in ({4: "0" * 11 + "1"}, {}, {})], ["13", "00", "00"])
        self.assertEqual((status(payment), self.takings()), ("12", 25_000))
        self.assertEqual((self.simo.ask("0220", unsent)[39], status(unsent)), ("00", "00"))

        # A reversal after a payout is a debt, which the next payday collects.
        self.shop.post("/merchant-payouts")
        wallet, account = self.shop.account["wallet_id"], self.shop.account["id"]
        self.shop.post("/transfers", self.transfer(wallet, self.wallets[1], 27_500))
        self.simo.ask("0420", follow_up("0200", unsent))
        self.assertEqual(self.takings(), -2_500)
        self.owner.post("/transfers", self.transfer(self.wallets[1], wallet, 3_000))
        self.pass_time(86_400)
        self.eventually(lambda: self.owner.get("/takings?account_id=" + account)["available"] == 0)
        self.assertEqual(self.owner.get("/wallets/" + wallet)["posted"], 500)

    def invoice(self, amount, **more):
        return self.shop.post("/collection-requests",
                              {"amount": amount, "due_date": str(days_ago(-5))} | more)

    def test_each_payment_of_an_invoice_has_its_outcome(self):
        self.assertEqual(self.shop.refused("POST", "/collection-requests", {
            "amount": 1, "due_date": "2030-01-01"}), "409 :CONFLICT")
        self.shop.post("/collection-methods", {"type": "erv"})
        self.owner.post("/erv-entities", {"account_id": self.shop.account["id"], "entity": "12345"})
        whole, parts = self.invoice(10_000), self.invoice(9_000, allows_partial=True)
        gone, overpaid = self.invoice(8_000), self.invoice(7_000)
        strict, lenient = (self.invoice(6_000, due_date=str(days_ago(3)), allows_late=allowed)
                           for allowed in (False, True))
        chosen, check = whole["reference"][:9], int(whole["reference"][9:])
        self.assertEqual(check, 98 - int(f"12345{chosen}1000000") % 97)
        self.shop.post(f"/collection-requests/{gone['id']}/cancel")

        def send(mti, bill, amount, code="500000", payee="12345"):
            return self.simo.ask(mti, payers(code, amount, {103: payee, 48: bill["reference"]}))

        asked = send("0100", whole, 0, "330000", whole["biller_code"])
        self.assertEqual((asked[39], int(asked[4]), asked[43][:25].strip(), asked[73]),
                         ("00", 10_000, NAME, f"{days_ago(-5):%y%m%d}"))
        self.assertEqual([send("0200", bill, amount)[39] for bill, amount in (
            (whole, 9_999), (whole, 10_001), (whole, 10_000), (whole, 10_000), (parts, 4_000),
            (parts, 5_001), (gone, 8_000), (strict, 6_000), (lenient, 6_000),
            ({"reference": "11111111111"}, 1), ({"reference": ""}, 1))],
            ["13", "13", "00", "12", "00", "13", "12", "54", "00", "25", "25"])
        self.assertEqual(int(send("0100", parts, 0, "330000")[4]), 5_000)
        self.assertEqual(self.pay(biller_code="12345", reference=parts["reference"])[0], 201)

        # These have left the payer already.
        for bill, amount in ((whole, 10_000), ({"reference": "11111111111"}, 50)):
            self.assertEqual(send("0220", bill, amount)[39], "00")
        self.channel("bank_deposit", "source")
        statement = self.host.scratch / "statement"
        statement.write_text(mt940(0, [
            (days_ago(0), amount, "PAG " + bill["reference"]) for bill, amount in (
                (overpaid, 3_000), (overpaid, 5_000), (gone, 8_000), (strict, 6_000))]))
        self.host.run("statements", "import", statement)
        outcomes = [(each["amount"], each["fit"], each["late"]) for each in self.payments()]
        self.assertEqual(outcomes, [
            (10_000, "full", False), (4_000, "partial", False), (6_000, "full", True),
            (5_000, "full", False), (10_000, "repeated", False), (50, "unknown_reference", False),
            (3_000, "partial", False), (5_000, "excess", False), (8_000, "cancelled", False),
            (6_000, "full", True)])
        self.assertEqual(self.takings(), 57_050)
        self.assertEqual([each["status"] for each in self.shop.get("/collection-requests")["data"]],
                         ["paid", "paid", "paid", "cancelled", "paid", "paid"])

        self.simo.ask("0800", {7: "0101000000", 11: "000001", 70: "201"})
        totals = self.simo.ask("0500", {11: "000002", 50: "943", 76: f"{5:010d}",
                                        88: f"{30_050:016d}"})
        day, = self.owner.get("/counterparty-days")["data"]
        self.assertEqual((totals[66], day["dues"][0]["net"], day["totals"][0]["agreement"]),
                         ("1", 30_050, "agreed"))
        due, = self.owner.post(f"/counterparty-days/{day['id']}/settle")["dues"]
        statement.write_text(mt940(22_000, [(days_ago(0), 30_050, due["credit_reference"])]))
        self.host.run("statements", "import", statement)
        self.assertEqual(self.system_balance("institutions"), 0)
        report, = self.owner.get("/reconciliation?tenant_id=default")["pools"]
        self.assertEqual(report["unexplained"], 0)

    def upload(self, content):
        status, _, reply = exchange(self.host.admin, "POST", "/v1/collection-requests/csv", content,
                                    {"Authorization": "Bearer " + self.shop.token})
        return status, [json.loads(line) for line in reply.splitlines()]

    def test_a_file_of_invoices_is_issued_whole_and_once(self):
        self.shop.post("/collection-methods", {"type": "interbank"})
        rows = "".join(f"FT {n};{n},50;31/01/2030;Água\r\n" for n in range(1, 451))
        file = ("Number;Amount;Due date;Description\r\n" + rows).encode("cp1252")
        status, (refusal,) = self.upload(file + b"FT 451;abc;31/01/2030;\r\n")
        self.assertEqual(status, 422)
        self.assertRegex(json.dumps(refusal), "line 452.*amount")
        self.assertEqual(self.shop.get("/collection-requests")["data"], [])
        *made, last = self.upload(file)[1]
        first = made[0]["collection_request"]
        self.assertEqual((last, first["amount"], first["description"], first["due_date"]),
                         ({"rows": 450, "issued": 450}, 150, "Água", "2030-01-31"))
        self.assertEqual(len({line["collection_request"]["reference"] for line in made}), 450)
        self.assertEqual(self.upload(file + b"FT 451;1;31/01/2030;\r\n")[1][-1],
                         {"rows": 451, "issued": 1})
        changed = file.replace(b"FT 1;", b"FT 0;").replace(b";450,50", b";1")
        self.assertEqual(self.upload(changed)[0], 422)
        self.assertEqual(self.shop.get("/collection-requests")["data"][0]["number"], "FT 451")
        self.assertEqual(self.pay(payload=first["payload"])[1]["amount"], 150)

    def test_a_payout_to_the_bank_keeps_to_the_merchants_limits(self):
        self.channel("bank_payout", "destination")
        self.charge("bank_payout", fixed=1_000)
        account = self.shop.account
        bank = {"payment_method_id": account["payout_method_id"]}

        def receive(amount):
            fields = payers("260000", amount, {103: account["biller_code"]})
            self.assertEqual(self.simo.ask("0200", fields)[39], "00")

        receive(50_000)
        self.assertEqual(self.shop.refused("POST", "/merchant-payouts", bank | {"amount": 49_001}),
                         "422 amount:INSUFFICIENT_FUNDS")
        payout, again = (self.shop.post("/merchant-payouts", bank, key="once") for _ in range(2))
        self.assertEqual((payout["amount"], payout["fee"], payout["status"], again["id"]),
                         (49_000, 1_000, "completed", payout["id"]))
        self.assertEqual((self.takings(), self.shop.available()), (0, 0))
        self.assertIn(b";MZN;-490,00;10,00;-500,00", self.shop.get(
            f"/merchant-payouts/{payout['id']}/statement.csv?separator=semicolon"))

        receive(10**9)
        self.assertEqual(self.shop.refused("POST", "/merchant-payouts", bank | {"amount": 10**7}),
                         "422 biometric_approval_id:REQUIRED")
        key = Client(self, self.shop.post("/account/api-keys", {"name": "till"})["secret"])
        schedule = bank | {"frequency": "daily"}
        self.assertEqual(key.refused("PUT", "/payout-schedule", schedule), "403 :FORBIDDEN")
        self.shop.call("PUT", "/payout-schedule", schedule)
        self.pass_time(86_400)
        self.eventually(lambda: self.owner.get("/merchant-payouts")["data"][0]["scheduled"])
        self.assertEqual(self.owner.get("/merchant-payouts")["data"][0]["status"], "failed")
        self.assertEqual(self.owner.get("/takings?account_id=" + account["id"])["available"], 10**9)
        self.assertEqual(self.events("merchant_payouts")[-1], "failed")


if __name__ == "__main__":
    unittest.main()
