"""A client that we did not write: the npm package iso_8583."""

import json
import subprocess
import unittest
from pathlib import Path

from harness import SystemTest
from host import follow_up, pan, request

HERE = Path(__file__).resolve().parent
DIALECT = HERE.parents[1] / "config" / "dialects" / "examples" / "npm-iso-8583.toml"


class NpmClient(SystemTest):
    def ask(self, mti, fields):
        done = subprocess.run(
            ["node", HERE / "npm" / "client.js", str(self.host.port)],
            input=json.dumps({0: mti} | fields), stdout=subprocess.PIPE, text=True, check=True)
        return json.loads(done.stdout)

    def test_it_completes_a_purchase_and_a_reversal(self):
        self.serve([1000], f"dialect = {json.dumps(str(DIALECT))}\n")
        purchase = request(pan(0), 250)
        approval = self.ask("0100", purchase)
        self.assertEqual([approval[field] for field in ("0", "39", "4", "11")],
                         ["0110", "00", purchase[4], purchase[11]])
        self.assertEqual(len(approval["38"]), 6)
        self.assertEqual(self.balances(), (1000, 250))

        reversal = self.ask("0420", follow_up("0100", purchase))
        self.assertEqual([reversal["0"], reversal["39"]], ["0430", "00"])
        self.assertEqual(self.balances(), (1000, 0))


unittest.main()
