"""Presentments against authorizations that came over a link."""

import itertools
import json
import unittest

import ipm
from clearing_ingest_test import (ROOT, SAMPLE_BALANCES, SAMPLE_CARDS, SAMPLES, START, IngestTest,
                                  sale)
from host import follow_up, pan, request


def part(sent, amount, place=ipm.MORE_FOLLOW):
    return ipm.presentment(sent, amount, more={25: place})


def base2_record(*fields):
    """Each field is its position, from 1, and its text."""
    record = " " * 168
    for start, text in fields:
        record = record[:start - 1] + text + record[start - 1 + len(text):]
    return record


def base2_file(*transactions):
    """Each is a transaction code, an amount, an ARN and an approval code, on the first card."""
    count, total = len(transactions), sum(one[1] for one in transactions)
    return [base2_record((1, "9040000026358"), (77, "001"))] + [
        base2_record((1, f"{code}00{pan(0)}000"), (27, arn), (58, "1224"),
                     (62, f"{amount:012}943" * 2), (147, "1"), (152, approval))
        for code, amount, arn, approval in transactions] + [
        base2_record((1, f"9{level}0040000026358{total:015}{count:012}000001{count + level:012}"),
                     (75, f"{count + level:09}"), (102, f"{total:015}")) for level in (1, 2)]


class Matching(IngestTest):
    def setUp(self):
        self.start()
        self.counter = itertools.count(1)

    def authorize(self, amount, mti="0100", code="000000"):
        sent = request(pan(0), amount, code, {15: "1224", 63: f"MCC{next(self.counter):06}"})
        return sent | self.link().ask(mti, sent)

    def post(self, *messages):
        """Returns each one's rule and doubt."""
        self.ingest(self.write(messages, sequence=next(self.counter)))
        records = self.listed(f"clearing-records?limit={len(messages)}")
        return [(record["rule"], record["doubt"]) for record in reversed(records)]

    def test_the_sample_finds_every_authorization_by_its_trace_id(self):
        self.numbers = SAMPLE_CARDS
        cards = "pan,expiry,currency,balance,holder\n" + "".join(
            f"{number},3512,BRL,5000.00,Holder\n" for number in SAMPLE_CARDS)
        rows = self.host.run("cards", "import", "-", "--json", typed=cards).stdout.splitlines()
        self.wallets = [json.loads(row)["wallet_id"] for row in rows]
        lines = (ROOT / "tests/clearing/ipm/sample.expected.jsonl").read_text("utf-8").splitlines()
        # By sample.cases.txt: 3 has a tip, 5 to 7 are one sale, and 12 is an ATM's.
        for number in 2, 3, 4, 5, 8, 9, 10, 12, 13, 14, 15, 17:
            fields = json.loads(lines[number - 1])["fields"]
            amount, trace = {3: 11_000, 5: 60_000}.get(number, int(fields["6"])), fields["63"]
            sent = request(fields["2"], amount, fields["3"],
                           {15: trace[10:14], 49: "986", 63: trace[1:10]})
            self.assertEqual(self.link().ask("0200" if number == 12 else "0100", sent)[39], "00")
        self.ingest(SAMPLES[0], "--allow-test")
        self.assertEqual([self.balances(card) for card in range(4)],
                         [(balance, 0) for balance in SAMPLE_BALANCES])
        self.assertEqual([one["record"]["number"] for one in self.listed("clearing-exceptions")],
                         [22, 21, 20, 11])

    def test_base2_clears_a_hold_once_in_any_encoding(self):
        records = base2_file(("05", 120, ipm.arn(1), self.authorize(100)[38]),
                             ("06", 30, ipm.arn(2), ""), ("06", 7, ipm.arn(3), ""),
                             ("26", 7, ipm.arn(3), ""))
        self.assertIn("cut short", self.refusal(self.save("".join(records[:-1]).encode())))
        [file] = self.ingest(self.save("\r\n".join(records).encode()))
        self.assertEqual((file["owed"], file["exceptions"]),
                         ([{"amount": 90, "currency": "MZN"}], 0))
        self.assertEqual(self.outcomes(self.save("".join(records).encode("cp500"))),
                         ["already_loaded"])
        self.assertEqual(self.balances(), (START - 90, 0))

    def test_a_trace_id_with_the_next_days_date_does_not_charge_twice(self):
        paid = self.authorize(100, "0200")
        self.assertEqual(self.post(ipm.presentment(paid | {15: "1225"})), [("approval_code", None)])
        self.assertEqual(self.spent(), 100)
        other = self.authorize(20) | {63: "MCC999999"}
        self.assertEqual(self.post(ipm.presentment(other)), [(None, "no_authorization")])
        self.assertEqual(self.balances(), (START - 120, 20))

    def test_an_excess_is_flagged_after_the_hold_is_used_up(self):
        sent = self.authorize(100)
        self.assertEqual(self.post(part(sent, 100), part(sent, 25), part(sent, 1, ipm.LAST_PART)),
                         [("trace_id", None), ("trace_id", None), ("trace_id", "large_excess")])
        sent = self.authorize(100)
        first = ipm.presentment(sent)
        self.assertEqual(self.post(first, ipm.reversal(first), ipm.presentment(sent, 9000))[-1],
                         ("trace_id", "large_excess"))

    def test_another_amount_settled_in_the_same_currency_is_flagged(self):
        sent = self.authorize(100)
        self.assertEqual(self.post(ipm.presentment(sent, settled=(900, sent[49]))),
                         [("trace_id", "amounts_differ")])

    def test_a_force_post_is_flagged_however_it_comes_back(self):
        never_sent = request(pan(0), 100, more={15: "1224", 63: "MCC999999"})
        first = ipm.presentment(never_sent)
        self.post(first, ipm.reversal(first), part(never_sent, 5), part(never_sent, 9000))
        self.assertEqual([one["doubt"] for one in self.listed("clearing-exceptions")],
                         ["no_authorization"] * 2)

    def test_a_balance_inquiry_needs_nobody(self):
        asked = self.authorize(0, "0200", "300000")
        self.assertEqual(self.post(ipm.presentment(asked), ipm.presentment(asked, 50)),
                         [(None, None), ("trace_id", "no_authorization")])

    def test_a_hold_is_found_under_many_sales_with_one_approval_code(self):
        held = self.authorize(100)
        offline = [sale(1, more={38: "Y1", 63: f" OFF{n:06}1224"}) for n in range(400)]
        del held[63]
        self.assertEqual(self.post(*offline, ipm.presentment(held))[-2:],
                         [(None, "no_authorization"), ("approval_code", None)])

    def test_the_fee_and_velocity_follow_the_parts(self):
        self.api("PUT", "/v1/tenants/default/fees/card_purchase",
                 {"currency": "MZN", "commission": {"fixed": 100, "bps": 100}})
        self.api("POST", "/v1/rules", {
            "scope": {"program_id": "default"}, "name": "Spending", "kind": "velocity",
            "window": "24h", "max_amount": {"amount": 15_000, "currency": "MZN"}})
        sent = self.authorize(10_000)
        self.post(part(sent, 3000))
        self.assertEqual((self.balances(), self.authorize(5001)[39]), ((START - 3130, 7000), "61"))
        self.post(part(sent, 5000, ipm.LAST_PART))
        self.assertEqual((self.balances(), self.authorize(7001)[39]), ((START - 8180, 0), "61"))
        sent = self.authorize(7000)
        self.post(part(sent, 1000))
        named = {number: value for number, value in sent.items() if number not in (0, 39)}
        self.link().ask("0420", follow_up("0100", named))
        self.assertEqual(self.balances(), (START - 8180 - 1110, 0))
        self.assertEqual([self.authorize(amount)[39] for amount in (6001, 6000)], ["61", "00"])


if __name__ == "__main__":
    unittest.main()
