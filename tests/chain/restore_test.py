"""A backup from before the day's settlement is restored, and the clearing file is loaded again."""

import unittest

import ipm
from stage import CHAIN, GIVES, TAKES, USDC, ChainTest

STRATEGIES = ("prepaid", "escrow", "cosigner", "maker")


class Restore(ChainTest):
    HAS_MAKER = True

    def lose_the_day(self):
        """Each card has a hold in the backup. Returns them, and the records that were lost."""
        host, cards = self.host, self.cards_of(STRATEGIES)
        held = [card.buy(100_000) for card in cards]
        self.settle()
        backup = host.scratch / f"backup-{self.id()}"
        host.run("backup", backup)
        lost = [card.buy(20_000) for card in cards]
        records = [ipm.presentment(sale, 80_000) for sale in held] + [*map(ipm.presentment, lost)]
        self.clear(*records)
        self.settle()
        refunds = [ipm.refund(card.pan, 5_000, "943") for card in cards]
        self.clear(*refunds)
        self.settle()
        host.kill()
        key, host.dir = host.dir / "master.key", host.scratch / f"restored-{self.id()}"
        host.run("restore", backup, "--master-key", key)
        (host.dir / "maker.token").write_bytes((key.parent / "maker.token").read_bytes())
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
        self.restart(wait=False)
        self.finalize()
        report = self.get(CHAIN + "/report")
        self.assertEqual(
            sorted((line["subject"], line["chain"]) for line in report["lines"]
                   if not line["agrees"]),
            [("stray_collected", 100_000 * TAKES)] * 4 + [("stray_refunded", 5_000 * GIVES)] * 4)
        self.host.run("chain", "resume")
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


if __name__ == "__main__":
    unittest.main()
