"""Writes Mastercard IPM clearing files, for the benchmarks and the system tests.

It shares nothing with Holdfast's own reader and writer. A message is a dictionary:

    sale = presentment(sent | reply, 12000)     # an 0100's fields and its answer's
    write(path, [sale, reversal(sale), fee(1500, "840")], sequence=2)

A key under 129 is a data element, and a string of four digits is a PDS.
"""

import functools
import itertools
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

# Key 0 is the MTI.
Message = dict[int | str, str]

# A fixed length, or minus the digits of the prefix.
LENGTHS = {
    2: -2, 3: 6, 4: 12, 5: 12, 6: 12, 9: 8, 10: 8, 12: 12, 14: 4, 22: 12, 23: 3, 24: 3, 25: 4,
    26: 4, 30: 24, 31: -2, 32: -2, 33: -2, 37: 12, 38: 6, 40: 3, 41: 8, 42: 15, 43: -2, 48: -3,
    49: 3, 50: 3, 51: 3, 54: -3, 62: -3, 63: -3, 71: 8, 72: -3, 73: 6, 93: -2, 94: -2, 95: -2,
    100: -2, 105: -3,
}
DATE = "261224"
ISSUER, ACQUIRER = "012345", "054321"
MORE_FOLLOW, LAST_PART = "1403", "1404"
_arns = itertools.count(1)


def arn(number: int) -> str:
    body = f"05555556357{number:011d}"
    total = sum(sum(divmod(int(d) * (1 + i % 2), 10)) for i, d in enumerate(body))
    return body + str(-total % 10)


def interchange_of(amount: int, currency: str) -> str:
    """PDS 0146. The issuer earns a positive amount."""
    return f"00{'19' if amount < 0 else '29'}01" + f"{currency}{abs(amount):012d}" * 2


def presentment(authorization: Mapping[int, str], amount: int | None = None, *,
                settled: tuple[int, str] | None = None, interchange: int = 0,
                designator: str = "75", date: str = DATE, more: Message | None = None) -> Message:
    """Clears an authorization, given by its online fields, of which 2 and 49 are enough.

    `amount` is billed to the holder, and is by default what was authorized. `settled` is the
    network's amount and currency, if they differ. `date` is the network's business date.
    """
    given = authorization.get
    billed = int(given(6) or authorization[4]) if amount is None else amount
    currency = given(51) or authorization[49]
    is_foreign = currency != authorization[49]
    paid, paid_in = settled or (billed, currency)
    message: Message = {
        0: "1240", 2: authorization[2], 3: given(3, "000000"),
        4: authorization[4] if is_foreign else f"{billed:012d}", 5: f"{paid:012d}",
        6: f"{billed:012d}", 12: date[:2] + given(13, date[2:]) + given(12, "120000"),
        22: "M10101M13346", 24: "200", 26: given(18, "5411"), 31: arn(next(_arns)), 32: ACQUIRER,
        33: ACQUIRER, 43: "CORNER SHOP\\1 MAIN ST\\NEW YORK\\10001     NY USA",
        49: authorization[49], 50: paid_in, 51: currency, 93: ISSUER, 94: ACQUIRER,
        "0158": f"MCC4076001{designator}{date}01"}
    for number in (37, 38, 41, 42):
        if number in authorization:
            message[number] = authorization[number]
    if 63 in authorization:
        message[63] = f" {authorization[63][:9]:9}{given(15, ''):6}"
    if interchange:
        message["0146"] = interchange_of(interchange, paid_in)
    return message | more if more else message


def refund(card: str, amount: int, currency: str, *, interchange: int = 0,
           more: Message | None = None) -> Message:
    """With no authorization; `presentment` clears one that has. Its `interchange` is negative."""
    return presentment({2: card, 3: "200000", 49: currency}, amount, interchange=interchange,
                       more=more)


def reversal(original: Message, date: str = DATE) -> Message:
    """Of any message. It repeats the original, interchange and all."""
    return original | {"0025": "R" + date}


def _disputed(original: Message, amount: int | None, whole: str, partial: str) -> Message:
    message = {key: value for key, value in original.items() if key not in ("0146", "0025")}
    billed = int(original[6])
    if amount is None or amount == billed:
        return message | {24: whole}
    return message | {24: partial, 30: original[4] + original[5]} | {
        number: f"{int(original[number]) * amount // billed:012d}" for number in (4, 5, 6)}


def chargeback(original: Message, amount: int | None = None, *, reason: str = "4837",
               reference: str = "0000000101") -> Message:
    """Of a presentment, or of `amount` of what it billed."""
    return _disputed(original, amount, "450", "453") | {
        0: "1442", 25: reason, 33: ISSUER, 93: ACQUIRER, 94: ISSUER, 95: reference}


def second_presentment(charged_back: Message, amount: int | None = None) -> Message:
    return _disputed(charged_back, amount, "205", "282") | {
        0: "1240", 25: "2008", 33: ACQUIRER, 93: ISSUER, 94: ACQUIRER}


def fee(amount: int, currency: str, *, is_credit: bool = False, date: str = DATE) -> Message:
    return {0: "1740", 3: "290000" if is_credit else "190000", 4: f"{amount:012d}",
            5: f"{amount:012d}", 24: "700", 25: "7614", 33: ACQUIRER, 49: currency, 50: currency,
            73: date, 93: ISSUER, 94: ACQUIRER}


def file_id(sequence: int = 1, date: str = DATE, processor: int = 12345) -> str:
    return f"001{date}{processor:011d}{sequence:05d}"


def header(name: str, is_test: bool = False) -> Message:
    return {0: "1644", 24: "697", "0105": name, "0122": "T" if is_test else "P"}


def trailer(name: str, total: int, count: int) -> Message:
    return {0: "1644", 24: "695", "0105": name, "0301": f"{total:016d}", "0306": f"{count:08d}"}


@functools.cache
def _layout(keys: tuple[int | str, ...]) -> tuple[bytes, list[tuple[int, int]], list[str]]:
    tags = sorted(key for key in keys if isinstance(key, str))
    numbers = {key for key in keys if isinstance(key, int) and key} | {71}
    numbers |= {48} if tags else set()
    bitmap = sum(1 << (128 - n) for n in numbers | {1}).to_bytes(16, "big")
    return bitmap, [(n, LENGTHS[n]) for n in sorted(numbers)], tags


def pack(message: Message, number: int, encoding: str = "latin-1") -> bytes:
    """A record with its length. `number` is field 71, unless the message has its own."""
    bitmap, lengths, tags = _layout(tuple(message))
    private = "".join([f"{tag}{len(message[tag]):03d}{message[tag]}" for tag in tags])
    fields: Message = {48: private, 71: f"{number:08d}", **message}
    text = "".join([fields[n].ljust(size) if size > 0
                    else str(len(fields[n])).zfill(-size) + fields[n] for n, size in lengths])
    record = message[0].encode(encoding) + bitmap + text.encode(encoding)
    return len(record).to_bytes(4, "big") + record


def logical_file(messages: Iterable[Message], *, sequence: int = 1, date: str = DATE,
                 is_test: bool = False, encoding: str = "latin-1") -> Iterator[bytes]:
    """The records from header to trailer. For EBCDIC, the encoding is "cp500"."""
    name, total, number = file_id(sequence, date), 0, 1
    yield pack(header(name, is_test), number, encoding)
    for number, message in enumerate(messages, 2):
        total += int(message.get(4, 0))
        yield pack(message, number, encoding)
    yield pack(trailer(name, total, number + 1), number + 1, encoding)


def write_records(path: Path, *logical_files: Iterable[bytes]) -> Path:
    with path.open("wb") as out:
        out.writelines(itertools.chain(*logical_files, [bytes(4)]))
    return path


def write(path: Path, messages: Iterable[Message], *, sequence: int = 1, date: str = DATE,
          is_test: bool = False, encoding: str = "latin-1") -> Path:
    """A VBS file with one logical file in it. It holds one message at a time."""
    return write_records(path, logical_file(messages, sequence=sequence, date=date,
                                            is_test=is_test, encoding=encoding))
