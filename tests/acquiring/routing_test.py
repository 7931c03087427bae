"""What an issuer hears from us, and what we make of all that it may answer."""

import unittest

import pos
from host import pack, unpack
from shop import PIN, Shop
from wires import Wire

ZONE, MAC = "A1A2A4A7A8ABADAEB0B3B5B6B9BABCBF", "C1C2C4C7C8CBCDCED0D3D5D6D9DADCDF"
CARD, NEAR_CARD = "5555550000000007", "5555560000000006"


def link(name, wire, more):
    return (f'[[link]]\nname = "{name}"\nconnect = "127.0.0.1:{wire.port}"\npin_key = "zone"\n'
            'reconnect_min = "20ms"\nreconnect_max = "20ms"\nmac = { key = "seal" }\n'
            f'[link.issuer]\ninstitution = "{name}"\nacquirer_id = "508001"\n{more}\n')


def mac_of(frame):
    return pos.retail_mac(bytes.fromhex(MAC), frame[2:-16]).hex().upper().encode()


class Routing(Shop):
    def open_routes(self, answer_time):
        self.near, self.far = self.enterContext(Wire()), self.enterContext(Wire())
        times = f'answer_time = "{answer_time}"\nrepeat_interval = "300ms"'
        self.open_shop(link("near", self.near, f'prefixes = ["555556"]\nfallback = "far"\n{times}')
                       + link("far", self.far, f'prefixes = ["5", "6"]\n{times}'))
        self.host.run("keys", "import", "zone", "--usage", "pin", typed=ZONE)
        self.host.run("keys", "import", "seal", "--usage", "mac", typed=MAC)
        self.till = self.terminal("session_keys")

    def hear(self, wire, *mtis):
        for frame in wire.listen():
            self.assertEqual(frame[-16:], mac_of(frame))
            if (message := unpack(frame[2:]))[0] in mtis:
                return message
        self.fail(f"none of {mtis} came")

    def answer(self, wire, request, code, more={}, is_forged=False):
        fields = {n: request[n] for n in (4, 7, 11, 37, 70) if n in request} | {39: code} | more
        mti = request[0][:2] + str(int(request[0][2]) + 1) + "0"
        frame = pack(mti, fields | {128 if max(fields) > 64 else 64: "0" * 16})
        wire.send("acquirer", frame if is_forged else frame[:-16] + mac_of(frame))

    def ask(self, wire, card, amount, till=None, more={}):
        till = till or self.till
        till.send(till.frame("0200", till.card_fields(card, amount) | more, PIN))
        return self.hear(wire, "0200")

    def expect_nothing_stored(self):
        self.eventually(lambda: not self.owner.get("/stored-messages")["data"])

    def test_a_request_is_translated_and_goes_by_the_longest_prefix(self):
        self.open_routes("2m")
        other, track, chip = self.terminal(), CARD + "=35122011234", "9F36020001"
        first = self.ask(self.far, CARD, 100, more={
            22: "051", 35: track, 55: chip, 18: "7995", 32: "999", 48: "THE TERMINAL'S OWN"})
        second = self.ask(self.far, CARD, 200, other)
        self.assertEqual({n: first.get(n) for n in (2, 3, 4, 18, 22, 32, 35, 41, 42, 48, 52, 55)}, {
            2: CARD, 3: "000000", 4: "000000000100", 18: "5999", 22: "051", 32: "508001", 35: track,
            41: self.till.code, 42: self.shop.account["biller_code"].ljust(15), 48: None,
            52: pos.pin_block(bytes.fromhex(ZONE), CARD, PIN), 55: chip})
        self.assertEqual((first[11], second[11], second[52], second.get(62)),
                         ("000001", "000002", first[52], None))
        self.answer(self.far, second, "51")
        self.assertEqual(other.receive()[39], "51")
        self.answer(self.far, first, "00", {38: "A1B2C3", 55: "91020102"})
        reply = self.till.receive()
        self.assertEqual([reply[n] for n in (11, 38, 39, 55)],
                         ["000002", "A1B2C3", "00", "91020102"])

        self.answer(self.near, self.ask(self.near, NEAR_CARD, 300), "00")
        self.assertEqual(self.till.receive()[39], "00")
        for wire, left in ((self.near, 1), (self.far, 0)):
            wire.close()
            self.eventually(lambda: left == sum(
                bool(each["connections"]) for each in self.owner.get("/links")["data"]
                if each["name"] in ("near", "far")))
            if left:
                self.answer(self.far, self.ask(self.far, NEAR_CARD, 400), "00")
                self.assertEqual(self.till.receive()[39], "00")
        self.assertEqual([self.till.ask("0200", self.till.card_fields(card, 1))[39]
                          for card in (NEAR_CARD, "3400000000000009")], ["91", "15"])
        self.assertEqual({each["link"]: each["dues"][0]["net"]
                          for each in self.owner.get("/counterparties")["data"]},
                         {"near": 300, "far": 500})
        self.expect_not_on_disk(CARD, "35122011234")

    def test_what_is_not_a_clear_answer_is_reversed_until_acknowledged(self):
        self.open_routes("1s")
        far, request = self.far, self.ask(self.far, CARD, 100)
        self.assertEqual(self.till.receive()[39], "68")
        reversal = self.hear(far, "0420")
        self.assertEqual((reversal[2], reversal[4], reversal[90]), (
            CARD, request[4], "0200" + request[11] + request[7] + "00000508001" + "0" * 11))
        self.answer(far, reversal, "96")
        self.answer(far, reversal, "00", is_forged=True)
        self.eventually(lambda: self.owner.get("/stored-messages")["data"][0]["refused_with"])
        self.assertEqual(self.hear(far, "0421")[11], reversal[11])
        self.restart()
        self.till.hang_up()
        self.assertEqual(self.hear(far, "0420")[90], reversal[90])
        self.answer(far, reversal, "00")
        self.expect_nothing_stored()

        self.answer(far, request, "00")
        again = self.hear(far, "0420")
        self.assertEqual(again[90], reversal[90])
        self.answer(far, again, "25")
        request = self.ask(far, CARD, 100)
        self.assertEqual(self.till.receive()[39], "68")
        self.answer(far, self.hear(far, "0420"), "25")
        self.expect_nothing_stored()
        self.answer(far, {n: value for n, value in request.items() if n != 37}, "00")
        self.answer(far, self.hear(far, "0420"), "00")
        for code, more, is_forged in (("00", {}, True), ("10", {4: "0" * 11 + "1"}, False),
                                      ("00", {4: "0" * 11 + "1"}, False),
                                      ("00", {49: "840"}, False), ("09", {}, False)):
            request = self.ask(far, CARD, 100)
            self.answer(far, request, code, more, is_forged)
            self.assertEqual(self.till.receive()[39], "68")
            reversal = self.hear(far, "0420")
            self.assertEqual(reversal[90][4:10], request[11])
            if code != "09":
                self.answer(far, reversal, "00")
        self.eventually(lambda: len(self.owner.get("/stored-messages")["data"]) == 1)
        stored, = self.owner.get("/stored-messages")["data"]
        self.owner.post("/stored-messages/drop",
                        {"link": "far", "number": stored["number"], "reason": "Done by hand"})
        self.assertEqual((self.takings(), {each["status"] for each in self.payments()}),
                         (0, {"declined"}))

    def test_a_void_gets_past_a_tip_that_is_refused(self):
        self.open_routes("2m")
        self.answer(self.far, self.ask(self.far, CARD, 1_000), "00")
        sale = self.till.receive()
        self.assertEqual([self.follow(self.till, mti, "020000", sale, 1_100)
                          for mti in ("0220", "0200")], ["00", "00"])
        self.answer(self.far, self.hear(self.far, "0220"), "05")
        self.answer(self.far, self.hear(self.far, "0420"), "00")
        self.expect_nothing_stored()

    def test_a_day_closes_by_itself_and_shows_totals_that_differ(self):
        self.open_routes("2m")
        self.answer(self.far, self.ask(self.far, CARD, 700), "00")
        self.assertEqual(self.till.receive()[39], "00")
        self.pass_time(86_400)
        cutover = self.hear(self.far, "0800")
        self.assertEqual(cutover[70], "201")
        self.answer(self.far, cutover, "00")
        totals = self.hear(self.far, "0500")
        self.assertEqual([totals[n] for n in (50, 76, 88, 97)],
                         ["943", f"{1:010d}", f"{700:016d}", f"D{700:016d}"])
        self.answer(self.far, totals, "00", {66: "2", 97: f"D{600:016d}"})
        self.expect_nothing_stored()
        day, = self.owner.get("/counterparty-days")["data"]
        self.assertEqual(day["totals"], [
            {"currency": "MZN", "net": 700, "their_net": 600, "agreement": "differs"}])


if __name__ == "__main__":
    unittest.main()
