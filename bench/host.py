"""Drives a holdfast binary from outside, for the benchmarks and the system tests."""

import contextlib
import itertools
import json
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any, Self

# Field 0 is a reply's MTI.
Fields = dict[int, str]

# iso87-ascii: a fixed length, or minus the digits of the prefix.
LENGTHS = {
    2: -2, 3: 6, 4: 12, 6: 12, 7: 10, 11: 6, 12: 6, 13: 4, 14: 4, 15: 4, 18: 4, 19: 3, 22: 3, 25: 2,
    32: -2, 35: -2, 37: 12, 38: 6, 39: 2, 41: 8, 42: 15, 43: 40, 48: -3, 49: 3, 50: 3, 51: 3,
    52: 16, 54: -3, 55: -3, 62: -3, 63: -3, 64: 16, 66: 1, 70: 3, 73: 6, 90: 42, 95: 42, 97: 17,
    103: -2, 128: 16,
} | dict.fromkeys(range(74, 82), 10) | dict.fromkeys(range(86, 90), 16)
_stans = itertools.count(1)
_ports: list[int] = []
_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def direct(url: str, body: bytes) -> bytes:
    """Posts JSON, past any proxy."""
    call = urllib.request.Request(url, body, {"Content-Type": "application/json"})
    with _direct.open(call, timeout=60) as reply:
        return bytes(reply.read())


def pan(index: int) -> str:
    body = f"400000{index:09d}"
    total = sum(sum(divmod(int(d) * (2 - i % 2), 10)) for i, d in enumerate(body))
    return body + str(-total % 10)


def pack(mti: str, fields: Fields) -> bytes:
    bits = sum(1 << (128 - n) for n in fields)
    bitmap = f"{bits | 1 << 127:032X}" if max(fields) > 64 else f"{bits >> 64:016X}"
    body = "".join(value if LENGTHS[n] > 0 else f"{len(value):0{-LENGTHS[n]}d}{value}"
                   for n, value in sorted(fields.items()))
    message = (mti + bitmap + body).encode("ascii")
    return len(message).to_bytes(2, "big") + message


def unpack(message: bytes) -> Fields:
    text = message.decode("latin-1")
    at = 36 if int(text[4], 16) & 8 else 20
    bits, fields = int(text[4:at].ljust(32, "0"), 16), {0: text[:4]}
    for n in (n for n in range(2, 129) if bits >> (128 - n) & 1):
        size = LENGTHS[n]
        if size < 0:
            size, at = int(text[at:at - size]), at - size
        fields[n], at = text[at:at + size], at + size
    return fields


def request(card: str, amount: int, code: str = "000000", more: Fields | None = None) -> Fields:
    stan, when = next(_stans), time.strftime("%m%d%H%M%S", time.gmtime())
    return {2: card, 3: code, 4: f"{amount:012d}", 7: when, 11: f"{stan % 10**6:06d}",
            12: when[4:], 13: when[:4], 14: "3512", 18: "5411", 22: "012", 32: "123456",
            37: f"{stan:012d}", 41: "TERM0001", 42: "MERCHANT0000001",
            43: "MERCADO CENTRAL          MAPUTO       MZ", 49: "943"} | (more or {})


def follow_up(mti: str, original: Fields, more: Fields | None = None) -> Fields:
    """A reversal or completion that names the original, of this MTI, in field 90."""
    named = mti + original[11] + original[7] + original[32].zfill(11) + "0" * 11
    return original | {11: f"{next(_stans) % 10**6:06d}", 90: named} | (more or {})


def _claim_ports() -> None:
    """A hundred, below the range from which the kernel gives ports away. The claim keeps a test
    that runs beside this one from a port whose server is down, until this process ends."""
    first = 10_000 + 100 * secrets.randbelow(220)
    with socket.socket(socket.AF_UNIX) as claim, contextlib.suppress(OSError):
        claim.bind(f"\0holdfast-ports-{first}")
        claim.detach()
        _ports.extend(range(first, first + 100))


def free_port() -> int:
    for _ in range(1_000):
        if not _ports:
            _claim_ports()
            continue
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port := _ports.pop()))
            return port
    raise RuntimeError("no port is free")


def anonymous_mb(process: int) -> float:
    status = Path(f"/proc/{process}/status").read_text().partition("RssAnon:")[2]
    return int(status.split()[0]) / 1024 if status else 0


class Link:
    """A processor's connection; use it in a `with`."""

    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=60)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.reader = self.socket.makefile("rb")

    def __enter__(self) -> "Link":
        return self

    def __exit__(self, *_: object) -> None:
        self.reader.close()
        self.socket.close()

    def send(self, mti: str, fields: Fields) -> None:
        self.socket.sendall(pack(mti, fields))

    def receive(self) -> Fields:
        size = int.from_bytes(self.reader.read(2), "big")
        message = self.reader.read(size)
        if not size or len(message) < size:
            raise ConnectionError("the host closed the link")
        return unpack(message)

    def ask(self, mti: str, fields: Fields) -> Fields:
        self.send(mti, fields)
        return self.receive()


class Host:
    """A fresh data folder and its server; use it in a `with`."""

    def __init__(self, binary: str, settings: str = "") -> None:
        self.binary, self.scratch = binary, Path(tempfile.mkdtemp())
        self.dir, self.log = self.scratch / "data", self.scratch / "log"
        self.port, self.admin = free_port(), free_port()
        self.process: subprocess.Popen[bytes] | None = None
        self.run("init")
        (self.dir / "holdfast.toml").write_text(
            f'[admin]\nlisten = "127.0.0.1:{self.admin}"\n\n[[link]]\nname = "processor"\n'
            f'listen = "127.0.0.1:{self.port}"\n{settings}')

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        shutil.rmtree(self.scratch)

    def run(self, *words: object, check: bool = True,
            typed: str = "") -> subprocess.CompletedProcess[str]:
        done = subprocess.run([self.binary, *map(str, words), "--dir", str(self.dir)],
                              input=typed, capture_output=True, text=True)
        if check and done.returncode:
            raise RuntimeError(f"holdfast {words[0]} failed: {done.stderr.strip()[-2000:]}")
        return done

    def launch(self, environment: dict[str, str] | None = None) -> "subprocess.Popen[bytes]":
        with open(self.log, "ab") as log:
            self.process = subprocess.Popen(
                [self.binary, "serve", "--dir", str(self.dir)], stdout=log, stderr=log,
                env=os.environ | (environment or {}))
        return self.process

    def start(self, environment: dict[str, str] | None = None) -> None:
        process, deadline = self.launch(environment), time.time() + 120
        while not self.ready():
            if process.poll() is not None or time.time() > deadline:
                raise RuntimeError("the server did not start: " + self.log.read_text()[-2000:])
            time.sleep(0.02)

    def ready(self) -> bool:
        try:
            return self.http("GET", "/readyz")[0] == 200
        except OSError:
            return False

    def stop(self) -> None:
        if self.process:
            self.process.terminate()
            if self.process.wait(120):
                raise RuntimeError("the server did not stop well: " + self.log.read_text()[-2000:])

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()

    def fetch(self, method: str, path: str, body: object = None,
              key: str = "") -> tuple[int, bytes]:
        token = (self.dir / "admin.token").read_text().strip()
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}
        if key:
            headers["Idempotency-Key"] = key
        data = None if body is None else json.dumps(body).encode()
        call = urllib.request.Request(f"http://127.0.0.1:{self.admin}{path}", data, headers,
                                      method=method)
        try:
            reply = _direct.open(call, timeout=60)
        except urllib.error.HTTPError as refusal:
            reply = refusal
        with reply:
            return reply.status, reply.read()

    def http(self, method: str, path: str, body: object = None,
             key: str = "") -> tuple[int, dict[str, Any]]:
        status, text = self.fetch(method, path, body, key)
        return status, json.loads(text) if text[:1] == b"{" else {}

    def import_cards(self, balances: list[int], first: int = 0) -> list[dict[str, str]]:
        """Card i gets pan(first + i) and balances[i] centavos."""
        rows = (f"{pan(i)},3512,MZN,{balance // 100}.{balance % 100:02d},Holder {i}\n"
                for i, balance in enumerate(balances, first))
        file = self.scratch / "cards.csv"
        file.write_text("pan,expiry,currency,balance,holder\n" + "".join(rows))
        lines = self.run("cards", "import", file, "--json").stdout.splitlines()
        return [json.loads(line) for line in lines]
