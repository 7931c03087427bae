"""Shows that the simulator can fail: plants each fault in a copy of the checkout, and runs it.

usage: planted_faults.py [NUMBER...]   all, at about a minute each, or those named
       planted_faults.py --check       only checks that each fault still has its place
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# What goes wrong, the file, the right code and the wrong.
FAULTS = [
    ("A hold moves to the newest tariff", "issuing/fees.cpp",
     "if (draft.before.account) {", "if (draft.before.account && draft.before.posted != 0) {"),
    ("A reversal that came first is forgotten", "issuing/decide.cpp",
     "if (!is_reversal(reversal->message.name.kind)) continue;",
     "if (is_reversal(reversal->message.name.kind)) continue;"),
    ("A first part leaves all of its hold", "issuing/presentment.cpp",
     "(before.pending - amount, 0)", "(before.pending, 0)"),
    ("A failed transfer's fee stays held", "wallets/transfer.cpp",
     "-transfer->debit()", "-transfer->order.amount"),
    ("A slice of a clearing file posts again", "workflow/slice.cpp",
     "job.next_chunk != chunk.index", "job.next_chunk < chunk.index"),
    ("A lost dispute keeps its credit", "clearing/disputes/cases.cpp",
     "  dispute->ceiling = *kept;\n  dispute->granted =",
     "  if (*kept > 0) dispute->ceiling = *kept;\n  if (*kept > 0) dispute->granted ="),
    ("A routed request that times out is not reversed", "acquiring/routing.cpp",
     "payment.reason == Reason::issuer_timeout && payment.means == Means::other_card",
     "payment.reason == Reason::issuer_timeout && payment.means != Means::other_card"),
    ("A deposit still counts after its block has gone", "chain/funding/watching.cpp",
     "    apply_for_now(tables, *known, -1, step);\n    step.erase(", "    step.erase("),
    ("A restart forgets yesterday's idempotency keys", "admin-api/idempotency.cpp",
     "reply.id.day + 1 < last_day", "reply.id.day < last_day"),
    ("A step that the full disk refuses is kept", "store/writer.cpp",
     "work.fate == Fate::durable ? step.keep()", "work.fate != Fate::too_large ? step.keep()"),
    ("An increment needs no funds for its fee", "issuing/fees.cpp",
     "  const std::int64_t so_far =", "  if (adds) return amount;\n  const std::int64_t so_far ="),
]


def simulate(copy):
    subprocess.run(["ninja", "-C", "build/test", "simulate"], cwd=copy, check=True,
                   stdout=subprocess.DEVNULL)
    return subprocess.run([copy / "build/test/simulate", "1000000"], text=True,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def plant_each(faults):
    """Returns how many were missed."""
    missed = 0
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch) / "checkout"
        shutil.copytree(ROOT, copy, symlinks=True, ignore=lambda folder, _: (
            [".git", "build"] if folder == str(ROOT) else []))
        subprocess.run(["cmake", "--preset", "test"], cwd=copy, check=True,
                       stdout=subprocess.DEVNULL)
        if (clean := simulate(copy)).returncode:
            sys.exit(f"it fails with no fault planted: {clean.stderr}")
        for what, name, right, wrong in faults:
            source = (copy / name).read_text()
            (copy / name).write_text(source.replace(right, wrong))
            run = simulate(copy)
            (copy / name).write_text(source)
            is_caught = run.returncode == 1 and " failed; play it again" in run.stderr
            missed += not is_caught
            print("caught" if is_caught else "MISSED", what, *run.stderr.splitlines(),
                  sep="\n    ", flush=True)
    return missed


def main():
    for what, name, right, _ in FAULTS:
        if (ROOT / name).read_text().count(right) != 1:
            sys.exit(f"{name} no longer has one place for this fault: {what}")
    if sys.argv[1:] != ["--check"]:
        sys.exit(plant_each([FAULTS[int(number) - 1] for number in sys.argv[1:]] or FAULTS))


main()
