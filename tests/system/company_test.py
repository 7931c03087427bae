"""A company's way from its first call to being paid, over real HTTP with a real OpenID provider."""

import json
import queue
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

from onboarding import DETAILS, DOCUMENTS, NIB, NUIT, OTHER_NIB, ROOT, Client, Onboarding, png

DETAILS_PATH, FINISH = "/account/onboarding/details", "/account/onboarding/finish"
NAME = DETAILS["business_details"]["legal_name"]


class Company(Onboarding):
    def test_a_token_is_checked_and_its_roles_decide(self):
        self.open(parties=False, oidc='tenant = "loja"')
        company = self.user("company")
        self.assertEqual(company.refused("GET", "/account"), "503 :UNAVAILABLE")
        self.owner.post("/tenants", {"id": "loja", "name": "Loja"})
        with ThreadPoolExecutor(4) as pool:
            first = list(pool.map(lambda _: company.account, range(4)))
        self.assertEqual({(each["id"], each["status"], each["tenant_id"]) for each in first},
                         {(first[0]["id"], "pending", "loja")})
        for token in (self.provider.token("company", audience="account"),
                      self.provider.token("company", seconds=-60), company.token[:-4] + "AAAA"):
            self.assertEqual(Client(self, token).refused("GET", "/account"),
                             "401 Authorization:UNAUTHORIZED")
        self.provider.rotate()
        self.assertEqual(self.user("company").upload("alvara")[:5], "file_")
        self.assertEqual(company.account["id"], first[0]["id"])

        self.assertEqual(self.user("x", "admin").refused("GET", "/accounts"), "403 :FORBIDDEN")
        both = self.user("clerk", "holdfast-finance", "holdfast-reviewer")
        me = both.get("/me")
        self.assertLessEqual({"review", "manage_fees"}, set(me["permissions"]))
        self.assertEqual(me["token"]["tenant_id"], "loja")
        self.assertEqual(both.refused("GET", "/account"), "403 :FORBIDDEN")
        demoted = self.user("clerk", "holdfast-viewer")
        self.assertNotIn("review", demoted.get("/me")["permissions"])
        self.restart()
        self.assertEqual(both.get("/me")["token"]["id"], me["token"]["id"])
        self.owner.post(f"/tokens/{me['token']['id']}/revoke")
        self.assertEqual(demoted.refused("GET", "/me"), "401 Authorization:UNAUTHORIZED")

        checks = self.applicant("company").get("/account/onboarding")["checks"]
        self.assertEqual([(c["name"], c["result"]) for c in checks], [("tax_registry", "not_run")])
        self.assertEqual(self.reviewer.post(f"/accounts/{first[0]['id']}/approve")["status"],
                         "active")

    def test_an_application_is_rejected_corrected_and_approved(self):
        self.open()
        company = self.user("company")
        own = "/accounts/" + company.account["id"]
        self.assertEqual(company.post("/account/onboarding/initialize")["review"], "draft")
        self.assertEqual(
            company.refused("PUT", DETAILS_PATH, {
                "business_details": {"nuit": "499990202", "legal_name": NAME},
                "bank_details": {"nib": NIB[:-1] + "9"},
                "contact": {"phone": "84", "email": "a@"}}),
            "422 bank_details.nib:INVALID_FORMAT business_details.nuit:INVALID_FORMAT "
            "contact.email:INVALID_FORMAT contact.phone:INVALID_FORMAT")
        self.assertEqual(company.refused("POST", FINISH, {}).count(":REQUIRED"), 6 + 5)

        company.call("PUT", DETAILS_PATH, {"business_details": DETAILS["business_details"] | {
            "nuit": "499.990.022\n", "vat_number": "VAT-77"}})
        self.restart()
        saved = company.call("PUT", DETAILS_PATH, {
            "bank_details": {"nib": "mz59 0001 9999 9990 0000 0016 8", "nuib": ""},
            "contact": {"phone": "(+258) 84 111 0001", "is_representative": True}})
        self.assertEqual((saved["business_details"]["nuit"], saved["bank_details"]["nib"],
                          saved["contact"]["phone"]), (NUIT, NIB, "+258841110001"))
        for content in (b"<script>", png("cut")[:-9]):
            self.assertEqual(company.refused("POST", "/files", form=[("kind", "alvara"),
                                                                     ("file", content)]),
                             "422 file:INVALID_FORMAT")
        self.assertEqual(company.refused("POST", "/files", form=[
            ("kind", "alvara"), ("file", png("x" * (10 << 20)))]), "413 file:LIMIT_EXCEEDED")
        files = {kind: company.upload(kind, png("private " + kind)) for kind in DOCUMENTS}
        self.assertEqual(company.upload("alvara", png("private alvara")), files["alvara"])
        self.assertEqual(company.refused("POST", FINISH, {}), "422 documents.power_of_attorney:"
                         "REQUIRED documents.vat_registration:REQUIRED")
        company.upload("power_of_attorney")
        company.upload("vat_registration")

        self.sandbox("POST", "/taxpayers", nuit=NUIT, legal_name="Outra, Lda", vat_number="VAT-77")
        self.behave("tax_registry", down=True)
        self.assertEqual(company.post(FINISH)["status"], "pending_review")
        self.assertEqual(company.refused("PUT", DETAILS_PATH, DETAILS), "409 status:CONFLICT")
        self.assertEqual(company.refused("POST", "/files", form=[
            ("kind", "selfie"), ("file", png("late"))]), "409 status:CONFLICT")
        self.restart()
        self.behave("tax_registry")
        self.eventually(lambda: company.get("/account/onboarding")["flags"])
        for flag, in (company.get("/account/onboarding")["flags"],
                      self.reviewer.get(own + "/onboarding")["flags"]):
            self.assertEqual((flag["field"], flag["code"]),
                             ("business_details.legal_name", "VALIDATION_FAILED"))
        waiting, = self.reviewer.get("/accounts?in_review=true")["data"]
        self.assertEqual(waiting["name"], NAME)
        self.assertEqual(self.reviewer.get(f"/files/{files['selfie']}/content"),
                         png("private selfie"))
        self.assertEqual(company.refused("POST", own + "/approve", {}), "403 :FORBIDDEN")
        self.assertEqual(self.reviewer.refused("POST", own + "/reject", {}), "422 reason:REQUIRED")
        self.reviewer.post(own + "/reject", {"reason": "Not the\r\nregistry's name"})
        seen = company.get("/account/onboarding")
        self.assertEqual((seen["status"], seen["reason"]), ("rejected", "Not the registry's name"))
        self.assertEqual(self.reviewer.refused("POST", own + "/approve", {}), "409 status:CONFLICT")

        company.call("PUT", DETAILS_PATH, {"business_details": {"legal_name": "Outra, Lda"}})
        company.post(FINISH)
        note = {"field": "documents.selfie", "message": "Too dark"}
        self.reviewer.post(own + "/request-changes", {"notes": [note]})
        seen = company.get("/account/onboarding")
        self.assertEqual((seen["status"], seen["notes"]),
                         ("pending", [note | {"code": "CHANGES_REQUESTED"}]))
        company.upload("selfie", png("brighter"))
        company.post(FINISH)
        self.eventually(lambda: company.get("/account/onboarding")["checks"][0]["result"] == "pass")

        self.owner.call("PATCH", "/tenants/default/onboarding", {"reviewers": 2})
        self.assertEqual(self.reviewer.refused("POST", own + "/approve", {"submission": 2}),
                         "409 submission:CONFLICT")
        self.reviewer.post(own + "/approve", status=(202,))
        self.assertEqual(self.reviewer.refused("POST", own + "/approve", {}), "403 :SAME_OPERATOR")
        self.assertEqual(company.refused("POST", "/collection-methods", {"type": "erv"}),
                         "403 :ACCOUNT_NOT_ACTIVE")
        self.user("second reviewer", "holdfast-reviewer").post(own + "/approve", status=(200,))
        account = company.account
        self.assertEqual((account["status"], account["verification_level"], company.available()),
                         ("active", 3, 0))
        self.assertRegex(account["biller_code"], r"^\d{10}$")
        self.assertEqual(company.post("/collection-methods", {"type": "erv"})["biller_code"],
                         account["biller_code"])
        self.eventually(lambda: "O seu pedido foi aprovado." in self.texts("+258841110001"))
        self.assertEqual(self.events("onboarding", company), [
            "submitted", "flagged", "rejected", "submitted", "changes_requested", "submitted",
            "approved"])
        self.expect_not_on_disk("Castanhas", "Outra", NUIT, NIB, "841110001", "private selfie",
                                "Too dark")

    def test_payouts_keep_the_old_nib_until_the_new_is_approved(self):
        self.open()
        self.channel("bank_payout", "destination")
        company = self.merchant("company")
        account = company.account
        own, wallet = "/accounts/" + account["id"], account["wallet_id"]
        self.owner.post("/transfers", self.transfer(self.rich_wallet(), wallet, 1_000))

        def payout_of(method):
            return f"/customers/{account['customer_id']}/payment_methods/{method}/payouts"

        def paid_to():
            company.post(payout_of(company.account["payout_method_id"]), {"amount": 100})
            return self.owner.get("/bank-payments")["data"][0]["creditor"]

        self.assertEqual(paid_to(), {"holder": NAME, "iban": "MZ59" + NIB, "bic": None})
        self.assertEqual(self.owner.refused("POST", "/payouts", {
            "wallet_id": wallet, "amount": 1, "creditor": {"holder": "A", "iban": OTHER_NIB}}),
            "422 creditor:INVALID_VALUE")
        company.call("PUT", DETAILS_PATH, {"contact": {"email": "loja@example.com"}})
        self.assertEqual(company.refused("POST", FINISH, {}), "409 status:CONFLICT")
        company.call("PUT", DETAILS_PATH, {"bank_details": {"nib": OTHER_NIB}})
        company.upload("selfie", (ROOT / "tests/fuzz/onboarding/file_type/pdf").read_bytes())
        sent = company.post(FINISH)
        self.assertEqual((sent["status"], sent["review"], sent["changes"]),
                         ("active", "in_review", ["bank_details.nib", "documents.selfie"]))
        self.assertIn(("selfie", "review"), [(c["name"], c["result"]) for c in sent["checks"]])
        self.assertEqual(paid_to()["iban"], "MZ59" + NIB)
        self.assertEqual(self.reviewer.post(own + "/reject", {"reason": "No"})["status"], "active")
        self.assertEqual(paid_to()["iban"], "MZ59" + NIB)
        company.post(FINISH)
        self.restart()
        self.assertEqual(self.reviewer.post(own + "/approve")["biller_code"],
                         account["biller_code"])
        self.assertEqual(paid_to()["iban"], "MZ59" + OTHER_NIB)
        self.assertEqual(company.refused("POST", payout_of(account["payout_method_id"]),
                                         {"amount": 1}), "409 stage:CONFLICT")
        self.assertEqual(company.available(), 600)
        company.post(payout_of(company.account["payout_method_id"]), {"amount": 600})
        self.assertEqual(self.owner.refused("POST", f"/customers/{account['customer_id']}/erase",
                                            {"reason": "Leaving"}), "409 id:CONFLICT")

    def listen(self):
        received = queue.Queue()

        class Hook(BaseHTTPRequestHandler):
            def do_POST(self):
                received.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                self.send_response(200)
                self.end_headers()

            def log_message(self, *_):
                pass

        server = self.enterContext(HTTPServer(("127.0.0.1", 0), Hook))
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        self.addCleanup(server.shutdown)
        return {"url": f"http://127.0.0.1:{server.server_port}/"}, received

    def test_only_an_active_merchant_pays_is_paid_and_has_keys_and_webhooks(self):
        self.open()
        company, rich = self.merchant("company"), self.rich_wallet()
        account = company.account
        own, wallet = "/accounts/" + account["id"], account["wallet_id"]
        endpoint, received = self.listen()
        company.post("/webhook-endpoints", endpoint | {"types": ["transfers.*"]})
        key = Client(self, company.post("/account/api-keys", {"name": "till"})["secret"])
        other = self.merchant("neighbour").account["wallet_id"]
        self.owner.post("/transfers", self.transfer(rich, other, 999))
        self.owner.post("/transfers", self.transfer(rich, wallet, 500))
        self.assertEqual(received.get(timeout=60)["data"]["amount"], 500)
        time.sleep(1)  # The endpoint comes to rest, and the next event must wake it.
        key.post("/transfers", self.transfer(wallet, other, 200))
        self.assertEqual(received.get(timeout=60)["data"]["amount"], 200)
        # Whether so much would fit in the payee's wallet is not told to one who cannot pay it.
        self.assertEqual(self.owner.refused("POST", "/transfers", self.transfer(
            rich, other, 300_000_000)), "422 amount:LIMIT_EXCEEDED")
        self.assertEqual(key.refused("POST", "/transfers", self.transfer(
            wallet, other, 299_999_000)), "422 amount:INSUFFICIENT_FUNDS")

        self.reviewer.post(own + "/suspend", {"reason": "Complaints"})
        self.owner.post(f"/customers/{account['customer_id']}/unblock", {"reason": "No effect"})
        self.restart()
        self.assertEqual(self.owner.refused("POST", "/transfers", self.transfer(rich, wallet, 1)),
                         "409 to:CONFLICT")
        self.assertEqual(self.owner.refused("POST", "/transfers", self.transfer(wallet, rich, 1)),
                         "409 from:CONFLICT")
        for client, path, body in [(company, "/transfers", self.transfer(wallet, rich, 1)),
                                   (company, "/account/api-keys", {"name": "more"}),
                                   (company, "/webhook-endpoints", endpoint),
                                   (key, "/collection-methods", {"type": "interbank"})]:
            self.assertEqual(client.refused("POST", path, body), "403 :ACCOUNT_NOT_ACTIVE")
        seen = company.get("/account/onboarding")
        self.assertEqual((seen["status"], seen["reason"], seen["name"], company.available()),
                         ("suspended", "Complaints", NAME, 300))
        self.reviewer.post(own + "/reinstate")
        key.post("/transfers", self.transfer(wallet, rich, 300))
        listed, = company.get("/account/api-keys")["data"]
        company.post(f"/account/api-keys/{listed['id']}/revoke")
        self.assertEqual(key.refused("GET", "/account"), "401 Authorization:UNAUTHORIZED")

    def test_files_are_backed_up_and_a_person_is_exported_and_erased(self):
        self.open()
        company, other, rich = self.merchant("company"), self.merchant("other"), self.rich_wallet()
        account = company.account
        own, wallet = "/customers/" + account["customer_id"], account["wallet_id"]
        self.owner.post("/transfers", self.transfer(rich, wallet, 500))
        export = company.get(own + "/export")
        self.assertEqual((export["name"], export["account"]["details"]["bank_details"]["nib"],
                          [file["kind"] for file in export["files"]]), (NAME, NIB, DOCUMENTS))
        selfie = f"/files/{export['files'][-1]['id']}/content"

        self.back_up()
        self.restore()
        self.assertEqual(company.get(selfie), png("selfie"))

        reason = {"reason": "Asked for it"}
        self.assertEqual(self.owner.refused("POST", own + "/erase", reason), "409 id:CONFLICT")
        company.post("/transfers", self.transfer(wallet, rich, 500))
        named = self.owner.post("/customers", {"name": "Ana"}, key="ana")
        books = self.owner.get("/trial-balance"), self.owner.get(f"/wallets/{wallet}/statement")
        vault = self.host.dir / "vault"
        shares = (vault / "keys").read_bytes()
        self.owner.post(own + "/erase", reason)
        self.owner.post(f"/customers/{named['id']}/erase", reason)
        self.eventually(lambda: not (vault / "1").exists())
        self.eventually(lambda: self.owner.send("POST", "/customers", {"name": "Ana"},
                                                key="ana")[0] == 409)
        self.assertNotIn(shares[:28], (vault / "keys").read_bytes())
        self.restart()
        export = self.owner.get(own + "/export")
        self.assertEqual((export["name"], export["account"]["status"], export["files"]),
                         (None, "erased", []))
        self.assertNotIn(NIB[-4:], json.dumps([each["last_digits"]
                                               for each in export["payment_methods"]]))
        self.assertEqual(self.owner.refused("GET", selfie), "404 id:NOT_FOUND")
        self.assertEqual((self.owner.get("/trial-balance"),
                          self.owner.get(f"/wallets/{wallet}/statement")), books)
        self.assertEqual((company.account["status"], other.account["name"]), ("pending", NAME))

        victim = next((vault / "2").iterdir())
        whole = victim.read_bytes()
        victim.write_bytes(whole[:20] + bytes([whole[20] ^ 1]) + whole[21:])
        damaged = self.host.run("verify", check=False)
        self.assertIn("vault/2", damaged.stdout + damaged.stderr)
        second = self.host.run("backup", self.host.scratch / "second", check=False)
        self.assertEqual(second.returncode, 1)
        victim.write_bytes(whole)

    def test_an_erasure_does_not_hide_a_suspension_from_the_next_reviewer(self):
        self.open()
        account = self.merchant("company").account
        self.reviewer.post(f"/accounts/{account['id']}/suspend", {"reason": "Fraud"})
        self.owner.post(f"/customers/{account['customer_id']}/erase", {"reason": "Asked"})
        again = self.reviewer.get(f"/accounts/{self.applicant('company').account['id']}/onboarding")
        self.assertIn({"name": "unique_nuit", "result": "review",
                       "comment": "a merchant with this NUIT was erased while it was suspended"},
                      again["checks"])

    def test_a_damaged_key_fails_only_its_persons_requests(self):
        self.open()
        company, other = self.merchant("company"), self.merchant("other")
        keys = self.host.dir / "vault/keys"
        whole = keys.read_bytes()
        self.stop()
        keys.write_bytes(bytes([whole[0] ^ 1]) + whole[1:])
        self.host.start(self.faults.environment)
        self.assertEqual(company.refused("GET", "/account"), "503 :UNAVAILABLE")
        self.assertEqual(company.refused("PUT", DETAILS_PATH, DETAILS), "503 :UNAVAILABLE")
        self.assertEqual(other.account["name"], NAME)
        for listed in (self.reviewer.get("/accounts"), self.owner.get("/customers")):
            self.assertEqual([each["name"] for each in listed["data"]], [NAME, None])
        lost = "/customers/" + listed["data"][1]["id"]
        self.assertEqual(self.owner.refused("GET", lost + "/export"), "503 :UNAVAILABLE")
        self.assertEqual(self.owner.post(lost + "/block", {"reason": "Fraud"})["status"], "blocked")
        self.owner.post(lost + "/unblock", {"reason": "Cleared"})
        damaged = self.host.run("verify", check=False)
        self.assertIn("the vault's key 1 ", damaged.stdout + damaged.stderr)

        # A restart draws the unused shares anew, so an older file has another third share.
        self.user("newcomer").upload("alvara")
        self.stop()
        later = keys.read_bytes()
        keys.write_bytes(whole)
        damaged = self.host.run("verify", check=False)
        self.assertIn("the vault's key 3 ", damaged.stdout + damaged.stderr)
        keys.write_bytes(whole[:32] + later[32:])
        self.host.start(self.faults.environment)
        self.assertEqual(company.account["name"], NAME)


if __name__ == "__main__":
    unittest.main()
