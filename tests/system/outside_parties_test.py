"""The sandbox keeps to docs/outside-parties.md, on which the tests of onboarding rely."""

import http.client
import json
import socket
import subprocess
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

from harness import BINARY, WatchedTest
from host import free_port

PHONE = "+258841234567"
CARD = {"type": "debit_card", "number": "4111111111111111", "expiry": "12/39", "name": "J MACUACUA"}
ACCOUNT = {"type": "bank_account", "nib": "000100000011834194157"}
WALLET = {"type": "mobile_wallet", "phone": PHONE}
FACES = """const [host, port] = process.argv[3].split(":");
require("node:net").createServer().listen(port, host, () => console.log("ready"));"""


class SandboxTest(WatchedTest):
    def start(self, *options):
        """Returns its first line."""
        self.control = f"127.0.0.1:{free_port()}"
        self.sandbox = self.enterContext(subprocess.Popen(
            [BINARY, "sandbox", "--control", self.control, "--bank", "127.0.0.1:0", *options],
            stderr=subprocess.PIPE, text=True))
        self.addCleanup(self.sandbox.terminate)
        return self.sandbox.stderr.readline()


class Parties(SandboxTest):
    def setUp(self):
        self.assertIn("ready", self.start())

    def call(self, method, path, status=200, **body):
        with closing(http.client.HTTPConnection(self.control, timeout=60)) as connection:
            connection.request(method, path, json.dumps(body) if body else None)
            reply = connection.getresponse()
            text = reply.read().decode()
        self.assertEqual(reply.status, status, text)
        self.assertNotIn(CARD["number"], text)
        return json.loads(text)

    def register(self, instrument, **more):
        return self.call("POST", "/instruments", instrument=instrument, holder="João Macuácua",
                         phone=PHONE, **more)["id"]

    def approves(self, path, **body):
        answer = self.call("POST", "/parties/" + path, **body)
        self.assertEqual("reason" in answer, not answer["approved"])
        return answer["approved"]

    def messages(self):
        return self.call("GET", "/phones/258841234567")["messages"]

    def test_a_message_arrives_once_through_an_outage_and_a_lost_answer(self):
        for behaviour, status, count in [({"down": True}, 503, 0), ({"refuse": True}, 403, 0),
                                         ({"lose_answers": True}, 504, 1),
                                         ({"delay_ms": 1}, 200, 1)]:
            self.call("PUT", "/parties/sms/behaviour", **behaviour)
            self.call("POST", "/parties/sms/messages", status, id="1", to=PHONE, text="Olá")
            self.assertEqual(self.messages(), [{"from": "sms", "text": "Olá"}] * count)

    def test_the_tax_registry_disputes_what_differs(self):
        def disputed(id, **claim):
            answer = self.call("POST", "/parties/tax_registry/checks", id=id, nuit="400", **claim)
            return [dispute["field"] for dispute in answer["disputes"]]

        self.assertEqual(disputed("1", legal_name="Pão, Lda."), ["nuit"])
        self.call("POST", "/taxpayers", nuit="400", legal_name="Pão, Lda.", vat_number="7")
        self.assertEqual(disputed("1", legal_name="Pão, Lda."), ["nuit"])
        self.assertEqual(disputed("2", legal_name="PAO, LDA"), [])
        self.assertEqual(disputed("3", legal_name="Sal", vat_number="8"),
                         ["legal_name", "vat_number"])

    def test_a_card_takes_its_cvv_its_code_and_its_standing(self):
        card = CARD | {"cvv": "123"}
        self.assertFalse(self.approves("bci/otps", id="unknown", instrument=card))
        self.register(card, blocked=True)
        self.assertFalse(self.approves("bci/otps", id="cvv", instrument=card | {"cvv": "124"}))
        self.assertFalse(self.approves("bci/otps", id="old", instrument=card | {"expiry": "11/39"}))
        for _ in range(2):
            self.assertTrue(self.approves("bci/otps", id="1", instrument=card))
        [message] = self.messages()
        code = message["text"][-6:]
        self.assertFalse(self.approves("bci/otp-checks", id="1", otp=code + "0"))
        self.assertFalse(self.approves("mpesa/otp-checks", id="1", otp=code))
        self.assertTrue(self.approves("bci/otp-checks", id="1", otp=code))

        self.assertFalse(self.approves("simorede/card-checks", id="1", instrument=CARD))
        self.register(card)
        self.assertTrue(self.approves("simorede/card-checks", id="2", instrument=CARD))
        self.call("POST", "/parties/simorede/card-checks", 422, id="3", instrument=card)

    def test_ownership_ignores_case_and_accents(self):
        self.register(WALLET)
        path = "mpesa/ownership-checks"
        self.assertTrue(self.approves(path, id="1", instrument=WALLET, name="JOAO MACUACUA"))
        self.assertFalse(self.approves(path, id="2", instrument=WALLET, name="Joana Macuácua"))
        self.call("PUT", "/parties/mpesa/behaviour", refuse=True)
        self.assertFalse(self.approves(path, id="3", instrument=WALLET, name="João Macuácua"))

    def test_money_moves_once(self):
        def move(operation, id, amount):
            return self.approves("bci/" + operation, id=id, instrument=ACCOUNT, amount=amount,
                                 currency="MZN")

        id = self.register(ACCOUNT, balance=500)
        self.assertEqual([move("debits", "1", 501), move("debits", "2", 500),
                          move("debits", "2", 500), move("credits", "2", 900),
                          move("debits", "1", 501)], [False, True, True, True, False])
        self.assertEqual(self.register(ACCOUNT, blocked=True), id)
        self.assertFalse(move("credits", "3", 1))
        self.assertEqual(self.call("GET", f"/instruments/{id}")["balance"], 900)


class Faces(SandboxTest):
    def test_the_service_lives_as_long_as_the_sandbox(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.assertIn("server.js", self.start("--faces", folder))
        (folder / "server.js").write_text("")
        self.assertIn("it has ended", self.start("--faces", folder))

        (folder / "server.js").write_text(FACES)
        port = free_port()
        self.assertIn("ready", self.start("--faces", folder, "--faces-listen", f"127.0.0.1:{port}"))
        socket.create_connection(("127.0.0.1", port)).close()
        self.sandbox.terminate()
        self.assertEqual(self.sandbox.wait(60), 0)
        self.assertRaises(ConnectionRefusedError, socket.create_connection, ("127.0.0.1", port))


unittest.main()
