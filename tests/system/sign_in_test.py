"""Signing in by phone, and approving a payment at an agent's reader."""

import unittest
from concurrent.futures import ThreadPoolExecutor

from onboarding import Client, FingerprintReader, Onboarding, png

PHONE, PIN = "+258841230001", "7391"
WRONG_CODE, WRONG_PIN = "422 otp:INVALID_VALUE", "422 pin:INVALID_VALUE"
NO_MORE_CODES, LOCKED = "422 otp:LIMIT_EXCEEDED", "422 pin:LIMIT_EXCEEDED"


def another(code):
    return f"{(int(code) + 1) % 10**6:06d}"


class SignIn(Onboarding):
    def refused(self, body):
        return self.nobody.refused("POST", "/sign-in", body)

    def test_a_code_expires_works_once_and_is_limited(self):
        self.open()
        login = self.login(PHONE, "customer")
        self.assertEqual(self.refused(login | {"kind": "vendor"}), WRONG_CODE)
        with ThreadPoolExecutor(8) as pool:
            guesses = list(pool.map(self.refused, [login | {"otp": another(login["otp"])}] * 8))
        self.assertEqual(sorted(guesses), [WRONG_CODE] * 5 + [NO_MORE_CODES] * 3)
        self.restart()
        self.assertEqual(self.refused(login), NO_MORE_CODES)

        login = self.login(PHONE, "customer")
        with ThreadPoolExecutor(4) as pool:
            tries = pool.map(lambda _: self.nobody.send("POST", "/sign-in", login | {
                "phone": "84 123 0001"})[0], range(4))
        self.assertEqual(sorted(tries), [200, 422, 422, 422])
        login = self.login(PHONE, "customer")
        self.pass_time(301)
        self.assertEqual(self.refused(login), WRONG_CODE)

        asked = {"phone": PHONE, "kind": "customer"}
        self.behave("sms", down=True)
        for _ in range(6):
            self.assertEqual(self.nobody.refused("POST", "/sign-in/otp", asked), "503 :UNAVAILABLE")
        self.behave("sms")
        for _ in range(3):  # Two of the hour's five were not used.
            self.login(PHONE, "customer")
        self.assertEqual(self.nobody.refused("POST", "/sign-in/otp", asked), NO_MORE_CODES)
        self.pass_time(3600)
        self.assertEqual(self.sign_in(PHONE, "customer").account["status"], "pending")

    def test_neither_an_outage_nor_strangers_use_up_the_holders_codes(self):
        self.open()
        self.owner.call("PATCH", "/tenants/default/onboarding", {"codes_per_hour": 2})
        self.behave("sms", down=True)
        for _ in range(3):
            self.nobody.refused("POST", "/sign-in/otp", {"phone": PHONE, "kind": "vendor"})
        self.behave("sms")
        self.sign_in(PHONE, "vendor")
        self.login("+258841230002", "vendor")
        self.assertEqual(self.nobody.refused("POST", "/sign-in/otp", {
            "phone": "+258841230003", "kind": "vendor"}), "503 :UNAVAILABLE")
        self.sign_in(PHONE, "vendor")

    def test_a_pin_locks_and_support_resets_it(self):
        self.open()
        self.assertEqual(self.refused(self.login(PHONE, "customer") | {"pin": "1234"}), WRONG_PIN)
        customer = self.sign_in(PHONE, "customer", pin=PIN)
        account = customer.account
        verifications = f"/customers/{account['customer_id']}/verifications"
        result = {"result": "pass", "level": 2, "reference": "branch-17"}
        self.assertEqual(self.owner.refused("POST", verifications, result), "422 name:REQUIRED")
        self.owner.post(verifications, result | {"name": "Ana Sitoe"})
        found, = self.owner.post("/accounts/find", {"phone": "84 123 0001"})["data"]
        self.assertEqual((found["id"], found["name"]), (account["id"], "Ana Sitoe"))
        self.assertEqual((customer.account["status"], customer.account["verification_level"]),
                         ("active", 2))
        self.assertEqual(self.refused(self.login(PHONE, "customer")), "422 pin:REQUIRED")

        def guess_five_times():
            login = self.login(PHONE, "customer") | {"pin": "7392"}
            self.assertEqual([self.refused(login) for _ in range(5)], [WRONG_PIN] * 5)

        guess_five_times()
        self.restart()
        self.assertEqual(self.refused(self.login(PHONE, "customer") | {"pin": PIN}), LOCKED)
        self.pass_time(3600)
        guess_five_times()
        self.pass_time(3600)
        self.assertEqual(self.refused(self.login(PHONE, "customer") | {"pin": PIN}), LOCKED)

        self.user("desk", "holdfast-support").post(f"/accounts/{account['id']}/reset-pin",
                                                   {"reason": "Came to the branch"})
        self.assertEqual(customer.refused("GET", "/account"), "401 Authorization:UNAUTHORIZED")
        self.assertEqual(self.refused(self.login(PHONE, "customer")), "422 pin:REQUIRED")
        customer = self.sign_in(PHONE, "customer", pin="820417")
        change = {"current_pin": PIN, "pin": "5508"}
        self.assertEqual(customer.refused("PUT", "/account/pin", change),
                         "422 current_pin:INVALID_VALUE")
        renewed = Client(self, customer.call("PUT", "/account/pin",
                                             change | {"current_pin": "820417"})["token"])
        self.assertEqual(customer.refused("GET", "/account"), "401 Authorization:UNAUTHORIZED")
        renewed.post("/sign-out")
        self.assertEqual(renewed.refused("GET", "/account"), "401 Authorization:UNAUTHORIZED")
        last = self.sign_in(PHONE, "customer", pin="5508")
        self.assertEqual(last.account["id"], account["id"])
        self.pass_time(12 * 3600)
        self.assertEqual(last.refused("GET", "/account"), "401 Authorization:UNAUTHORIZED")
        self.expect_not_on_disk("820417", PHONE[4:])

    def test_an_approval_is_fresh_and_bound_to_one_payment(self):
        self.open()
        self.channel("bank_payout", "destination")
        company, rich = self.merchant("company"), self.rich_wallet()
        account = company.account
        wallet, method = account["wallet_id"], account["payout_method_id"]
        self.owner.post("/transfers", self.transfer(rich, wallet, 30_000_000))
        reader = FingerprintReader(self, "ed25519").enrol(self.owner)
        self.assertEqual(self.owner.refused("POST", "/readers", {
            "name": "Weak", "public_key": FingerprintReader(self, "P-224").public_key}),
            "422 public_key:INVALID_FORMAT")
        agent = self.user("agent", "holdfast-agent")

        def capture(asked, **result):
            challenge = company.post("/account/biometric-challenges", asked)["id"]
            path = "/biometric-challenges/" + challenge
            self.assertEqual(agent.get(path + "/selfie"), png("selfie"))
            status, _ = agent.send("POST", path + "/result",
                                   reader.result(agent.get(path)["statement"], **result))
            self.assertEqual(agent.send("GET", path + "/selfie")[0], 409 if status == 200 else 200)
            return {"biometric_approval_id": challenge} if status == 200 else status

        payment = {"purpose": "payment", "amount": 5_000_000, "currency": "MZN",
                   "to": {"wallet_id": rich}}
        large = self.transfer(wallet, rich, 5_000_000)
        unfit = "422 biometric_approval_id:INVALID_VALUE"
        company.post("/transfers", large | {"amount": 4_999_999})
        self.assertEqual(self.owner.refused("POST", "/transfers", large),
                         "422 biometric_approval_id:REQUIRED")
        self.assertEqual(capture(payment), 422)
        capture({"purpose": "verification"})
        for asked in (payment, {"purpose": "verification"}):
            self.assertEqual(capture(asked, template="finger-2"), 422)
        self.reviewer.post(f"/accounts/{account['id']}/reset-biometrics", {"reason": "A new one"})
        self.assertEqual(capture(payment), 422)
        capture({"purpose": "verification"})
        unmatched = capture(payment, match=False)
        self.assertEqual(company.refused("POST", "/transfers", large | unmatched), unfit)

        approval = capture(payment)
        payout = f"/customers/{account['customer_id']}/payment_methods/{method}/payouts"
        self.assertEqual(company.refused("POST", payout, approval | {"amount": 5_000_000}), unfit)
        self.assertEqual(company.refused("POST", "/transfers",
                                         large | approval | {"amount": 5_000_001}), unfit)
        self.restart()
        first = company.post("/transfers", large | approval, key="once")
        self.assertEqual(company.post("/transfers", large | approval, key="once"), first)
        self.assertEqual(company.refused("POST", "/transfers", large | approval), unfit)

        self.assertEqual(company.refused("POST", payout, {"amount": 5_000_000}),
                         "422 biometric_approval_id:REQUIRED")
        company.post(payout, capture(payment | {"to": {"payment_method_id": method}})
                     | {"amount": 5_000_000})
        self.channel("atm_cash", "destination")
        self.assertEqual(self.owner.refused("POST", "/cash-tokens", {
            "wallet_id": wallet, "flow": "atm_cash", "amount": 5_000_000}),
            "422 amount:LIMIT_EXCEEDED")
        stale = capture(payment)
        self.pass_time(301)
        self.assertEqual(company.refused("POST", "/transfers", large | stale), unfit)
        self.owner.post(f"/readers/{reader.id}/revoke")
        self.assertEqual(capture(payment), 422)
        self.assertEqual(company.available(), 30_000_000 - 4_999_999 - 2 * 5_000_000)


if __name__ == "__main__":
    unittest.main()
