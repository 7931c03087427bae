"""What the system tests share."""

import enum
import json
import mmap
import os
import signal
import struct
import subprocess
import sys
import time
import unittest

from host import Host, Link

BINARY = os.environ["HOLDFAST"]


def calc(**inputs):
    done = subprocess.run([BINARY, "hsm", "calc"], input=json.dumps(inputs), text=True,
                          capture_output=True, check=True)
    return json.loads(done.stdout)["result"]


class Fault(enum.IntEnum):
    NONE, STALL_SYNC, FAIL_SYNC, STALL_WRITE, FAIL_WRITE, NO_SPACE = range(6)


class Faults:
    """Steers faults.cpp in a server that was started with `environment`."""

    def __init__(self, folder):
        path = folder / "faults"
        path.write_bytes(bytes(24))
        with open(path, "r+b") as file:
            self.controls = mmap.mmap(file.fileno(), 0)
        self.environment = {"LD_PRELOAD": os.environ["FAULTS_LIBRARY"], "FAULTS_FILE": str(path),
                            "ASAN_OPTIONS": "verify_asan_link_order=0"}

    def set(self, fault):
        # One byte, since pack_into clears its field first, and a stall would end meanwhile.
        self.controls[0] = fault

    def move_clock(self, seconds):
        self.controls[8:16] = struct.pack("q", seconds)

    def stalls(self):
        return struct.unpack_from("q", self.controls, 16)[0]


class WatchedTest(unittest.TestCase):
    def run(self, result=None):
        """A test that hangs fails at the place where it waits, and so does a clean-up after it.
        One that fails shows how its servers' logs end."""
        self.last_words, result = [], result or self.defaultTestResult()
        faults = len(result.errors + result.failures)
        signal.signal(signal.SIGALRM, lambda *_: self.fail("the test has run for too long"))
        signal.setitimer(signal.ITIMER_REAL, 600, 60)
        try:
            super().run(result)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
        if len(result.errors + result.failures) > faults:
            print(*self.last_words, sep="\n", file=sys.stderr)
        return result

    def watch_log(self, host):
        self.addCleanup(self.expect_no_sanitizer_report, host)

    def expect_no_sanitizer_report(self, host):
        log = host.log.read_text() if host.log.exists() else ""
        status = host.process and host.process.poll()
        self.last_words += [f"a server, with the exit status {status}:", *log.splitlines()[-6:]]
        self.assertNotRegex(log, "Sanitizer|runtime error|broken invariant")


class SystemTest(WatchedTest):
    def serve(self, balances, settings="", faults=False):
        self.host = self.enterContext(Host(BINARY, settings))
        self.watch_log(self.host)
        self.faults = Faults(self.host.scratch)
        self.host.start(self.faults.environment if faults else None)
        self.wallets = [row["wallet_id"] for row in self.host.import_cards(balances)]
        return self.host

    def link(self):
        return self.enterContext(Link(self.host.port))

    def balances(self, card=0):
        """Posted and held."""
        status, wallet = self.host.http("GET", f"/v1/wallets/{self.wallets[card]}")
        self.assertEqual(status, 200)
        return wallet["posted"], wallet["held"]

    def everything_on_disk(self):
        files = (path for path in self.host.scratch.rglob("*") if path.is_file())
        return b"".join(path.read_bytes() for path in files)

    def stop(self):
        self.host.stop()

    def eventually(self, condition):
        deadline = time.time() + 60
        while not condition():
            self.assertLess(time.time(), deadline, "it never happened")
            time.sleep(0.02)
