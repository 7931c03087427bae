"""Cards, bank accounts and mobile wallets are linked, and money moves through them."""

import re
import time
import unittest

from onboarding import MINE, NIB, OTHER_NIB, Onboarding

NAME, PHONE = "Júlia Macuácua", "+258841230001"
PENDING = "/pending-method-payments"
CARD = {"number": "4111111111111111", "expiry": "12/39", "cvv": "737", "name": "J MACUACUA"}


class Methods(Onboarding):
    def setUp(self):
        self.open()
        self.customer = self.owner.post("/customers", {"name": NAME, "phone": PHONE})["id"]
        self.wallet = self.owner.post("/wallets", MINE | {"customer_id": self.customer})["id"]
        self.methods = f"/customers/{self.customer}/payment_methods"

    def register(self, kind, fields, holder=NAME, **more):
        return "/instruments/" + self.sandbox(
            "POST", "/instruments", instrument=fields | {"type": kind}, holder=holder, phone=PHONE,
            **more)["id"]

    def add(self, partner, fields):
        added = self.owner.post(self.methods, {"partner_id": partner, "fields": fields})
        self.assertEqual(added["status"], "pending")
        return f"{self.methods}/{added['id']}"

    def reaches(self, method, stage):
        self.eventually(lambda: self.owner.get(method)["stage"] == stage)
        return self.owner.get(method)

    def validate(self, method, **more):
        return self.owner.post(method + "/transactions", {"type": "validata"} | more)

    def confirm(self, method):
        self.reaches(method, "awaiting_otp")
        return self.validate(method, otp=self.last_code(PHONE))

    def settled(self, method):
        """Its newest payment, once the partner has answered."""
        def newest():
            return self.owner.get(method + "/transactions")["data"][0]

        self.eventually(lambda: newest()["status"] != "pending")
        return newest()

    def money(self, amount):
        return {"wallet_id": self.wallet, "amount": amount}

    def balances(self):
        wallet = self.owner.get("/wallets/" + self.wallet)
        return wallet["posted"], wallet["held"]

    def advancing(self, flow):
        """A channel that credits at once, against a receivable."""
        owed = self.owner.post("/system-wallets",
                               MINE | {"role": "receivable", "name": flow, "cap": 10**6})
        self.channel(flow, "source", receivable_wallet_id=owed["id"])

    def test_a_debit_card(self):
        partner = self.owner.get("/partners/simorede")
        self.assertIn(partner, self.owner.get("/partners")["data"])
        for field in partner["methods"][0]["fields"]:
            self.assertTrue(re.fullmatch(field["pattern"], CARD[field["name"]]), field)
        self.assertEqual(
            self.owner.refused("POST", self.methods, {"partner_id": "simorede", "fields": {
                "number": "4111111111111112", "expiry": "01/20", "cvv": "73", "pin": "1"}}),
            "422 fields.cvv:INVALID_FORMAT fields.expiry:INVALID_VALUE fields.name:REQUIRED "
            "fields.number:INVALID_FORMAT fields.pin:UNKNOWN_FIELD")

        at_issuer = self.register("debit_card", CARD, balance=1_000, blocked=True)
        self.reaches(self.add("simorede", CARD | {"cvv": "738"}), "rejected")
        blocked = self.add("simorede", CARD)
        self.confirm(blocked)
        self.assertTrue(self.reaches(blocked, "rejected")["reason"])
        self.assertEqual(self.owner.refused("POST", blocked + "/status", {"status": "active"}),
                         "409 stage:CONFLICT")

        self.register("debit_card", CARD)
        self.behave("simorede", down=True)
        card = self.add("simorede", CARD | {"number": "4111 1111 1111 1111", "expiry": "12/2039"})
        self.restart()
        self.behave("simorede")
        self.reaches(card, "needs_cvv")
        self.assertEqual(self.owner.refused("POST", card + "/transactions", {"type": "validata"}),
                         "422 cvv:REQUIRED")
        self.validate(card, cvv="737")
        self.advancing("card_funding")
        self.assertEqual(self.owner.refused("POST", card + "/top-ups", self.money(1)),
                         "409 stage:CONFLICT")
        self.confirm(card)
        self.assertEqual(self.reaches(card, "active")["last_digits"], "1111")
        self.assertEqual(self.owner.refused("POST", self.methods, {
            "partner_id": "simorede", "fields": CARD}), "409 fields:CONFLICT")

        self.behave("simorede", lose_answers=True)
        self.owner.post(card + "/top-ups", self.money(600), status=(202,))
        self.eventually(lambda: self.sandbox("GET", at_issuer)["balance"] == 400)
        self.restart()
        self.behave("simorede")
        self.assertEqual(self.settled(card)["top_up_status"], "advanced")
        self.owner.post(card + "/top-ups", self.money(401))
        self.assertEqual(self.settled(card)["status"], "failed")
        self.channel("instant_payout", "destination")
        self.owner.post(card + "/payouts", self.money(100))
        self.assertEqual(self.settled(card)["status"], "completed")
        self.assertEqual((self.balances(), self.sandbox("GET", at_issuer)["balance"]),
                         ((500, 0), 500))

        self.owner.post(card + "/status", {"status": "inactive"})
        for way in ("/top-ups", "/payouts"):
            self.assertEqual(self.owner.refused("POST", card + way, self.money(1)),
                             "409 stage:CONFLICT")
        self.assertEqual(self.owner.post(card + "/status", {"status": "active"})["status"],
                         "active")
        exported = self.owner.get(f"/customers/{self.customer}/export")["payment_methods"][-1]
        self.assertEqual(exported["fields"], {"number": "411111******1111", "expiry": "12/39",
                                              "name": "J MACUACUA"})
        self.expect_not_on_disk(CARD["number"], "MACUACUA")

    def test_an_expired_card_moves_no_money(self):
        this_month = CARD | {"expiry": time.strftime("%m/%y", time.gmtime(time.time() + 3600))}
        self.register("debit_card", this_month, balance=1)
        card = self.add("simorede", this_month)
        self.confirm(card)
        self.reaches(card, "active")
        self.advancing("card_funding")
        self.pass_time(32 * 86_400)
        self.assertEqual(self.owner.refused("POST", card + "/top-ups", self.money(1)),
                         "409 expiry:CONFLICT")

    def test_a_bank_account_that_cannot_be_read_is_not_approved(self):
        self.register("bank_account", {"nib": NIB})
        proof = self.owner.upload("bank_proof", customer_id=self.customer)
        method = self.add("millennium_bim", {"nib": NIB, "proof_file_id": proof})
        self.confirm(method)
        self.reaches(method, "in_review")
        keys = self.host.dir / "vault/keys"
        self.stop()
        whole = keys.read_bytes()
        keys.write_bytes(bytes([whole[0] ^ 1]) + whole[1:])
        self.host.start(self.faults.environment)
        # With a key, sealing the reply would fail too, and hide a missing check.
        self.assertEqual(self.reviewer.refused("POST", method + "/approve", {}, key=""),
                         "503 :UNAVAILABLE")
        self.stop()
        keys.write_bytes(whole)
        self.host.start(self.faults.environment)
        self.assertEqual(self.owner.get(method)["stage"], "in_review")

    def test_a_bank_account(self):
        at_bank = self.register("bank_account", {"nib": NIB}, balance=900)
        fields = {"nib": "0001.9999.99900000001.68",
                  "proof_file_id": self.owner.upload("bank_proof", customer_id=self.customer)}
        self.assertEqual(self.owner.refused("POST", self.methods, {
            "partner_id": "bci", "fields": fields}), "422 fields.nib:INVALID_FORMAT")
        first = self.add("millennium_bim", fields)
        self.assertEqual(self.reviewer.refused("POST", first + "/approve", {}),
                         "409 stage:CONFLICT")
        self.assertEqual(self.confirm(first)["stage"], "in_review")
        self.reviewer.post(first + "/reject", {"reason": "The proof is unreadable"})
        self.eventually(lambda: "recusado" in self.texts(PHONE)[-1])
        self.assertEqual(self.owner.get(first)["reason"], "The proof is unreadable")

        account = self.add("millennium_bim", fields)
        self.confirm(account)
        self.pass_time(4 * 3600 - 300)
        self.restart()
        waiting, = self.reviewer.get("/payment-method-reviews")["data"]
        self.assertEqual((waiting["fields"]["nib"], waiting["holder"], waiting["overdue"]),
                         (NIB, NAME, False))
        self.pass_time(300)
        self.eventually(lambda: "review_overdue" in self.events("payment_methods"))
        self.assertIn("has waited over 4 hours", self.host.log.read_text())
        self.behave("sms", down=True)
        self.assertEqual(self.reviewer.post(account + "/approve")["status"], "active")
        self.restart()
        self.behave("sms")
        self.eventually(lambda: "activado" in self.texts(PHONE)[-1])
        self.assertEqual(self.reviewer.get("/payment-method-reviews")["data"], [])
        self.assertEqual(self.events("payment_methods"),
                         ["in_review", "rejected", "in_review", "review_overdue", "activated"])

        self.advancing("direct_debit")
        self.channel("bank_payout", "destination")
        self.owner.post(account + "/top-ups", self.money(700))
        self.assertEqual(self.settled(account)["status"], "completed")
        self.owner.post(account + "/payouts", self.money(250), status=(201,))
        payment, = self.owner.get("/bank-payments")["data"]
        self.assertEqual((payment["amount"], payment["creditor"]["iban"]), (250, "MZ59" + NIB))
        self.assertEqual((self.balances(), self.sandbox("GET", at_bank)["balance"]),
                         ((450, 0), 200))

    def test_a_mobile_wallet(self):
        self.assertEqual(self.owner.refused("POST", self.methods, {
            "partner_id": "emola", "fields": {"phone": PHONE}}), "422 fields.phone:INVALID_FORMAT")
        self.register("mobile_wallet", {"phone": PHONE}, holder="Someone Else")
        self.reaches(self.add("mpesa", {"phone": PHONE}), "rejected")
        at_provider = self.register("mobile_wallet", {"phone": PHONE}, "JULIA MACUACUA",
                                    balance=800)
        self.behave("mpesa", down=True)
        mobile = self.add("mpesa", {"phone": "84 123 0001"})
        self.restart()
        self.behave("mpesa")

        def refused(**more):
            return self.owner.refused("POST", mobile + "/transactions", {"type": "validata"} | more)

        self.reaches(mobile, "awaiting_otp")
        code = self.last_code(PHONE)
        wrong = f"{(int(code) + 1) % 10**6:06d}"
        self.behave("mpesa", down=True)
        self.assertEqual({refused(otp=code) for _ in range(10 + 1)}, {"503 :UNAVAILABLE"})
        self.behave("mpesa")
        self.assertEqual({refused(otp=wrong) for _ in range(5 - 1)}, {"422 otp:INVALID_VALUE"})
        self.assertEqual(refused(otp=code), "422 otp:LIMIT_EXCEEDED")
        for _ in range(4):
            self.validate(mobile)
            self.reaches(mobile, "awaiting_otp")
        self.assertEqual(refused(), "422 otp:LIMIT_EXCEEDED")
        self.pass_time(3600)
        self.assertEqual(refused(otp=self.last_code(PHONE)), "422 otp:INVALID_VALUE")
        self.validate(mobile)
        self.assertEqual(self.confirm(mobile)["status"], "active")
        self.assertEqual(refused(otp=self.last_code(PHONE)), "409 stage:CONFLICT")

        self.channel("direct_debit", "source")
        self.owner.post(mobile + "/top-ups", self.money(300))
        self.assertEqual((self.settled(mobile)["top_up_status"], self.balances()),
                         ("uncleared", (0, 0)))
        self.assertEqual(self.owner.refused("POST", f"/customers/{self.customer}/erase",
                                            {"reason": "Asked"}), "409 id:CONFLICT")
        self.owner.post("/transfers", self.transfer(self.rich_wallet(), self.wallet, 1_000))
        self.channel("instant_payout", "destination")
        self.assertEqual(self.owner.refused("POST", mobile + "/payouts", self.money(1_001)),
                         "422 amount:INSUFFICIENT_FUNDS")
        self.behave("mpesa", down=True)
        self.owner.post(mobile + "/payouts", self.money(400), status=(202,))
        self.assertEqual(self.balances(), (1_000, 400))
        self.behave("mpesa", refuse=True)
        self.assertEqual((self.settled(mobile)["status"], self.balances()), ("failed", (1_000, 0)))
        self.behave("mpesa", lose_answers=True)
        self.owner.post(mobile + "/payouts", self.money(400))
        self.eventually(lambda: self.sandbox("GET", at_provider)["balance"] == 900)
        self.restart()
        self.behave("mpesa")
        self.assertEqual((self.settled(mobile)["status"], self.balances()), ("completed", (600, 0)))
        self.assertEqual(self.sandbox("GET", at_provider)["balance"], 900)

    def link_a_merchants_mobile(self):
        company = self.merchant("company")
        account = company.account
        self.wallet = account["wallet_id"]
        self.methods = f"/customers/{account['customer_id']}/payment_methods"
        self.at_provider = self.register("mobile_wallet", {"phone": PHONE}, account["name"],
                                         balance=10**9)
        added = company.post(self.methods, {"partner_id": "mpesa", "fields": {"phone": PHONE}})
        mobile = f"{self.methods}/{added['id']}"
        self.confirm(mobile)
        return company, mobile

    def test_a_merchants_bank_account_needs_as_many_reviewers_as_its_application(self):
        company, _ = self.link_a_merchants_mobile()
        self.assertEqual([(each["type"], each["status"], each["is_payout_account"])
                          for each in company.get(self.methods)["data"]],
                         [("mobile_wallet", "active", False), ("bank_account", "active", True)])
        self.owner.call("PATCH", "/tenants/default/onboarding", {"reviewers": 2})
        self.register("bank_account", {"nib": OTHER_NIB})
        self.assertEqual(company.refused("POST", self.methods, {"partner_id": "bci", "fields": {
            "nib": OTHER_NIB, "proof_file_id": company.upload("selfie")}}),
            "422 fields.proof_file_id:INVALID_VALUE")
        account = self.add("bci", {"nib": OTHER_NIB, "proof_file_id": company.upload("bank_proof")})
        self.confirm(account)
        self.assertEqual(self.reviewer.post(account + "/approve", status=(202,))["stage"],
                         "in_review")
        self.assertEqual(self.reviewer.refused("POST", account + "/approve", {}),
                         "403 :SAME_OPERATOR")
        second = self.user("second reviewer", "holdfast-reviewer")
        self.assertEqual(second.post(account + "/approve")["stage"], "active")

    def test_no_money_is_taken_that_could_not_be_credited(self):
        """A company holds at most 3,000,000.00."""
        company, mobile = self.link_a_merchants_mobile()
        self.channel("direct_debit", "source")
        self.owner.call("PUT", "/tenants/default/fees/direct_debit",
                        {"currency": "MZN", "commission": {"fixed": 500}})
        quote = company.post("/quotes", {"flow": "direct_debit", "amount": 600, "currency": "MZN"})
        self.assertEqual(quote["fee"]["commission"], 500)
        self.assertEqual(company.refused("POST", mobile + "/top-ups", {"amount": 100}),
                         "422 amount:INSUFFICIENT_FUNDS")
        company.post(mobile + "/top-ups", {"amount": 200_000_000})
        self.assertEqual(self.settled(mobile)["top_up_status"], "uncleared")
        self.assertEqual(company.refused("POST", mobile + "/top-ups", {"amount": 100_000_001}),
                         "422 amount:LIMIT_EXCEEDED")
        company.post(mobile + "/top-ups", {"amount": 100_000_000})

    def fund_a_merchant(self):
        linked = self.link_a_merchants_mobile()
        self.channel("instant_payout", "destination")
        self.owner.post("/transfers", self.transfer(self.rich_wallet(), self.wallet, 1_000))
        return linked

    def pending(self):
        return {each["id"]: each["sending"] for each in self.owner.get(PENDING)["data"]}

    def stop_sending(self, payment):
        stopped = self.owner.post(f"{PENDING}/{payment}/stop", {"reason": "No answer"})
        return stopped["status"], stopped["sending"]

    def test_payments_that_wait_are_limited_stopped_and_resolved(self):
        company, mobile = self.fund_a_merchant()
        self.behave("mpesa", lose_answers=True)
        first = company.post(mobile + "/payouts", {"amount": 100})["id"]
        self.eventually(lambda: self.sandbox("GET", self.at_provider)["balance"] == 10**9 + 100)
        self.behave("mpesa", delay_ms=600_000)
        self.add("mpesa", {"phone": "841230002"})  # The payouts wait behind its check.
        waiting = [company.post(mobile + "/payouts", {"amount": 1})["id"] for _ in range(9)]
        self.assertEqual(company.refused("POST", mobile + "/payouts", {"amount": 1}),
                         "422 :LIMIT_EXCEEDED")
        self.reviewer.post(f"/accounts/{company.account['id']}/suspend", {"reason": "Fraud"})
        resolved = {"status": "completed", "reason": "In the partner's report"}
        self.assertEqual(self.owner.refused("POST", f"{PENDING}/{waiting[0]}/resolve", resolved),
                         "409 sending:CONFLICT")
        self.assertEqual(self.stop_sending(waiting[0]), ("failed", None))
        self.behave("mpesa", down=True)
        self.restart()
        self.eventually(lambda: self.pending() == {first: "sent"})
        self.assertEqual(self.balances(), (1_000, 100))
        self.pass_time(3600)
        self.eventually(lambda: "payment_overdue" in self.events("payment_methods"))
        self.stop_sending(first)
        self.eventually(lambda: self.pending() == {first: "stopped"})
        self.owner.post(f"{PENDING}/{first}/resolve", resolved)
        self.assertEqual((self.balances(), self.sandbox("GET", self.at_provider)["balance"]),
                         ((900, 0), 10**9 + 100))

    def test_a_payout_is_not_refunded_until_its_calls_have_stopped(self):
        company, mobile = self.fund_a_merchant()
        self.behave("mpesa", delay_ms=600_000)
        payout = company.post(mobile + "/payouts", {"amount": 100})["id"]
        self.eventually(lambda: self.pending() == {payout: "sent"})
        refund = f"{PENDING}/{payout}/resolve", {"status": "failed", "reason": "It was cancelled"}
        self.assertEqual(self.owner.refused("POST", *refund), "409 sending:CONFLICT")
        self.assertEqual(self.stop_sending(payout), ("pending", "stopping"))
        self.assertEqual(self.owner.refused("POST", *refund), "409 sending:CONFLICT")
        self.restart()
        self.eventually(lambda: self.pending() == {payout: "stopped"})
        self.assertEqual(self.balances(), (1_000, 100))
        self.back_up()  # It verifies the books, and they must stand while finance waits.
        self.assertEqual(self.owner.post(*refund)["cause"], "It was cancelled")
        self.assertEqual(self.balances(), (1_000, 0))

    def test_a_payout_that_was_made_after_the_backup_is_not_refunded_by_a_restore(self):
        company, mobile = self.fund_a_merchant()
        self.behave("mpesa", delay_ms=600_000)
        ahead = company.post(mobile + "/payouts", {"amount": 1})["id"]
        self.eventually(lambda: self.pending() == {ahead: "sent"})
        payout = company.post(mobile + "/payouts", {"amount": 100})["id"]
        company.post(mobile + "/status", {"status": "inactive"})
        self.assertEqual(self.pending()[payout], "unsent")
        self.back_up()
        company.post(mobile + "/status", {"status": "active"})
        self.behave("mpesa")
        self.restart()
        self.eventually(lambda: not self.pending())
        self.restore()
        self.eventually(lambda: self.pending() == {payout: "stopped"})
        self.assertEqual(self.balances(), (999, 100))
        self.owner.post(f"{PENDING}/{payout}/resolve", {"status": "completed", "reason": "Paid"})
        self.assertEqual((self.balances(), self.sandbox("GET", self.at_provider)["balance"]),
                         ((899, 0), 10**9 + 101))


if __name__ == "__main__":
    unittest.main()
