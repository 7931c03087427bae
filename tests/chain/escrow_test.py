"""The hazards of escrow, and of the chain beneath all cards; see docs/chain-hazards.md."""

import itertools
import json
import unittest

import ipm
from host import follow_up, pan, request
from proxy import Proxy
from stage import APPROVED, CHAIN, NO_FUNDS, SEND, TAKES, USDC, ChainTest, until


class Escrow(ChainTest):
    def test_hazard_19_a_holder_who_moves_or_revokes_just_ahead_of_the_hold_is_declined(self):
        for outrun in (lambda wallet: wallet.transfer(self.chain.owner, 100 * USDC),
                       lambda wallet: wallet.approve(0)):
            card, link = self.card("escrow"), self.link()
            with self.proxy.trapping(*self.sending("hold")) as trap:
                link.send("0100", card.request(10_000))
                trap.wait()
                outrun(card.wallet)
            self.assertNotEqual(link.receive()[39], APPROVED)
            self.assertEqual(card.books(), (0, 0))

    def test_hazard_19_only_the_escrows_own_log_of_this_hold_approves(self):
        card = self.card("escrow")

        def each_log(**fields):
            return lambda receipt: receipt | {"logs": [log | fields for log in receipt["logs"]]}

        for change in (lambda receipt: receipt | {"logs": []}, each_log(address=self.chain.token),
                       each_log(data=f"0x{1:064x}")):
            # With no further block, only the receipt can speak for the hold.
            with self.settings(deadline="1s"), self.chain.still(), \
                    self.proxy.rewriting("eth_getTransactionReceipt", change):
                self.expect_decline(card, 10_000)
            self.settle()
            self.assertEqual((card.on_chain(), card.books()), (100 * USDC, (0, 0)))

    def test_hazard_20_a_hold_that_lands_after_our_decline_goes_back(self):
        card = self.card("escrow")
        with self.settings(deadline="500ms"), self.proxy.trapping(*self.sending("hold")) as trap:
            self.decline_until(card, trap)
            trap.wait().forward()
            until(lambda: card.on_chain() < 100 * USDC)
        self.assertEqual((self.collected(), card.on_chain(), card.books()), (0, 100 * USDC, (0, 0)))

    def test_waiting_for_a_hold_is_not_shown_as_asking_a_webhook(self):
        card = self.card("escrow")
        card.buy(10_000)
        [bought] = self.get(f"/transactions?card_id={card.id}")["data"]
        self.assertIsNone(bought["webhook"])

    def test_hazard_21_repeats_make_one_hold_whose_id_tells_nothing(self):
        card, link = self.card("escrow"), self.link()
        sent = card.request(10_000)
        with self.proxy.trapping(*self.sending("hold")) as trap:
            link.send("0100", sent)
            trap.wait()
            link.send("0101", sent)
        answers = [link.receive(), link.receive(), link.ask("0101", sent)]
        self.assertEqual({(reply[39], reply[38]) for reply in answers},
                         {(APPROVED, answers[0][38])})
        self.settle()
        self.assertEqual(card.on_chain(), 100 * USDC - 10_000 * TAKES)
        for secret in (card.pan, card.pan.encode().hex(), sent[37].encode().hex()):
            self.assertNotIn(secret, trap.wait().text)

    def test_hazard_21_a_reversal_overtakes_its_hold(self):
        card, link = self.card("escrow"), self.link()
        sent = card.request(10_000)
        with self.proxy.trapping(*self.sending("hold")) as trap:
            link.send("0100", sent)
            trap.wait()
            self.ask("0400", follow_up("0100", sent))
        self.assertNotEqual(link.receive()[39], APPROVED)
        self.assertEqual((self.collected(), card.on_chain(), card.books()), (0, 100 * USDC, (0, 0)))

    def test_hazard_25_an_address_is_enrolled_only_by_its_own_fresh_proof_for_that_card(self):
        victim, thief = self.card(), self.card()

        def challenge(card):
            body = {"chain": "local", "address": victim.wallet.address}
            return self.api("POST", card.path + "/challenge", body)["message"]

        def enrol(card, signer, message):
            signature = signer.wallet.signMessage({"message": message})
            return self.http("POST", card.path, {"strategy": "escrow", "signature": signature})[0]

        replaced, own = challenge(victim), challenge(victim)
        for named in (victim.id, str(self.chain.id), self.contracts["escrow"]):
            self.assertIn(named, own)
        self.assertEqual([enrol(thief, thief, challenge(thief)), enrol(thief, victim, own),
                          enrol(victim, victim, replaced), enrol(victim, victim, own),
                          enrol(victim, victim, own)], [422, 422, 422, 201, 409])
        self.assertIsNone(thief.funding()["source"])
        nobody = {"chain": "local", "address": f"0x{0:040}"}
        self.assertEqual(self.http("POST", thief.path + "/challenge", nobody)[0], 422)

    def test_hazard_27_change_that_cannot_be_paid_holds_up_nothing_else(self):
        listed, other = cards = self.cards_of(["escrow"] * 2)
        sales = [card.buy(10_000) for card in cards]
        self.settle()
        self.chain.govern("blacklist(address)", listed.address)
        self.clear(*(ipm.presentment(sale, 6_000) for sale in sales))
        self.until_on_chain(other, 100 * USDC - 6_000 * TAKES)
        until(lambda: listed.books() == (0, 0))
        until(lambda: listed.orders("release")[0]["cause"] == "refused")
        self.chain.govern("unBlacklist(address)", listed.address)
        self.assertEqual(self.collected(), 2 * 6_000 * TAKES)
        self.assertEqual(listed.on_chain(), other.on_chain())

    def test_hazard_28_the_report_allows_for_a_gift_to_the_escrow_but_not_for_a_loss(self):
        escrow, card = self.contracts["escrow"], self.card("escrow")
        card.buy(10_000)
        card.wallet.transfer(escrow, 5)
        self.settle()
        self.chain.set_gas(escrow)
        theft = self.viem("calldata", "transfer(address,uint256)", self.chain.owner, 6)
        self.assertTrue(self.chain.send(escrow, self.chain.token, theft))
        self.finalize()
        self.assertFalse(self.get(CHAIN + "/report")["agrees"])
        self.assertEqual(self.host.run("chain", "report", check=False).returncode, 1)
        self.chain.mint(escrow, 1)

    def test_hazard_29_padding_covers_a_tip_though_the_wallet_has_been_emptied(self):
        card = self.card("escrow")
        with self.settings(padding_bps={"5812": 2000}):
            meal = card.buy(10_000, more={18: "5812"})
        card.wallet.transfer(self.chain.owner, 100 * USDC - 12_000 * TAKES)
        self.clear(ipm.presentment(meal, 11_500))
        self.assertEqual((self.collected(), card.on_chain()), (11_500 * TAKES, 500 * TAKES))

    def test_hazard_29_the_rest_of_a_hold_is_kept_until_the_last_part_has_cleared(self):
        card = self.card("escrow")
        sale = card.buy(10_000)
        card.wallet.approve(0)
        self.clear(ipm.presentment(sale, 3_000, more={25: ipm.MORE_FOLLOW}))
        self.assertEqual((self.collected(), card.on_chain()),
                         (3_000 * TAKES, 100 * USDC - 10_000 * TAKES))
        self.clear(ipm.presentment(sale, 5_000, more={25: ipm.LAST_PART}))
        self.assertEqual((self.collected(), card.on_chain()),
                         (8_000 * TAKES, 100 * USDC - 8_000 * TAKES))

    def test_hazard_36_a_hold_rounds_up_and_clears_at_its_own_rate(self):
        self.addCleanup(self.set_rate)
        card = self.card("escrow")
        self.set_rate("63.91")
        sale = card.buy(10_000)
        self.set_rate("70")
        self.clear(ipm.presentment(sale))
        self.assertEqual(self.collected(), 1_580_348)  # 100 / 63.91 * 1.01 is 1.58034736...

    def test_hazard_36_another_token_is_no_deposit(self):
        card = self.card("prepaid", 10_000 * TAKES)
        mint = self.viem("calldata", "mint(address,uint256)", card.address, 100 * USDC)
        self.assertTrue(self.chain.send(self.chain.owner, self.chain.deploy_token(), mint))
        self.settle()
        self.assertEqual(card.ask(10_001), NO_FUNDS)


class Node(ChainTest):
    def test_hazard_30_a_send_whose_answer_is_lost_holds_once(self):
        card, sends = self.card("escrow"), itertools.count()

        def lose_the_first(request):
            reply = request.forward()
            return None if request.has(SEND) and next(sends) == 0 else reply

        with self.proxy.ruled_by(lose_the_first):
            card.buy(10_000)
        self.settle()
        self.assertEqual(card.on_chain(), 100 * USDC - 10_000 * TAKES)

    def test_hazard_31_a_transaction_that_the_node_drops_is_sent_again(self):
        card, link, key = self.card("escrow"), self.link(), self.keys["hold"]
        with self.chain.still(), self.chain.pooling():
            link.send("0100", card.request(10_000))
            until(lambda: self.chain.pending(key))
            self.chain.rpc("anvil_dropAllTransactions")
            until(lambda: self.chain.pending(key))
        self.assertEqual(link.receive()[39], APPROVED)

    def test_hazard_31_a_transaction_that_fees_have_outrun_is_replaced(self):
        card, key = self.card("escrow"), self.keys["settlement"]
        sale = card.buy(10_000)
        self.settle()
        with self.chain.still(), self.chain.pooling():
            card.complete(sale, 10_000)
            first, = until(lambda: self.chain.pending(key))
            self.chain.rpc("anvil_setNextBlockBaseFeePerGas", hex(20 * 10**9))
            self.chain.mine()
            second, = until(lambda: [sent for sent in self.chain.pending(key)
                                     if int(sent["maxFeePerGas"], 16) >= 20 * 10**9])
        self.assertEqual(second["nonce"], first["nonce"])
        self.assertEqual(self.collected(), 10_000 * TAKES)

    def test_hazard_31_a_hold_key_without_gas_declines_at_once_and_clearing_goes_on(self):
        card = self.card("escrow")
        sale = card.buy(10_000)
        self.settle()
        self.chain.set_gas(self.keys["hold"], 0)
        until(lambda: self.get(CHAIN)["lanes"]["hold"]["is_stuck"])
        self.expect_decline(card)
        self.assertEqual(len(card.orders("hold")), 1)
        card.complete(sale, 10_000)
        self.assertEqual(self.collected(), 10_000 * TAKES)
        self.chain.set_gas(self.keys["hold"])
        until(lambda: not self.get(CHAIN)["lanes"]["hold"]["is_stuck"])
        card.buy(100)

    def test_hazard_32_a_hold_that_a_reorganization_drops_is_made_again(self):
        card = self.card("escrow")
        self.settle()
        with self.chain.still():
            fork = self.chain.head()
            sale = card.buy(10_000)
            self.catch_up()
            self.chain.undo(fork)
            self.chain.mine(2)
        self.clear(ipm.presentment(sale))
        self.assertEqual((self.collected(), card.books()), (10_000 * TAKES, (0, 0)))
        self.assertEqual(card.on_chain(), 100 * USDC - 10_000 * TAKES)

    def test_hazard_32_it_is_a_debt_if_the_holder_revokes_before_that(self):
        card = self.card("escrow")
        self.settle()
        with self.chain.still():
            fork = self.chain.head()
            sale = card.buy(10_000)
            with self.proxy.trapping(SEND):
                self.chain.undo(fork)
                card.wallet.approve(0)
        self.clear(ipm.presentment(sale))
        card.reaches(debt=10_000)
        self.assertEqual(self.collected(), 0)
        card.wallet.approve(100 * USDC)
        self.api("POST", card.path + "/collect")
        self.assertEqual((self.collected(), card.state()["debt"]), (10_000 * TAKES, 0))

    def test_hazard_32_what_is_not_final_is_capped(self):
        card = self.card("escrow")
        with self.settings(max_unfinal=30):
            with self.chain.still():
                card.buy(100_000)  # 20.2 USDC
                self.expect_decline(card, 100_000)
            self.settle()
            card.buy(100_000)

    def test_hazard_33_a_deposit_counts_only_once_confirmed_and_not_after_it_is_undone(self):
        card = self.card("cosigner", USDC)
        self.settle()
        with self.settings(confirm_after="10m"), self.chain.still():
            fork = self.chain.head()
            self.chain.mint(card.address, 50 * USDC)
            self.catch_up()
            self.assertEqual(card.ask(100_000), NO_FUNDS)
            self.restart()
            card.reaches(balance=51 * USDC)
            self.chain.undo(fork)
            self.chain.mine(2)
            card.reaches(balance=USDC)
        self.settle()
        self.assertEqual((card.ask(100_000), len(card.events("deposit"))), (NO_FUNDS, 1))

    def test_hazard_34_a_chain_that_stands_still_declines(self):
        cards = self.cards_of(["prepaid", "escrow"])
        with self.settings(max_head_age="2s"), self.chain.still():
            self.chain_is("stale")
            for card in cards:
                self.expect_decline(card)
        self.chain_is("ready")
        cards[0].buy(100)

    def test_hazard_34_a_node_of_another_chain_is_not_used(self):
        card = self.card("escrow")
        self.addCleanup(self.restart)
        with self.proxy.rewriting("eth_chainId", lambda _: "0x1"):
            self.restart(wait=False)
            until(lambda: "chain" in json.dumps(self.get(CHAIN)["endpoints"]))
            self.assertEqual(self.get(CHAIN)["status"], "stale")
            self.expect_decline(card)

    def test_hazard_34_a_second_endpoint_takes_over_from_one_that_talks_nonsense(self):
        card = self.card("escrow")
        replies = itertools.cycle([(429, b""), (200, b"<html>"), (502, b"{}"), None, (200, b"")])
        with self.settings(rpc=[self.proxy.url, self.chain.url]), \
                self.proxy.ruled_by(lambda _: next(replies)):
            card.buy(10_000, "0200")
            self.assertEqual(self.collected(), 10_000 * TAKES)

    def test_hazard_34_a_large_hold_or_deposit_needs_the_word_of_a_second_node(self):
        escrow, prepaid = self.cards_of(["escrow", "prepaid"])
        with self.settings(rpc=[self.chain.url, self.proxy.url], second_node_from=10):
            escrow.buy(100_000)
            with self.proxy.rewriting("eth_getTransactionReceipt", lambda _: None):
                escrow.buy(10_000)
                self.chain.mint(prepaid.address, 10 * USDC)
                until(lambda: "second node" in (self.get(CHAIN)["error"] or ""))
                self.assertEqual(prepaid.state()["balance"], 100 * USDC)
            prepaid.reaches(balance=110 * USDC)
        with self.settings(deadline="1s", rpc=[self.chain.url, self.proxy.url],
                           second_node_from=10), \
                self.proxy.rewriting("eth_getTransactionReceipt", lambda _: None):
            self.expect_decline(escrow, 100_000)
        self.settle()
        self.assertEqual(escrow.on_chain(), 100 * USDC - 110_000 * TAKES)

    def test_hazard_34_any_other_node_may_be_the_second(self):
        card = self.card("escrow")
        with Proxy(self.chain.url) as third, \
                self.settings(rpc=[self.chain.url, self.proxy.url, third.url],
                              second_node_from=10), \
                self.proxy.rewriting("eth_getTransactionReceipt", lambda _: None):
            card.buy(100_000)

    def test_hazard_34_a_node_that_falls_behind_brings_back_no_money(self):
        card = self.card("cosigner")
        old = self.chain.rpc("eth_getBlockByNumber", "latest", False)
        card.wallet.execute(card.cosign(card.payment(100 * USDC)))
        self.settle()
        asked = []
        with self.proxy.rewriting("eth_getBlockByNumber", lambda _: asked.append(1) or old):
            until(lambda: len(asked) > 10)
            self.expect_decline(card)
            self.assertEqual(card.state()["balance"], 0)

    def test_hazard_34_logs_are_not_skipped_under_a_providers_limit(self):
        card = self.card("prepaid", USDC)

        def three_blocks(request):
            for call in request.calls():
                asked = call["params"][0] if call["method"] == "eth_getLogs" else {}
                if int(asked.get("toBlock", "0"), 16) - int(asked.get("fromBlock", "0"), 16) > 2:
                    error = {"code": -32600, "message": "the block range is too wide"}
                    return 400, json.dumps({"jsonrpc": "2.0", "id": None, "error": error}).encode()
            return request.forward()

        self.host.kill()
        for _ in range(10):
            self.chain.mint(card.address, USDC)
            self.chain.mine(2)
        with self.proxy.ruled_by(three_blocks):
            self.restart()
            card.reaches(balance=11 * USDC)

    def test_a_stalled_node_holds_up_no_other_card(self):
        escrow, cosigner = self.cards_of(["escrow", "cosigner"])
        link = self.link()
        with self.proxy.trapping() as trap:
            trap.wait()
            link.send("0100", escrow.request(10_000))
            self.assertEqual(link.ask("0100", cosigner.request(100))[2], cosigner.pan)
            plain = link.ask("0100", request(pan(self.CARDS - 1), 0))
            self.assertEqual((plain[2], plain[39]), (pan(self.CARDS - 1), APPROVED))
            self.assertEqual(cosigner.books(), (0, 100))
        self.assertEqual(link.receive()[2], escrow.pan)

    def test_hazard_35_a_pause_stops_the_cards_and_clearing_follows_when_it_ends(self):
        cards = self.cards_of(["escrow", "cosigner"])
        sales = [card.buy(10_000) for card in cards]
        self.settle()
        self.chain.govern("pause()")
        self.chain_is("blocked")
        for card in cards:
            self.expect_decline(card)
        self.clear(*map(ipm.presentment, sales))
        self.chain.govern("unpause()")
        self.assertEqual(self.collected(), 2 * 10_000 * TAKES)

    def test_hazard_35_a_blacklisted_safe_escrow_or_offramp_declines(self):
        card = self.card("cosigner")
        for account in (card.address, self.contracts["escrow"], self.chain.offramp):
            self.chain.govern("blacklist(address)", account)
            self.finalize()
            self.expect_decline(card)
            self.chain.govern("unBlacklist(address)", account)
            self.finalize()
            card.buy(100)


if __name__ == "__main__":
    unittest.main()
