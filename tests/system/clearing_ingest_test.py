"""Clearing files, from the command, the API and the watched folder to the books."""

import http.client
import json
import os
import re
import shutil
import socket
import subprocess
import unittest
import uuid
from pathlib import Path
from urllib.parse import quote

import ipm
from harness import BINARY, SystemTest
from host import pan, request

ROOT = Path(__file__).parents[2]
SAMPLES = sorted((ROOT / "tests/clearing").rglob("sample-*.ipm"))
SAMPLE_CARDS = ["5555555555554444", "5105105105105100", "5200828282828210", "2223003122003222"]
# From BRL 5,000.00 each, by the records of sample.cases.txt. Chargebacks move no holder's money.
SAMPLE_BALANCES = [
    500_000 - 4590 - 30_000 - 15_000 - 4990 - 20_000 + 15_000,  # 2, 5, 6, 7, 12, 17
    500_000 - 13_200 - 13_580 - 520 - 520,  # 3, 9, 13, 14
    500_000 - 18_735 - 12_670 - 8999 + 8999,  # 4, 10, 15, 16
    500_000 - 124_000 - 1800 + 3000 - 3000]  # 8, 11, 18, 19
START = 1_000_000


def sale(amount, card=0, **options):
    return ipm.presentment({2: pan(card), 49: "943"}, amount, **options)


def csv_of(*amounts):
    rows = "".join(f"purchase,{pan(0)},{amount},MZN\n" for amount in amounts)
    return ("type,pan,amount,currency\n" + rows).encode()


class IngestTest(SystemTest):
    def start(self, cards=2, settings=""):
        self.exchanges, self.numbers = [], [pan(card) for card in range(3)]
        self.serve([START] * cards, settings)
        # Apart from the server's folder, which is searched for card numbers.
        self.files = self.host.scratch.with_suffix(".files")
        self.files.mkdir()
        self.addCleanup(shutil.rmtree, self.files)
        (self.host.scratch / "cards.csv").unlink()

    def tearDown(self):
        self.stop()
        self.host.run("verify")
        disk = self.everything_on_disk()
        for number in self.numbers:
            for encoding in ("ascii", "cp500", "utf-16-le"):
                self.assertEqual(disk.count(number.encode(encoding)), 0)
            self.assertEqual(disk.count(bytes.fromhex(number)), 0)
        subprocess.run(["/usr/bin/python3", ROOT / "tests/admin-api/check_replies.py",
                        ROOT / "config/openapi", "/dev/stdin"],
                       input="\n".join(dict.fromkeys(self.exchanges)), text=True, check=True)

    def token(self):
        return (self.host.dir / "admin.token").read_text().strip()

    def call(self, method, target, body=None, token=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.host.admin, timeout=120)
        self.addCleanup(connection.close)
        text = json.dumps(body) if isinstance(body, dict) else ""
        connection.request(method, target, text or body, {
            "Authorization": f"Bearer {token or self.token()}",
            "Idempotency-Key": str(uuid.uuid4())})
        reply = connection.getresponse()
        answer = reply.read().decode()
        self.exchanges.append(json.dumps({
            "method": method, "target": target, "status": reply.status, "reply": answer,
            "request": text, "content_type": reply.getheader("Content-Type")}))
        return reply.status, [json.loads(line) for line in answer.splitlines()]

    def api(self, method, target, body=None, token=None):
        status, [reply] = self.call(method, target, body, token)
        self.assertLess(status, 300, reply)
        return reply

    def listed(self, what, token=None):
        return self.api("GET", "/v1/" + what, token=token)["data"]

    def write(self, messages, **options):
        return ipm.write(self.files / uuid.uuid4().hex, messages, **options)

    def save(self, content):
        path = self.files / uuid.uuid4().hex
        path.write_bytes(content)
        return path

    def ingest(self, file, *more):
        lines = self.host.run("clearing", "ingest", file, "--json", *more).stdout.splitlines()
        return [json.loads(line) for line in lines]

    def outcomes(self, file, *more):
        return [logical["outcome"] for logical in self.ingest(file, *more)]

    def refusal(self, file, *more):
        done = self.host.run("clearing", "ingest", file, *more, check=False)
        self.assertEqual((done.returncode, done.stdout), (1, ""), done.stderr)
        self.assertNotIn(pan(0), done.stderr)
        return done.stderr

    def spent(self, card=0):
        return START - self.balances(card)[0]


class Samples(IngestTest):
    def load(self, name):
        self.start()
        self.numbers = SAMPLE_CARDS
        cards = "pan,expiry,currency,balance,holder\n" + "".join(
            f"{number},3512,BRL,5000.00,Holder\n" for number in SAMPLE_CARDS)
        rows = self.host.run("cards", "import", "-", "--json", typed=cards).stdout.splitlines()
        self.wallets = [json.loads(row)["wallet_id"] for row in rows]
        # The restaurant of record 3, before its tip.
        self.assertEqual(self.link().ask("0100", request(
            SAMPLE_CARDS[1], 11_000, more={15: "1222", 49: "986", 63: "MCCB4CTZK"}))[39], "00")
        [sample] = [path for path in SAMPLES if path.name == f"sample-{name}.ipm"]
        self.assertIn("test file", self.refusal(sample))
        self.assertEqual(self.listed("clearing-files"), [])

        [file] = self.ingest(sample, "--allow-test")
        self.assertEqual((file["outcome"], file["records_posted"]), ("posted", 22))
        interchange = (50 + 145 + 206 + 330 + 165 + 55 + 1364 + 149 + 139 + 20 - 220 + 6 + 6 - 165)
        owed = 2_000_000 - sum(SAMPLE_BALANCES) - 25_000 + 25_000 - 12_000 + 1500 - interchange
        self.assertEqual(file["owed"], [{"amount": owed, "currency": "BRL"}])
        for other in SAMPLES:
            [again] = self.ingest(other, "--allow-test")
            self.assertEqual((again["outcome"], again["id"]), ("already_loaded", file["id"]))
        self.assertEqual([self.balances(card) for card in range(4)],
                         [(balance, 0) for balance in SAMPLE_BALANCES])
        records = self.listed(f"clearing-files/{file['id']}/records")
        self.assertEqual([record["number"] for record in records], list(range(23, 1, -1)))
        self.assertEqual(records[-2]["rule"], "trace_id")

    def test_ascii(self):
        self.load("ascii-vbs")

    def test_ascii_in_blocks(self):
        self.load("ascii-1014")

    def test_ebcdic(self):
        self.load("ebcdic-vbs")

    def test_ebcdic_in_blocks(self):
        self.load("ebcdic-1014")


class Loading(IngestTest):
    def authorize(self, amount, trace):
        sent = request(pan(0), amount, more={15: "1224", 63: trace})
        return sent | self.link().ask("0100", sent)

    def test_a_dry_run_reports_what_the_load_then_does(self):
        self.start()
        file = self.write([
            ipm.presentment(self.authorize(10_000, "MCC000001"), 12_000, interchange=120),
            sale(700, 1), sale(50, 2), ipm.refund(pan(1), 200, "943"), ipm.fee(15, "840")])
        [dry] = self.ingest(file, "--dry-run")
        self.assertEqual((dry["outcome"], dry["id"]), ("checked", None))
        self.assertEqual(self.balances(), (START, 10_000))
        self.assertEqual(self.listed("clearing-files") + self.listed("clearing-records"), [])
        self.assertEqual([job["kind"] for job in self.listed("jobs")], ["cards_import"])

        words = self.host.run("clearing", "ingest", file).stdout
        self.assertIn("Owed to the network: MZN 124.30", words)
        self.assertIn("2 items need a person", words)
        self.assertEqual((self.balances(), self.spent(1)), ((START - 12_000, 0), 500))
        [real] = self.listed("clearing-files")
        self.assertEqual(self.api("GET", "/v1/clearing-files/" + real["id"]), real)
        for report in dry, real:
            self.assertCountEqual([(net["currency"], net["amount"]) for net in report["owed"]],
                                  [("MZN", 12_000 - 120 + 700 + 50 - 200), ("USD", 15)])
            self.assertEqual(
                [(line["kind"], line["count"], line["settlement"]["amount"])
                 for line in report["totals"]],
                [("presentment", 3, 12_750), ("refund", 1, 200), ("fee", 1, 15)])
            self.assertEqual({line["rule"]: line["count"] for line in report["rules"]},
                             {"trace_id": 1, "none": 3})
            self.assertEqual(
                {line["doubt"]: line["billing"]["amount"] for line in report["doubts"]},
                {"no_authorization": 700, "unknown_card": 50})

    def test_a_cut_or_altered_file_posts_nothing(self):
        self.start()
        sales = [sale(100) for _ in range(700)]  # So that some have been staged.
        records = list(ipm.logical_file(sales))
        whole = b"".join(records) + bytes(4)
        second = b"".join(ipm.logical_file([sale(1)], sequence=2))
        raised = records[600].replace(b"000000000100", b"000000000900", 1)
        letter = records[600].replace(b"000000000100", b"00000000010X", 1)
        for content, cause in [
                (b"", "empty"), (whole[:-200], "record 701"), (b"".join(records[:-1]), "trailer"),
                (whole.replace(records[600], raised), "0301"),
                (whole.replace(records[600], b""), "030[16]"),
                (whole.replace(records[600], letter), r"record 601, offset \d+, field 4"),
                (b"".join(records) + second[:-20], "record 705")]:
            with self.subTest(cause):
                self.assertRegex(self.refusal(self.save(content)), cause)
                self.assertEqual((self.spent(), self.listed("clearing-files")), (0, []))
        self.assertEqual(self.outcomes(self.save(whole)), ["posted"])
        self.assertEqual(self.spent(), 70_000)

    def test_each_logical_file_posts_once_whatever_it_comes_with(self):
        self.start()
        first, second = (list(ipm.logical_file([sale(amount)], sequence=sequence))
                         for sequence, amount in [(1, 100), (2, 20)])
        self.assertEqual(self.outcomes(ipm.write_records(self.files / "one", first)), ["posted"])
        several = ipm.write_records(self.files / "all", first, second, second)
        self.assertEqual(self.outcomes(several), ["already_loaded", "posted", "already_loaded"])
        self.assertEqual(self.outcomes(self.write([], sequence=3)), ["posted"])
        self.assertEqual(self.spent(), 120)

    def test_an_amount_in_another_currency_never_reaches_the_wallet(self):
        """OCA/bank-statement-import #385."""
        self.start()
        self.ingest(self.write([
            ipm.presentment({2: pan(0), 4: f"{2500:012d}", 49: "840", 51: "943"}, 159_750),
            ipm.presentment({2: pan(1), 49: "978"}, 2500)]))
        self.assertEqual((self.spent(0), self.spent(1)), (159_750, 0))
        self.assertEqual(self.listed("clearing-records")[0]["doubt"], "other_currency")

    def test_purchases_that_look_alike_all_post(self):
        """securo-finance/securo #886."""
        self.start()
        fare = sale(520)
        self.ingest(self.write([fare, fare | {31: ipm.arn(10**9)}]))
        self.ingest(self.write([fare], sequence=2))
        self.assertEqual(self.spent(), 3 * 520)
        self.assertEqual(self.listed("clearing-records")[0]["doubt"], "repeated_arn")

    def test_an_id_holds_its_date_and_one_content(self):
        """OCA/bank-statement-import PR #83."""
        self.start()
        purchase = sale(100)
        self.ingest(self.write([purchase]))
        # The same totals, on another card.
        self.assertIn("other content", self.refusal(self.write([purchase | {2: pan(1)}])))
        self.assertEqual(self.outcomes(self.write([purchase], encoding="cp500")),
                         ["already_loaded"])
        self.assertEqual(self.outcomes(self.write([sale(30)], date="271224")), ["posted"])
        self.assertEqual((self.spent(0), self.spent(1)), (130, 0))

    def test_a_csv_with_no_id_is_known_by_its_content(self):
        self.start()
        plain = csv_of("1.00", "1.00")
        saved = plain.decode().replace("\n", "\r\n").encode("utf-16")
        self.assertEqual(self.outcomes(self.save(plain)), ["posted"])
        self.assertEqual(self.outcomes(self.save(saved)), ["already_loaded"])
        self.assertEqual(self.outcomes(self.save(plain), "--file-id", "a"), ["already_loaded"])
        for name in "bc":
            self.assertEqual(self.outcomes(self.save(csv_of("0.30")), "--file-id", name),
                             ["posted"])
        self.assertIn("other content", self.refusal(self.save(csv_of("0.31")), "--file-id", "b"))
        misnamed = f"type,pan,amount,currency,file_id\npurchase,{pan(0)},9,MZN,{pan(0)}\n"
        self.assertIn("card number", self.refusal(self.save(misnamed.encode())))
        self.assertEqual(self.spent(), 260)

        mapping = 'currency = "MZN"\n[columns]\npan = "Cartão"\namount = "Valor"\n'
        theirs = f"type;Cartão;Valor\npurchase;{pan(1)};160,20\n".encode()
        self.ingest(self.save(theirs), "--mapping", self.save(mapping.encode("utf-16")))
        status, lines = self.call("POST", "/v1/clearing-files?mapping=" + quote(mapping), theirs)
        self.assertEqual((status, lines[-1]["file"]["outcome"]), (200, "already_loaded"))
        self.assertEqual(self.spent(1), 16_020)

    def test_a_date_alone_does_not_make_a_csv_another(self):
        self.start()

        def named(*names):
            rows = "".join(f"purchase,{pan(0)},{ord(name)},MZN,{name}\n" for name in names)
            return self.save(("type,pan,amount,currency,file_id\n" + rows).encode())

        day = ("--date", "2026-12-24")
        self.assertEqual(self.outcomes(named("a")), ["posted"])
        self.assertEqual(self.outcomes(named("a", "b"), *day), ["already_loaded", "posted"])
        self.assertEqual(self.outcomes(named("b")), ["already_loaded"])
        self.assertEqual(self.outcomes(named("b"), "--date", "2027-12-24"), ["posted"])
        self.assertEqual(self.spent(), 100 * (ord("a") + 2 * ord("b")))

    def test_a_gap_is_flagged_until_its_file_comes_or_it_is_accepted(self):
        self.start()

        def load(sequence, date="261224"):
            self.ingest(self.write([sale(1)], sequence=sequence, date=date))
            return [(gap["first"], gap["last"]) for gap in self.listed("clearing-gaps")]

        self.assertEqual(load(7), [])
        words = self.host.run("clearing", "ingest", self.write([], sequence=10)).stdout
        self.assertIn("missing mastercard files 8 to 9", words)
        self.assertEqual(load(9), [(8, 8)])
        self.assertEqual(load(8), [])
        self.assertEqual(load(12, "261225"), [(11, 11)])
        file = self.listed("clearing-files")[0]
        self.assertEqual((file["gap"]["from"], file["gap"]["to"]), ("2026-12-24", "2026-12-25"))
        accept = f"/v1/clearing-files/{file['id']}/accept-gap"
        self.api("POST", accept, {"reason": "The network skipped it"})
        self.assertEqual(self.call("POST", accept, {"reason": "Again"})[0], 409)
        # A sender that starts again each day.
        self.assertEqual(load(8, "261226"), [(7, 7)])
        self.assertEqual(load(7, "261226"), [])

    def test_a_tenant_sees_only_its_own_records(self):
        self.start()
        [file] = self.ingest(self.write([sale(100), sale(5, 2)]))
        self.api("POST", "/v1/tenants", {"id": "other", "name": "Other"})
        own, other = (self.api("POST", "/v1/tokens", {
            "name": "t", "role": "owner", "tenant_id": name})["secret"]
            for name in ("default", "other"))
        unknown, known = self.listed("clearing-records")
        self.assertEqual(self.listed("clearing-records", own), [known])
        self.assertEqual(self.listed("clearing-records", other), [])
        self.assertEqual(self.listed("clearing-records?card_id=" + known["card_id"]), [known])
        for token, record, status in [(own, known, 200), (own, unknown, 404), (other, known, 404)]:
            self.assertEqual(
                self.call("GET", "/v1/clearing-records/" + record["id"], token=token)[0], status)
        self.assertEqual(self.call("GET", "/v1/clearing-files/" + file["id"], token=own)[0], 403)
        page = self.api("GET", f"/v1/clearing-files/{file['id']}/records?limit=1")
        self.assertEqual(page["data"] + self.listed(
            f"clearing-files/{file['id']}/records?limit=1&cursor={page['next']}"), [unknown, known])

    def test_a_card_number_in_a_merchants_name_is_masked(self):
        self.start()
        self.ingest(self.write([sale(100, more={43: f"TOP UP {pan(0)}"})]))
        self.assertEqual(self.spent(), 100)

    def test_a_card_number_in_an_acquirers_reference_is_masked(self):
        self.start()
        purchase = sale(100, more={31: f"0555555{pan(0)}"})
        self.ingest(self.write([purchase, ipm.reversal(purchase)]))
        self.assertEqual((self.spent(), self.listed("clearing-records")[0]["rule"]), (0, "arn"))

    def test_csvs_with_the_same_rows_differ_by_what_both_state(self):
        self.start()
        plain = self.save(csv_of("1.00"))
        for words, outcome in (
                ("--file-id a --date 2026-12-22", "posted"), ("--date 2026-12-23", "posted"),
                ("--file-id b --date 2026-12-22", "posted"), ("--file-id a", "already_loaded"),
                ("--date 2026-12-23", "already_loaded"), ("", "already_loaded")):
            self.assertEqual(self.outcomes(plain, *words.split()), [outcome], words)
        for number, outcome in (1, "posted"), (2, "posted"), (1, "already_loaded"):
            numbered = f"sequence,type,pan,amount,currency\n{number},purchase,{pan(0)},0.10,MZN\n"
            self.assertEqual(self.outcomes(self.save(numbered.encode())), [outcome])
        self.assertEqual(self.spent(), 320)

    def test_a_csv_that_is_cut_or_shuffled_posts_nothing(self):
        self.start()
        cut = f"type,pan,currency,count,amount\npurchase,{pan(0)},MZN,,25"
        self.assertIn("no row of totals", self.refusal(self.save(cut.encode())))
        rows = "".join(f"{name},purchase,{pan(0)},1,MZN\n" for name in "ABA")
        self.assertIn("line 4, column file_id", self.refusal(
            self.save(("file_id,type,pan,amount,currency\n" + rows).encode())))
        self.assertEqual(self.spent(), 0)

    def test_a_number_beside_a_processors_id_stays_out_of_the_other_columns(self):
        self.start()
        row = f"purchase,P-1,{pan(0)},0555555{pan(0)},1,MZN\n"
        self.assertIn("column arn: it holds the card number", self.refusal(
            self.save(("type,processor_id,pan,arn,amount,currency\n" + row).encode())))

    def test_a_test_file_takes_no_id_from_production(self):
        self.start()
        self.ingest(self.write([sale(1)], is_test=True), "--allow-test")
        self.assertEqual(self.outcomes(self.write([sale(2)])), ["posted"])

    def test_records_too_heavy_for_one_step_post_in_several(self):
        cards, cases = 40, 20
        self.start(cards)
        shop = {42: "SHOP00000000001"}
        for half in range(2):
            self.ingest(self.write([sale(10, card, more=shop) for card in range(cards)
                                    for _ in range(cases // 2)], sequence=half + 1))
            for record in self.listed(f"clearing-records?limit={cards * cases // 2}"):
                self.api("POST", "/v1/disputes", {
                    "record_id": record["id"], "reason": "4853", "provisional_credit": True})
        self.exchanges.clear()
        # Each refund takes back the credit of all its card's cases.
        refunds = [sale(10 * cases + 1, card, more=shop | {3: "200000"}) for card in range(cards)]
        [file] = self.ingest(self.write(refunds + [sale(1)] * 300 + refunds[:1], sequence=3))
        self.assertEqual((file["status"], file["records_posted"]), ("posted", cards + 301))
        self.assertEqual([self.spent(card) for card in range(cards)],
                         [-1 + 300 - 201] + [-1] * (cards - 1))

    def test_a_file_that_stops_at_a_limit_posts_the_rest_when_it_is_loaded_again(self):
        self.start()
        # A day's settlement holds a hundred of the largest amounts.
        largest, day = "9999999999999.99", ("--date", "2020-01-01")
        self.ingest(self.save(csv_of(*[largest] * 99)), *day)
        before = self.spent()
        file = self.save(csv_of(*["0.01"] * 500, largest))
        self.assertRegex(self.refusal(file, *day), r"stopped after [1-9]\d* of 501 records.*limit")
        stopped = self.listed("clearing-files")[0]
        self.assertEqual((stopped["status"], stopped["records_posted"]),
                         ("failed", self.spent() - before))
        name = re.search(r"load it with the id ([\w-]+)",
                         self.refusal(file, "--date", "2020-01-02"))[1]
        self.assertEqual(self.outcomes(file, "--file-id", name, "--date", "2020-01-02"),
                         ["resumed"])
        self.assertEqual(self.outcomes(file), ["already_loaded"])
        self.assertEqual(self.spent(), 100 * 999_999_999_999_999 + 500)


class Uploading(IngestTest):
    RECORDS = 12_000  # About 3 MB, which is several times what the server holds of a body.

    def big_file(self):
        return self.write(sale(1, record % 200) for record in range(self.RECORDS))

    def send_half(self, file):
        content = file.read_bytes()
        client = self.enterContext(socket.create_connection(("127.0.0.1", self.host.admin)))
        client.sendall((f"POST /v1/clearing-files HTTP/1.1\r\nHost: localhost\r\n"
                        f"Authorization: Bearer {self.token()}\r\n"
                        f"Content-Length: {len(content)}\r\n\r\n").encode())
        client.sendall(content[:len(content) // 2])
        self.eventually(lambda: (job := self.listed("jobs")[0])["status"] == "staging" and
                        job["rows"] > 0)
        return client

    def expect_posted_once(self):
        [file] = self.listed("clearing-files")
        self.assertEqual((file["status"], file["records_posted"]), ("posted", self.RECORDS))
        self.assertEqual({self.spent(card) for card in range(200)}, {self.RECORDS // 200})

    def test_curl_can_send_a_file(self):
        self.start(200)
        file = self.big_file()

        def curl(path):
            return subprocess.run(
                ["curl", "-sS", "--noproxy", "*", "-w", "%{http_code}", "--data-binary", f"@{path}",
                 "-H", f"Authorization: Bearer {self.token()}",
                 f"http://127.0.0.1:{self.host.admin}/v1/clearing-files"],
                capture_output=True, text=True, check=True).stdout

        # It is refused at its second record, long before it has all been sent.
        self.assertRegex(curl(self.save(file.read_bytes().replace(b"1240", b"12X0", 1))),
                         "record 2.*422$")
        lines = [json.loads(line) for line in curl(file).splitlines()]
        self.assertEqual(lines[-3], {"progress": {
            "phase": "posting", "done": self.RECORDS, "total": self.RECORDS}})
        self.expect_posted_once()

    def test_a_client_that_leaves_posts_nothing_and_lets_the_next_one_go(self):
        self.start(200)
        file = self.big_file()
        client = self.send_half(file)
        with open(file, "rb") as piped, subprocess.Popen(
                [BINARY, "clearing", "ingest", "-", "--dir", self.host.dir], stdin=piped,
                stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as waiting:
            self.assertEqual(waiting.stderr.readline(), b"Reading\n")
            self.assertEqual(self.listed("clearing-files"), [])
            client.close()
            self.assertEqual(waiting.wait(), 0)
        self.assertEqual([job["status"] for job in self.listed("jobs")[:2]], ["done", "discarded"])
        self.expect_posted_once()

    def test_a_kill_while_staging_posts_nothing(self):
        self.start(200)
        file = self.big_file()
        self.send_half(file)
        self.host.kill()
        self.host.start()
        self.eventually(lambda: self.listed("jobs")[0]["status"] == "discarded")
        self.assertEqual((self.spent(), self.listed("clearing-files")), (0, []))
        self.assertEqual(self.outcomes(file), ["posted"])
        self.expect_posted_once()

    def test_a_kill_while_posting_posts_each_record_once(self):
        self.start(200)
        file = self.big_file()
        with subprocess.Popen([BINARY, "clearing", "ingest", file, "--dir", self.host.dir],
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
            while not any(one["records_posted"] for one in self.listed("clearing-files")):
                self.exchanges.clear()
            self.host.kill()
        self.host.run("verify")
        self.host.start()
        self.assertIn("resuming a job, clearing_ingest", self.host.log.read_text())
        self.assertEqual(self.outcomes(file), ["already_loaded"])
        self.expect_posted_once()


class Inbox(IngestTest):
    def watch(self, more=""):
        self.start(settings=f'[clearing]\ninbox = "in"\nquiet_time = "50ms"\n{more}')
        self.inbox = self.host.dir / "in"

    def names(self, folder="."):
        return sorted(path.name for path in (self.inbox / folder).glob("*") if path.is_file())

    def test_half_written_files_wait(self):
        self.watch()
        whole = self.write([sale(100)]).read_bytes()
        shutil.copy(self.write([sale(20)], sequence=2), self.inbox / "b.ipm.part")
        with open(self.inbox / "a.csv", "wb", buffering=0) as growing:
            growing.write(csv_of("0.03"))
            (self.inbox / "c.ipm").write_bytes(whole[:-30])
            self.eventually(lambda: "c.ipm may still be arriving" in self.host.log.read_text())
            self.assertEqual((self.spent(), self.names()), (0, ["a.csv", "b.ipm.part", "c.ipm"]))
            growing.write(csv_of("0.04").splitlines(keepends=True)[1])
        with open(self.inbox / "c.ipm", "ab") as cut:
            cut.write(whole[-30:])
        os.rename(self.inbox / "b.ipm.part", self.inbox / "b.ipm")
        (self.inbox / "again.ipm").write_bytes(whole)
        self.eventually(lambda: not self.names())
        self.assertEqual((self.spent(), len(self.listed("clearing-files"))), (127, 3))

    def test_a_whole_file_that_is_wrong_is_sealed_at_once(self):
        self.watch()
        whole = self.write([sale(5), sale(6)]).read_bytes()
        wrong = {"total.ipm": whole.replace(b"000000000006", b"000000000009", 1),
                 "header.csv": f"pan\n{pan(0)}".encode(),
                 "row.csv": csv_of("many", "0.03").rstrip(),
                 "inch.csv": csv_of('0.0"3', "0.03"),
                 "last-row.csv": csv_of("0.03", "many")}
        cut = {"end.ipm": whole[:-4], "header.ipm": whole[:3], "empty": b"",
               "header-cut.csv": b"type,pa", "quote.csv": csv_of("0.03") + b'"purch\n',
               "row-cut.csv": csv_of("0.03")[:-3]}
        for name, content in (wrong | cut).items():
            (self.inbox / name).write_bytes(content)
        self.eventually(lambda: self.host.log.read_text().count("may still be arriving") == len(cut)
                        and len(self.names("refused")) == 2 * len(wrong))
        self.assertEqual((self.spent(), self.names()), (0, sorted(cut)))
        for name in cut:
            (self.inbox / name).unlink()

    def test_a_refused_file_is_sealed_and_can_be_tried_again(self):
        self.watch('patience = "200ms"\n')
        shutil.copy(self.write([sale(1)] * 2000, is_test=True), self.inbox / "test.ipm")
        (self.inbox / "cut.ipm").write_bytes(self.write([sale(7)], sequence=2).read_bytes()[:-30])
        self.eventually(lambda: len(self.names("refused")) == 4)
        self.assertEqual((self.spent(), self.names()), (0, []))
        self.assertIn("0 waiting, and 2 refused",
                      self.host.run("day", "close", "today", "--dry-run").stdout)
        self.eventually(lambda: "test file" in (self.inbox / "refused/test.ipm.txt").read_text())
        self.assertNotIn(pan(0).encode(), self.everything_on_disk())

        self.stop()
        with open(self.host.dir / "holdfast.toml", "a") as settings:
            settings.write("allow_test = true\n")
        for name in "test.ipm.sealed", "cut.ipm.sealed":
            os.rename(self.inbox / "refused" / name, self.inbox / name)
        self.host.start()
        self.eventually(lambda: not self.names())
        self.assertEqual(self.spent(), 2000)
        self.assertIn("cut.ipm.2.sealed", self.names("refused"))

    def test_an_inbox_that_cannot_be_listed_does_not_pass_for_an_empty_one(self):
        self.watch()
        shutil.rmtree(self.inbox)
        self.inbox.symlink_to(self.inbox)
        self.assertIn("the inbox: cannot list it: Too many levels",
                      self.host.run("day", "close", "today", "--dry-run").stdout)

    def test_the_data_folder_cannot_be_the_inbox(self):
        self.watch()
        settings = self.host.dir / "holdfast.toml"
        good = settings.read_text()
        settings.write_text(good.replace('"in"', '"."'))
        self.assertIn("a folder of its own", self.host.run("serve", check=False).stderr)
        settings.write_text(good)


if __name__ == "__main__":
    unittest.main()
