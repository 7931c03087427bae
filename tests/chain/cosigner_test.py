"""The hazards of a Safe whose cosigner is Holdfast; see docs/chain-hazards.md."""

import unittest

import ipm
from local_chain import Refused
from stage import APPROVED, CHAIN, NO_FUNDS, TAKES, USDC, ChainTest

NOBODY = "0x" + "00" * 20
STRANGER = "0x" + "11" * 20


class Cosigner(ChainTest):
    def safe(self, **terms):
        """With enough for MZN 1,000.00."""
        return self.card("cosigner", 100_000 * TAKES, **terms)

    def expect_refusals(self, card, field, *calls):
        for call in calls:
            with self.assertRaises(Refused, msg=call) as refusal:
                card.cosign(call)
            self.assertEqual(refusal.exception.fields, [field])
        self.assertEqual(card.state()["cosigned"], 0)

    def call(self, to, signature, *args):
        return {"to": to, "data": self.viem("calldata", signature, *args)}

    def test_it_signs_only_what_leaves_the_holds_covered(self):
        card = self.safe()
        sale = card.buy(60_000)
        self.expect_refusals(card, "data", card.payment(40_000 * TAKES + 1))
        card.wallet.execute(card.cosign(card.payment(40_000 * TAKES)))
        self.assertEqual(card.ask(1), NO_FUNDS)
        card.complete(sale, 60_000)
        self.assertEqual((self.collected(), card.on_chain()), (60_000 * TAKES, 0))

    def test_ether_and_other_tokens_are_not_trapped(self):
        card, other = self.safe(), self.chain.deploy_token()
        card.buy(100_000)
        self.chain.set_gas(card.address, 10**15)
        self.chain.send(self.chain.owner, other,
                        self.viem("calldata", "mint(address,uint256)", card.address, 7))
        for call in ({"to": STRANGER, "value": 10**15}, card.payment(7, to=other)):
            card.wallet.execute(card.cosign(call))
            self.catch_up()
        self.assertEqual(self.chain.rpc("eth_getBalance", STRANGER, "latest"), hex(10**15))
        self.assertEqual(self.chain.read(other, "balanceOf(address)", card.wallet.address), 7)

    def test_hazard_01_a_signature_stays_reserved_until_its_nonce_is_used_in_a_final_block(self):
        card = self.safe()
        kept = card.cosign(card.payment(60_000 * TAKES))
        self.restart()
        self.assertEqual(card.ask(40_001), NO_FUNDS)
        with self.chain.still():
            card.wallet.execute(card.cosign({"to": card.address}))
            self.catch_up()
            self.assertEqual(card.ask(40_001), NO_FUNDS)
        self.settle()
        card.buy(100_000)
        self.assertFalse(card.broadcast(kept))

    def test_hazard_02_a_transaction_that_reverted_can_still_run_so_it_stays_reserved(self):
        card = self.safe()
        signed = card.cosign(card.payment(60_000 * TAKES))
        self.chain.govern("blacklist(address)", card.wallet.address)
        self.assertFalse(card.broadcast(signed))
        self.chain.govern("unBlacklist(address)", card.wallet.address)
        self.settle()
        self.assertEqual(card.ask(40_001), NO_FUNDS)
        self.assertTrue(card.broadcast(signed))
        self.settle()
        card.buy(40_000)

    def test_hazard_03_a_failure_may_not_pass_for_success(self):
        card = self.safe()
        self.expect_refusals(card, "safe_tx_gas", card.payment(1, safeTxGas=100_000))

    def test_hazard_04_only_the_next_nonce_is_signed_and_its_largest_amount_reserved(self):
        card = self.safe()
        self.expect_refusals(card, "nonce", card.payment(1, nonce=1))
        _, largest, _ = (card.cosign(card.payment(fiat * TAKES))
                         for fiat in (30_000, 70_000, 50_000))
        self.assertEqual(card.ask(30_001), NO_FUNDS)
        card.buy(30_000, "0200")
        card.wallet.execute(largest)
        self.assertEqual((self.collected(), card.on_chain()), (30_000 * TAKES, 0))
        self.expect_refusals(card, "nonce", card.payment(0, nonce=0))

    def test_hazard_05_no_gas_is_refunded(self):
        card = self.safe()
        for field, terms in (("gas_price", {"gasPrice": 1}), ("base_gas", {"baseGas": 10**8}),
                             ("gas_token", {"gasToken": self.chain.token}),
                             ("refund_receiver", {"refundReceiver": STRANGER})):
            self.expect_refusals(card, field, {"to": card.address} | terms)

    def test_hazard_06_no_allowance_is_given(self):
        card, token = self.safe(), self.chain.token
        for name in ("approve", "increaseAllowance"):
            self.expect_refusals(card, "data",
                                 self.call(token, name + "(address,uint256)", STRANGER, 1))
        card.wallet.execute(card.cosign(self.call(token, "approve(address,uint256)", STRANGER, 0)))

    def test_hazard_09_there_is_no_delegatecall(self):
        card = self.safe()
        self.expect_refusals(card, "operation", card.payment(1, operation=1),
                             {"to": STRANGER, "operation": 1})

    def test_hazard_10_the_safe_and_the_module_are_not_reconfigured(self):
        card, first = self.safe(), "0x" + "1".zfill(40)
        module, cosigner = self.contracts["module"], self.keys["cosigner"]
        self.expect_refusals(card, "to", *(self.call(card.address, *call) for call in (
            ("changeThreshold(uint256)", 1), ("enableModule(address)", STRANGER),
            ("addOwnerWithThreshold(address,uint256)", STRANGER, 2),
            ("removeOwner(address,address,uint256)", card.wallet.address, cosigner, 1),
            ("disableModule(address,address)", first, module),
            ("setGuard(address)", STRANGER), ("setFallbackHandler(address)", STRANGER),
        )))
        self.expect_refusals(card, "data", card.wallet.rotation(STRANGER))

    def test_hazard_10_a_safe_is_let_go_once_nothing_draws_on_it(self):
        card = self.safe()
        safe, sale = card.address, card.buy(10_000)
        leaving = self.call(safe, "removeOwner(address,address,uint256)", card.wallet.address,
                            self.keys["cosigner"], 1)
        card.enrol("escrow")
        self.assertRaises(Refused, card.wallet.cosign, card.handle(), safe, leaving)
        card.complete(sale, 10_000)
        self.settle()
        card.wallet.execute(card.wallet.cosign(card.handle(), safe, leaving))
        card.wallet.execute(card.wallet.sign(safe, card.payment(90_000 * TAKES)))

    def test_hazard_11_calldata_that_the_token_might_read_otherwise_is_refused(self):
        card = self.safe()
        plain = card.payment(1)["data"]
        self.expect_refusals(card, "data", *(card.payment(1, data=data) for data in (
            plain + "00", plain[:-2], plain[:10] + "ff" + plain[12:], plain[:-64] + "f" * 64,
            plain[:-64] + f"{2**64 + 1:064x}",
            self.viem("calldata", "transferFrom(address,address,uint256)", STRANGER, STRANGER, 1),
        )))
        self.expect_refusals(card, "value", card.payment(1, value=1))

    def test_hazard_12_any_change_to_the_safe_freezes_the_card(self):
        changes = [("enableModule(address)", STRANGER), ("changeThreshold(uint256)", 1),
                   ("addOwnerWithThreshold(address,uint256)", STRANGER, 2),
                   ("setFallbackHandler(address)", STRANGER), ("setGuard(address)", NOBODY)]
        cards = self.cards_of(["cosigner"] * len(changes))
        for card, change in zip(cards, changes):
            # The cosigner would never sign these, so the node plays the Safe.
            self.chain.set_gas(card.address)
            self.assertTrue(self.chain.send(card.address, **self.call(card.address, *change)))
        self.settle()
        for card in cards:
            self.assertEqual((card.state()["status"], len(card.events("frozen"))), ("frozen", 1))
            self.expect_decline(card)

    def test_hazard_13_the_cosigner_signs_only_this_safes_transactions_on_this_chain(self):
        card, other = self.cards_of(["cosigner"] * 2)
        transaction = card.wallet.sign(card.address, card.payment(1))["transaction"]

        def ask(signer, chain_id, safe):
            typed = self.viem("typedData", chain_id, safe, transaction)
            body = self.viem("cosignRequest", transaction, signer.wallet.signTypedData(typed))
            return self.http("POST", card.path + "/cosign", body)[0]

        self.assertEqual([ask(card, 1, card.address), ask(card, self.chain.id, other.address),
                          ask(other, self.chain.id, card.address),
                          ask(card, self.chain.id, card.address)], [422, 422, 422, 200])
        self.assertEqual(self.chain.nonce(self.keys["cosigner"]), 0)

    def test_hazard_14_what_is_spendable_is_the_same_at_each_step_of_a_collection(self):
        card = self.safe()
        sale, seen = card.buy(60_000), set()
        self.settle()
        with self.chain.still():
            with self.proxy.trapping(*self.sending("cosigner")) as trap:
                self.clear(ipm.presentment(sale))
                trap.wait()
                seen.add(card.state()["spendable"])
            self.until_on_chain(card, 40_000 * TAKES)
            for _ in range(6):
                self.catch_up()
                seen.add(card.state()["spendable"])
                self.chain.mine()
        self.settle()
        self.assertEqual(seen | {card.state()["spendable"]}, {40_000 * TAKES})

    def test_hazard_15_no_more_is_approved_than_the_cap_lets_us_collect(self):
        card = self.safe(cap=30_000 * TAKES)
        card.buy(20_000)
        self.expect_decline(card, 10_001)
        card.wallet.setCap(card.source, 40_000 * TAKES)
        card.reaches(cap=40_000 * TAKES)
        card.buy(20_000, "0200")
        self.assertEqual(self.collected(), 20_000 * TAKES)

    def test_hazard_15_the_session_key_is_changed_under_an_open_hold(self):
        card = self.safe()
        sale = card.buy(10_000)
        key = self.api("POST", card.path + "/session-key")["next_session_key"]
        self.assertNotEqual(key, card.source["session_key"])
        card.wallet.execute(card.cosign(card.wallet.rotation(key)))
        card.reaches(session_key=key)
        card.complete(sale, 10_000)
        self.assertEqual(self.collected(), 10_000 * TAKES)

    def test_hazard_16_an_exit_stops_the_card_from_its_start_but_not_its_clearing(self):
        for card in self.cards_of(["cosigner", "prepaid"]):
            sale = card.buy(10_000)
            with self.chain.still():
                card.wallet.startExit(card.source)
                self.catch_up()
                self.expect_decline(card)
            card.complete(sale, 10_000)
            self.settle()
            self.assertEqual(card.on_chain(), 100 * USDC - 10_000 * TAKES)
            self.assertEqual(len(card.events("exit_started")), 1)
            card.wallet.cancelExit(card.source)
            card.reaches(status="active")
            card.buy(100)

    def test_hazard_17_a_hold_that_would_outlast_an_exit_is_declined(self):
        card = self.safe()
        hotel = {18: "7011"}  # Held for 30 days, and the delay is 45.
        card.buy(100, more=hotel)
        with self.settings(clearing_margin="16d"):
            self.assertNotEqual(self.ask("0100", card.request(100, more=hotel))[39], APPROVED)
            card.buy(100)


class Restore(ChainTest):
    def test_hazard_18_a_restored_server_trusts_no_safe_until_its_next_nonce_is_used(self):
        card, host = self.card("cosigner"), self.host
        self.settle()
        host.run("backup", host.scratch / "backup")
        forgotten = card.cosign(card.payment(100 * USDC))
        host.kill()
        key, type(self).host.dir = host.dir / "master.key", host.scratch / "restored"
        host.run("restore", host.scratch / "backup", "--master-key", key)
        self.restart(wait=False)
        self.assertEqual(self.get(CHAIN)["status"], "paused")
        self.expect_decline(card)
        self.assertRaises(Refused, card.cosign, {"to": card.address})

        host.run("chain", "resume")
        self.chain_is("ready")
        self.assertEqual(card.state()["status"], "frozen")
        self.expect_decline(card)
        card.wallet.execute(card.cosign({"to": card.address}))
        card.reaches(status="active")
        card.buy(100_000, "0200")
        self.assertRaises(Refused, card.wallet.execute, forgotten)
        self.assertEqual(self.collected(), 100_000 * TAKES)


if __name__ == "__main__":
    unittest.main()
