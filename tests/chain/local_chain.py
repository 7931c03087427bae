"""A real anvil, and holders' wallets on viem; see contracts/."""

import concurrent.futures
import contextlib
import http.client
import itertools
import json
import subprocess
import threading
import time
import urllib.parse
from pathlib import Path

CONTRACTS = Path(__file__).parents[2] / "contracts"
PATIENCE = 120  # Seconds, for what takes one or two on an idle machine.


def exchange(url, method, path="/", body=None, headers=None):
    """The status and the bytes of the reply."""
    connection = http.client.HTTPConnection(urllib.parse.urlsplit(url).netloc, timeout=PATIENCE)
    with contextlib.closing(connection):
        connection.request(method, path, body,
                           {"Content-Type": "application/json"} | (headers or {}))
        reply = connection.getresponse()
        return reply.status, reply.read()


class Refused(Exception):
    """By the chain or, if it has a status, by Holdfast."""

    def __init__(self, answer):
        super().__init__(answer["error"])
        self.status = answer.get("status")
        self.fields = [error.get("field") for error in answer.get("errors", [])]


class Viem:
    """Calls contracts/test/remote.js, from any thread; use it in a `with`."""

    def __enter__(self):
        self.process = subprocess.Popen(["node", CONTRACTS / "test/remote.js"], text=True,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.waiting, self.ids, self.lock = {}, itertools.count(), threading.Lock()
        self.reader = threading.Thread(target=self._read)
        self.reader.start()
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        self.reader.join()
        self.process.stdout.close()
        self.process.wait()

    def _read(self):
        for answer in map(json.loads, self.process.stdout):
            self.waiting.pop(answer["id"]).set_result(answer)

    def __call__(self, call, *args):
        future = concurrent.futures.Future()
        with self.lock:
            self.waiting[id := next(self.ids)] = future
            print(json.dumps({"id": id, "call": call, "args": args}), file=self.process.stdin,
                  flush=True)
        answer = future.result(PATIENCE)
        if "error" in answer:
            raise Refused(answer)
        return answer["result"]


class Wallet:
    """Has the methods of contracts/wallet/wallet.js, and of viem's client."""

    _keys = itertools.count(0xCA4D)

    def __init__(self, viem, rpc, issuer):
        self.viem = viem
        self.address = viem("connect", rpc, f"0x{next(self._keys):064x}", issuer)

    def __getattr__(self, method):
        return lambda *args: self.viem("wallet", self.address, method, *args)


class LocalChain:
    """Mines each transaction at once, and a block at each beat; use it in a `with`."""

    BEAT = 0.1

    def __init__(self, viem):
        self.viem, self.ahead = viem, 0

    def __enter__(self):
        self.process = subprocess.Popen(
            ["node", CONTRACTS / "tools/local-chain.js", "--block-time", "0"],
            stdout=subprocess.PIPE)
        self.settings = json.loads(self.process.stdout.readline())
        self.url, = self.settings["rpc"]
        self.id, self.token, self.owner, self.offramp = map(
            self.settings.get, ("chain_id", "token", "owner", "offramp"))
        self.beating, self.ending = threading.RLock(), threading.Event()
        self.miner = threading.Thread(target=self._beat)
        self.miner.start()
        return self

    def __exit__(self, *_):
        self.ending.set()
        self.miner.join()
        self.process.terminate()
        self.process.communicate()

    def _beat(self):
        while not self.ending.wait(self.BEAT):
            with self.beating:
                self.mine()

    def rpc(self, method, *params):
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        answer = json.loads(exchange(self.url, "POST", body=body)[1])
        if "error" in answer:
            raise Refused({"error": f"{method}: {answer['error']}"})
        return answer["result"]

    def mine(self, blocks=1):
        self.rpc("anvil_mine", blocks)

    def head(self):
        return int(self.rpc("eth_blockNumber"), 16)

    def still(self):
        """In a `with`, stops the beat: nothing is final until four more blocks are mined."""
        return self.beating

    @contextlib.contextmanager
    def pooling(self):
        """Transactions wait for the next block."""
        self.rpc("evm_setAutomine", False)
        try:
            yield
        finally:
            self.rpc("evm_setAutomine", True)

    def undo(self, head):
        """Drops the blocks after `head`, and their transactions with them."""
        self.rpc("anvil_rollback", self.head() - head)
        self.travel(0)  # The node has set its clock back too.

    def travel(self, seconds):
        self.ahead += seconds
        self.rpc("evm_setTime", int(time.time()) + self.ahead)

    def read(self, contract, signature, *args):
        call = {"to": contract, "data": self.viem("calldata", signature, *args)}
        return int(self.rpc("eth_call", call, "latest"), 16)

    def balance(self, account):
        data = "0x70a08231" + account[2:].zfill(64)  # balanceOf(address)
        return int(self.rpc("eth_call", {"to": self.token, "data": data}, "latest"), 16)

    def send(self, sender, to, data):
        """From any account, since this node can play them all. Says whether it succeeded."""
        self.rpc("anvil_impersonateAccount", sender)
        sent = {"from": sender, "to": to, "data": data, "gas": hex(500_000)}
        return self.rpc("eth_sendTransactionSync", sent)["status"] == "0x1"

    def govern(self, signature, *args):
        """Calls the token as its owner."""
        assert self.send(self.owner, self.token, self.viem("calldata", signature, *args))

    def mint(self, account, amount):
        self.govern("mint(address,uint256)", account, amount)

    def set_gas(self, account, wei=10**19):
        self.rpc("anvil_setBalance", account, hex(wei))

    def pending(self, sender=None):
        """The transactions in the pool."""
        return [sent for account, own in self.rpc("txpool_content")["pending"].items()
                if account.lower() == (sender or account).lower() for sent in own.values()]

    def deploy_token(self):
        """Another one, just like it."""
        code = "0x" + (CONTRACTS / "compiled/TestToken.hex").read_text().strip()
        sent = {"from": self.owner, "data": code}
        return self.rpc("eth_sendTransactionSync", sent)["contractAddress"]

    def nonce(self, account):
        return int(self.rpc("eth_getTransactionCount", account, "latest"), 16)
