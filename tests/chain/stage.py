"""One node, one deployment and one server for each class of tests, and a new card for each test.

A USDC costs MZN 50.00 and the spread is 1%. So a centavo that is spent takes 202 of USDC's minor
unit, and one that is refunded gives 200.
"""

import contextlib
import itertools
import json
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import ipm
from harness import BINARY, Faults, WatchedTest
from host import Host, Link, follow_up, free_port, pan, request
from local_chain import PATIENCE, LocalChain, Refused, Viem, Wallet, exchange
from proxy import Proxy

USDC = 1_000_000
TAKES, GIVES = 202, 200
DAY = 24 * 60 * 60
APPROVED, NO_FUNDS = "00", "51"
CHAIN = "/chains/local"
SEND = "eth_sendRawTransaction"
ORDERS = {"hold": "hold(bytes32,address,uint256,uint256)",
          "capture": "capture(bytes32,bytes32,uint256)",
          "release": "release(bytes32,bytes32,uint256)",
          "prepaid": "collect(bytes32,address,uint256)",
          "cosigner": "collect(bytes32,address,uint256,uint8,bytes32,bytes32)"}


def until(condition, describe=None):
    """Returns what `condition` gives, once that is true."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"it never happened: {(describe or condition)()}"
        time.sleep(0.03)
    return result


class Card:
    """With its holder, whose own wallet is `wallet`."""

    def __init__(self, stage, index, wallet):
        self.stage, self.pan, self.wallet = stage, pan(index), wallet
        self.id, self.mirror = map(stage.cards[index].get, ("card_id", "wallet_id"))
        self.path = f"/cards/{self.id}/funding"
        self.source = self.address = None

    def handle(self):
        """What the wallet's methods take for a card."""
        return {"url": self.stage.url(), "token": self.stage.token(), "id": self.id}

    def enrol(self, strategy, cap=10_000 * USDC):
        terms = {"cosigner": {"cap": cap}, "maker": {"cap": cap, "maker": "sandbox"}}
        named = "cosigner" if strategy == "maker" else strategy
        self.source = self.wallet.enrol(self.handle(), "local",
                                        {"strategy": named} | terms.get(strategy, {}))
        self.address = self.source["address"]
        if strategy == "escrow":
            self.wallet.approve(10**15)
            self.wallet.setCap(self.source, cap)

    def deposit(self, amount):
        before = self.state()["balance"]
        self.wallet.transfer(self.address, amount)
        self.reaches(balance=before + amount)

    def funding(self):
        return self.stage.get(self.path)

    def state(self):
        """Its funding, with the current source's fields."""
        funding = self.funding()
        return funding | funding["source"]

    def reaches(self, **expected):
        until(lambda: self.state().items() >= expected.items(), lambda: (expected, self.state()))

    def books(self):
        """Its wallet's posted balance, and its holds."""
        wallet = self.stage.get(f"/wallets/{self.mirror}")
        return wallet["posted"], wallet["held"]

    def on_chain(self):
        return self.stage.chain.balance(self.address)

    def orders(self, kind):
        """Oldest first."""
        orders = self.stage.get(f"/chain-orders?card_id={self.id}&limit=500")["data"]
        return [order for order in reversed(orders) if order["kind"] == kind]

    def events(self, type):
        events = self.stage.get(f"/events?type=funding.{type}&limit=500")["data"]
        return [event["data"] for event in events if event["data"]["card_id"] == self.id]

    def request(self, amount, code="000000", more=None):
        return request(self.pan, amount, code, more)

    def ask(self, amount, mti="0100"):
        """The response code."""
        return self.stage.ask(mti, self.request(amount))[39]

    def buy(self, amount, mti="0100", code="000000", more=None):
        """The fields of a request that was approved, and of its answer."""
        sent = self.request(amount, code, more)
        reply = self.stage.ask(mti, sent)
        assert reply[39] == APPROVED, (reply[39], self.state(), self.stage.get(CHAIN))
        return sent | {38: reply[38]}

    def reverse(self, bought, mti="0100", leaving=None):
        more = {} if leaving is None else {95: f"{leaving:012d}".ljust(42, "0")}
        assert self.stage.ask("0400", follow_up(mti, bought, more))[39] == APPROVED

    def increment(self, bought, amount):
        """The response code."""
        return self.stage.ask("0100", follow_up("0100", bought, {4: f"{amount:012d}"}))[39]

    def complete(self, bought, amount):
        advice = follow_up("0100", bought, {4: f"{amount:012d}"})
        assert self.stage.ask("0220", advice)[39] == APPROVED

    def cosign(self, call):
        """By whichever is the Safe's cosigner."""
        if self.source["maker"]:
            return self.prepare(call)()
        return self.wallet.cosign(self.handle(), self.address, call)

    def prepare(self, call):
        """The holder signs now. What this returns asks the cosigner."""
        stage, signed = self.stage, self.wallet.sign(self.address, call)
        body = stage.viem("cosignRequest", signed["transaction"], signed["signatures"])
        ask, path = stage.api, self.path
        if self.source["maker"]:
            ask, path = stage.sandbox, f"/wallets/{stage.chain.id}/{self.address}"
        return lambda: signed | {"signatures": ask("POST", path + "/cosign", body)["signatures"]}

    def broadcast(self, signed):
        """Says whether it succeeded, where a wallet would not send one that is going to fail."""
        return self.stage.chain.send(self.wallet.address, self.address,
                                     self.stage.viem("execution", signed))

    def payment(self, amount, **more):
        """From its Safe to its holder."""
        return self.wallet.payment(self.wallet.address, amount) | more


class ChainTest(WatchedTest):
    """After each test, the chain and the ledger must come to agree."""

    # No limit of time is reached by a slow machine, but only by a test that sets a lower one.
    SETTINGS = {"delay": "45d", "confirm_after": "100ms", "max_head_age": "10m", "poll": "20ms",
                "settle_every": "50ms", "bump_after": "10m", "max_unfinal": 10**6,
                "hold_valid_for": "10m"}
    DEADLINE = "2m"
    HAS_MAKER = False
    CARDS = 100

    @classmethod
    def setUpClass(cls):
        cls.viem = cls.enterClassContext(Viem())
        cls.chain = cls.enterClassContext(LocalChain(cls.viem))
        cls.proxy = cls.enterClassContext(Proxy(cls.chain.url))
        cls.host = cls.enterClassContext(Host(BINARY))
        cls.addClassCleanup(cls.expect_clean_end)
        cls.faults, cls.days = Faults(cls.host.scratch), 0
        cls.common = (cls.host.dir / "holdfast.toml").read_text()
        cls.maker_settings = cls.start_maker() if cls.HAS_MAKER else ""
        cls.restart()
        cls.cards, cls.unused = cls.host.import_cards([0] * cls.CARDS), itertools.count()
        cls.files = itertools.count(1)
        cls.api("POST", CHAIN + "/keys")
        cls.keys = cls.get(CHAIN)["keys"]
        cls.chain.set_gas(cls.keys["hold"])
        cls.chain.set_gas(cls.keys["settlement"])
        cls.host.run("chain", "deploy")
        cls.contracts = cls.get(CHAIN)["contracts"]
        cls.chain.mint(cls.contracts["refunds"], 1000 * USDC)
        cls.set_rate()

    @classmethod
    def start_maker(cls):
        control, secret = free_port(), cls.host.dir / "maker.token"
        secret.write_text("a token for the sandbox\n")
        log = cls.host.scratch / "sandbox.log"
        with log.open("wb") as output:
            process = cls.enterClassContext(subprocess.Popen(
                [BINARY, "sandbox", "--control", f"127.0.0.1:{control}", "--bank",
                 f"127.0.0.1:{free_port()}", "--rpc", cls.chain.url, "--chain-id",
                 str(cls.chain.id), "--token", cls.chain.token, "--maker-token-file", secret],
                stdout=output, stderr=output))
        cls.addClassCleanup(process.kill)
        until(lambda: "ready" in log.read_text(), log.read_text)
        cls.maker = cls.enterClassContext(Proxy(f"http://127.0.0.1:{control}"))
        return (f'[[maker]]\nname = "sandbox"\nurl = "{cls.maker.url}"\n'
                f'token_file = "maker.token"\ncosigner = "{cls.sandbox()["cosigner"]}"\n')

    @classmethod
    def restart(cls, deadline=None, wait=True, **changes):
        """After a SIGKILL. `changes` are to the [[chain]] table, and last until the next."""
        cls.host.kill()
        table = cls.chain.settings | {"rpc": [cls.proxy.url]} | cls.SETTINGS | changes
        lines = "".join(f"{key} = {json.dumps(value, separators=(',', '='))}\n"
                        for key, value in table.items())
        (cls.host.dir / "holdfast.toml").write_text(
            f'{cls.common}deadline = "{deadline or cls.DEADLINE}"\n'
            f"[[chain]]\n{lines}{cls.maker_settings}")
        cls.host.start(cls.faults.environment if cls.days else None)
        if wait and cls.get(CHAIN)["status"] != "undeployed":
            cls.await_ready()

    @classmethod
    def await_ready(cls):
        cls.chain.mine()  # It may have seen all the others in its last run.
        cls.catch_up()
        cls.chain_is("ready")

    @classmethod
    def expect_clean_end(cls):
        cls.host.process.terminate()
        status = cls.host.process.wait(PATIENCE)
        log = "".join(path.read_text() for path in cls.host.scratch.glob("*log"))
        for sign in ("Sanitizer", "runtime error", "broken invariant"):
            assert sign not in log, log[-8000:]
        assert status == 0, log[-2000:]
        cls.host.run("verify")

    def setUp(self):
        self.offramp_before = self.chain.balance(self.chain.offramp)
        self.watch_log(self.host)
        self.addCleanup(self.settle)

    @contextlib.contextmanager
    def settings(self, **changes):
        try:
            self.restart(**changes)
            yield
        finally:
            self.restart()

    @classmethod
    def url(cls):
        return f"http://127.0.0.1:{cls.host.admin}"

    @classmethod
    def token(cls):
        return (cls.host.dir / "admin.token").read_text().strip()

    @classmethod
    def http(cls, method, path, body=None):
        return cls.host.http(method, "/v1" + path, None if method == "GET" else body or {},
                             str(uuid.uuid4()) if method == "POST" else "")

    @classmethod
    def api(cls, method, path, body=None):
        status, reply = cls.http(method, path, body)
        if status >= 300:
            raise Refused({"error": (path, reply), "status": status})
        return reply

    @classmethod
    def get(cls, path):
        return cls.api("GET", path)

    @classmethod
    def sandbox(cls, method="GET", path="/maker", body=None):
        status, reply = exchange(cls.maker.upstream, method, path, body and json.dumps(body),
                                 {"Authorization": "Bearer a token for the sandbox"})
        if status >= 300:
            raise Refused({"error": reply, "status": status})
        return json.loads(reply)

    @classmethod
    def set_rate(cls, price="50.00", valid_seconds=DAY):
        cls.api("PUT", "/token-rates/MZN",
                {"price": price, "spread_bps": 100, "valid_seconds": valid_seconds})

    @classmethod
    def chain_is(cls, status):
        until(lambda: cls.get(CHAIN)["status"] == status, lambda: cls.get(CHAIN))

    @classmethod
    def catch_up(cls):
        """Until the server has seen the blocks so far."""
        head = cls.chain.head()
        until(lambda: (cls.get(CHAIN)["head"] or 0) >= head, lambda: cls.get(CHAIN))

    @classmethod
    def finalize(cls):
        """Until it has booked them."""
        head = cls.chain.head()
        cls.chain.mine(4)
        until(lambda: cls.get(CHAIN)["final_block"] >= head, lambda: cls.get(CHAIN))

    @classmethod
    def settle(cls):
        """Until no order is open and all is final. The report must then agree."""
        until(lambda: cls.finalize() or cls.get(CHAIN)["open_orders"] == 0,
              lambda: (cls.get("/chain-orders?open=true"), cls.get(CHAIN)))
        report = cls.get(CHAIN + "/report")
        assert report["agrees"], report
        return report

    @classmethod
    def pass_days(cls, days):
        """For the chain, and for a server that is down."""
        cls.days += days
        cls.faults.move_clock(cls.days * DAY)
        cls.chain.travel(days * DAY)
        cls.chain.mine()

    @classmethod
    @contextlib.contextmanager
    def away(cls, days):
        """The server is down for so long, and the `with` runs just before it is back."""
        cls.host.kill()
        cls.pass_days(days)
        try:
            yield
        finally:
            cls.restart()
            cls.set_rate()

    def holder(self, balance=0):
        wallet = Wallet(self.viem, self.chain.url, self.contracts["issuer"])
        self.chain.set_gas(wallet.address)
        self.chain.mint(wallet.address, balance)
        return wallet

    def card(self, strategy=None, balance=100 * USDC, **terms):
        return self.cards_of([strategy], balance, **terms)[0]

    def cards_of(self, strategies, balance=100 * USDC, **terms):
        """Each has `balance` to spend."""
        def prepare(card, strategy):
            if strategy:
                card.enrol(strategy, **terms)
            if strategy not in (None, "escrow"):
                card.deposit(balance)

        cards = [Card(self, next(self.unused), self.holder(balance)) for _ in strategies]
        with ThreadPoolExecutor(len(cards)) as threads:
            list(threads.map(prepare, cards, strategies))
        self.finalize()
        return cards

    def link(self):
        link = self.enterContext(Link(self.host.port))
        link.socket.settimeout(2 * PATIENCE)
        return link

    def ask(self, mti, fields):
        with self.link() as link:
            return link.ask(mti, fields)

    def clear(self, *messages):
        path = ipm.write(self.host.scratch / "clearing", messages, sequence=next(self.files))
        self.host.run("clearing", "ingest", path)

    def sending(self, order):
        """The words of a request that sends a transaction with such an order in it."""
        return SEND, self.viem("selector", ORDERS[order])[2:]

    def collected(self):
        """What has reached the offramp in this test, once all is settled."""
        self.settle()
        return self.chain.balance(self.chain.offramp) - self.offramp_before

    def expect_decline(self, card, amount=100):
        self.assertNotEqual(card.ask(amount), APPROVED)

    def decline_until(self, card, trap):
        """Buys under a short deadline, which a slow server may miss before it has asked anyone."""
        until(lambda: self.expect_decline(card) or trap.sprung.is_set())

    def until_on_chain(self, card, balance):
        until(lambda: card.on_chain() == balance, card.on_chain)

    def held_at_maker(self, card):
        return sum(hold["amount"] for hold in self.sandbox()["holds"].values()
                   if hold["wallet"] == card.address)
