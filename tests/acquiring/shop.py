"""A host with a merchant, keys for its terminals, and two cards of its own with a PIN."""

import json
from copy import deepcopy

import pos
from harness import calc
from host import free_port, pan
from onboarding import DETAILS, OTHER_NIB, Onboarding

BDK = "0123456789ABCDEFFEDCBA9876543210"
KEK, PVK = "89ABCDEF0123456776543210FEDCBA98", "FEDCBA98765432100123456789ABCDEF"
CARD, OTHER_CARD, PIN, FUNDS = pan(1), pan(2), "4821", 1_000_000


def issue_cards(host, cards, program="default"):
    """Returns their wallets."""
    if host.http("GET", "/v1/keys/pvk")[0] == 404:
        host.run("keys", "import", "pvk", "--usage", "pvk", typed=PVK)
        host.http("PATCH", "/v1/programs/default", {"pvk": "pvk"})
    rows = "".join(f"{card},3512,MZN,{FUNDS // 100},Holder,{program},1,"
                   f"{calc(op='pvv', pvk=PVK, pvki='1', pan=card, pin=PIN)}\n" for card in cards)
    done = host.run("cards", "import", "-", "--json",
                    typed="pan,expiry,currency,balance,holder,program,pvki,pvv\n" + rows)
    return [json.loads(line)["wallet_id"] for line in done.stdout.splitlines()]


class Shop(Onboarding):
    def open_shop(self, links="", deadline="4s"):
        self.terminal_port, self.serials = free_port(), 0
        self.open(more=f'[[link]]\nname = "pos"\nlisten = "127.0.0.1:{self.terminal_port}"\n'
                       f'deadline = "{deadline}"\n[link.terminals]\n{links}')
        self.host.run("keys", "import", "bdk", "--usage", "bdk", typed=BDK)
        self.host.run("keys", "import", "loader", "--usage", "kek", typed=KEK)
        self.wallets = issue_cards(self.host, [CARD, OTHER_CARD])
        self.shop = self.merchant("shop")

    def rival(self):
        details = deepcopy(DETAILS)
        details["business_details"] |= {"legal_name": "Rival, Lda", "nuit": "599990038",
                                        "alvara": "9"}
        return self.merchant("rival", details | {"bank_details": {"nib": OTHER_NIB},
                                                 "contact": {"phone": "+258841110002"}})

    def loaded_key(self, terminal_id):
        key = self.owner.post(f"/terminals/{terminal_id}/export-key",
                              {"kek": "loader", "form": "ecb"})["key"]
        return pos.tdes(bytes.fromhex(KEK), bytes.fromhex(key), False)

    def terminal(self, keying="dukpt", merchant=None):
        self.serials += 1
        ksn = f"FFFF98765432{self.serials:02X}E00000"
        made = self.owner.post("/terminals", {
            "account_id": (merchant or self.shop).account["id"], "keying": keying,
            "base_key": "bdk"} | ({"ksn": ksn} if keying == "dukpt" else {}))
        terminal = pos.Terminal(self.terminal_port, made["code"])
        self.addCleanup(terminal.hang_up)
        terminal.id, terminal.loaded = made["id"], self.loaded_key(made["id"])
        if keying == "dukpt":
            terminal.keys = pos.Dukpt(terminal.loaded, ksn)
        else:
            terminal.fetch_keys(terminal.loaded)
        return terminal

    def sell(self, terminal, amount, card=CARD, mti="0200", pin=PIN):
        reply = terminal.ask(mti, terminal.card_fields(card, amount), pin)
        self.assertEqual(reply[39], "00")
        return reply

    def follow(self, terminal, mti, code, sale, amount):
        """The response code of a message that names the sale."""
        return terminal.ask(mti, terminal.card_fields(sale[2], amount, code) | {37: sale[37]})[39]

    def charge(self, flow, **commission):
        self.owner.call("PUT", f"/tenants/default/fees/{flow}",
                        {"currency": "MZN", "commission": commission})

    def takings(self, merchant=None):
        return (merchant or self.shop).get("/takings")["available"]

    def system_balance(self, role, tenant="default"):
        accounts = self.owner.get(f"/system-accounts?tenant_id={tenant}")["data"]
        return sum(account["posted"] for account in accounts if account["role"] == role)

    def payments(self, query=""):
        """Oldest first."""
        return self.shop.get("/merchant-payments?limit=500&" + query)["data"][::-1]
