"""Sets the scene for the journeys in console/test/, and checks what they have done."""

import json
import os
import subprocess
import time
import unittest

import ipm
from back_office import days_ago, mt940
from host import pan, request
from onboarding import OTHER_NIB, ROOT, Onboarding, exchange

HOSTILE = "<img src=x onerror=alert(1)>"


class Console(Onboarding):
    def setUp(self):
        self.open()
        self.cards = self.host.import_cards([900_719_937_499, 100_000] + [0] * 28)
        self.processor = self.link()
        sale = request(pan(0), 10_000, more={15: "1224", 63: "MCC000001"})
        self.processor.ask("0100", sale)
        for amount, more in ((1_000, {43: HOSTILE.ljust(40)}), (250_000, {})):
            self.processor.ask("0100", request(pan(1), amount, more=more))
        file = self.host.scratch / "day.ipm"
        ipm.write(file, [ipm.presentment(sale, 12_000),
                         ipm.presentment({2: pan(1), 49: "943"}, 4_500)])
        self.host.run("clearing", "ingest", file)

    def token(self, role):
        return self.owner.post("/tokens", {"name": role, "role": role})["secret"]

    def start_journey(self, name, **scene):
        scene["url"] = f"http://127.0.0.1:{self.host.admin}"
        return subprocess.Popen(["node", ROOT / "console/test" / name],
                                env=os.environ | {"SCENE": json.dumps(scene)})

    def test_support_says_why_a_card_was_declined_and_freezes_it(self):
        self.owner.post("/customers", {"name": "Rosa Machava", "reference": "client 17"})
        self.assertEqual(self.start_journey("support.js", support=self.token("support"),
                                            card=pan(1), hostile=HOSTILE).wait(), 0)
        self.assertEqual([self.processor.ask("0100", request(pan(card), 1))[39]
                          for card in (1, 29)], ["62", "43"])
        for path, status in (("/console", 200), ("/console/..%2Fopenapi.json", 404)):
            self.assertEqual(exchange(self.host.admin, "GET", path, None, {})[0], status)

    def test_each_queue_is_worked_off(self):
        company = self.applicant("company")
        self.channel("bank_deposit", "source")
        statement = self.host.scratch / "statement"
        statement.write_text(mt940(0, [(days_ago(0), 70_000, "RENDA DE MARCO")]))
        self.host.run("statements", "import", statement)
        cleared = self.owner.get("/transactions?card_id=" + self.cards[0]["card_id"])["data"][0]
        self.owner.post("/disputes", {"transaction_id": cleared["id"], "reason": "4853"})
        method = self.add_bank_account()
        wallet = self.cards[2]["wallet_id"]

        journey = self.start_journey("queues.js", reviewer=self.reviewer.token, wallet=wallet,
                                     maker=self.token("finance"), checker=self.token("finance"))
        while journey.poll() is None:
            self.processor.ask("0100", request(pan(0), 100))
            time.sleep(0.1)
        self.assertEqual(journey.returncode, 0)
        self.assertEqual((company.account["status"], self.owner.get("/wallets/" + wallet)["posted"],
                          self.owner.get("/clearing-exceptions")["data"]), ("active", 70_000, []))
        self.assertNotEqual(self.owner.get(method)["stage"], "in_review")

    def add_bank_account(self):
        holder, phone, account = "Amélia Cossa", "+258841230001", {"nib": OTHER_NIB}
        customer = self.owner.post("/customers", {"name": holder, "phone": phone})["id"]
        self.sandbox("POST", "/instruments", instrument=account | {"type": "bank_account"},
                     holder=holder, phone=phone)
        methods = f"/customers/{customer}/payment_methods"
        proof = self.owner.upload("bank_proof", customer_id=customer)
        method = methods + "/" + self.owner.post(methods, {
            "partner_id": "bci", "fields": account | {"proof_file_id": proof}})["id"]
        self.eventually(lambda: self.owner.get(method)["stage"] == "awaiting_otp")
        self.owner.post(method + "/transactions",
                        {"type": "validata", "otp": self.last_code(phone)})
        return method


if __name__ == "__main__":
    unittest.main()
