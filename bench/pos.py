"""A POS terminal: iso87-binary with a TPDU, and its own TDES keys, PIN blocks and MACs."""

import ctypes
import ctypes.util
import itertools
import socket
import time

from host import LENGTHS, Fields

TPDU = bytes.fromhex("6000010000")
TEXT, BINARY = {37, 38, 39, 41, 42, 43, 48, 54, 62, 63, 95, 97}, {52, 55, 64, 128}
_crypto = ctypes.CDLL(ctypes.util.find_library("crypto"))


def xor(a: bytes, b: bytes) -> bytes:
    return (int.from_bytes(a, "big") ^ int.from_bytes(b, "big")).to_bytes(len(a), "big")


def des(key: bytes, data: bytes, encrypt: bool = True) -> bytes:
    """CBC from zero, which for one block is ECB."""
    schedule, out = ctypes.create_string_buffer(128), ctypes.create_string_buffer(len(data))
    _crypto.DES_set_key_unchecked(key, schedule)
    _crypto.DES_ncbc_encrypt(data, out, ctypes.c_long(len(data)), schedule,
                             ctypes.create_string_buffer(8), encrypt)
    return out.raw


def tdes(key: bytes, data: bytes, encrypt: bool = True) -> bytes:
    return b"".join(
        des(key[:8], des(key[8:], des(key[:8], data[at:at + 8], encrypt), not encrypt), encrypt)
        for at in range(0, len(data), 8))


def retail_mac(key: bytes, data: bytes) -> bytes:
    last = des(key[:8], data + bytes(-len(data) % 8))[-8:]
    return des(key[:8], des(key[8:], last, False))


def pin_block(key: bytes, card: str, pin: str) -> str:
    clear = bytes.fromhex(f"0{len(pin):X}{pin}".ljust(16, "F"))
    return tdes(key, xor(clear, bytes.fromhex("0000" + card[-13:-1]))).hex().upper()


class Dukpt:
    """ANSI X9.24-1, from the initial key."""

    MASK = bytes.fromhex("C0C0C0C000000000" * 2)

    def __init__(self, initial_key: bytes, ksn: str) -> None:
        self.initial_key, self.ksn = initial_key, int(ksn, 16)
        self.counters = (n for n in itertools.count(1) if n.bit_count() <= 10)

    @classmethod
    def initial_key_of(cls, base_key: bytes, ksn: str) -> bytes:
        serial = (int(ksn, 16) >> 21 << 5).to_bytes(8, "big")
        return tdes(base_key, serial) + tdes(xor(base_key, cls.MASK), serial)

    def next(self) -> tuple[bytes, bytes, bytes, Fields]:
        """The keys of the PIN, the request's MAC and the reply's, and the fields that name them."""
        counter, key, register = next(self.counters), self.initial_key, self.ksn % 2**64
        for bit in (1 << place for place in range(20, -1, -1) if counter >> place & 1):
            register |= bit
            key = b"".join(xor(des(half[:8], xor(register.to_bytes(8, "big"), half[8:])), half[8:])
                           for half in (xor(key, self.MASK), key))
        pin, request, reply = (xor(key, bytes.fromhex(variant * 2)) for variant in (
            "00000000000000FF", "000000000000FF00", "00000000FF000000"))
        return pin, request, reply, {62: f"{self.ksn | counter:020X}"}


class SessionKeys:
    def __init__(self, master_key: bytes, field_48: str) -> None:
        sent = bytes.fromhex(field_48)
        self.pin, self.mac = (tdes(master_key, sent[at:at + 16], False) for at in (0, 19))
        if (tdes(self.pin, bytes(8))[:3], tdes(self.mac, bytes(8))[:3]) != (sent[16:19], sent[35:]):
            raise ValueError("the session keys do not have their check values")

    def next(self) -> tuple[bytes, bytes, bytes, Fields]:
        return self.pin, self.mac, self.mac, {}


def pack_field(n: int, value: str) -> bytes:
    size = LENGTHS[n]
    if n in TEXT or n in BINARY:
        body = value.ljust(size).encode() if n in TEXT else bytes.fromhex(value)
        length = len(body)
    else:
        digits, length = value.replace("=", "D"), len(value)
        odd = length % 2
        body = bytes.fromhex("0" * odd + digits if size > 0 else digits + "F" * odd)
    return body if size > 0 else bytes.fromhex(f"{length:0{2 if size == -2 else 4}d}") + body


def pack(mti: str, fields: Fields, mac_key: bytes | None = None) -> bytes:
    """Binary fields are given in hex."""
    is_long = max(fields) > 64
    bits = sum(1 << (128 - n) for n in fields) | is_long << 127
    bits |= bool(mac_key) << (0 if is_long else 64)
    body = bytes.fromhex(mti) + bits.to_bytes(16, "big")[:16 if is_long else 8]
    body += b"".join(pack_field(n, value) for n, value in sorted(fields.items()))
    body = TPDU + body + (retail_mac(mac_key, body) if mac_key else b"")
    return len(body).to_bytes(2, "big") + body


def unpack(message: bytes) -> Fields:
    at = 18 if message[2] & 0x80 else 10
    bits, fields = int.from_bytes(message[2:at].ljust(16, b"\0"), "big"), {0: message[:2].hex()}
    for n in (n for n in range(2, 129) if bits >> (128 - n) & 1):
        size = LENGTHS[n] // (2 if n in BINARY and LENGTHS[n] > 0 else 1)
        if size < 0:
            prefix = 1 if size == -2 else 2
            size, at = int(message[at:at + prefix].hex()), at + prefix
        raw = message[at:at + (size if n in TEXT or n in BINARY else (size + 1) // 2)]
        at += len(raw)
        digits = raw.hex().upper()
        fields[n] = (raw.decode() if n in TEXT else digits if n in BINARY
                     else digits[-size:] if LENGTHS[n] > 0 else digits[:size])
    return fields


class Terminal:
    """It connects when it first sends, and again after `hang_up`."""

    def __init__(self, port: int, code: str, keys: Dukpt | SessionKeys | None = None) -> None:
        self.port, self.code, self.keys = port, code, keys
        self.stans = itertools.count(1)
        self.socket: socket.socket | None = None
        self.reply_keys: dict[str, bytes] = {}

    def fields(self, more: Fields) -> Fields:
        when = time.strftime("%m%d%H%M%S")
        return {11: f"{next(self.stans):06d}", 12: when[4:], 13: when[:4], 41: self.code} | more

    def card_fields(self, card: str, amount: int, code: str = "000000") -> Fields:
        return self.fields({2: card, 3: code, 4: f"{amount:012d}", 14: "3512", 22: "011",
                            49: "943"})

    def frame(self, mti: str, fields: Fields, pin: str = "") -> bytes:
        if self.keys is None:
            return pack(mti, fields)
        pin_key, mac_key, self.reply_keys[fields[11]], named = self.keys.next()
        block = {52: pin_block(pin_key, fields[2], pin)} if pin else {}
        return pack(mti, named | block | fields, mac_key)

    def send(self, frame: bytes) -> None:
        self.socket = self.socket or socket.create_connection(("127.0.0.1", self.port), timeout=60)
        self.socket.sendall(frame)

    def read(self, size: int) -> bytes:
        got = b""
        while len(got) < size:
            more = self.socket.recv(size - len(got)) if self.socket else b""
            if not more:
                raise ConnectionError("the host closed the link")
            got += more
        return got

    def receive(self) -> Fields:
        """It believes no approval that lacks the host's MAC."""
        frame = self.read(int.from_bytes(self.read(2), "big"))
        reply, message = unpack(frame[5:]), frame[5:]
        if frame[:5] != TPDU[:1] + TPDU[3:] + TPDU[1:3]:
            raise ValueError("the reply's TPDU is not the request's, turned round")
        if reply[0] != "0810" and (reply[39] == "00" or reply.keys() & {64, 128}):
            if message[-8:] != retail_mac(self.reply_keys[reply[11]], message[:-8]):
                raise ValueError("the reply's MAC is wrong")
        return reply

    def ask(self, mti: str, fields: Fields, pin: str = "") -> Fields:
        self.send(self.frame(mti, fields, pin))
        return self.receive()

    def fetch_keys(self, master_key: bytes) -> None:
        self.send(pack("0800", self.fields({70: "161"})))
        self.keys = SessionKeys(master_key, self.receive()[48])

    def hang_up(self) -> None:
        if self.socket:
            self.socket.close()
        self.socket = None
