"""`holdfast clearing inspect`, on whole files and on broken ones."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

import ipm
from harness import BINARY

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "tests/clearing/ipm"
EXPECTED = list(map(json.loads, (SAMPLES / "sample.expected.jsonl").read_bytes().splitlines()))
CARD = "5555555555554444"


def inspect(content, *options):
    done = subprocess.run([BINARY, "clearing", "inspect", "-", *options], input=content,
                          capture_output=True, timeout=60)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def records(text):
    return [json.loads(line) for line in text.splitlines()]


class InspectTest(unittest.TestCase):
    def test_the_four_samples_read_as_expected(self):
        paths = sorted(SAMPLES.glob("*.ipm"))
        self.assertEqual(len(paths), 4)
        for path in paths:
            out = subprocess.check_output(
                [BINARY, "clearing", "inspect", path, "--json", "--reveal"])
            self.assertEqual(records(out.decode()), EXPECTED, path.name)

    def test_card_data_is_hidden_wherever_it_stands(self):
        sale = ipm.presentment({2: CARD, 49: "840"}, 100, more={
            14: "3512", 72: f"CARD 00{CARD}00 OR 4000 0000 0000 0010\x1b[2J", "0001": "C1" + CARD})
        with tempfile.TemporaryDirectory() as folder:
            content = ipm.write(Path(folder) / "day", [sale]).read_bytes()
        for options in ([], ["--json"]):
            status, out, _ = inspect(content, *options)
            self.assertEqual(status, 0)
            self.assertIn("555555******4444", out)
            self.assertIn("000000000100", out)
            for secret in (CARD, "4000 0000 0000 0010", "3512", "\x1b"):
                self.assertNotIn(secret, out)

    def test_pitfall_one_bad_record_hides_the_good_ones(self):
        content = bytearray((SAMPLES / "sample-ascii-1014.ipm").read_bytes())
        chip = content.index(b"\x9f\x26\x08")
        content[chip - 3:chip] = b"999"
        content[2026] = 0
        status, out, err = inspect(content, "--json", "--reveal")
        self.assertEqual((status, records(out)), (1, EXPECTED[:1] + EXPECTED[2:]))
        self.assertIn(f"record 2, offset {chip - 3}, field 55", err)
        self.assertIn("block 2 does not end with 40 40", err)

    def test_a_cut_file_shows_its_records_and_then_fails(self):
        content = (SAMPLES / "sample-ebcdic-vbs.ipm").read_bytes()
        status, out, err = inspect(content[:-20], "--json", "--reveal")
        self.assertEqual((status, records(out)), (1, EXPECTED[:-1]))
        self.assertRegex(err, "record 24, .*cut short")

    def test_bad_chip_data_only_warns(self):
        content = (SAMPLES / "sample-ascii-vbs.ipm").read_bytes()
        status, out, err = inspect(content.replace(b"\x9f\x26\x08", b"\x9f\x26\x7f"), "--json")
        self.assertEqual((status, len(records(out))), (0, 24))
        self.assertRegex(err, "warning: record 2, .*field 55")

    def test_it_shows_base2_and_csv(self):
        lines = ("9040000027002", f"0500{CARD}".ljust(61) + "000000000100840")
        status, out, err = inspect("".join(line.ljust(168) for line in lines).encode(), "--json")
        self.assertEqual(records(out)[1], {"tc": "05", "fields": {
            "tcr": "0", "pan": "555555******4444", "destination_amount": "000000000100",
            "destination_currency": "840"}})
        self.assertEqual(status, 1)
        self.assertIn("before its trailer", err)

        samples = ROOT / "config/samples"
        status, out, _ = inspect((samples / "clearing-processor.csv").read_bytes(), "--json",
                                 "--mapping", samples / "clearing-mapping.toml")
        self.assertEqual((status, records(out)[0]["line"]), (0, 2))
        self.assertEqual(records(out)[0]["fields"]["amount"], "-1.500,00")

    def test_what_is_no_clearing_file_is_named(self):
        for content, cause in ((b"", "empty"), (b"\x1f\x8b\x08\0\0\0\0\0", "gzip"),
                               (b"hello\n", "no header")):
            status, _, err = inspect(content)
            self.assertEqual(status, 1)
            self.assertIn(cause, err)
        self.assertEqual(inspect(b"", "--encoding", "utf-9")[0], 2)


if __name__ == "__main__":
    unittest.main()
