"""Vendors and customers sign up with the real Tesseract and face service, on made-up cards."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from onboarding import ROOT, FingerprintReader, Onboarding

PHONE, PIN = "+258841230001", "7391"
AMELIA = {"name": "Amélia Rosa Cossa", "birth_date": "1990-03-14", "number": "110100234567B"}
CARLOS = {"name": "Carlos Mondlane", "birth_date": "1985-11-02", "number": "11045-2402240912"}
CHALLENGES = "/account/biometric-challenges"


def results(application):
    return {check["name"]: check["result"] for check in application["checks"]}


class Vendor(Onboarding):
    @classmethod
    def setUpClass(cls):
        cls.pictures = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        subprocess.run(["node", ROOT / "faces/test/pictures.js", cls.pictures], check=True)

    def picture(self, face, name):
        return (self.pictures / face / f"{name}.jpg").read_bytes()

    def card(self, kind, facts, face):
        file = self.pictures / "card.jpg"
        subprocess.run(["/usr/bin/python3", ROOT / "tests/system/id_cards.py", kind, facts["name"],
                        facts["birth_date"], facts["number"], self.pictures / face / "portrait.jpg",
                        file], check=True)
        return file.read_bytes()

    def answer(self, client, face, still=False, **asked):
        challenge = client.post(CHALLENGES, asked)
        names = ["front", *(["front"] * 3 if still else challenge["moves"])]
        form = [("frame", self.picture(face, name)) for name in names]
        path = f"{CHALLENGES}/{challenge['id']}/frames"
        answered = client.call("POST", path, form=form)
        self.assertEqual(client.refused("POST", path, form=form), "409 status:CONFLICT")
        return answered

    def test_a_vendor_is_active_at_once_and_grows(self):
        self.open(faces=True)
        vendor, self.rich = self.sign_in(PHONE, "vendor"), self.rich_wallet()
        self.assertEqual(vendor.refused("POST", "/account/identity", AMELIA),
                         "422 documents.bi:REQUIRED documents.selfie:REQUIRED pin:REQUIRED")
        vendor.upload("bi", self.picture("a", "front"))
        self.assertIn("another photo", vendor.post("/account/identity/read")["comment"])
        vendor.upload("bi", self.card("bi", AMELIA, "a"))
        read = vendor.post("/account/identity/read")
        self.assertEqual((read["name"].upper(), read["birth_date"], read["number"]),
                         (AMELIA["name"].upper(), AMELIA["birth_date"], AMELIA["number"]))
        self.assertEqual(results(self.answer(vendor, "a", still=True, purpose="identity")),
                         {"liveness": "fail"})
        self.assertEqual(self.answer(vendor, "a", purpose="identity")["status"], "passed")
        self.restart()
        done = vendor.post("/account/identity", AMELIA | {
            "birth_date": "14/03/1990", "number": "1101 0023 4567 b", "pin": PIN,
            "trade_name": "Banca da Amélia", "city": "Chókwè"})
        self.assertEqual((done["status"], done["verification_level"], set(results(done).values())),
                         ("active", 1, {"pass"}))
        self.expect_a_sticker(vendor, done["biller_code"])
        self.expect_one_merchant_for_the_id()
        self.grow(self.sign_in(PHONE, "vendor", pin=PIN))
        self.expect_a_review_after_an_erasure_in_suspension(done["id"])
        self.expect_not_on_disk("Cossa", "COSSA", "110100234567", PHONE[4:], "1990-03-14")

    def expect_a_sticker(self, vendor, biller_code):
        payload = vendor.get("/account/sticker?format=json")["payload"]
        for field in ("010211", f"0110{biller_code}", "5303943", "5915BANCA DA AMELIA",
                      "6006CHOKWE"):
            self.assertIn(field, payload)
        folder = self.host.scratch
        (folder / "sticker.png").write_bytes(vendor.get("/account/sticker?format=png"))
        subprocess.run(["pdftoppm", "-png", "-singlefile", "-", folder / "page"], check=True,
                       input=vendor.get("/account/sticker"))
        for name in ("sticker.png", "page.png"):
            scanned = subprocess.run(["zbarimg", "-q", "--raw", "--nodbus", folder / name],
                                     capture_output=True, text=True, check=True)
            self.assertEqual(scanned.stdout.strip(), payload)
            (folder / name).unlink()

    def come_again(self, phone, kind, **typed):
        """With Amélia's BI, sent as this kind of card."""
        twin = self.sign_in(phone, "vendor")
        twin.upload(kind, self.card("bi", AMELIA, "a"))
        self.answer(twin, "a", purpose="identity")
        return twin.post("/account/identity", AMELIA | {"pin": PIN} | typed)

    def expect_a_review_after_an_erasure_in_suspension(self, account):
        suspended = self.reviewer.post(f"/accounts/{account}/suspend", {"reason": "Fraud"})
        self.owner.post("/manual-postings", {
            "from": {"wallet_id": suspended["wallet_id"]}, "to": {"wallet_id": self.rich},
            "amount": 11_000_000, "currency": "MZN", "reason": "Seized"})
        self.owner.post(f"/customers/{suspended['customer_id']}/erase", {"reason": "Asked"})
        sent = self.come_again(PHONE, "bi")
        self.assertEqual(sent["status"], "pending_review")
        self.assertEqual(self.reviewer.post(f"/accounts/{sent['id']}/approve")["status"], "active")

    def expect_one_merchant_for_the_id(self):
        sent = self.come_again("+258841230002", "voter_card", name="Amélia RosaCossa")
        self.assertEqual((sent["status"], set(results(sent).values())),
                         ("pending_review", {"pass"}))
        own = "/accounts/" + sent["id"]
        self.assertEqual(results(self.reviewer.get(own + "/onboarding"))["unique_id"], "fail")
        self.assertEqual(self.reviewer.refused("POST", own + "/approve", {}),
                         "409 identity.number:CONFLICT")

    def grow(self, vendor):
        """Level 1 holds 200,000.00 and sends 40,000.00 at once; level 2 sends 75,000.00."""
        wallet, rich = vendor.account["wallet_id"], self.rich
        self.owner.post("/transfers", self.transfer(rich, wallet, 15_999_999))
        beyond = self.transfer(rich, wallet, 4_000_002)
        self.assertEqual(self.owner.refused("POST", "/transfers", beyond),
                         "422 amount:LIMIT_EXCEEDED")
        self.assertIsNone(vendor.account["agent_verification"])
        self.owner.post("/transfers", self.transfer(rich, wallet, 1))
        self.eventually(lambda: "agente" in self.texts(PHONE)[-1])
        self.assertEqual(vendor.account["agent_verification"], "requested")
        large = self.transfer(wallet, rich, 5_000_000)
        self.assertEqual(vendor.refused("POST", "/transfers", large), "422 amount:LIMIT_EXCEEDED")

        reader = FingerprintReader(self).enrol(self.owner)
        agent = self.user("agent", "holdfast-agent")
        challenge = vendor.post(CHALLENGES, {"purpose": "verification"})
        visit = "/biometric-challenges/" + challenge["id"]
        shown = agent.get(visit)
        self.assertEqual(shown["name"], AMELIA["name"])
        forged = reader.result(shown["statement"], match=False) | {"match": True}
        self.assertEqual(agent.refused("POST", visit + "/result", forged),
                         "422 signature:INVALID_VALUE")
        agent.post(visit + "/result", reader.result(shown["statement"]))
        self.assertEqual(vendor.account["verification_level"], 2)

        self.assertEqual(vendor.refused("POST", "/transfers", large),
                         "422 biometric_approval_id:REQUIRED")
        payment = {"purpose": "payment", "amount": 5_000_000, "currency": "MZN",
                   "to": {"wallet_id": rich}}
        stranger = self.answer(vendor, "b", **payment)
        self.assertEqual(results(stranger)["liveness"], "pass")
        self.assertEqual(vendor.refused("POST", "/transfers", large | {
            "biometric_approval_id": stranger["id"]}), "422 biometric_approval_id:INVALID_VALUE")
        approval = self.answer(vendor, "a", **payment)["id"]
        vendor.post("/transfers", large | {"biometric_approval_id": approval})
        self.assertEqual(vendor.available(), 11_000_000)

    def test_whatever_does_not_pass_goes_to_review(self):
        self.open(faces=True)
        customer = self.sign_in(PHONE, "customer")
        customer.upload("voter_card", self.card("voter_card", CARLOS, "b"))
        self.answer(customer, "b", purpose="identity")
        done = customer.post("/account/identity", CARLOS | {"pin": PIN})
        self.assertEqual((done["status"], done["verification_level"], done["biller_code"]),
                         ("active", 1, None))

        vendor = self.sign_in(PHONE, "vendor")
        vendor.upload("voter_card", self.card("voter_card", CARLOS, "b"))
        self.answer(vendor, "a", purpose="identity")
        vendor.upload("selfie", self.picture("a", "turn_left"))
        sent = vendor.post("/account/identity", CARLOS | {"pin": PIN, "birth_date": "2020-11-02"})
        found = results(sent)
        self.assertNotEqual(found.pop("face_match"), "pass")
        self.assertEqual((sent["status"], found), ("pending_review", {
            "document": "review", "liveness": "not_run", "age": "review"}))
        own = "/accounts/" + sent["id"]
        self.reviewer.post(own + "/reject", {"reason": "Another person's card"})
        self.restart()
        self.answer(vendor, "b", purpose="identity")
        sent = vendor.post("/account/identity", CARLOS)
        self.assertEqual([name for name, result in results(sent).items() if result != "pass"],
                         ["history"])
        approved = self.reviewer.post(own + "/approve")
        self.assertEqual((approved["status"], approved["verification_level"]), ("active", 1))

    def test_with_no_face_provider_nothing_passes(self):
        self.open()
        vendor = self.sign_in(PHONE, "vendor")
        vendor.upload("bi", self.card("bi", AMELIA, "a"))
        self.answer(vendor, "a", purpose="identity")
        sent = vendor.post("/account/identity", AMELIA | {"pin": PIN})
        self.assertEqual((sent["status"], results(sent)), ("pending_review", {
            "document": "pass", "face_match": "not_run", "liveness": "not_run", "age": "pass"}))


if __name__ == "__main__":
    unittest.main()
