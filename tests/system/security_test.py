"""Chip and PIN against the real binary. The values are from tests/hsm/data/vectors.jsonl."""

import json
import re
import unittest
from pathlib import Path

from harness import SystemTest, calc
from host import follow_up, pan, request
from softhsm import Token

KEY = "0123456789ABCDEFFEDCBA9876543210"
PAN, PIN_BLOCK = "4111111111111111", "C456C822EEC1288A"
CHIP = ("950580800480009F3704BBA2B6DD9F360207099F1A0208269F2608ECD31355AAF267769F0306000000000000"
        "9F02060000000053349F2701805F2A0208269A032606109C01009F100706010A03A063A782023C00")
TRACK = PAN + "=301020191827942364"


def payment(more):
    return request(PAN, 5334, more={14: "3010", 49: "826"} | more)


def chip_and_pin():
    return payment({22: "051", 52: PIN_BLOCK, 55: CHIP})


class Security(SystemTest):
    def start(self, settings=""):
        host = self.serve([1000], 'pin_key = "zone"\nprofile = { cvv2 = "48" }\n' + settings)
        self.pvv = calc(op="pvv", pvk=KEY, pvki="1", pan=PAN, pin="7682")
        file = host.scratch / "chips.csv"
        file.write_text("pan,expiry,currency,balance,holder,psn,pvki,pvv\n"
                        f"{PAN},3010,GBP,900,Holder,02,1,{self.pvv}\n")
        imported = json.loads(host.run("cards", "import", file, "--json").stdout)
        self.wallets.append(imported["wallet_id"])
        file.unlink()
        (host.scratch / "cards.csv").unlink()
        for name, usage in (("zone", "pin"), ("pvk", "pvk"), ("cvk", "cvk"), ("imk", "imk-ac")):
            host.run("keys", "import", name, "--usage", usage, typed=KEY)
        status, program = host.http("PATCH", "/v1/programs/default", {
            "pvk": "pvk", "cvk": "cvk", "imk_ac": "imk", "cryptogram": "visa_cvn10"})
        self.assertEqual(status, 200, program)
        return self.link()

    def move_to_token(self, timeout):
        token = Token(self.host.scratch, timeout)
        self.stop()
        with open(self.host.dir / "holdfast.toml", "a") as settings:
            settings.write(token.settings)
        self.host.start(token.environment)
        self.host.run("keys", "rotate-master")
        return token

    def test_wrong_pins_and_used_counters_survive_a_kill(self):
        link = self.start()
        reply = link.ask("0100", chip_and_pin())
        self.assertEqual((reply[39], reply[55]), ("00", "910ABAB3ACDC21516B493030"))
        for _ in range(3):
            self.assertEqual(link.ask("0100", payment({52: "D" + PIN_BLOCK[1:]}))[39], "55")
            self.host.kill()
            self.host.start()
            link = self.link()
        self.assertEqual(link.ask("0100", payment({52: PIN_BLOCK}))[39], "75")
        self.assertEqual(link.ask("0100", payment({55: CHIP}))[39], "82")
        self.assertEqual(self.balances(1), (90000, 5334))
        checks = self.host.http("GET", "/v1/transactions")[1]["data"][-1]["checks"]
        self.assertEqual(checks["pin"], {"result": "passed", "by": "holdfast"})
        self.host.run("verify")

    def test_nothing_secret_reaches_the_disk_a_log_or_a_reply(self):
        link = self.start()
        cvv2 = calc(op="cvv2", cvk=KEY, pan=PAN, expiry="3010", service_code="000")
        codes = [link.ask(mti, fields)[39] for mti, fields in (
            ("0100", chip_and_pin()),
            ("0200", payment({22: "901", 35: TRACK, 52: PIN_BLOCK})),
            ("0100", payment({22: "812", 48: cvv2})),
            ("0100", payment({22: "812", 48: "QZX"})),
            ("0220", payment({35: TRACK, 52: PIN_BLOCK, 55: CHIP, 48: "QZX"})),
            ("0100", payment({35: TRACK, 52: PIN_BLOCK, 55: CHIP[:-2]})),
            ("0100", payment({35: TRACK, 52: PIN_BLOCK[:-1] + "?"})))]
        self.assertEqual(codes, ["00", "00", "00", "N7", "00", "30", "30"])
        card = self.host.http("POST", "/v1/cards/find", {"pan": PAN})[1]["id"]
        shown = [self.host.http("PUT", f"/v1/cards/{card}/pin", {"pin": pin})
                 for pin in ("918273645501", "9182736455019")]
        self.assertEqual([status for status, _ in shown], [200, 422])
        self.assertEqual(self.host.http("POST", f"/v1/cards/{card}/reveal", {})[1]["cvv2"], cvv2)
        shown += [self.host.http("GET", f"/v1/{path}")
                  for path in ("transactions", "audit", "cards", "keys", "links", "programs")]
        limits = Path(f"/proc/{self.host.process.pid}/limits").read_text()
        self.assertRegex(limits, r"Max core file size +0 +0 ")
        self.stop()

        files = self.everything_on_disk()
        everything = files + json.dumps(shown).encode()
        self.assertIn(b"MERCADO CENTRAL", files)  # So the search does see what is stored.
        self.assertIn(b"broken message", files)
        clear_block = "047682EEEEEEEEEE"
        for secret in (PAN, KEY, KEY[:16], PIN_BLOCK[:14], clear_block, "91827942364", "QZX",
                       "918273645501", "ECD31355AAF26776"):
            forms = [secret.encode(), secret.lower().encode()]
            if re.fullmatch("([0-9A-F]{2})+", secret):
                forms.append(bytes.fromhex(secret))
            # Three letters turn up by chance in encrypted bytes, but not beside their length.
            for form in forms if len(secret) > 3 else [b"\x03QZX", b"003QZX", b'"QZX']:
                self.assertFalse(form in everything, secret)

    def test_a_stuck_or_dead_device_declines_in_time_and_delays_nothing_else(self):
        self.start()
        token = self.move_to_token("1s")
        link = self.link()
        self.assertEqual(link.ask("0100", payment({52: PIN_BLOCK}))[39], "00")
        for fault in (token.hang, token.fail):
            fault.touch()
            stuck = payment({52: PIN_BLOCK})
            link.send("0100", stuck)
            self.assertEqual(self.link().ask("0100", request(pan(0), 1))[39], "00")
            self.assertEqual(link.receive()[39], "96")
            self.assertEqual(link.ask("0420", follow_up("0100", stuck))[39], "00")
            self.assertEqual(link.ask("0220", payment({52: PIN_BLOCK}))[39], "00")
            fault.unlink()
            verification = {4: "0" * 12, 52: PIN_BLOCK}
            self.eventually(lambda: link.ask("0100", payment(verification))[39] == "00")
        self.assertEqual(link.ask("0100", chip_and_pin())[55], "910ABAB3ACDC21516B493030")
        self.assertEqual(self.balances(1), (90000 - 2 * 5334, 2 * 5334))

    def test_the_links_deadline_does_not_wait_for_the_device(self):
        self.start('deadline = "500ms"\n')
        token = self.move_to_token("30s")
        token.hang.touch()
        self.assertEqual(self.link().ask("0100", chip_and_pin())[39], "91")
        token.hang.unlink()
        self.eventually(lambda: self.host.http("GET", "/v1/transactions")[1]["data"])
        self.assertEqual(self.balances(1), (90000, 0))


unittest.main()
