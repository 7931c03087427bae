"""`holdfast demo --chain`. A purchase takes its amount * 1.01 / 63.91 in USDC, rounded up."""

import subprocess
import tempfile
import unittest

from harness import BINARY
from local_chain import CONTRACTS


def demo(contracts):
    return subprocess.run([BINARY, "demo", "--chain", "--once", "--contracts", contracts],
                          capture_output=True, text=True, timeout=600)


class Demo(unittest.TestCase):
    def test_it_plays_each_strategy_from_purchase_to_offramp(self):
        done = demo(CONTRACTS)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        day, _, evening = done.stdout.partition("clearing file")
        self.assertIn("held MZN 2000.00; in escrow USDC 31.606948, own wallet USDC 68.393052", day)
        self.assertIn("refused: ", day)
        # MZN 1250, 4000 and 750 take 19.754343, 63.213895 and 11.852606.
        self.assertIn("held MZN 0.00; vault USDC 50.245657, own wallet USDC 30.000000", evening)
        self.assertIn("held MZN 0.00; in escrow USDC 0.000000, own wallet USDC 8.393052", evening)
        self.assertIn("held MZN 0.00; Safe USDC 16.786105", evening)
        self.assertIn("held MZN 0.00; Safe USDC 88.147394", evening)
        self.assertIn("the offramp has USDC 126.427792", evening)
        self.assertIn("MZN 8080.00, of which MZN 80.00 is the spread", evening)
        self.assertIn("the offramp's payment: received", evening)
        self.assertIn("the chain and the ledger agree", evening)
        self.assertRegex(evening, r"\(vaults\) +USDC.1 +0.000000 +100.000000 +49.754343")

    def test_it_says_so_if_the_local_chain_is_not_installed(self):
        with tempfile.TemporaryDirectory() as empty:
            done = demo(empty)
        self.assertEqual(done.returncode, 1)
        self.assertIn("scripts/demo --chain", done.stderr)


if __name__ == "__main__":
    unittest.main()
