"""Keys and the calculator, through the command line."""

import json
import os
import pty
import random
import shutil
import subprocess
import termios
import time
import unittest
from pathlib import Path
from unittest import mock

from harness import BINARY, SystemTest
from softhsm import Token

ZONE, ZONE_CHECK = "0123456789ABCDEFFEDCBA9876543210", "08D7B4"
COMPONENTS = "11111111111111112222222222222222", "1032547698BADCFEDCFE98BA54761032"
KEK = "88E1AB2A2E3DD38C1FA039A536500CC8A87AB9D62DC92C01058FA79F44657DE6"
# From TR-31:2018, A.7.4.
BLOCK = ("D0112P0AE00E0000B82679114F470F540165EDFBF7E250FCEA43F810D215F8D207E2E417C07156A27E8E31DA"
         "05F7425509593D03A457DC34")
IN_BLOCK = "3F419E1CB7079442AA37474C2EFBF8B8"


def calc(lines):
    done = subprocess.run([BINARY, "hsm", "calc"], input="\r\n".join(lines), capture_output=True,
                          text=True)
    return done.returncode, [json.loads(line) for line in done.stdout.splitlines()]


class Keys(SystemTest):
    def command(self, *words):
        return [BINARY, "keys", *words, "--dir", str(self.host.dir)]

    def keys(self, *words, typed="", status=0):
        done = subprocess.run(self.command(*words), input=typed, capture_output=True,
                              encoding="utf-8")
        self.assertEqual(done.returncode, status, done.stderr)
        return (done.stderr if status else done.stdout).strip()

    def load(self):
        first, second = COMPONENTS
        typed = f"\ufeff{first[:16]} {first[16:]}\r\n\r\n{second.lower()}\r\n"
        self.assertEqual(self.keys("import", "zone", "--usage", "pin", typed=typed), ZONE_CHECK)
        self.keys("import", "kek", "--usage", "kek", "--algorithm", "aes", typed=KEK)

    def exported(self):
        block = self.keys("export", "zone", "--kek", "kek")
        line = json.dumps({"op": "tr31_unwrap_d", "kbpk": KEK, "block": block})
        return calc([line])[1][0]["result"]

    def expect_no_clear_keys(self):
        disk = self.everything_on_disk()
        self.assertIn(bytes.fromhex(ZONE_CHECK), disk)  # So the search does see what is stored.
        for key in (ZONE, KEK, IN_BLOCK, *COMPONENTS):
            for form in (bytes.fromhex(key), key.encode(), key.lower().encode()):
                self.assertFalse(form in disk, key)

    def use_token(self, timeout="30s"):
        token = Token(self.host.scratch, timeout)
        self.enterContext(mock.patch.dict(os.environ, token.environment))
        with open(self.host.dir / "holdfast.toml", "a") as settings:
            settings.write(token.settings)
        return token

    def test_the_calculator_gives_every_vector_and_goes_on_after_a_bad_line(self):
        file = Path(__file__).parent.parent / "hsm/data/vectors.jsonl"
        vectors = [json.loads(line) for line in file.read_text().splitlines()]
        expected = [vector.pop("expect") for vector in vectors]
        status, answers = calc(["{", "", *map(json.dumps, vectors)])
        self.assertEqual(status, 1)
        self.assertIn("JSON", answers[0]["error"])
        self.assertEqual([answer.get("result") for answer in answers[1:]], expected)
        self.assertEqual(calc([json.dumps(vectors[0])])[0], 0)

    def test_a_key_is_imported_rotated_and_retired(self):
        self.serve([100])
        self.load()
        self.assertEqual(self.exported(), ZONE)
        self.assertIn("line 2",
                      self.keys("import", "a", "--usage", "mac", typed=f"{ZONE}\nx", status=1))
        self.assertIn("one usage",
                      self.host.run("keys", "import", "b", "--usage", "mac", typed=ZONE).stderr)
        self.keys("import", "a", "--usage", "other", typed=ZONE, status=2)
        self.assertIn("only one", self.keys("retire", "zone", "1", status=1))
        self.keys("import", "zone", "--usage", "pin", "--kek", "kek", typed=BLOCK + "\n")
        self.assertEqual(self.exported(), IN_BLOCK)
        self.assertRegex(self.keys("retire", "zone", "1"), rf"1 +retired +tdes +{ZONE_CHECK}")
        self.keys("generate", "chain", "--usage", "signing")
        self.assertIn("public key 04", self.keys("show", "chain"))
        listed = [json.loads(line)["id"] for line in self.keys("list", "--json").splitlines()]
        self.assertEqual(listed, ["b", "chain", "kek", "zone"])
        self.stop()
        self.expect_no_clear_keys()

    def test_a_terminal_does_not_show_what_is_typed(self):
        self.serve([100])
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        with subprocess.Popen(self.command("import", "zone", "--usage", "pin"), stdin=theirs,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as command:
            command.stderr.read(len("Component"))
            os.write(ours, "\n".join([*COMPONENTS, "\n"]).encode())
            self.assertEqual(command.communicate()[0].decode().strip(), ZONE_CHECK)
        self.assertEqual(os.read(ours, 1000).strip(), b"")
        self.assertTrue(termios.tcgetattr(theirs)[3] & termios.ECHO)

    def test_master_rotation_survives_a_kill_and_leaves_backups_usable(self):
        host = self.serve([100])
        self.load()
        host.run("backup", host.scratch / "backup")
        first = (host.dir / "master.key").read_text()
        self.assertIn("version 2", self.keys("rotate-master"))
        [old] = host.dir.glob("master.key.*.old")
        self.assertEqual(old.read_text(), first)
        delays = random.Random(1)
        for _ in range(8):
            files = set(host.dir.glob("master.key*"))
            with subprocess.Popen(self.command("rotate-master"), stdout=subprocess.DEVNULL,
                                  stderr=subprocess.DEVNULL) as command:
                while command.poll() is None and set(host.dir.glob("master.key*")) == files:
                    pass
                time.sleep(delays.uniform(0, 0.01))
                host.kill()
            host.start()
            self.assertEqual(self.exported(), ZONE)
        self.stop()
        for other in set(host.dir.glob("master.key.*")) - {old}:
            other.unlink()
        host.start()
        self.stop()
        host.run("verify")
        host.dir = host.scratch / "restored"
        host.run("restore", host.scratch / "backup", "--master-key", old)
        host.start()
        self.assertEqual(self.exported(), ZONE)
        self.expect_no_clear_keys()

    def test_a_folder_starts_on_a_token_and_is_restored_there(self):
        host = self.serve([100])
        self.stop()
        self.use_token()
        settings = (host.dir / "holdfast.toml").read_text()
        shutil.rmtree(host.dir)
        host.dir.mkdir()
        (host.dir / "holdfast.toml").write_text(settings)
        host.run("init")
        self.assertFalse((host.dir / "master.key").exists())
        host.start()
        self.load()
        host.run("verify")
        host.run("backup", host.scratch / "backup")
        self.keys("rotate-master")
        self.stop()
        host.dir = host.scratch / "restored"
        restored = host.run("restore", host.scratch / "backup", "--json").stdout
        self.assertTrue(json.loads(restored)["master_key_checked"])
        host.start()
        self.assertEqual(self.exported(), ZONE)
        self.expect_no_clear_keys()

    def test_a_folder_moves_to_a_token_and_stops_while_that_hangs(self):
        host = self.serve([100])
        self.load()
        self.stop()
        token = self.use_token("2s")
        host.start()
        self.assertIn("in the token", self.keys("rotate-master"))
        self.assertEqual(self.exported(), ZONE)
        token.hang.touch()
        self.assertIn("in time", self.keys("export", "zone", "--kek", "kek", status=1))
        state = host.http("GET", "/v1/status")[1]["hsm"]
        self.assertEqual((state["backend"], state["timeouts"]), ("pkcs11", 1))
        self.stop()


if __name__ == "__main__":
    unittest.main()
