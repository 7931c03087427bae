"""Nodes on etcd, shoppers who retry as a processor does, and a model of what they may be told."""

import contextlib
import itertools
import random
import socket
import threading
import time

from harness import BINARY, WatchedTest
from host import Link, free_port, pan, request
from nodes import Etcd, Node, active_of, wait_for

APPROVED, NO_FUNDS, UNDECIDED = "00", "51", "91"


class Relay:
    """A network path to one port. While it is cut, bytes wait, and nobody is told."""

    def __init__(self, target):
        self.target, self.port, self.is_whole = target, free_port(), threading.Event()
        self.is_whole.set()
        self.listener, self.sockets = socket.create_server(("127.0.0.1", self.port)), []
        threading.Thread(target=self.accept, daemon=True).start()

    def close(self):
        self.is_whole.set()
        for each in [self.listener, *self.sockets]:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def accept(self):
        while self.listener.fileno() >= 0:
            with contextlib.suppress(OSError):
                self.sockets.append(near := self.listener.accept()[0])
                self.sockets.append(far := socket.create_connection(("127.0.0.1", self.target)))
                for ends in (near, far), (far, near):
                    ends[1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self.carry, args=ends, daemon=True).start()

    def carry(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                self.is_whole.wait()
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)


class Shoppers:
    """Each port gets its own, so a deposed node is offered payments too. Every answer is kept."""

    def __init__(self, ports, cards):
        self.answers, self.sent, self.approvals = {}, {}, dict.fromkeys(ports, 0)
        self.cards, self.is_over = cards, False
        self.threads = [threading.Thread(target=self.shop, args=(port, seed))
                        for seed, port in enumerate(ports * 3)]
        for thread in self.threads:
            thread.start()

    def stop(self):
        self.is_over = True
        for thread in self.threads:
            thread.join()

    def shop(self, port, seed):
        chance = random.Random(seed)
        while not self.is_over:
            with contextlib.suppress(OSError), Link(port) as link:
                while not self.is_over:
                    fields = request(pan(chance.randrange(self.cards)), chance.randint(1, 99))
                    mti = chance.choice(["0100", "0200"])
                    self.sent[fields[37]] = mti, fields
                    reply = link.ask(mti, fields)
                    self.answers[fields[37]] = reply
                    self.approvals[port] += reply[39] == APPROVED
                    time.sleep(0.01)
            time.sleep(0.02)

    def wait_for_more(self, port=None):
        def count():
            return self.approvals[port] if port else sum(self.approvals.values())

        before = count()
        wait_for(lambda: count() > before + 30)


class ClusterTest(WatchedTest):
    # The first cards run out of money during a test.
    FUNDS = [300, 1_000, 3_000, 10_000] + [10**7] * 4

    def setUp(self):
        self.etcd, self.nodes = self.enterContext(Etcd(*self.etcd_flags())), []

    def etcd_flags(self):
        return []

    def add_node(self, name, first=None, more="", urls=None, settings=""):
        node = self.enterContext(Node(BINARY, name, first, settings))
        self.watch_log(node)
        node.configure(urls or self.etcd.urls, more)
        self.nodes.append(node)
        return node

    def start_pair(self, more="", environment=None, urls=None, settings=""):
        """The first is active, and has the cards."""
        self.a = self.add_node("a", more=more, urls=urls, settings=settings)
        self.b = self.add_node("b", self.a, more, settings=settings)
        self.a.start(environment)
        self.b.launch()
        self.wallets = [row["wallet_id"] for row in self.a.import_cards(self.FUNDS)]
        self.b.wait_to_follow()

    def start_shoppers(self, *ports):
        self.shoppers = Shoppers(list(ports or (node.port for node in self.nodes)), len(self.FUNDS))
        self.addCleanup(self.shoppers.stop)
        self.shoppers.wait_for_more()

    def expect_the_model(self):
        """Each request is repeated, to learn what the one journal holds of it."""
        self.shoppers.stop()
        active = active_of(self.nodes)
        held, posted = [0] * len(self.FUNDS), list(self.FUNDS)
        cards = {pan(card): card for card in range(len(self.FUNDS))}
        refused, waiting = [], iter(self.shoppers.sent.values())
        with Link(active.port) as link:
            while some := list(itertools.islice(waiting, 100)):
                for mti, fields in some:
                    link.send(mti[:3] + "1", fields)
                finals = {reply[37]: reply for reply in (link.receive() for _ in some)}
                for mti, fields in some:
                    final, first = finals[fields[37]], self.shoppers.answers.get(fields[37])
                    if first and first[39] != UNDECIDED:
                        self.assertEqual((final[39], final.get(38)), (first[39], first.get(38)))
                    self.assertIn(final[39], (APPROVED, NO_FUNDS, UNDECIDED))
                    card, amount = cards[fields[2]], int(fields[4])
                    if final[39] == NO_FUNDS:
                        refused.append((card, amount))
                    if final[39] == APPROVED:
                        held[card] += amount * (mti == "0100")
                        posted[card] -= amount * (mti == "0200")
        books = [active.http("GET", "/v1/wallets/" + wallet)[1] for wallet in self.wallets]
        self.assertEqual([(one["posted"], one["held"]) for one in books], list(zip(posted, held)))
        self.assertGreaterEqual(min(one["available"] for one in books), 0)
        self.assertEqual([one for one in refused if one[1] <= books[one[0]]["available"]], [])
        self.expect_one_journal()

    def expect_one_journal(self):
        active = active_of(self.nodes)
        for node in self.nodes:
            if node.process.poll() is None:
                if node is not active:
                    node.wait_to_follow()
                node.run("verify")
