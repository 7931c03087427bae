"""Each strategy, from a purchase to the offramp."""

import datetime
import unittest

import ipm
from back_office import POOL, mt940
from local_chain import Refused
from stage import APPROVED, CHAIN, GIVES, NO_FUNDS, TAKES, USDC, ChainTest, until

STRATEGIES = ("prepaid", "escrow", "cosigner", "maker")


class Strategies(ChainTest):
    HAS_MAKER = True

    def one_of_each(self, balance=100 * USDC):
        return self.cards_of(STRATEGIES, balance)

    def expect_each(self, cards, on_chain, books=(0, 0)):
        self.settle()
        self.assertEqual([(card.on_chain(), card.books()) for card in cards],
                         [(on_chain, books)] * len(cards))

    def test_a_hold_is_covered_and_clearing_takes_only_what_was_spent(self):
        prepaid, escrow, cosigner, maker = cards = self.one_of_each()
        bought = [card.buy(100_000) for card in cards]
        held = 100_000 * TAKES
        self.assertEqual([card.books() for card in cards], [(0, 100_000)] * 4)
        self.assertEqual([card.state()["reserved"] for card in (prepaid, cosigner)], [held] * 2)
        self.assertEqual(escrow.on_chain(), 100 * USDC - held)
        self.assertEqual(self.held_at_maker(maker), held)
        self.assertEqual(self.collected(), 0)

        self.clear(*(ipm.presentment(sale, 80_000) for sale in bought))
        self.assertEqual(self.collected(), 4 * 80_000 * TAKES)
        self.expect_each(cards, 100 * USDC - 80_000 * TAKES)
        self.assertEqual(self.held_at_maker(maker), 0)

    def test_reversals_give_back_a_part_and_then_all(self):
        cards = self.one_of_each()
        bought = [card.buy(100_000) for card in cards]
        for card, sale in zip(cards, bought):
            card.reverse(sale, leaving=30_000)
        self.settle()
        self.assertEqual(cards[1].on_chain(), 100 * USDC - 30_000 * TAKES)
        self.assertEqual(self.held_at_maker(cards[3]), 30_000 * TAKES)
        for card, sale in zip(cards, bought):
            card.reverse(sale)
        self.expect_each(cards, 100 * USDC)
        self.assertEqual((self.collected(), self.held_at_maker(cards[3])), (0, 0))

    def test_an_0200_and_its_fee_are_collected_and_come_back_whole_if_it_is_reversed(self):
        cards = self.one_of_each()
        self.api("PUT", "/tenants/default/fees/card_cash",
                 {"currency": "MZN", "commission": {"fixed": 500}})
        taken = [card.buy(10_000, "0200", "010000") for card in cards]
        self.assertEqual(self.collected(), 4 * 10_500 * TAKES)
        self.expect_each(cards, 100 * USDC - 10_500 * TAKES)
        for card, cash in zip(cards, taken):
            card.reverse(cash, "0200")
        self.expect_each(cards, 100 * USDC)

    def test_an_increment_is_held_too(self):
        cards = self.one_of_each()
        for card in cards:
            first = card.buy(200_000)
            self.assertEqual(card.increment(first, 200_000), APPROVED)
            self.assertEqual(card.increment(first, 200_000), NO_FUNDS)
            card.complete(first, 350_000)
        self.assertEqual(self.collected(), 4 * 350_000 * TAKES)
        self.expect_each(cards, 100 * USDC - 350_000 * TAKES)

    def test_a_decline_for_want_of_usdc_tells_the_shortfall(self):
        cards = self.one_of_each(10_000 * TAKES)
        for card in cards:
            self.assertEqual(card.ask(10_001), NO_FUNDS)
            self.assertEqual([event["amount"] for event in card.events("shortfall")], [TAKES])
            card.buy(10_000, "0200")
        self.expect_each(cards, 0)

    def test_hazard_29_a_tip_is_taken_from_what_no_other_hold_needs(self):
        cards = self.one_of_each(30_000 * TAKES)
        meals = [card.buy(10_000) for card in cards]
        others = [card.buy(18_000) for card in cards]
        self.clear(*(ipm.presentment(meal, 12_000) for meal in meals))
        self.assertEqual(self.collected(), 4 * 12_000 * TAKES)
        self.clear(*map(ipm.presentment, others))
        self.expect_each(cards, 0)

    def test_hazard_29_a_force_post_is_a_debt_that_blocks_the_card_until_it_is_paid(self):
        cards = self.one_of_each(10_000 * TAKES)
        held = [card.buy(10_000) for card in cards]
        self.clear(*(ipm.presentment({2: card.pan, 49: "943", 42: "ELSEWHERE"}, 4_000)
                     for card in cards))
        for card, sale in zip(cards, held):
            card.reaches(debt=4_000)
            self.expect_decline(card, 1)
            self.assertEqual([event["fiat"] for event in card.events("debt")], [4_000])
            card.complete(sale, 10_000)
        self.assertEqual(self.collected(), 4 * 10_000 * TAKES)
        for card in cards:
            self.chain.mint(card.address, 5_000 * TAKES)
        for card in cards:
            until(lambda: card.books() == (0, 0), card.state)
            self.assertEqual((card.state()["debt"], len(card.events("debt_paid"))), (0, 1))
            card.buy(1_000, "0200")
        self.expect_each(cards, 0)

    def test_hazard_37_a_refund_is_paid_once_after_the_networks_credit(self):
        cards = self.one_of_each()
        float_before = self.chain.balance(self.contracts["refunds"])
        refunds = [card.buy(5_000, "0200", "200000") for card in cards]
        self.expect_each(cards, 100 * USDC, books=(5_000, 0))
        self.clear(*map(ipm.presentment, refunds))
        self.expect_each(cards, 100 * USDC + 5_000 * GIVES)
        self.assertEqual(self.chain.balance(self.contracts["refunds"]),
                         float_before - 4 * 5_000 * GIVES)
        self.assertEqual([len(card.events("refunded")) for card in cards], [1] * 4)

    def test_hazard_37_a_disputes_credit_is_paid_only_once_the_case_is_won(self):
        cards = self.cards_of(["prepaid", "escrow"])
        sales = [ipm.presentment(card.buy(10_000)) for card in cards]
        self.clear(*sales)
        won, lost = (self.api("POST", "/disputes", {
            "transaction_id": self.get(f"/transactions?card_id={card.id}")["data"][0]["id"],
            "reason": "4837", "provisional_credit": True})["id"] for card in cards)
        self.clear(ipm.chargeback(sales[0]))
        paid = 100 * USDC - 10_000 * TAKES
        self.expect_each(cards, paid, books=(10_000, 0))
        self.api("POST", f"/disputes/{won}/close", {"outcome": "won"})
        self.api("POST", f"/disputes/{lost}/close", {"outcome": "lost"})
        self.expect_each(cards[:1], paid + 10_000 * GIVES)
        self.expect_each(cards[1:], paid)

    def test_hazard_37_a_refund_waits_for_the_float(self):
        card = self.card("escrow")
        fiat = self.chain.balance(self.contracts["refunds"]) // GIVES + 1
        self.clear(ipm.refund(card.pan, fiat, "943"))
        until(lambda: [order["cause"] for order in card.orders("refund")] == ["no_funds"])
        self.assertEqual(card.state()["refunding"], fiat)
        self.chain.mint(self.contracts["refunds"], 1000 * USDC)
        self.expect_each([card], 100 * USDC + fiat * GIVES)

    def test_a_prepaid_card_is_upgraded_with_its_number_and_its_open_hold(self):
        for strategy in ("escrow", "cosigner"):
            card = self.card("prepaid")
            vault, before = card.address, card.buy(100_000)
            self.chain.mint(card.wallet.address, 50 * USDC)
            card.enrol(strategy)
            if strategy == "cosigner":
                card.deposit(50 * USDC)
            self.clear(ipm.presentment(before), ipm.presentment(card.buy(20_000)))
            self.expect_each([card], 50 * USDC - 20_000 * TAKES)
            self.assertEqual(self.chain.balance(vault), 100 * USDC - 100_000 * TAKES)
            self.api("POST", card.path + "/withdrawals", {"amount": 100 * USDC - 100_000 * TAKES})
            self.settle()
            self.assertEqual(self.chain.balance(vault), 0)

    def test_a_withdrawal_leaves_the_holds_covered(self):
        card = self.card("prepaid")
        sale, free = card.buy(100_000), 100 * USDC - 100_000 * TAKES
        self.settle()
        self.assertEqual([self.http("POST", card.path + "/withdrawals", {"amount": amount})[0]
                          for amount in (free + 1, free)], [422, 201])
        self.assertEqual(card.ask(1), NO_FUNDS)
        card.complete(sale, 100_000)
        self.expect_each([card], 0)
        self.assertEqual(card.wallet.balance(), free)
        self.assertEqual([event["amount"] for event in card.events("withdrawn")], [free])

    def test_the_maker_cosigns_only_what_leaves_its_holds_covered(self):
        card = self.card("maker")
        sale, free = card.buy(100_000), 100 * USDC - 100_000 * TAKES
        self.assertRaises(Refused, card.cosign, card.payment(free + 1))
        card.wallet.execute(card.cosign(card.payment(free)))
        card.complete(sale, 100_000)
        self.expect_each([card], 0)

    def test_a_hold_that_the_maker_confirms_after_our_decline_is_released(self):
        card = self.card("maker")
        for after in (True, False):
            with self.settings(deadline="500ms"), \
                    self.maker.trapping("PUT", "/holds/", after=after) as trap:
                self.decline_until(card, trap)
            self.settle()
            self.assertEqual(trap.wait().forward()[0], 410)
            self.assertEqual((self.held_at_maker(card), card.books()), (0, (0, 0)))

    def test_a_maker_that_loses_its_answers_holds_once(self):
        card, link, tries = self.card("maker"), self.link(), []
        self.sandbox("PUT", "/maker/behaviour", {"lose_answers": True})
        with self.maker.ruled_by(lambda request: tries.append(request) or request.forward()):
            link.send("0100", card.request(10_000))
            until(lambda: sum(request.has("PUT") for request in tries) > 1)
        self.sandbox("PUT", "/maker/behaviour", {"lose_answers": False})
        self.assertEqual(link.receive()[39], APPROVED)
        self.assertEqual(self.held_at_maker(card), 10_000 * TAKES)

    def test_the_offramps_payment_is_booked_and_the_banks_line_is_matched(self):
        self.card("prepaid").buy(100_000, "0200")
        self.api("PUT", "/tenants/default/pools",
                 {"currency": "MZN", "account": {"holder": "Pool", "iban": POOL}})
        path = CHAIN + "/offramp-payments"
        sold = {"currency": "MZN", "token_amount": self.collected(), "amount": 100_700}
        self.assertEqual(self.http("POST", path, sold | {"token_amount": 10**12})[0], 409)
        payment = self.api("POST", path, sold)
        statement = self.host.scratch / "statement"
        statement.write_text(mt940(0, [(datetime.date.today(), 100_700, payment["reference"])]))
        self.host.run("statements", "import", statement)
        self.assertEqual([row["status"] for row in self.get(path)["data"]], ["received"])
        pool, = self.get("/reconciliation?tenant_id=default")["pools"]
        self.assertEqual((pool["bank_balance"], pool["unexplained"]), (100_700, 0))


if __name__ == "__main__":
    unittest.main()
