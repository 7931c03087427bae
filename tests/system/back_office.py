"""A tenant with a pool and a deposit channel, two finance operators, and the pool's bank."""

import datetime
import json
import uuid
from decimal import Decimal

from harness import SystemTest
from partner_bank_test import call

POOL = "MZ59000100000011834194157"
PAYER = {"holder": "Payer", "iban": POOL}
MINE = {"tenant_id": "default", "currency": "MZN"}


def major(amount):
    return str(Decimal(amount).scaleb(-2))


def mt940(opening, entries):
    """An entry is (booking day, amount, text), and optionally a dict of `value` (a day), `mark`
    and the bank's `reference`."""
    def swift(amount):
        return major(abs(amount)).replace(".", ",")

    rows = [":20:A", f":25:{POOL}", f":60F:C{entries[0][0]:%y%m%d}MZN{swift(opening)}"]
    for day, amount, text, *more in entries:
        more = more[0] if more else {}
        mark = more.get("mark", "C" if amount > 0 else "D")
        rows += [f":61:{more.get('value', day):%y%m%d}{day:%m%d}{mark}{swift(amount)}NTRFNONREF"
                 f"//{more.get('reference', 'NONREF')}", f":86:{text}"]
        opening += amount
    return "\n".join(rows + [f":62F:C{entries[-1][0]:%y%m%d}MZN{swift(opening)}\n"])


def days_ago(days):
    return datetime.date.today() - datetime.timedelta(days)


class BackOffice(SystemTest):
    def setUp(self):
        self.serve([], '[webhooks]\nallow = ["127.0.0.1"]\n', faults=True)
        self.owner = (self.host.dir / "admin.token").read_text().strip()
        self.maker, self.checker = self.token("finance"), self.token("finance")
        self.api("PUT", "/tenants/default/pools",
                 {"currency": "MZN", "account": {"holder": "Pool", "iban": POOL}})
        self.source = self.system_wallet("source")
        self.post("/allocations", {"wallet_id": self.source, "amount": 10**9})
        self.channel = self.add_channel("bank_deposit", source_wallet_id=self.source)
        self.pool = 0
        self.addCleanup(self.expect_sound_books)

    def expect_sound_books(self):
        report, = self.get("/reconciliation?tenant_id=default")["pools"]
        self.assertEqual((report["bank_balance"], report["unexplained"]), (self.pool, 0))
        differences = {row["role"]: row["amount"] for row in report["differences"]}
        self.assertEqual(differences.get("bank_suspense", 0),
                         sum(line["amount"] for line in self.suspense()))
        self.stop()
        self.host.run("verify")

    def ask(self, method, path, body=None, token=None):
        return call(self.host.admin, method, "/v1" + path, body, {
            "Authorization": f"Bearer {token or self.owner}", "Idempotency-Key": str(uuid.uuid4())})

    def api(self, method, path, body=None, token=None):
        status, reply = self.ask(method, path, body, token)
        self.assertLess(status, 300, (path, reply))
        return reply

    def get(self, path, token=None):
        return self.api("GET", path, token=token)

    def post(self, path, body=None, token=None):
        return self.api("POST", path, body or {}, token)

    def by_two(self, path, body):
        """What the route answered, once the second operator had approved."""
        status, approval = self.ask("POST", path, body, self.maker)
        self.assertEqual(status, 202, approval)
        approved = self.post(f"/approvals/{approval['id']}/approve", token=self.checker)
        return approved["effect"]["reply"]

    def restart(self):
        self.host.kill()
        self.host.start(self.faults.environment)

    def token(self, role, **more):
        return self.post("/tokens", {"name": role, "role": role} | more)["secret"]

    def system_wallet(self, role):
        return self.post("/system-wallets", MINE | {"role": role, "name": role})["id"]

    def add_channel(self, flow, **more):
        channel = MINE | more | {"name": flow, "flow": flow, "enabled": True}
        return self.post("/channels", channel)["id"]

    def wallet(self, **more):
        """Its id, and the reference that a payer gives."""
        wallet = self.post("/wallets", MINE | more)
        return wallet["id"], wallet["friendly_id"]

    def posted(self, wallet):
        return self.get("/wallets/" + wallet)["posted"]

    def suspense(self):
        """Oldest first."""
        return self.get("/suspense?limit=500")["data"][::-1]

    def import_text(self, text, check=True):
        file = self.host.scratch / "statement"
        file.write_text(text)
        return self.host.run("statements", "import", file, "--json", check=check)

    def book(self, *entries):
        """Imports the bank's next statement."""
        done = self.import_text(mt940(self.pool, entries))
        self.pool += sum(entry[1] for entry in entries)
        return json.loads(done.stdout)
