"""Who may move a tenant's money, and how much of it, over real HTTP."""

import datetime
import json
import unittest
import uuid

from host import Link, free_port, request
from partner_bank_test import ANA, PAYEE, BankTest, call

POOL = {"holder": "Pool", "iban": "000199999990000000168"}
ELSEWHERE = {"holder": "Elsewhere", "iban": "MZ59000299999990000000227"}


class Money(BankTest):
    def setUp(self):
        self.bank_port = free_port()
        self.open_business(f'listen = "127.0.0.1:{self.bank_port}"')
        self.api("PUT", "/v1/tenants/default/pools", {"currency": "MZN", "account": POOL})
        self.maker, self.checker = self.token("finance"), self.token("finance")

    def post(self, path, body, expect=(200, 201)):
        return self.api("POST", "/v1" + path, body, expect)

    def token(self, role, **more):
        return self.post("/tokens", {"name": role, "role": role} | more)["secret"]

    def ask(self, token, method, path, body=None, expect=200):
        status, reply = call(self.host.admin, method, "/v1" + path, body, {
            "Authorization": f"Bearer {token}", "Idempotency-Key": str(uuid.uuid4())})
        self.assertEqual(status, expect, reply)
        self.exchanges.append(json.dumps({
            "method": method, "target": "/v1" + path, "status": status,
            "request": json.dumps(body) if body is not None and status < 300 else "",
            "reply": json.dumps(reply, separators=(",", ":")), "content_type": "application/json"}))
        return reply

    def by_two(self, method, path, body, tokens=None):
        maker, checker = tokens or (self.maker, self.checker)
        before = self.books()
        approve = f"/approvals/{self.ask(maker, method, path, body, 202)['id']}/approve"
        self.assertEqual(self.books(), before)
        self.ask(maker, "POST", approve, {}, 403)
        return self.ask(checker, "POST", approve, {})["effect"]["reply"]

    def system_wallet(self, role):
        return self.post("/system-wallets", {"role": role, "name": role, "currency": "MZN"})["id"]

    def open_channel(self, flow, role="destination", **more):
        return self.post("/channels", {"name": flow, "flow": flow, "currency": "MZN",
                                       "enabled": True,
                                       f"{role}_wallet_id": self.system_wallet(role)} | more)["id"]

    def wallet_type(self, kind, **limits):
        return self.post("/wallet-types", {"name": kind, "kind": kind, "currency": "MZN",
                                           "limits": [{"level": 0} | limits]})["id"]

    def wallet(self, type_id, customer=None):
        customer = customer or self.post("/customers", {"name": "A"})["id"]
        return self.post("/wallets", {"currency": "MZN", "type_id": type_id,
                                      "customer_id": customer})

    def pay(self, payer, payee, amount, expect=(201,)):
        return self.post("/transfers", {
            "from": {"wallet_id": payer["id"]}, "to": {"wallet_id": payee["id"]},
            "amount": amount, "currency": "MZN"}, expect)

    def withdraw(self, path, **more):
        return self.post(path, {"wallet_id": self.wallets[0], "amount": 1000} | more)

    def cash_token(self, channel):
        token = self.withdraw("/cash-tokens", flow="atm_cash", channel_id=channel)
        return {"channel_id": channel, "code": token["code"], "amount": 1000, "terminal": "t"}

    def test_a_partner_reports_only_for_its_own_channels(self):
        ours, theirs = self.open_channel("atm_cash"), self.open_channel("atm_cash")
        cards, other_cards = (self.open_channel("card_funding", "source") for _ in range(2))
        partner = self.token("partner", channel_ids=[ours, cards])
        self.host.kill()
        self.host.start(self.faults.environment)
        self.assertEqual(self.ask(partner, "GET", "/me")["permissions"], ["act_as_partner"])
        self.ask(partner, "POST", "/cash-tokens/redeem", self.cash_token(theirs), 404)
        self.ask(partner, "POST", "/cash-tokens/redeem", self.cash_token(ours))
        self.assertEqual(self.balances(), (99_000, 1000))
        paid = {"wallet_id": self.wallets[1], "amount": 5, "reference": "r"}
        self.ask(partner, "POST", "/top-ups", paid | {"channel_id": other_cards}, 404)
        self.ask(partner, "POST", "/top-ups", paid | {"channel_id": cards}, 201)
        self.ask(partner, "GET", "/wallets", expect=403)

        for wrong in ({"role": "partner"}, {"role": "viewer", "channel_ids": [ours]},
                      {"role": "partner", "channel_ids": [ours], "tenant_id": "default"}):
            self.post("/tokens", {"name": "n"} | wrong, (422,))
        self.ask(self.token("owner", tenant_id="default"), "POST", "/tokens",
                 {"name": "n", "role": "partner", "channel_ids": [ours]}, 422)

    def test_a_provider_reads_and_concludes_only_its_own_purchases(self):
        ours, theirs = self.open_channel("value_added"), self.open_channel("value_added")
        provider = self.token("partner", channel_ids=[ours])
        first, second, foreign = (
            self.withdraw("/purchases", product="airtime", recipient="841234567",
                          channel_id=channel)["id"] for channel in (ours, ours, theirs))

        def waiting():
            return [row["id"] for row in
                    self.ask(provider, "GET", f"/channels/{ours}/purchases")["data"]]

        self.assertEqual(waiting(), [second, first])
        self.ask(provider, "GET", f"/channels/{theirs}/purchases", expect=404)
        self.ask(provider, "POST", f"/withdrawals/{foreign}/confirm", {}, 404)
        self.ask(provider, "POST", f"/withdrawals/{foreign}/fail", {"cause": "c"}, 404)
        self.ask(provider, "POST", f"/withdrawals/{first}/confirm", {})
        self.ask(provider, "POST", f"/withdrawals/{second}/fail", {"cause": "c"})
        self.assertEqual((waiting(), self.balances()), ([], (99_000, 1000)))

    def test_one_operator_cannot_choose_where_the_pool_pays(self):
        self.send({"wallet_id": self.wallets[1]}, expect=(201,))
        month = {"currency": "MZN", "pay_to": ELSEWHERE,
                 "month": datetime.datetime.now(datetime.timezone.utc).strftime("%Y-%m")}
        self.host.kill()
        self.faults.move_clock(32 * 86_400)
        self.host.start(self.faults.environment)
        self.assertEqual(self.by_two("POST", "/invoices", month)["total"], 294)
        first = self.by_two("POST", "/stamp-tax/remittances", month)["payment_id"]
        self.assertEqual(self.books(), {"payments_in_transit": 300})

        self.by_two("POST", f"/bank-payments/{first}/reject", {"cause": "wrong account"})
        self.assertEqual(self.books(), {"payments_in_transit": 294, "stamp_tax": 6})
        again = self.post("/stamp-tax/remittances", month, (201,))
        self.assertNotEqual(again["payment_id"], first)
        self.assertEqual(self.post("/stamp-tax/remittances", month, (200,)), again)
        self.assertEqual(self.books(), {"payments_in_transit": 300})

    def test_tariffs_channels_and_allocations_go_through_a_second_operator(self):
        source = self.system_wallet("source")
        self.by_two("POST", "/allocations", {"wallet_id": source, "amount": 700})
        self.assertEqual(self.api("GET", f"/v1/wallets/{source}")["posted"], 700)
        channel = self.by_two("POST", "/channels", {
            "name": "n", "flow": "bank_deposit", "currency": "MZN", "source_wallet_id": source})
        self.by_two("PATCH", f"/channels/{channel['id']}", {"enabled": True})
        self.assertTrue(self.api("GET", f"/v1/channels/{channel['id']}")["enabled"])
        self.by_two("PUT", "/tenants/default/fees/transfer",
                    {"currency": "MZN", "commission": {"fixed": 7}})
        self.assertEqual(self.send({"wallet_id": self.wallets[1]}, (201,))["fee"]["total"], 7)

    def test_a_tenant_cannot_set_or_drop_what_a_partner_is_paid(self):
        path = "/tenants/default/fees/atm_cash"
        tariff = {"currency": "MZN", "commission": {"fixed": 100}}
        self.api("PUT", "/v1" + path, tariff | {"third_party": {"fixed": 30}})
        staff = [self.token("admin", tenant_id="default") for _ in range(2)]
        self.ask(staff[0], "PUT", path, tariff | {"third_party": {"fixed": 10**9}}, 403)
        self.by_two("PUT", path, tariff | {"commission": {"fixed": 50}}, staff)
        self.post("/cash-tokens/redeem", self.cash_token(self.open_channel("atm_cash")))
        self.assertEqual(self.books(), {"commission": 50, "third_party_costs": -30})

    def test_paying_anothers_card_wallet_is_a_transfer(self):
        digital, card = self.wallet_type("digital", yearly=5000), self.wallet_type("card")
        payer = self.wallet(digital)
        self.send({"wallet_id": payer["id"]}, (201,), amount=50_000)
        own = self.pay(payer, self.wallet(card, payer["customer_id"]), 6000)
        self.assertEqual((own["flow"], own["fee"]["total"]), ("card_load", 0))
        foreign = self.pay(payer, self.wallet(card), 5000)
        self.assertEqual((foreign["flow"], foreign["fee"]["total"]), ("transfer", 300))
        nobodys = self.post("/wallets", {"currency": "MZN", "type_id": card})
        self.assertIn("yearly", self.pay(payer, nobodys, 1, (422,))["errors"][0]["message"])

    def test_support_cannot_open_a_wallet_that_escapes_the_limits(self):
        support, limited = self.token("support"), self.wallet_type("digital", balance=1)
        asked = {"currency": "MZN", "customer_id": self.wallet(limited)["customer_id"]}
        self.ask(support, "POST", "/wallets", asked, 422)
        self.ask(support, "POST", "/wallets", asked | {"type_id": limited}, 201)

    def test_a_rejected_payout_of_a_closed_wallet_leaves_transit(self):
        self.open_channel("bank_payout")
        payout = self.withdraw("/payouts", amount=100_000, creditor=ELSEWHERE)
        self.post(f"/wallets/{self.wallets[0]}/close", {"reason": "r"})
        self.post(f"/bank-payments/{payout['payment_id']}/reject", {"cause": "no such account"})
        self.assertEqual((self.balances(), self.books()), ((0, 0), {"adjustments": 100_000}))

    def test_a_quote_for_the_bank_charges_the_sender(self):
        self.api("PUT", "/v1/tenants/default/fees/transfer",
                 {"currency": "MZN", "commission": {"fixed": 300}, "payer": "receiver"})
        quote = self.post("/quotes", {"flow": "to_partner_bank", "amount": 10_000,
                                      "currency": "MZN"})
        self.send({"bank_account": ANA})
        self.assertEqual(self.balances(), (100_000, 10_300))
        self.assertEqual((quote["sender_pays"], quote["receiver_gets"]), (10_300, 10_000))

    def test_two_banks_cannot_share_the_fiduciary_account(self):
        second = {"name": "B", "flow": "to_partner_bank", "currency": "MZN", "link": "other",
                  "enabled": True}
        self.post("/channels", second | {"partner": ELSEWHERE}, (409,))
        self.post("/channels", second | {"partner": ELSEWHERE, "currency": "USD"})
        self.post("/channels", second | {"partner": PAYEE})

    def test_the_bank_is_told_of_a_limit_and_a_block(self):
        wallet = self.wallet(self.wallet_type("digital", balance=10_000))
        bank = self.enterContext(Link(self.bank_port))

        def code(amount):
            fields = request("", amount, "400000", {102: ANA, 103: wallet["friendly_id"]})
            return bank.ask("0200", {n: fields[n] for n in (3, 4, 7, 11, 32, 49, 102, 103)})[39]

        self.assertEqual([code(10_001), code(9_999)], ["61", "00"])
        self.post(f"/customers/{wallet['customer_id']}/block", {"reason": "r"})
        self.assertEqual(code(1), "62")
        self.assertEqual(self.books()["fiduciary"], -9_999)

    def test_a_token_expires_unasked(self):
        redemption = self.cash_token(self.open_channel("atm_cash", token_minutes=5))
        self.assertEqual(self.balances(), (100_000, 1000))
        self.faults.move_clock(301)
        self.eventually(lambda: self.balances() == (100_000, 0))
        self.post("/cash-tokens/redeem", redemption, (404,))


if __name__ == "__main__":
    unittest.main()
