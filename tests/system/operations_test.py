"""The commands that an operator runs on a data folder."""

import json
import shutil
import stat
import subprocess
import unittest
from unittest import mock

from harness import BINARY, SystemTest
from host import Host, follow_up, pan, request

DAY = 86400


def holdfast(*words):
    return subprocess.run([BINARY, *map(str, words)], capture_output=True, text=True)


class Operations(SystemTest):
    def expect_refusal(self, done, words):
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertRegex(done.stderr, words)

    def test_the_demo_plays_its_day(self):
        done = holdfast("demo", "--once")
        self.assertEqual(done.returncode, 0, done.stderr)
        # 5000 less 500 in cash, with 1250 held; 20000 less the hotel's 11200, with 1278 held.
        self.assertIn("posted MZN 4500.00, held MZN 1250.00, available MZN 3250.00", done.stdout)
        self.assertIn("posted MZN 8800.00, held MZN 1278.00, available MZN 7522.00", done.stdout)
        self.assertIn("posted MZN 3000.00, held MZN 1000.00, available MZN 2000.00", done.stdout)
        self.assertRegex(done.stdout, "why: .*MZN 550.00, over the limit of MZN 500.00")
        evening = done.stdout.partition("clearing file")[2]
        self.assertIn("posted MZN 3250.00, held MZN 0.00", evening)
        self.assertIn("posted MZN 7510.00, held MZN 0.00", evening)
        # 14,980.00, less 1.5% of all but the 500.00 in cash.
        self.assertRegex(evening, "net of MZN 14762.80.*: paid")

    def test_a_folder_is_made_once_and_served_once(self):
        host = self.serve([100])
        for name in ("master.key", "admin.token"):
            self.assertEqual(stat.S_IMODE((host.dir / name).stat().st_mode), 0o600)
        self.expect_refusal(host.run("init", check=False), "data folder already")
        self.expect_refusal(host.run("serve", check=False), "another holdfast process")
        self.expect_refusal(holdfast("serve", "--dir", host.scratch / "none"), "holdfast init")
        self.assertEqual(holdfast("serve", "--bogus").returncode, 2)
        self.assertEqual(self.balances(), (100, 0))

    def test_a_folder_in_memory_draws_a_warning(self):
        with mock.patch("tempfile.tempdir", "/dev/shm"), Host(BINARY) as host:
            host.start()
            self.assertIn(f"{host.dir} is on a file system in memory", host.log.read_text())

    def test_a_bad_setting_is_named_with_its_line(self):
        host = self.serve([100])
        self.stop()
        for text, words in (("[admin]\nlisen = 'x'\n", "holdfast.toml:2.*lisen"),
                            ("[admin]\nlisten = '0.0.0.0:0'\n", "admin.tls"),
                            ("[store]\ncached_rows = -1\n", "holdfast.toml:2.*cached_rows")):
            (host.dir / "holdfast.toml").write_text(text)
            self.expect_refusal(host.run("serve", check=False), words)

    def test_the_master_key_may_live_elsewhere_and_must_be_the_right_one(self):
        host = self.serve([100])
        other, key = host.scratch / "other", host.scratch / "other key"
        self.assertEqual(holdfast("init", "--dir", other, "--master-key", key).returncode, 0)
        self.assertFalse((other / "master.key").exists())
        shutil.copy(host.dir / "master.key", key)
        self.expect_refusal(holdfast("serve", "--dir", other), "other key: this master key is not")

    def test_a_backup_taken_while_serving_restores_into_an_empty_folder(self):
        host = self.serve([1000])
        link, kept, backup = self.link(), request(pan(0), 100), host.scratch / "backup"
        approval = link.ask("0100", kept)
        self.assertIn("master key is not in it", host.run("backup", backup).stdout)
        link.ask("0100", request(pan(0), 5))
        lost = host.http("GET", "/v1/transactions")[1]["data"][0]["id"]
        self.stop()
        key = host.dir / "master.key"
        self.expect_no_secrets(backup, [key.read_text().strip()])

        self.expect_refusal(host.run("restore", backup, check=False), "must be empty")
        host.dir = host.scratch / "restored"
        holdfast("init", "--dir", host.scratch / "other")
        self.expect_refusal(host.run("restore", backup, "--master-key",
                                     host.scratch / "other" / "master.key", check=False), "not the")
        self.assertFalse(host.dir.exists())
        host.run("restore", backup, "--master-key", key)
        host.start()
        link = self.link()
        self.assertEqual(link.ask("0101", kept), approval)
        link.ask("0100", request(pan(0), 20))
        self.assertEqual(self.balances(), (1000, 120))
        self.assertEqual(host.http("GET", f"/v1/transactions/{lost}")[0], 404)
        self.assertEqual(json.loads(host.run("verify", "--json").stdout)["epoch"], 2)

    def test_a_damaged_file_is_named_and_not_served(self):
        host = self.serve([1000])
        self.link().ask("0100", request(pan(0), 100))
        self.stop()
        journal = next((host.dir / "journal").glob("*.batches"))
        whole = journal.read_bytes()
        for damaged in (whole.replace(b"MERCADO", b"MERCADE"), whole[:-9], b"x" * 9000, b""):
            journal.write_bytes(damaged)
            for command in ("verify", "serve"):
                self.expect_refusal(host.run(command, check=False), journal.name + ": damaged")

        journal.write_bytes(whole)
        state = host.dir / "state" / "state.mdb"
        state.write_bytes(state.read_bytes().replace(b"Default", b"Defaulz"))
        self.expect_refusal(host.run("serve", check=False), "state.mdb: damaged: table")
        shutil.rmtree(state.parent)
        host.start()
        self.assertEqual(self.balances(), (1000, 100))

    def expect_no_secrets(self, folder, texts):
        forms = [form for text in texts for form in (text.encode(), text.encode("utf-16-le"))]
        forms += [bytes.fromhex(text) for text in texts if set(text) <= set("0123456789ABCDEF")]
        for file in filter(lambda path: path.is_file(), folder.rglob("*")):
            content = file.read_bytes()
            self.assertEqual([form for form in forms if form in content], [], file)

    def test_no_card_data_reaches_the_disk_or_the_log(self):
        host = self.serve([1000] * 8)
        (host.scratch / "cards.csv").unlink()
        link, pin_block = self.link(), "AC651EBD5796EED7"
        for card in (pan(7), pan(123456)):
            purchase = request(card, 100, more={35: card + "=35122019876543210"})
            link.ask("0100", purchase)
            link.ask("0220", follow_up("0100", purchase))
            self.assertNotEqual(link.ask("0200", request(card, 1, more={52: pin_block}))[39], "00")
            self.assertEqual(link.ask("0100", request(card, 1, more={4: "not an amoun"}))[39], "30")
            host.http("GET", f"/v1/cards/{card}")
            host.http("POST", f"/v1/cards/{card}/freeze", {card: card})
        self.stop()
        self.expect_no_secrets(host.scratch,
                               [pan(7), pan(123456), pin_block, "9876543210",
                                "Holder 7"])

    def test_a_hold_expires_in_time_but_not_because_the_clock_jumped(self):
        host = self.serve([1000], faults=True)
        link = self.link()
        link.ask("0100", request(pan(0), 100))
        link.ask("0100", request(pan(0), 30, more={18: "7011"}))
        self.faults.move_clock(8 * DAY)
        self.eventually(lambda: "the clock has jumped" in host.log.read_text())
        self.assertEqual(self.balances(), (1000, 130))
        self.assertEqual(host.http("POST", "/v1/clock/accept", {})[0], 200)
        self.eventually(lambda: self.balances() == (1000, 30))

        host.kill()
        self.faults.move_clock(31 * DAY)
        host.start(self.faults.environment)
        self.eventually(lambda: self.balances() == (1000, 0))

    def test_a_lost_token_can_be_replaced(self):
        host = self.serve([1000])
        self.expect_refusal(host.run("token", "reset", check=False), "another holdfast process")
        self.stop()
        (host.dir / "admin.token").unlink()
        host.run("token", "reset")
        host.start()
        self.assertIn("processor: listen", host.run("links", "list").stdout)

    def test_a_links_traffic_can_be_watched_masked(self):
        host = self.serve([1000])
        link, seen = self.link(), host.scratch / "watched"
        with open(seen, "w") as out, subprocess.Popen(
                [BINARY, "links", "watch", "processor", "--dir", host.dir], stdout=out) as watcher:
            def is_shown():
                link.ask("0100", request(pan(0), 0))
                link.ask("0100", request(pan(0), 1, more={4: "not an amoun"}))
                return all(words in seen.read_text() for words in ("400000******0002", "field 4"))
            try:
                self.eventually(is_shown)
            finally:
                watcher.kill()
        self.assertNotIn(pan(0), seen.read_text())


unittest.main()
