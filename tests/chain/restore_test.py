"""A backup from before the day's settlement is restored, and the clearing file is loaded again."""

import unittest

import ipm
from stage import CHAIN, GIVES, TAKES, USDC, Card, ChainTest, until

STRATEGIES = ("prepaid", "escrow", "cosigner", "maker")


class Restore(ChainTest):
    HAS_MAKER = True

    def back_up(self):
        self.settle()
        self.host.run("backup", self.host.scratch / f"backup-{self.id()}")

    def restore(self):
        """The server is then down."""
        host = self.host
        self.settle()
        host.kill()
        old, host.dir = host.dir, host.scratch / f"restored-{self.id()}"
        host.run("restore", host.scratch / f"backup-{self.id()}", "--master-key",
                 old / "master.key")
        (host.dir / "maker.token").write_bytes((old / "maker.token").read_bytes())

    def resume(self):
        self.restart(wait=False)
        self.finalize()
        self.host.run("chain", "resume")
        self.await_ready()

    def disagreements(self):
        until(lambda: self.finalize() or self.get(CHAIN)["open_orders"] == 0)
        lines = self.get(CHAIN + "/report")["lines"]
        return sorted((line["subject"], line["chain"]) for line in lines if not line["agrees"])

    def lose_the_day(self):
        """Each card has a hold in the backup. Returns them, and the records that were lost."""
        cards = self.cards_of(STRATEGIES)
        held = [card.buy(100_000) for card in cards]
        self.back_up()
        lost = [card.buy(20_000) for card in cards]
        records = [ipm.presentment(sale, 80_000) for sale in held] + [*map(ipm.presentment, lost)]
        self.clear(*records)
        self.settle()
        refunds = [ipm.refund(card.pan, 5_000, "943") for card in cards]
        self.clear(*refunds)
        self.restore()
        return cards, records, refunds

    def expect_all_paid_once(self, cards):
        self.assertEqual(self.collected(), len(cards) * 100_000 * TAKES)
        left = 100 * USDC - 100_000 * TAKES + 5_000 * GIVES
        self.assertEqual([(card.on_chain(), card.books(), card.state()["debt"]) for card in cards],
                         [(left, (0, 0), 0)] * len(cards))
        self.assertEqual(self.get(CHAIN)["strays"], 0)
        self.host.run("verify")

    def test_hazard_18_what_was_settled_after_the_backup_is_not_settled_again(self):
        cards, records, refunds = self.lose_the_day()
        self.resume()
        self.assertEqual(
            self.disagreements(),
            [("stray_collected", 100_000 * TAKES)] * 4 + [("stray_refunded", 5_000 * GIVES)] * 4)
        self.clear(*records)
        self.clear(*refunds)
        self.expect_all_paid_once(cards)

    def test_hazard_18_nor_if_the_file_is_loaded_before_the_watcher_has_caught_up(self):
        cards, records, refunds = self.lose_the_day()
        with self.proxy.trapping("eth_getLogs"):
            self.restart(wait=False)
            self.clear(*records)
            self.host.run("chain", "resume")
        self.clear(*refunds)
        self.expect_all_paid_once(cards)

    def test_hazard_18_a_new_purchase_is_not_paid_with_what_an_old_one_took(self):
        card = self.card("escrow")
        record = ipm.presentment(card.buy(100_000))
        self.back_up()
        self.clear(record)
        self.restore()
        self.resume()
        card.buy(100_000, "0200")
        self.assertEqual(self.disagreements(), [("stray_collected", 100_000 * TAKES)])
        card.wallet.transfer(self.chain.owner, card.on_chain())
        self.clear(record)
        self.assertEqual((self.collected(), card.books()), (200_000 * TAKES, (0, 0)))

    def test_hazard_18_cards_on_one_address_share_its_strays(self):
        card = self.card("escrow")
        Card(self, next(self.unused), card.wallet).enrol("escrow")
        self.back_up()
        record = ipm.presentment(card.buy(100_000))
        self.clear(record)
        self.restore()
        self.resume()
        self.clear(record)
        self.assertEqual((self.collected(), card.books()), (100_000 * TAKES, (0, 0)))
        self.host.run("verify")

    def test_hazard_18_what_a_lost_source_paid_is_listed_until_it_is_acknowledged(self):
        card = self.card()
        self.back_up()
        card.enrol("prepaid")
        card.deposit(50 * USDC)
        card.buy(100_000, "0200")
        self.restore()
        self.resume()
        self.assertEqual(self.disagreements(), [("strays", 100_000 * TAKES)])
        [order] = [order for order in self.get("/chain-orders?limit=500")["data"]
                   if order["origin"] == "stray" and not order["source_id"]]
        self.assertEqual((order["kind"], order["amount"]), ("collect", 100_000 * TAKES))
        self.api("POST", CHAIN + "/acknowledge-strays")
        self.assertEqual(self.disagreements(), [])


if __name__ == "__main__":
    unittest.main()
