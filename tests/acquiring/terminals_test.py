"""Terminals with their own cryptography, and our own cards."""

import csv
import subprocess
import unittest

import pos
from decision_server import decision_server
from host import pan
from shop import BDK, CARD, FUNDS, OTHER_CARD, PIN, Shop, issue_cards


def totals(sales, refunds):
    return {74: f"{len(refunds):010d}", 76: f"{len(sales):010d}", 86: f"{sum(refunds):016d}",
            88: f"{sum(sales):016d}"}


class Chip:
    """Visa's CVN 10, with the sequence number 00."""

    def __init__(self, master_key, card):
        seed = bytes.fromhex(card[2:] + "00")
        self.key = pos.tdes(bytes.fromhex(master_key), seed + pos.xor(seed, b"\xff" * 8))

    def sign(self, counter, amount):
        tags = {"9F02": f"{amount:012d}", "9F03": "0" * 12, "9F1A": "0508", "95": "0" * 10,
                "5F2A": "0943", "9A": "300101", "9C": "00", "9F37": "12345678", "82": "3C00",
                "9F36": f"{counter:04X}"}
        arqc = pos.retail_mac(self.key, bytes.fromhex("".join(tags.values()) + "03A00000"))
        tags |= {"9F10": "06010A03A00000", "9F26": arqc.hex(), "9F27": "80"}
        return "".join(f"{tag}{len(value) // 2:02X}{value}" for tag, value in tags.items()), arqc

    def answer(self, arqc, code):
        arpc = pos.tdes(self.key, pos.xor(arqc, code.encode().ljust(8, b"\0")))
        return (arpc + code.encode()).hex().upper()


class OurTerminal(unittest.TestCase):
    def test_it_agrees_with_the_examples_of_x9_24(self):
        ksn = "FFFF9876543210E00000"
        initial = pos.Dukpt.initial_key_of(bytes.fromhex(BDK), ksn)
        self.assertEqual(initial.hex().upper(), "6AC292FAA1315B4D858AB3A3D7D5933A")
        pin, request, reply, _ = pos.Dukpt(initial, ksn).next()
        self.assertEqual(pos.pin_block(pin, "4012345678909", "1234"), "1B9C1845EB993A7A")
        self.assertEqual([pos.retail_mac(key, b"4012345678909D987")[:4].hex().upper()
                          for key in (request, reply)], ["9CCC7817", "20364223"])


class Terminals(Shop):
    def test_only_a_known_keyed_terminal_of_an_active_merchant_sells(self):
        self.open_shop()
        dukpt, session = self.terminal(), self.terminal("session_keys")
        self.assertEqual(dukpt.loaded,
                         pos.Dukpt.initial_key_of(bytes.fromhex(BDK), "FFFF9876543201E00000"))

        def code(terminal, more={}, pin=PIN):
            return terminal.ask("0200", terminal.card_fields(CARD, 100) | more, pin)[39]

        self.assertEqual([code(dukpt), code(session), code(dukpt, pin="0000")], ["00", "00", "55"])
        self.assertEqual(code(dukpt, {41: "NOBODY00"}), "58")
        self.assertEqual((code(dukpt, {41: session.code}), code(session, {41: dukpt.code})),
                         ("63", "63"))
        twin = self.terminal()
        self.assertEqual(code(dukpt, {41: twin.code}), "63")
        self.assertEqual(code(dukpt, {42: "1234567890"}), "03")
        altered = dukpt.frame("0200", dukpt.card_fields(CARD, 100))
        for frame in (altered.replace(bytes.fromhex("000000000100"), bytes.fromhex("000000000001")),
                      pos.pack("0200", dukpt.card_fields(CARD, 100))):
            dukpt.send(frame)
            self.assertEqual(dukpt.receive()[39], "63")

        # Anyone may ask for keys, so the old ones last until the new are used.
        old = session.keys
        session.fetch_keys(session.loaded)
        new, session.keys = session.keys, old
        self.assertEqual(code(session), "00")
        session.keys = new
        self.assertEqual(code(session), "00")
        self.restart()
        for terminal in (dukpt, session):
            terminal.hang_up()
        session.keys = old
        self.assertEqual(code(session), "63")
        session.keys = new
        self.owner.post(f"/terminals/{session.id}/rekey",
                        {"keying": "session_keys", "base_key": "bdk"})
        self.assertEqual(code(session), "63")
        session.fetch_keys(self.loaded_key(session.id))
        self.assertEqual(code(session), "00")

        self.shop.post(f"/terminals/{dukpt.id}/block", {"reason": "Stolen"})
        self.assertEqual(code(dukpt), "58")
        self.assertEqual(self.shop.refused("POST", f"/terminals/{dukpt.id}/unblock", {}),
                         "403 :FORBIDDEN")
        self.owner.post(f"/terminals/{dukpt.id}/unblock")
        self.assertEqual(code(dukpt), "00")
        self.assertEqual((self.balances(), self.takings()), ((FUNDS - 600, 0), 600))
        self.reviewer.post(f"/accounts/{self.shop.account['id']}/suspend", {"reason": "Fraud"})
        self.assertEqual(code(dukpt), "03")
        self.assertEqual(self.balances(), (FUNDS - 600, 0))
        self.expect_not_on_disk(CARD, dukpt.loaded.hex().upper(), BDK)

    def test_aes_dukpt_has_the_mac_keys_of_x9_24_3(self):
        def cmac(key, data):
            return subprocess.run(["openssl", "mac", "-binary", "-cipher", "AES-128-CBC", "-macopt",
                                   "hexkey:" + key, "CMAC"], input=data, capture_output=True,
                                  check=True).stdout[:8]

        self.open_shop('mac_algorithm = "cmac"\n')
        self.host.run("keys", "import", "aes", "--usage", "bdk", "--algorithm", "aes",
                      typed="FEDCBA9876543210F1F1F1F1F1F1F1F1")
        made = self.owner.post("/terminals", {"account_id": self.shop.account["id"], "ksn": (
            ksn := "123456789012345600000001"), "keying": "dukpt", "base_key": "aes"})
        till = pos.Terminal(self.terminal_port, made["code"])
        self.addCleanup(till.hang_up)
        frame = pos.pack("0200", till.card_fields(CARD, 100) | {62: ksn, 64: "0" * 16})[:-8]
        till.send(frame + cmac("A2DC23DE6FDE0824A2BC321E08E4B8B7", frame[7:]))
        reply = till.read(int.from_bytes(till.read(2), "big"))[5:]
        self.assertEqual((pos.unpack(reply)[39], reply[-8:]),
                         ("00", cmac("DBB463945B286C07CD3AD82EE96FD9C9", reply[:-8])))

    def test_a_sale_waits_for_its_cards_program(self):
        self.open_shop(deadline="60s")
        program = self.enterContext(decision_server())
        self.owner.call("PUT", "/programs/default/decision-webhook", {
            "url": f"http://127.0.0.1:{program.server_port}/", "timeout_ms": 10_000,
            "fallback": "decline"})
        till = self.terminal()
        for approve, is_reversed, code in ((True, False, "00"), (False, False, "05"),
                                           (True, True, "12")):
            sale = till.card_fields(CARD, 1_000)
            till.send(till.frame("0200", sale, PIN))
            asked = program.questions.get(timeout=60)
            if is_reversed:
                named = {90: f"0200{sale[11]}{sale[13]}{sale[12]}".ljust(42, "0")}
                self.assertEqual(till.ask("0400", till.card_fields(CARD, 1_000) | named)[39], "00")
            asked.answer({"approve": approve})
            self.assertEqual(till.receive()[39], code)
            self.assertEqual((self.balances(), self.takings()), ((FUNDS - 1_000, 0), 1_000))

    def test_a_day_at_the_till(self):
        self.open_shop()
        self.charge("pos_acceptance", bps=200)
        till = self.terminal()

        def expect(spent, held=0):
            self.assertEqual(self.balances(), (FUNDS - spent, held))

        meal = self.sell(till, 10_000)
        expect(10_000)
        self.assertEqual((self.takings(), self.system_balance("commission")), (9_800, 200))
        books = csv.DictReader(self.owner.get("/exports/postings").decode("utf-8-sig").splitlines())
        lines = [line for line in books if line["purpose"] == "card_payment"]
        self.assertEqual(len({line["posting_id"] for line in lines}), 1)
        self.assertEqual({line["role"]: line["credit"] or "-" + line["debit"] for line in lines},
                         {"wallet": "-100.00", "takings": "98.00", "commission": "2.00"})
        self.assertEqual(self.follow(till, "0220", "020000", meal, 12_001), "13")
        self.assertEqual(self.follow(till, "0220", "020000", meal, 11_000), "00")
        expect(11_000)

        room = self.sell(till, 50_000, mti="0100")
        expect(11_000, 50_000)
        self.assertEqual(self.follow(till, "0220", "000000", room, 40_000), "00")
        self.assertEqual(self.follow(till, "0220", "000000", room, 40_000), "12")
        expect(51_000)
        car = self.sell(till, 70_000, mti="0100")
        self.assertEqual(self.follow(till, "0200", "020000", car, 70_000), "00")
        mistake = self.sell(till, 3_000)
        for _ in range(2):
            self.assertEqual(self.follow(till, "0200", "020000", mistake, 3_000), "00")
        expect(51_000)

        lost = till.card_fields(CARD, 5_000)
        first = till.ask("0200", lost, PIN)
        self.restart()
        till.hang_up()
        again = till.ask("0201", lost, PIN)
        self.assertEqual([again[n] for n in (37, 38, 39)], [first[n] for n in (37, 38, 39)])
        expect(56_000)
        for _ in range(2):
            self.assertEqual(till.ask("0400", lost)[39], "00")
        overtaken = till.card_fields(CARD, 6_000)
        self.assertEqual(till.ask("0400", overtaken)[39], "00")
        self.assertEqual(till.ask("0200", overtaken, PIN)[39], "12")
        expect(51_000)

        self.assertEqual([self.follow(till, "0200", "200000", meal, amount)
                          for amount in (11_001, 7_000, 4_001)], ["13", "00", "13"])
        expect(44_000)
        self.assertEqual(self.takings(), 44_000 - 1_020)

        def close(code, figures):
            return till.ask("0500", till.fields({3: code}) | figures)[39]

        self.assertEqual(close("920000", totals([11_000], [7_000])), "95")
        self.assertEqual(close("920000", totals([11_000, 40_000], [7_000])), "00")
        self.assertEqual(self.follow(till, "0200", "020000", meal, 11_000), "12")

        kept = self.sell(till, 1_000)
        self.assertEqual(close("920000", totals([1_000, 999], [])), "95")
        for item in ({37: kept[37], 4: kept[4]}, {37: "000000009999", 4: f"{999:012d}"}):
            self.assertEqual(till.ask("0320", till.fields({3: "000000"}) | item)[39], "00")
        self.assertEqual(close("960000", totals([1_000, 999], [])), "00")
        second, first = self.shop.get(f"/terminals/{till.id}/batches")["data"]
        self.assertEqual((first["status"], first["sales"], first["refunds"]),
                         ("balanced", {"count": 2, "amount": 51_000},
                          {"count": 1, "amount": 7_000}))
        self.assertEqual((second["status"], second["uploaded"], second["strays"][0]["amount"]),
                         ("out_of_balance", 1, 999))
        expect(45_000)

        # A refund comes from the takings, and then from the wallet.
        self.shop.post("/merchant-payouts")
        wallet = self.shop.account["wallet_id"]
        self.shop.post("/transfers", self.transfer(wallet, self.wallets[1], 43_960 - 600))
        self.assertEqual([self.follow(till, "0200", "200000", kept, amount)
                          for amount in (601, 600)], ["61", "00"])
        self.assertEqual((self.takings(), self.shop.available()), (0, 0))

    def test_repeats_and_reversals_find_only_their_own_message(self):
        self.open_shop()
        till = self.terminal()

        def code(mti, stan, minute, amount, card=CARD, more={}):
            fields = till.card_fields(card, amount) | {11: f"{stan:06d}", 12: f"01{minute:02d}00"}
            return till.ask(mti, fields | more)[39]

        def expect(spent, held=0):
            self.assertEqual(self.balances(), (FUNDS - spent, held))

        self.assertEqual({code("0200", stan, stan, 100 * stan) for stan in (1, 2, 3, 4)}, {"00"})
        self.assertEqual(code("0200", 4, 5, 400), "00")  # A retry, with a new time.
        expect(1_000)

        # Its trace numbers start again.
        self.pass_time(400)
        self.assertEqual([code("0400", 1, 20, 100), code("0200", 1, 20, 100)], ["00", "12"])
        expect(1_000)
        self.assertEqual(code("0201", 2, 21, 200), "00")
        expect(1_200)
        close = till.fields({3: "960000"}) | totals([], [])
        self.assertEqual([till.ask("0500", close)[39], code("0400", 2, 21, 200)], ["00", "00"])
        expect(1_000)

        room = self.sell(till, 5_000, mti="0100")
        self.assertEqual([code(mti, 90, 30, 4_000, more={37: room[37]})
                          for mti in ("0220", "0400")], ["00", "00"])
        expect(1_000, 4_000)
        self.assertEqual([code("0220", 91, 31, 4_000, more={37: room[37]}),
                          till.ask("0500", close)[39]], ["00", "00"])
        newest = self.shop.get(f"/terminals/{till.id}/batches")["data"][0]
        self.assertEqual(newest["status"], "open")

        # A reversal is no way round a refund's need of funds.
        self.shop.post("/merchant-payouts")
        wallet = self.shop.account["wallet_id"]
        self.shop.post("/transfers", self.transfer(wallet, self.wallets[1], 5_000))
        self.assertEqual(code("0400", 91, 31, 4_000), "61")
        expect(5_000)
        self.owner.post("/transfers", self.transfer(self.wallets[1], wallet, 4_000))
        self.assertEqual(code("0400", 91, 31, 4_000), "00")
        expect(1_000, 4_000)

    def test_a_chip_is_answered_also_when_it_is_declined(self):
        self.open_shop()
        self.host.run("keys", "import", "imk", "--usage", "imk-ac", typed=BDK)
        self.owner.call("PATCH", "/programs/default", {"imk_ac": "imk", "cryptogram": "visa_cvn10"})
        till, chip = self.terminal(), Chip(BDK, CARD)
        for counter, amount, code in ((1, 100, "00"), (2, FUNDS, "51")):
            sale, (data, arqc) = till.card_fields(CARD, amount), chip.sign(counter, amount)
            reply = till.ask("0200", sale | {22: "051", 55: data}, PIN)
            self.assertEqual((reply[39], reply[55]), (code, "910A" + chip.answer(arqc, code)))
        self.assertEqual(till.ask("0200", sale | {22: "051", 55: chip.sign(3, FUNDS)[0]})[39], "94")

    def test_a_terminal_keeps_to_its_own_part(self):
        self.open_shop()
        rival = self.rival()
        till, other = self.terminal(), self.terminal(merchant=rival)
        fields = till.card_fields(CARD, 10_000)
        sale, hold = till.ask("0200", fields, PIN), self.sell(till, 2_000, mti="0100")
        self.sell(other, 20_000, OTHER_CARD)
        self.assertEqual([self.follow(other, mti, code, named, 1_000) for mti, code, named in (
            ("0200", "200000", sale), ("0200", "020000", sale), ("0220", "020000", sale),
            ("0220", "000000", hold))], ["25"] * 4)
        self.assertEqual(other.ask("0400", fields | {41: other.code, 37: sale[37]})[39], "00")
        self.assertEqual(self.follow(till, "0200", "200000", sale | {2: OTHER_CARD}, 1), "25")
        for mti, more, code in (
                ("0120", {}, "58"), ("0220", {38: "ABC123"}, "25"), ("0200", {3: "200000"}, "25"),
                ("0200", {3: "260000"}, "12"), ("0200", {3: "010000"}, "12"),
                ("0200", {6: "0" * 11 + "1", 51: "943"}, "58"), ("0200", {22: "812"}, "58"),
                ("0200", {49: "840"}, "57"), ("0200", {4: "0" * 12}, "13"),
                ("0420", {95: f"{1:012d}".ljust(42, "0")}, "58"), ("0600", {}, "12"),
                ("0200", {2: "5555550000000007"}, "15")):
            self.assertEqual(till.ask(mti, till.card_fields(CARD, 500) | more)[39], code, more)
        self.assertEqual(till.ask("0800", till.fields({70: "201"}))[39], "58")
        self.assertEqual((self.balances(), self.takings(), self.takings(rival)),
                         ((FUNDS - 10_000, 2_000), 10_000, 20_000))
        for path in (f"/terminals/{till.id}", f"/merchant-payments/{self.payments()[0]['id']}"):
            self.assertEqual(rival.refused("GET", path), "404 id:NOT_FOUND")
        self.assertEqual([each["id"] for each in rival.get("/terminals")["data"]], [other.id])

    def test_another_tenants_card_leaves_its_pool_owing(self):
        self.open_shop()
        self.owner.post("/tenants", {"id": "bank", "name": "Bank"})
        self.owner.post("/programs", {"id": "gold", "tenant_id": "bank", "name": "Gold"})
        self.owner.call("PATCH", "/programs/gold", {"pvk": "pvk"})
        self.wallets += issue_cards(self.host, [pan(3)], "gold")
        till = self.terminal()
        sale = self.sell(till, 9_000, pan(3))
        self.assertEqual(self.follow(till, "0200", "200000", sale, 2_000), "00")
        self.assertEqual((self.balances(2), self.takings()), ((FUNDS - 7_000, 0), 7_000))
        self.assertEqual([self.system_balance("other_pools", tenant)
                          for tenant in ("default", "bank")], [-7_000, 7_000])
        closed = self.owner.post("/counterparties/close-day", {"pool_tenant_id": "bank"})
        day = closed["last_day_id"]
        for tenant, iban in (("default", "MZ59000100000011834194157"),
                             ("bank", "MZ59000199999990000000168")):
            self.owner.call("PUT", f"/tenants/{tenant}/pools",
                            {"currency": "MZN", "account": {"holder": "Pool", "iban": iban}})
        due, = self.owner.post(f"/counterparty-days/{day}/settle")["dues"]
        self.assertEqual((due["tenant_id"], due["net"]), ("default", 7_000))
        self.assertEqual(self.owner.get("/bank-payments/" + due["payment_id"])["amount"], 7_000)
        self.assertEqual(self.owner.refused("POST", f"/counterparty-days/{day}/settle", {}),
                         "409 id:CONFLICT")


if __name__ == "__main__":
    unittest.main()
