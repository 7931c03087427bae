"""Onboards one company, with the least that an OpenID provider must do."""

import base64
import json
import subprocess
import tempfile
import threading
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from host import Host

PDF = Path(__file__).resolve().parents[1] / "tests/fuzz/onboarding/file_type/pdf"
DETAILS = {
    "business_details": {"legal_name": "Loja, Lda", "alvara": "1", "nuit": "499990022", "br": "1"},
    "bank_details": {"nib": "000199999990000000168"}, "contact": {"email": "a@example.com"}}


def encoded(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def openssl(*words: object, typed: bytes = b"") -> bytes:
    return subprocess.run(["openssl", *map(str, words)], input=typed, capture_output=True,
                          check=True).stdout


class Provider:
    """Give a host its `settings`."""

    def __init__(self) -> None:
        documents: dict[str, Any] = {}

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                self.send_response(200)
                self.end_headers()
                self.wfile.write(json.dumps(documents).encode())

            def log_message(self, *_: Any) -> None:
                pass

        server = HTTPServer(("127.0.0.1", 0), Handler)
        url, key = f"http://127.0.0.1:{server.server_port}", openssl("genrsa", 2048)
        modulus = openssl("rsa", "-noout", "-modulus", typed=key).decode().split("=")[1]
        # One document serves as both the discovery and the key set.
        documents |= {"issuer": url, "jwks_uri": url + "/keys", "keys": [
            {"kty": "RSA", "kid": "1", "e": "AQAB", "n": encoded(bytes.fromhex(modulus))}]}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.settings = f'[oidc]\nissuer = "{url}"\naudience = "holdfast"\n'
        signed = ".".join(encoded(json.dumps(part).encode()) for part in (
            {"alg": "RS256", "kid": "1"},
            {"iss": url, "aud": "holdfast", "sub": "shop", "exp": int(time.time()) + 3600}))
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(key)
            signature = openssl("dgst", "-sha256", "-sign", file.name, typed=signed.encode())
        self.token = f"{signed}.{encoded(signature)}"

    def onboard(self, host: Host) -> str:
        """Returns the account's id."""
        def call(method: str, path: str, body: bytes, kind: str = "application/json") -> Any:
            asked = urllib.request.Request(
                f"http://127.0.0.1:{host.admin}/v1{path}", body,
                {"Authorization": "Bearer " + self.token, "Content-Type": kind}, method=method)
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(asked) as reply:
                return json.load(reply)

        call("PUT", "/account/onboarding/details", json.dumps(DETAILS).encode())
        part = b'--b\r\nContent-Disposition: form-data; name="%s"\r\n\r\n%s\r\n'
        for kind in (b"alvara", b"business_registration", b"tax_certificate", b"bank_statement",
                     b"selfie"):
            call("POST", "/files", part % (b"kind", kind) + part % (b"file", PDF.read_bytes())
                 + b"--b--\r\n", "multipart/form-data; boundary=b")
        account: str = call("POST", "/account/onboarding/finish", b"{}")["id"]
        host.http("POST", f"/v1/accounts/{account}/approve", {})
        return account
