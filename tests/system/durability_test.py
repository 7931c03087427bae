"""Nothing acknowledged is lost or doubled, whatever stops the server."""

import contextlib
import random
import resource
import select
import signal
import threading
import unittest

from harness import Fault, SystemTest
from host import Link, follow_up, pan, request

CARDS, OPENING = 200, 10**9
SMALL_STORE = "[store]\ncheckpoint_mib = 1\ncheckpoint_age = '1s'\njournal_file_mib = 1\n"


class Traffic:
    """Purchases, sales and reversals, and the balances that they should lead to."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.expected = [[OPENING, 0] for _ in range(CARDS)]
        self.reversible = []

    def next(self):
        if self.reversible and self.random.random() < 0.2:
            card, mti, fields = self.reversible.pop(self.random.randrange(len(self.reversible)))
            self.move(card, mti, -int(fields[4]))
            return "0420", follow_up(mti, fields)
        card, mti = self.random.randrange(CARDS), self.random.choice(["0100", "0200"])
        fields = request(pan(card), self.random.randint(1, 9999))
        self.move(card, mti, int(fields[4]))
        return mti, fields

    def acknowledged(self, mti, fields):
        if mti != "0420":
            self.reversible.append((int(fields[2][6:15]), mti, fields))

    def move(self, card, mti, amount):
        self.expected[card][mti == "0100"] += amount if mti == "0100" else -amount


def send_in_background(link, messages):
    def send():
        with contextlib.suppress(OSError):
            for mti, fields in messages:
                link.send(mti, fields)
    sender = threading.Thread(target=send)
    sender.start()
    return sender


class Durability(SystemTest):
    def play_until_stopped(self, messages, replies_first, stop_signal):
        """Returns the replies that came, by trace number."""
        replies = {}
        with Link(self.host.port) as link:
            sender = send_in_background(link, messages)
            with contextlib.suppress(ConnectionError):
                while True:
                    reply = link.receive()
                    replies[reply[11]] = reply
                    if len(replies) == replies_first:
                        self.host.process.send_signal(stop_signal)
            sender.join()
        self.host.process.wait(120)
        return replies

    def replay(self, messages):
        with Link(self.host.port) as link:
            sender = send_in_background(link, messages)
            replies = [link.receive() for _ in messages]
            sender.join()
        return {reply[11]: reply for reply in replies}

    def test_every_acknowledged_decision_survives_sigkill_once(self):
        self.serve([OPENING] * CARDS, "deadline = '60s'\n" + SMALL_STORE)
        traffic, unanswered = Traffic(1), 0
        for _ in range(8):
            messages = [traffic.next() for _ in range(1500)]
            before = self.play_until_stopped(messages, traffic.random.randint(1, 1000),
                                             signal.SIGKILL)
            unanswered += len(messages) - len(before)
            self.host.run("verify")
            self.host.start()
            # A decision that had been lost would be made anew, with another approval code.
            after = self.replay(messages)
            self.assertEqual({stan: after[stan] for stan in before}, before)
            self.assertEqual({reply[39] for reply in after.values()}, {"00"})
            for message in messages:
                traffic.acknowledged(*message)
        self.assertGreater(unanswered, 0, "no kill came while requests were in flight")
        self.assertEqual([list(self.balances(card)) for card in range(CARDS)], traffic.expected)
        self.host.run("verify")

    def test_sigterm_answers_all_that_it_decided(self):
        self.serve([OPENING], "deadline = '60s'\n")
        messages = [("0100", request(pan(0), 1)) for _ in range(5000)]
        replies = self.play_until_stopped(messages, 100, signal.SIGTERM)
        self.assertEqual(self.host.process.returncode, 0)
        self.host.start()
        self.assertEqual(self.balances(), (OPENING, len(replies)))

    def expect_silence_from_a_failed_sync(self, stall, fail):
        self.serve([1000], "deadline = '1s'\n", faults=True)
        link, purchase = self.link(), request(pan(0), 100)
        first = request(pan(0), 7)
        self.assertEqual(link.ask("0100", first)[39], "00")
        self.faults.set(stall)
        link.send("0100", purchase)
        self.eventually(self.faults.stalls)
        # Each of these has seen the purchase, so none may be answered before it is durable.
        link.send("0101", purchase)
        link.send("0100", request(pan(0), 900))
        link.send("0100", request(pan(0), 0, "310000"))
        self.assertEqual(select.select([link.socket], [], [], 2)[0], [])
        self.assertEqual(self.balances(), (1000, 7))

        self.faults.set(fail)
        self.assertRaises(ConnectionError, link.receive)
        self.assertEqual(self.host.process.wait(60), 1)
        self.assertRegex(self.host.log.read_text(), r"journal/\d+\.batches: cannot (sync|write) it")
        self.host.start()
        self.assertEqual(self.link().ask("0101", purchase)[39], "00")
        self.assertEqual(self.balances(), (1000, 107))

    def test_no_reply_leaves_while_the_sync_stalls_and_fails(self):
        self.expect_silence_from_a_failed_sync(Fault.STALL_SYNC, Fault.FAIL_SYNC)

    def test_no_reply_leaves_while_the_write_stalls_and_fails(self):
        self.expect_silence_from_a_failed_sync(Fault.STALL_WRITE, Fault.FAIL_WRITE)

    def test_a_decided_request_gets_its_real_answer_after_the_deadline(self):
        self.serve([1000], "deadline = '1s'\n", faults=True)
        link = self.link()
        self.faults.set(Fault.STALL_SYNC)
        link.send("0100", request(pan(0), 100))
        self.assertEqual(select.select([link.socket], [], [], 2)[0], [])
        self.faults.set(Fault.NONE)
        self.assertEqual(link.receive()[39], "00")

    def test_a_full_disk_stops_approvals_until_there_is_room(self):
        self.serve([1000], faults=True)
        link, earlier, refused = self.link(), request(pan(0), 100), request(pan(0), 5)
        approval = link.ask("0100", earlier)
        self.faults.set(Fault.NO_SPACE)
        self.eventually(lambda: not self.host.ready())
        self.assertEqual(link.ask("0100", refused)[39], "96")
        self.assertEqual(link.ask("0420", follow_up("0100", earlier))[39], "96")
        self.assertEqual(link.ask("0101", earlier), approval)
        self.assertEqual(self.balances(), (1000, 100))
        self.faults.set(Fault.NONE)
        self.eventually(self.host.ready)
        self.assertEqual(link.ask("0101", refused)[39], "00")

    def test_a_write_that_finds_no_room_loses_nothing(self):
        self.serve([OPENING], "deadline = '60s'\n")
        resource.prlimit(self.host.process.pid, resource.RLIMIT_FSIZE, (400_000, 400_000))
        messages = [("0100", request(pan(0), 1)) for _ in range(5000)]
        before = self.play_until_stopped(messages, None, None)
        self.assertEqual(self.host.process.returncode, 1)
        self.host.start()
        after = self.replay(messages)
        self.assertEqual({stan: after[stan] for stan in before}, before)
        self.assertEqual(self.balances(), (OPENING, 5000))


unittest.main()
