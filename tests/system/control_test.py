"""Second approvals, corrections, events and their delivery, on the real binary."""

import datetime
import json
import queue
import threading
import unittest
from http.server import ThreadingHTTPServer

from back_office import MINE, BackOffice, days_ago
from decision_server import Handler


class Delivered(Handler):
    def do_POST(self):
        try:
            super().do_POST()
        except OSError:
            pass  # The sender was killed.


class Control(BackOffice):
    def adjustment(self, side, amount=250):
        return MINE | {"from": {"role": "adjustments"}, "to": side, "amount": amount,
                       "reason": "Correction"}

    def events(self, type, token=None):
        return self.get(f"/events?type={type}", token)["data"]

    def subscribe(self, token, **more):
        server = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Delivered))
        server.questions = queue.Queue()
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        self.addCleanup(server.shutdown)
        url = f"http://127.0.0.1:{server.server_port}/"
        return server.questions, self.post("/webhook-endpoints", {"url": url} | more, token)

    def test_a_request_outlives_a_kill_and_needs_another_operator_in_time(self):
        wallet, _ = self.wallet()
        first, second = (
            "/approvals/%s/approve" % self.post(
                "/manual-postings", self.adjustment({"wallet_id": wallet}), self.maker)["id"]
            for _ in range(2))
        self.restart()
        tenant = self.token("owner", tenant_id="default")
        self.assertEqual(self.get("/approvals", tenant)["data"], [])
        self.assertEqual(self.events("approvals.*", tenant), [])
        self.assertEqual([self.ask("POST", first, {}, token)[0]
                          for token in (self.maker, tenant, self.checker)], [403, 404, 200])
        self.faults.move_clock(3 * 86_400)
        self.restart()
        self.assertEqual([self.ask("POST", path, {}, self.checker)[0] for path in (first, second)],
                         [409, 409])
        self.assertEqual(self.posted(wallet), 250)
        self.assertEqual(len(self.events("manual_postings.create", tenant)), 1)

    def test_a_manual_posting_leaves_alone_what_rows_account_for(self):
        for role in ("pool", "bank_suspense", "payments_in_transit", "cleared_funds"):
            status, reply = self.ask("POST", "/manual-postings", self.adjustment({"role": role}))
            self.assertEqual(status, 422, (role, reply))

    def test_a_tenant_hears_once_of_its_own_statement_and_invoice(self):
        self.post("/tenants", {"id": "other", "name": "Other"})
        mine, other = (self.token("admin", tenant_id=name) for name in ("default", "other"))
        statement = self.book((days_ago(1), 100, "rent"))
        month = datetime.date.today().replace(day=1) - datetime.timedelta(15)
        for _ in range(2):
            invoice = self.post("/invoices", MINE | {"month": f"{month:%Y-%m}"})
        self.assertEqual([event["type"] for event in self.events("statements.*", mine)],
                         ["statements.received", "statements.create"])
        self.assertEqual(self.events("statements.*", mine)[0]["data"]["statement_id"],
                         statement["id"])
        issued, = self.events("invoices.issued", mine)
        self.assertEqual(issued["data"], {"invoice_id": invoice["id"], "number": 1, "total": 0,
                                          "month": f"{month:%Y-%m}", "currency": "MZN"})
        self.assertEqual(self.ask("GET", "/events/" + issued["id"], token=other)[0], 404)
        self.assertEqual([event["type"] for event in self.get("/events", other)["data"]],
                         ["tenants.create", "tokens.create"])

    def test_deliveries_are_signed_and_go_on_in_order_after_a_kill_and_a_failure(self):
        wallet, _ = self.wallet()
        deliveries, endpoint = self.subscribe(self.token("admin", tenant_id="default"),
                                              types=["transfers.*"])
        for amount in (1, 2, 3):
            self.post("/manual-postings", self.adjustment({"wallet_id": wallet}, amount))
        unanswered = deliveries.get(timeout=60)
        self.restart()
        unanswered.answer({})
        failed = deliveries.get(timeout=60)
        self.assertEqual(failed.body, unanswered.body)
        failed.answer({}, 500)
        self.eventually(lambda: self.get("/webhook-endpoints/" + endpoint["id"])["failures"])
        self.faults.move_clock(10)
        self.restart()
        for event in self.events("transfers.*")[-3:]:
            delivery = deliveries.get(timeout=60)
            delivery.answer({})
            self.assertEqual(json.loads(delivery.body), event)
            self.assertEqual(delivery.headers["webhook-id"], event["id"])
            self.assertTrue(delivery.is_signed_with(endpoint["secret"]))


if __name__ == "__main__":
    unittest.main()
