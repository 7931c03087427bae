"""What an operator does with the records that need a person."""

import unittest

import ipm
from clearing_ingest_test import START, IngestTest, sale
from host import pan, request


class Exceptions(IngestTest):
    def queue(self, query="", token=None):
        return self.listed("clearing-exceptions" + query, token)

    def act(self, exception, action, token=None, **body):
        status, [reply] = self.call("POST", f"/v1/clearing-exceptions/{exception['id']}/{action}",
                                    body | {"reason": "Checked"}, token)
        return status, reply

    def books(self):
        return {(account["tenant_id"], account["role"]): account["posted"]
                for account in self.listed("system-accounts")
                if account["posted"] and account["role"] != "migration"}

    def test_a_force_post_is_matched_by_hand_accepted_or_written_off(self):
        self.start()
        self.link().ask("0100", request(pan(0), 1000))
        hold, = self.listed("transactions")
        self.ingest(self.write([sale(1000), sale(200), sale(30)]))
        self.assertEqual(self.balances(), (START - 1230, 1000))
        small, middle, large = self.queue()
        self.assertEqual({one["doubt"] for one in self.queue()}, {"no_authorization"})

        self.assertEqual(self.act(large, "match", transaction_id=hold["id"])[1]["status"],
                         "matched")
        self.assertEqual(self.act(middle, "accept")[1]["status"], "accepted")
        self.assertEqual(self.act(small, "write-off")[1]["status"], "written_off")
        self.assertEqual(self.balances(), (START - 1200, 0))
        self.assertEqual(self.books(),
                         {("default", "network_payable"): 1230, ("default", "write_offs"): -30})
        self.assertEqual((self.queue(), len(self.queue("?status=closed"))), ([], 3))
        self.assertEqual(self.act(small, "write-off")[0], 409)

    def test_an_unknown_cards_record_follows_it_to_its_tenant(self):
        self.start()
        self.ingest(self.write([sale(500, card=2)]))
        self.assertEqual(self.books(),
                         {(None, "card_suspense"): -500, (None, "network_payable"): 500})
        stray, = self.queue("?doubt=unknown_card")
        viewer = self.api("POST", "/v1/tokens",
                          {"name": "v", "role": "viewer", "tenant_id": "default"})["secret"]
        self.assertEqual(self.queue(token=viewer), [])

        card, = self.listed(f"cards?wallet_id={self.wallets[1]}")
        first, second = (self.api("POST", "/v1/tokens", {"name": name, "role": "finance"})["secret"]
                         for name in "ab")
        status, approval = self.act(stray, "match", first, card_id=card["id"])
        self.assertEqual((status, self.spent(1)), (202, 0))
        self.api("POST", f"/v1/approvals/{approval['id']}/approve", {}, second)
        self.assertEqual((self.spent(1), self.books()),
                         (500, {("default", "network_payable"): 500}))

    def test_the_networks_reversal_closes_it(self):
        self.start()
        forced = sale(700)
        self.ingest(self.write([forced]))
        self.assertEqual(len(self.queue()), 1)
        self.ingest(self.write([ipm.reversal(forced)], sequence=2))
        self.assertEqual((self.queue(), self.spent()), ([], 0))
        self.assertEqual([one["status"] for one in self.queue("?status=closed")], ["reversed"])

    def test_a_reversal_of_a_part_leaves_it_open(self):
        self.start()
        forced = sale(700)
        self.ingest(self.write([forced, ipm.reversal(sale(1, more={31: forced[31]}))]))
        stray, = self.queue()
        self.assertEqual((stray["doubt"], self.spent()), ("no_authorization", 699))
        self.assertEqual([self.act(stray, action)[0] for action in ("write-off", "accept")],
                         [409, 200])

    def test_a_second_presentment_with_no_case_never_reaches_the_holder(self):
        self.start()
        self.ingest(self.write([ipm.second_presentment(ipm.chargeback(sale(400)))]))
        stray, = self.queue("?doubt=no_dispute")
        card, = self.listed(f"cards?wallet_id={self.wallets[0]}")
        self.assertEqual(self.act(stray, "match", card_id=card["id"])[0], 409)
        self.assertEqual(self.act(stray, "write-off")[0], 200)
        self.assertEqual((self.spent(), self.books()), (0, {
            ("default", "network_payable"): 400, ("default", "dispute_losses"): -400}))


if __name__ == "__main__":
    unittest.main()
