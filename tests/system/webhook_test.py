"""A program's decision webhook."""

import unittest

from decision_server import decision_server
from harness import SystemTest
from host import follow_up, pan, request

PATH = "/v1/programs/default/decision-webhook"


class Webhook(SystemTest):
    def start(self, deadline="60s", **settings):
        self.program = self.enterContext(decision_server())
        self.serve([1000, 1000], f'deadline = "{deadline}"\n[webhooks]\nallow = ["127.0.0.1"]\n')
        self.secret = self.configure(**settings)["secret"]
        return self.link()

    def configure(self, timeout_ms=10_000, fallback="decline"):
        status, webhook = self.host.http("PUT", PATH, {
            "url": f"http://127.0.0.1:{self.program.server_port}/decide",
            "timeout_ms": timeout_ms, "fallback": fallback})
        self.assertEqual(status, 200, webhook)
        return webhook

    def asked(self):
        return self.program.questions.get(timeout=60)

    def last_transaction(self):
        return self.host.http("GET", "/v1/transactions")[1]["data"][0]

    def test_it_has_the_last_word_and_each_question_is_signed(self):
        link = self.start()
        self.assertEqual(link.ask("0100", request(pan(0), 1001))[39], "51")
        for approve, code, held in ((False, "05", 0), (True, "00", 600)):
            link.send("0100", request(pan(0), 600))
            asked = self.asked()
            self.assertEqual(self.balances(), (1000, 600))
            asked.answer({"approve": approve})
            self.assertEqual(link.receive()[39], code)
            self.assertEqual(self.balances(), (1000, held))
        self.assertTrue(asked.is_signed_with(self.secret))
        self.assertEqual(asked.data["amount"], {"amount": 600, "currency": "MZN"})
        self.assertEqual(asked.data["merchant"]["country"], "MZ")
        self.assertNotIn(pan(0).encode(), asked.body)
        self.assertEqual(self.last_transaction()["webhook"],
                         {"id": asked.headers["webhook-id"], "ruling": "approved"})

        secret = self.host.http("POST", PATH + "/rotate-secret", {})[1]["secret"]
        link.send("0100", request(pan(0), 1))
        asked = self.asked()
        asked.answer({"approve": True})
        self.assertTrue(asked.is_signed_with(secret) and asked.is_signed_with(self.secret))

    def test_a_slow_answer_delays_only_its_own_repeat(self):
        link = self.start()
        slow = request(pan(0), 100)
        link.send("0100", slow)
        first = self.asked()
        link.send("0101", slow)
        link.send("0100", request(pan(0), 200))
        second = self.asked()
        self.assertEqual(second.data["amount"]["amount"], 200)
        second.answer({"approve": True})
        self.assertEqual(int(link.receive()[4]), 200)
        first.answer({"approve": True})
        reply = link.receive()
        self.assertEqual((reply[39], link.receive()), ("00", reply))
        self.assertEqual(self.balances(), (1000, 300))
        self.assertTrue(self.program.questions.empty())

    def test_a_reversal_meanwhile_wins(self):
        link = self.start()
        original = request(pan(0), 100)
        link.send("0100", original)
        asked = self.asked()
        self.assertEqual(link.ask("0420", follow_up("0100", original))[39], "00")
        asked.answer({"approve": True})
        self.assertEqual(link.receive()[39], "12")
        self.assertEqual(self.balances(), (1000, 0))

    def test_silence_or_nonsense_gets_the_stated_fallback(self):
        link = self.start()
        for fallback, code in (("decline", "91"), ("approve", "00")):
            self.configure(fallback=fallback)
            for answer in (({"approve": True}, 500), ({"approve": "yes"}, 200), ([], 200)):
                link.send("0100", request(pan(0), 1))
                self.asked().answer(*answer)
                self.assertEqual(link.receive()[39], code)
            self.configure(timeout_ms=300, fallback=fallback)
            link.send("0100", request(pan(0), 1))
            self.asked()
            self.assertEqual(link.receive()[39], code)
            ruling = self.last_transaction()["webhook"]["ruling"]
            self.assertEqual(ruling, fallback + "d_by_default")
        self.assertEqual(self.balances(), (1000, 4))
        self.assertEqual(self.host.log.read_text().count("decision webhook failed"), 1)

    def test_the_links_deadline_cuts_the_wait_short(self):
        link = self.start(deadline="1s")
        self.assertEqual(link.ask("0100", request(pan(0), 1))[39], "91")
        self.eventually(lambda: self.balances() == (1000, 0))
        self.assertIn("decision webhook failed", self.host.log.read_text())

    def test_a_kill_while_it_is_asked_frees_the_funds(self):
        link = self.start()
        original = request(pan(0), 700)
        link.send("0100", original)
        self.asked()
        self.host.kill()
        self.host.run("verify")
        self.host.start()
        self.assertEqual(self.balances(), (1000, 0))
        self.assertEqual(self.link().ask("0101", original)[39], "91")
        self.host.run("verify")


if __name__ == "__main__":
    unittest.main()
