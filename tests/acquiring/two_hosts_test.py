"""One Holdfast is the acquirer and another the issuer, in different editions and keys."""

import itertools
import unittest
from select import select

from harness import BINARY
from host import Host, pan
from shop import FUNDS, PIN, Shop, issue_cards
from wires import Wire

CARD = pan(77)
ZONE, MAC = "A1A2A4A7A8ABADAEB0B3B5B6B9BABCBF", "00112233445566778899AABBCCDDEEFF"
LINK = ('dialect = "iso93-ascii"\npin_key = "zone"\npin_format = "iso3"\n'
        '[link.mac]\nkey = "seal"\nalgorithm = "cmac"\n')
STEPS = (("1200", "issuer"), ("1210", "acquirer"), ("1420", "issuer"), ("1430", "acquirer"))


class TwoHosts(Shop):
    def setUp(self):
        self.issuer = self.enterContext(Host(BINARY, LINK))
        self.watch_log(self.issuer)
        self.issuer.start()
        self.wallet, = issue_cards(self.issuer, [CARD])
        self.wire = self.enterContext(Wire(self.issuer.port))
        self.open_shop(f'[[link]]\nname = "bank"\nconnect = "127.0.0.1:{self.wire.port}"\n'
                       f'reconnect_min = "20ms"\nreconnect_max = "20ms"\n{LINK}'
                       '[link.issuer]\ninstitution = "bank"\nacquirer_id = "508001"\n'
                       'prefixes = ["4"]\nanswer_time = "5m"\nrepeat_interval = "500ms"\n')
        for host in (self.host, self.issuer):
            host.run("keys", "import", "zone", "--usage", "pin", typed=ZONE)
            host.run("keys", "import", "seal", "--usage", "mac", "--algorithm", "aes", typed=MAC)
        self.till = self.terminal()

    def tearDown(self):
        self.issuer.kill()
        self.issuer.run("verify")
        self.expect_not_on_disk(CARD)
        super().tearDown()

    def expect_agreement(self, spent, held=0):
        self.eventually(lambda: self.owner.get("/counterparties")["data"][0]["unanswered"] == 0)
        wallet = self.issuer.http("GET", "/v1/wallets/" + self.wallet)[1]
        self.assertEqual((FUNDS - wallet["posted"], wallet["held"]), (spent, held))
        self.assertEqual((self.takings(), self.system_balance("institutions")), (spent, -spent))

    def expect_agreed_day(self, net):
        self.owner.post("/counterparties/close-day", {"link": "bank"})
        self.eventually(lambda: not any(self.owner.get("/counterparties")["data"][0][key]
                                        for key in ("closing", "unanswered")))
        day = self.owner.get("/counterparty-days?institution=bank")["data"][0]
        self.assertEqual((day["dues"][0]["net"], day["totals"]), (net, [
            {"currency": "MZN", "net": net, "their_net": net, "agreement": "agreed"}]))

    def test_every_kind_of_payment_passes_through_both(self):
        till = self.till
        sale = self.sell(till, 10_000, CARD)
        self.assertEqual(self.wire.log[0][2:6], b"1200")
        self.assertIn(b"CASTANHAS DO INDICO", self.wire.log[0])
        seen, = self.issuer.http("GET", "/v1/transactions")[1]["data"]
        self.assertEqual((seen["checks"]["pin"]["result"], seen["approval_code"]),
                         ("passed", sale[38]))
        self.assertEqual([till.ask("0200", till.card_fields(CARD, amount), pin)[39]
                          for amount, pin in ((1, "0000"), (FUNDS, PIN))], ["55", "51"])
        self.assertEqual(self.follow(till, "0220", "020000", sale, 11_000), "00")
        room = self.sell(till, 50_000, CARD, "0100")
        self.expect_agreement(11_000, 50_000)
        self.assertEqual(self.follow(till, "0220", "000000", room, 40_000), "00")
        self.assertEqual(self.follow(till, "0200", "200000", sale, 3_000), "00")
        self.expect_agreement(48_000)

        # Each is undone before its issuer has heard of the step before.
        tipped, stay, unused = (self.sell(till, 1_000, CARD, mti)
                                for mti in ("0200", "0100", "0100"))
        self.wire.is_down = True
        self.wire.cut()
        self.assertEqual(self.follow(till, "0220", "020000", tipped, 1_100), "00")
        self.assertEqual(self.follow(till, "0200", "020000", tipped, 1_100), "00")
        self.assertEqual(self.follow(till, "0200", "020000", unused, 1_000), "00")
        completion = till.card_fields(CARD, 900) | {37: stay[37]}
        self.assertEqual([till.ask(mti, completion)[39] for mti in ("0220", "0400")], ["00", "00"])
        self.assertEqual(self.follow(till, "0220", "000000", stay, 800), "00")
        self.assertEqual(len(self.owner.get("/stored-messages")["data"]), 6)
        self.wire.is_down = False
        self.expect_agreement(48_800)
        self.expect_agreed_day(48_800)
        self.sell(till, 500, CARD)
        self.expect_agreed_day(500)

    def hear(self, mti):
        """The next frame of this type, or its repeat."""
        for frame in self.wire.listen():
            if frame[2:5] == mti[:3].encode():
                return frame
        told = self.till.receive()[39] if select([self.till.socket], [], [], 0)[0] else "nothing"
        self.fail(f"no {mti} in {[frame[2:6] for frame in self.wire.log[:8]]}, "
                  f"and the till was told {told}")

    def break_it(self, fault):
        if fault == "issuer":
            self.issuer.kill()
            self.issuer.start()
        elif fault == "acquirer":
            self.restart()
        self.wire.cut()

    def wait_for_link(self):
        """A sale of 1 shows that the whole way is open."""
        self.till.hang_up()
        fields = self.till.card_fields(CARD, 1)
        self.wire.holds = False
        self.wire.log.clear()
        self.eventually(lambda: self.wire.ends["acquirer"].fileno() != -1 and next(
            link for link in self.owner.get("/links")["data"] if link["name"] == "bank"
        )["connections"])
        self.assertEqual(self.till.ask("0200", fields, PIN)[39], "00")

    def test_the_books_agree_after_a_fault_at_each_step(self):
        till, wire, spent = self.till, self.wire, 0
        for fault, last, arrives in itertools.product(("link", "issuer", "acquirer"), range(4),
                                                      (False, True)):
            with self.subTest(fault=fault, step=STEPS[last][0], arrives=arrives):
                sale = till.card_fields(CARD, 1_000)
                wire.holds = True
                till.send(till.frame("0200", sale, PIN))
                for step, (mti, to) in enumerate(STEPS[:last + 1]):
                    if mti == "1420":
                        till.send(till.frame("0400", sale))
                    frame = self.hear(mti)
                    # For there to be a reversal, the approval is lost.
                    if arrives if step == last else mti != "1210":
                        wire.send(to, frame)
                self.break_it(fault)
                wire.holds = False
                till.hang_up()
                # A restart reverses by itself what its issuer had not answered.
                if fault != "acquirer" or (last, arrives) == (1, True):
                    self.assertEqual(till.ask("0400", sale)[39], "00")
                self.expect_agreement(spent)
                self.wait_for_link()
                spent += 1
                self.expect_agreement(spent)
                while not wire.heard.empty():
                    wire.heard.get()
        self.expect_agreed_day(24)


if __name__ == "__main__":
    unittest.main()
