"""The `chain` commands before a deployment, and the sandbox's side of the makers' adapter."""

import json
import unittest

from harness import SystemTest
from host import pan, request
from local_chain import LocalChain, Viem, exchange
from proxy import Proxy
from stage import USDC, ChainTest


def table_of(settings):
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
    return "[[chain]]\n" + "".join(lines)


class Commands(SystemTest):
    def refusal(self, *words):
        done = self.host.run("chain", *words, check=False)
        self.assertEqual(done.returncode, 1, done.stdout)
        return done.stderr

    def test_with_no_chain_they_say_what_to_add(self):
        self.serve([0])
        for command in ("deploy", "status", "report", "resume"):
            self.assertIn("add a [[chain]]", self.refusal(command))

    def test_a_server_whose_node_is_down_serves_plain_cards(self):
        down = self.enterContext(Proxy(None))
        down.rule = lambda _: (503, b"")
        self.serve([500], table_of({"name": "base", "chain_id": 1, "token": "0x" + "11" * 20,
                                    "rpc": [down.url + "/a-secret-key"]}))
        self.assertEqual(self.link().ask("0100", request(pan(0), 500))[39], "00")
        self.assertIn("no node answers", self.refusal("deploy", "--no-wait"))
        self.assertIn("the server has base", self.refusal("status", "other"))
        status = self.host.run("chain", "status").stdout
        self.assertRegex(status, r"(?s)undeployed.*failing")
        self.stop()
        self.assertNotIn("secret", status + self.host.log.read_text())

    def test_a_deployment_names_the_keys_that_need_gas_and_can_be_run_again(self):
        chain = self.enterContext(LocalChain(self.enterContext(Viem())))
        self.serve([0], table_of(chain.settings | {"max_head_age": "10m"}))
        asked = self.refusal("deploy", "--no-wait")
        keys = json.loads(self.host.run("chain", "status", "--json").stdout)["keys"]
        for key in (keys["hold"], keys["settlement"]):
            self.assertIn(key, asked)
            chain.set_gas(key)
        first, second = (json.loads(self.host.run("chain", "deploy", "--json").stdout)
                         for _ in range(2))
        self.assertEqual(first["status"], "ready")
        self.assertEqual(first["contracts"], second["contracts"])
        self.assertEqual(chain.nonce(keys["settlement"]), 1)


class Adapter(ChainTest):
    HAS_MAKER, CARDS = True, 1

    def test_requests_may_come_twice_or_out_of_order(self):
        wallet = f"/wallets/{self.chain.id}/{self.card('maker').address}"

        def ask(method, hold, amount=None, token="a token for the sandbox"):
            body = None if amount is None else json.dumps({"amount": amount * USDC})
            status, reply = exchange(self.maker.upstream, method, f"{wallet}/holds/0x{hold:064x}",
                                     body, {"Authorization": "Bearer " + token})
            available = self.sandbox("GET", wallet + "/balance")["available"]
            return status, json.loads(reply).get("shortfall"), available // USDC

        self.assertEqual(ask("PUT", 1, 60, token="another"), (401, None, 100))
        self.assertEqual(ask("PUT", 1, 60), (200, None, 40))
        self.assertEqual(ask("PUT", 2, 41), (422, USDC, 40))
        self.assertEqual(ask("PATCH", 1, 10), (200, None, 90))
        self.assertEqual(ask("PATCH", 1, 30), (200, None, 90))
        self.assertEqual(ask("PUT", 1, 60), (200, None, 90))
        self.assertEqual(ask("DELETE", 3), (200, None, 90))
        self.assertEqual(ask("PUT", 3, 1), (410, None, 90))
        self.sandbox("PUT", "/maker/behaviour", {"refuse": True})
        self.assertEqual(ask("PUT", 4, 1), (422, USDC, 90))
        self.assertEqual(ask("DELETE", 1), (200, None, 100))
        self.assertEqual(ask("PUT", 1, 60), (410, None, 100))


if __name__ == "__main__":
    unittest.main()
