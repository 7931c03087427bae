"""What docs/chain-operations.md promises an operator."""

import unittest

from local_chain import PATIENCE
from stage import CHAIN, TAKES, USDC, ChainTest, until


class Operations(ChainTest):
    def lane(self, name):
        return self.get(CHAIN)["lanes"][name]

    def test_both_lanes_keys_are_replaced_under_an_open_hold(self):
        card = self.card("escrow")
        sale = card.buy(10_000)
        for job in ("hold", "settlement"):
            self.host.run("keys", "generate", f"local-{job}", "--usage", "signing")
        keys = self.get(CHAIN)["keys"]
        self.chain.set_gas(keys["hold"])
        self.chain.set_gas(keys["settlement"])
        card.buy(100)
        self.assertEqual(self.chain.nonce(keys["hold"]), 0)

        named = self.viem("calldata", "setKeys(address,address)", keys["hold"], keys["settlement"])
        self.assertTrue(self.chain.send(self.chain.owner, self.contracts["issuer"], named))
        until(lambda: all(self.lane(job)["sender"] == keys[job] for job in ("hold", "settlement")))
        self.host.run("keys", "retire", "local-hold", "1")
        card.buy(100)
        card.complete(sale, 10_000)
        self.assertEqual(self.collected(), 10_000 * TAKES)
        self.assertEqual([self.chain.nonce(keys[job]) for job in ("hold", "settlement")], [1, 1])

    def test_a_second_endpoint_takes_over_from_one_that_hangs(self):
        card = self.card("escrow")
        with self.settings(rpc=[self.proxy.url, self.chain.url], rpc_timeout="60s"), \
                self.proxy.trapping():
            card.buy(10_000)

    def test_a_second_endpoint_takes_over_from_one_whose_head_has_gone_back(self):
        card = self.card("prepaid", USDC)
        old = self.chain.rpc("eth_getBlockByNumber", hex(self.chain.head() - 10), False)
        with self.settings(rpc=[self.proxy.url, self.chain.url]), \
                self.proxy.rewriting("eth_getBlockByNumber", lambda _: old):
            self.chain.mint(card.address, USDC)
            card.reaches(balance=2 * USDC)

    def test_a_shorter_fork_takes_a_deposit_away_at_once(self):
        card = self.card("prepaid", USDC)
        with self.chain.still():
            fork = self.chain.head()
            self.chain.mint(card.address, USDC)
            card.reaches(balance=2 * USDC)
            self.chain.mine(2)
            self.catch_up()
            self.chain.undo(fork)
            self.chain.mine()
            card.reaches(balance=USDC)

    def test_a_final_block_that_is_replaced_halts_the_chain_until_it_is_resumed(self):
        card = self.card("escrow")
        self.settle()
        fork = self.chain.head()
        until(lambda: self.get(CHAIN)["final_block"] >= fork + 2)
        with self.chain.still():
            self.chain.undo(fork)
            self.chain.mint(card.address, 1)
        self.chain_is("halted")
        self.expect_decline(card)
        self.host.run("chain", "resume")
        self.chain_is("ready")
        card.buy(100)

    def test_the_server_stops_while_a_purchase_waits_for_a_node_that_hangs(self):
        card = self.card("escrow")
        self.addCleanup(self.restart)
        self.restart(rpc_timeout="60s", deadline="2s")
        with self.proxy.trapping():
            self.link().send("0100", card.request(10_000))
            until(lambda: card.orders("hold"))
            self.host.process.terminate()
            self.assertEqual(self.host.process.wait(PATIENCE), 0)


if __name__ == "__main__":
    unittest.main()
