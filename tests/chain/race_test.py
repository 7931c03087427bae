"""Holders race their purchases against transfers out of their wallets."""

import collections
import random
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

import ipm
from local_chain import Refused
from stage import APPROVED, TAKES, ChainTest

HOLDERS, ROUNDS = 20, 10
PURSE = 10_000  # What a round's money would buy. Each side wants more than half of it.


def later(seconds, action, *args):
    time.sleep(max(seconds, 0))
    return action(*args)


class Race(ChainTest):
    HAS_MAKER = True

    def setUp(self):
        super().setUp()
        self.chain.mine(100)  # The base fee falls to nearly nothing.
        self.threads = self.enterContext(ThreadPoolExecutor(2 * HOLDERS))
        self.chance, self.sink = random.Random(1), self.holder().address

    def race(self, strategy):
        cards = self.cards_of([strategy] * HOLDERS, PURSE * TAKES)
        sales, outcomes = [], collections.Counter()
        handicap = 0
        for _ in range(ROUNDS):
            for sale, has_moved in self.round(cards, handicap):
                outcomes[bool(sale), has_moved] += 1
                sales += [sale] if sale else []
                # The side that wins starts later, so that it is close on any machine.
                handicap += (bool(sale) - has_moved) * 0.1 / HOLDERS
            self.finalize()
        self.assertEqual(outcomes[True, True], 0)
        self.assertTrue(sales, outcomes)

        # The holders take all that they can before the clearing comes.
        drained = self.threads.map(lambda card: self.transfer(card, PURSE * TAKES)(), cards)
        self.assertEqual(set(drained), {True})
        self.clear(*map(ipm.presentment, sales))
        self.assertEqual(self.collected(), sum(int(sale[4]) for sale in sales) * TAKES)
        self.assertEqual({(card.on_chain(), card.books(), card.state()["debt"]) for card in cards},
                         {(0, (0, 0), 0)})

    def round(self, cards, handicap):
        """Each card's sale, if it was approved, and whether its transfer went through."""
        prices, sums = ([self.chance.randint(PURSE // 2 + 1, PURSE) for _ in cards] for _ in "12")
        transfers = list(self.threads.map(self.transfer, cards, [fiat * TAKES for fiat in sums]))
        leads = [self.chance.gauss(handicap, 0.05) for _ in cards]
        with self.chain.pooling():  # So that both transactions can be in the pool at once.
            running = [(self.threads.submit(later, lead, self.purchase, card, price),
                        self.threads.submit(later, -lead, transfer))
                       for card, price, transfer, lead in zip(cards, prices, transfers, leads)]
            results = [(sale.result(), moved.result()) for sale, moved in running]
        for card, price, fiat, (sale, has_moved) in zip(cards, prices, sums, results):
            self.chain.mint(card.address, (bool(sale) * price + has_moved * fiat) * TAKES)
        return results

    def purchase(self, card, price):
        sent = card.request(price)
        reply = self.ask("0100", sent)
        return sent | {38: reply[38]} if reply[39] == APPROVED else None

    def transfer(self, card, tokens):
        """Signs it, so that it can start with no delay. What this returns says if it succeeded."""
        payment = card.wallet.payment(self.sink, tokens)
        if card.source["strategy"] == "escrow":
            fee = (900_000, 10**9)[tokens // TAKES % 2]  # Under or over a hold's tip.
            raw = card.wallet.signTransaction(payment | {
                "chain": None, "nonce": self.chain.nonce(card.address), "gas": 100_000,
                "maxFeePerGas": fee, "maxPriorityFeePerGas": fee})
            return lambda: self.chain.rpc("eth_sendRawTransactionSync", raw)["status"] == "0x1"
        ask = card.prepare(payment)

        def cosign_and_send():
            try:
                signed = ask()
            except Refused:
                return False
            self.assertTrue(card.broadcast(signed), "it was cosigned, but could not be paid")
            return True
        return cosign_and_send

    def test_under_escrow_every_approved_purchase_is_collected_in_full(self):
        self.race("escrow")

    def test_under_our_cosigner_every_approved_purchase_is_collected_in_full(self):
        self.race("cosigner")

    def test_under_the_makers_cosigner_every_approved_purchase_is_collected_in_full(self):
        self.race("maker")


if __name__ == "__main__":
    unittest.main()
