"""A host with an OpenID provider and the sandbox's parties, and the people who use it."""

import base64
import http.client
import json
import re
import shutil
import struct
import subprocess
import uuid
import zlib
from contextlib import closing
from pathlib import Path

from harness import BINARY, SystemTest
from host import free_port
from oidc_provider import Provider

ROOT = Path(__file__).resolve().parents[2]
POOL = "MZ59000100000011834194157"
NIB, OTHER_NIB = "000199999990000000168", "000899999990000000484"
NUIT = "499990022"
MINE = {"tenant_id": "default", "currency": "MZN"}
DOCUMENTS = ["alvara", "business_registration", "tax_certificate", "bank_statement", "selfie"]
DETAILS = {
    "business_details": {"legal_name": "Castanhas do Índico, Lda", "alvara": "123/11/01/PS/2020",
                         "nuit": NUIT, "br": "III Série, n.º 45", "city": "Maputo"},
    "bank_details": {"nib": NIB}, "contact": {"phone": "+258841110001"}}


def png(mark):
    """One grey pixel, and a comment by which it can be found."""
    def chunk(kind, data):
        body = kind + data
        return struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))

    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0))
            + chunk(b"tEXt", b"Comment\0" + mark.encode())
            + chunk(b"IDAT", zlib.compress(b"\0\x80")) + chunk(b"IEND", b""))


def exchange(port, method, path, data, headers):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=300)) as connection:
        connection.request(method, path, data, headers)
        reply = connection.getresponse()
        return reply.status, reply.getheader("Content-Type"), reply.read()


class Client:
    """Whoever holds one token. A call fails the test unless its status is the one expected."""

    def __init__(self, test, token):
        self.test, self.token = test, token

    def send(self, method, path, body=None, form=None, key=None):
        """An empty `key` sends none."""
        headers = {"Content-Type": "application/json"}
        if key != "":
            headers["Idempotency-Key"] = key or str(uuid.uuid4())
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        data = None if body is None else json.dumps(body).encode()
        if form is not None:
            edge = uuid.uuid4().hex.encode()
            headers["Content-Type"] = "multipart/form-data; boundary=" + edge.decode()
            data = b"".join(
                b'--%s\r\nContent-Disposition: form-data; name="%s"\r\n\r\n%s\r\n'
                % (edge, name.encode(), part if isinstance(part, bytes) else part.encode())
                for name, part in form) + b"--%s--\r\n" % edge
        status, kind, reply = exchange(self.test.host.admin, method, "/v1" + path, data, headers)
        is_json = kind == "application/json"
        self.test.exchanges.append(json.dumps({
            "method": method, "target": "/v1" + path, "status": status, "content_type": kind,
            "request": json.dumps(body) if body is not None and status < 300 else "",
            "reply": reply.decode() if is_json else ""}))
        return status, json.loads(reply) if is_json else reply

    def call(self, method, path, body=None, status=(200, 201, 202), **more):
        got, reply = self.send(method, path, body, **more)
        self.test.assertIn(got, status, (method, path, reply))
        return reply

    def get(self, path):
        return self.call("GET", path)

    def post(self, path, body=None, **more):
        return self.call("POST", path, body or {}, **more)

    def refused(self, method, path, body=None, **more):
        """Such as "422 otp:INVALID_VALUE"."""
        status, reply = self.send(method, path, body, **more)
        self.test.assertGreaterEqual(status, 400, (method, path, reply))
        faults = sorted(f"{fault['field']}:{fault['code']}" for fault in reply["errors"])
        return " ".join([str(status), *faults])

    def upload(self, kind, content=None, **more):
        form = [("kind", kind), ("file", content or png(kind)), *more.items()]
        return self.call("POST", "/files", form=form)["id"]

    @property
    def account(self):
        return self.get("/account")

    def available(self):
        return self.get("/wallets/" + self.account["wallet_id"])["available"]


class Onboarding(SystemTest):
    def open(self, faces=False, parties=True, oidc="", more=""):
        self.exchanges, self.control = [], free_port()
        self.provider = self.enterContext(Provider())
        settings = (f'[oidc]\nissuer = "{self.provider.issuer}"\naudience = "holdfast"\n{oidc}\n'
                    '[webhooks]\nallow = ["127.0.0.1"]\n')
        options = ["--control", f"127.0.0.1:{self.control}", "--bank", "127.0.0.1:0"]
        if parties:
            settings += f'[parties]\nurl = "http://127.0.0.1:{self.control}/parties"\n'
            settings += 'timeout = "120s"\n'
        if faces:
            address = f"127.0.0.1:{free_port()}"
            options += ["--faces", ROOT / "faces", "--faces-listen", address]
            settings += f'[parties.faces]\nurl = "http://{address}"\ntimeout = "120s"\n'
        sandbox = self.enterContext(
            subprocess.Popen([BINARY, "sandbox", *options], stderr=subprocess.PIPE))
        self.addCleanup(sandbox.terminate)
        self.assertIn(b"is ready", sandbox.stderr.readline())
        self.serve([], settings + more, faults=True)
        self.ahead = 0
        self.owner = Client(self, (self.host.dir / "admin.token").read_text().strip())
        self.nobody = Client(self, None)
        self.reviewer = self.user("first reviewer", "holdfast-reviewer")

    def tearDown(self):
        self.stop()
        self.host.run("verify")
        subprocess.run(["/usr/bin/python3", ROOT / "tests/admin-api/check_replies.py",
                        ROOT / "config/openapi", "/dev/stdin"],
                       input="\n".join(dict.fromkeys(self.exchanges)), text=True, check=True)

    def restart(self):
        self.host.kill()
        self.host.start(self.faults.environment)

    def back_up(self):
        self.host.run("backup", self.host.scratch / "backup")

    def restore(self):
        self.stop()
        key = shutil.copy(self.host.dir / "master.key", self.host.scratch)
        shutil.rmtree(self.host.dir)
        self.host.run("restore", self.host.scratch / "backup", "--master-key", key)
        self.host.start(self.faults.environment)

    def pass_time(self, seconds):
        self.ahead += seconds
        self.faults.move_clock(self.ahead)
        if self.owner.get("/status")["clock"]["paused"] or seconds > 600:
            self.owner.post("/clock/accept")

    def expect_not_on_disk(self, *secrets):
        disk = self.everything_on_disk()
        for secret in secrets:
            self.assertNotIn(secret.encode(), disk)

    def user(self, subject, *roles):
        return Client(self, self.provider.token(subject, roles, seconds=86_400))

    def sandbox(self, method, path, **body):
        status, _, reply = exchange(self.control, method, path, json.dumps(body), {})
        self.assertEqual(status, 200, reply)
        return json.loads(reply)

    def behave(self, party, **behaviour):
        self.sandbox("PUT", f"/parties/{party}/behaviour", **behaviour)

    def texts(self, phone):
        return [text["text"] for text in self.sandbox("GET", "/phones/" + phone[1:])["messages"]]

    def last_code(self, phone):
        return re.findall(r"\b\d{6}\b", "\n".join(self.texts(phone)))[-1]

    def login(self, phone, kind):
        """A body for /sign-in, with a fresh code."""
        asked = {"phone": phone, "kind": kind}
        self.nobody.post("/sign-in/otp", asked)
        return asked | {"otp": self.last_code(phone)}

    def sign_in(self, phone, kind, **more):
        return Client(self, self.nobody.post("/sign-in", self.login(phone, kind) | more)["token"])

    def applicant(self, subject, details=DETAILS):
        company = self.user(subject)
        company.call("PUT", "/account/onboarding/details", details)
        for kind in DOCUMENTS:
            company.upload(kind)
        company.post("/account/onboarding/finish")
        return company

    def merchant(self, subject, details=DETAILS):
        company = self.applicant(subject, details)
        self.reviewer.post(f"/accounts/{company.account['id']}/approve")
        return company

    def rich_wallet(self):
        return self.host.import_cards([10**9])[0]["wallet_id"]

    def transfer(self, source, target, amount, **more):
        return {"from": {"wallet_id": source}, "to": {"wallet_id": target}, "amount": amount,
                "currency": "MZN"} | more

    def channel(self, flow, role, **more):
        wallet = self.owner.post("/system-wallets", MINE | {"role": role, "name": flow})["id"]
        if role == "source":
            self.owner.post("/allocations", {"wallet_id": wallet, "amount": 10**9})
        self.owner.call("PUT", "/tenants/default/pools",
                        {"currency": "MZN", "account": {"holder": "Pool", "iban": POOL}})
        return self.owner.post("/channels", MINE | more | {
            "name": flow, "flow": flow, "enabled": True, f"{role}_wallet_id": wallet})["id"]

    def events(self, prefix, client=None):
        feed = (client or self.owner).get(f"/events?limit=500&type={prefix}.*")
        return [event["type"].split(".", 1)[1] for event in feed["data"]]


class FingerprintReader:
    """An agent's device. OpenSSL's own command makes its key and its signatures."""

    def __init__(self, test, curve="P-256"):
        self.key, self.curve = test.host.scratch / f"{uuid.uuid4()}.pem", curve
        algorithm = ["ed25519"] if curve == "ed25519" else [
            "EC", "-pkeyopt", f"ec_paramgen_curve:{curve}"]
        self.openssl("genpkey", "-out", self.key, "-algorithm", *algorithm)
        self.public_key = self.openssl("pkey", "-in", self.key, "-pubout").decode()

    @staticmethod
    def openssl(*words):
        return subprocess.run(["openssl", *words], capture_output=True, check=True).stdout

    def enrol(self, owner):
        self.id = owner.post("/readers", {"name": "Agent 7", "public_key": self.public_key})["id"]
        return self

    def result(self, statement, match=True, template="finger-1"):
        message = self.key.with_suffix(".txt")
        message.write_text(f"{statement}fingerprint\n{'' if match else 'no_'}match\n{template}\n")
        digest = [] if self.curve == "ed25519" else ["-digest", "sha256"]
        signature = self.openssl("pkeyutl", "-sign", "-rawin", "-inkey", self.key, "-in", message,
                                 *digest)
        return {"reader_id": self.id, "modality": "fingerprint", "match": match,
                "template_id": template, "signature": base64.b64encode(signature).decode()}
