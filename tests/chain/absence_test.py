"""What happens over weeks, and while the server is gone; see docs/chain-hazards.md."""

import json
import subprocess
import unittest

import ipm
from local_chain import CONTRACTS, PATIENCE
from stage import CHAIN, NO_FUNDS, TAKES, USDC, ChainTest, until


class Absence(ChainTest):
    HAS_MAKER = True

    def test_hazard_01_a_signature_is_still_reserved_a_year_later(self):
        card = self.card("cosigner")
        signed = card.cosign(card.payment(100 * USDC))
        with self.away(365):
            pass
        self.assertEqual(card.ask(1), NO_FUNDS)
        card.wallet.execute(signed)

    def test_hazard_16_holders_leave_with_the_server_gone(self):
        prepaid, *safes = cards = self.cards_of(["prepaid", "cosigner", "maker"])
        self.settle()
        self.host.kill()
        for card in cards:
            card.wallet.startExit(card.source)
        with self.away(46):
            for card in cards:
                card.wallet.finishExit(card.source)
            for card in safes:
                card.wallet.execute(card.wallet.sign(card.address, card.payment(100 * USDC)))
            self.assertEqual([card.wallet.balance() for card in cards], [100 * USDC] * 3)
        for card in cards:
            card.reaches(status="exited", spendable=0)
            self.expect_decline(card)

    def test_hazard_22_a_hold_that_never_clears_goes_back_when_it_expires(self):
        prepaid, escrow, maker = cards = self.cards_of(["prepaid", "escrow", "maker"])
        for card in cards:
            card.buy(10_000)
            card.buy(3_000, more={18: "7011"})  # A hotel's lasts 30 days, and the other 7.
        self.settle()
        for days, left in ((8, 3_000), (23, 0)):
            with self.away(days):
                pass
            until(lambda: [card.books() for card in cards] == [(0, left)] * 3)
            self.settle()
            self.assertEqual([prepaid.state()["reserved"], 100 * USDC - escrow.on_chain(),
                              self.held_at_maker(maker)], [left * TAKES] * 3)

    def test_hazard_23_a_clearing_after_the_holder_has_reclaimed_is_a_debt(self):
        card, first = self.card("escrow"), self.chain.head()
        sale = card.buy(10_000)
        self.settle()
        with self.away(46):
            card.wallet.approve(0)
            hold, = card.wallet.openHolds(hex(first))
            card.wallet.reclaim(hold["id"])
            self.assertEqual(card.on_chain(), 100 * USDC)
        self.clear(ipm.presentment(sale))
        card.reaches(debt=10_000)
        self.assertEqual((self.collected(), card.books()), (0, (-10_000, 0)))
        self.assertEqual(self.get(CHAIN)["strays"], 0)

    def test_hazard_25_a_challenge_expires(self):
        card = self.card()
        asked = self.api("POST", card.path + "/challenge",
                         {"chain": "local", "address": card.wallet.address})
        signature = card.wallet.signMessage({"message": asked["message"]})
        with self.away(1):
            pass
        status, _ = self.http("POST", card.path, {"strategy": "escrow", "signature": signature})
        self.assertIn(status, (409, 422))

    def test_hazard_36_a_stale_rate_declines(self):
        card = self.card("prepaid")
        self.addCleanup(self.set_rate)
        self.set_rate(valid_seconds=60)
        self.host.kill()
        self.pass_days(1)
        self.restart()
        self.expect_decline(card)
        self.set_rate()
        card.buy(100)


class Example(ChainTest):
    def test_the_example_goes_from_enrolment_to_exit(self):
        settings = self.host.scratch / "chain.json"
        settings.write_text(json.dumps(self.chain.settings))
        told = subprocess.run(
            ["node", CONTRACTS / "example.js", settings, self.host.dir / "admin.token", "--api",
             self.url(), "--link", f"127.0.0.1:{self.host.port}"],
            stdout=subprocess.PIPE, text=True, check=True, timeout=5 * PATIENCE).stdout
        # Its purchases are worth 10, 20 and 30 USDC, and the spread is 1%.
        self.assertIn("Asked for all 100 back", told)
        self.assertIn("Left alone, 45 days later. The wallet has 239.4 USDC.", told)
        self.assertEqual(self.collected(), 60_600_000)


if __name__ == "__main__":
    unittest.main()
