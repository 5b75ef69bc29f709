#!/usr/bin/env python3
"""Merges seeded random profiles with `plumbline merge` and with `go tool pprof -proto`.

usage: fuzz_merges.py GO PLUMBLINE ROUNDS

Both must refuse, or give the same sum. The profiles keep clear of the differences
that docs/merge.md lists.
"""
import random
import subprocess
import sys
import tempfile
from typing import Dict, List, Optional, Tuple

import compare_merges
import profile_proto as proto

TIMES = ["nanoseconds", "microseconds", "ms", "Seconds"]
UNITS = {"samples": ["count"], "cpu": TIMES, "wall": TIMES, "space": ["bytes", "kb", "megabytes"]}
FILES = ["/srv/app", "/lib/libc.so.6", "[vdso]"]


def write_profile(rng: random.Random, path: str, is_first: bool) -> None:
    draft = proto.Draft()
    names = [name for name in UNITS if rng.random() < 0.8] or ["cpu"]
    if rng.random() < 0.3:
        rng.shuffle(names)
    units = [rng.choice(UNITS[name] if rng.random() < 0.98 else ["other"]) for name in names]
    for name, unit in zip(names, units):
        draft.add(proto.TYPE, name, unit)
    draft.add(proto.PERIOD_TYPE, "cpu" if rng.random() < 0.98 else "wall", rng.choice(TIMES))
    # pprof adds counts of unlike periods, which we refuse where it would show them.
    period = 0 if "samples" in names or "other" in units else rng.randrange(100)
    draft.fields += [(proto.PERIOD, period), (proto.DURATION, rng.randrange(10**10)),
                     (proto.TIME, rng.randrange(1, 10**18))]

    # pprof keeps the first input's main binary, so that one has the real one.
    files = FILES if is_first else rng.choice([FILES, FILES[1:], [""] + FILES, []])
    base = rng.choice([0x400000, 0x7f0000000000])
    for number, file in enumerate(files, 1):
        start = base + number * 0x10000
        draft.add(proto.MAPPING, number, start, start + 0x4000, 0x1000, file, "", 1, 1, 1, 1)
    for number in (1, 2, 3):
        draft.add(proto.FUNCTION, number, f"f{number}", f"f{number}", "a.c", 1)
    for number in range(1, 6):
        mapping = rng.randint(1, max(len(files), 1))
        lines: List[proto.Field] = [(4, proto.record(rng.randint(1, 3), 7))
                                    for _ in range(rng.randrange(3))]
        address = base + mapping * 0x10000 + rng.randrange(2)
        location = proto.record(number, mapping, address) + proto.encode(lines)
        draft.fields.append((proto.LOCATION, location))
    for _ in range(rng.randint(1, 12)):
        sample: List[proto.Field] = [(1, rng.randint(1, 5)) for _ in range(rng.randint(1, 2))]
        sample += [(2, rng.randint(1, 1000)) for _ in names]
        for key in rng.sample(["tenant", "size"], rng.randrange(3)):
            text, number, unit = rng.choice(
                [("", 0, ""), ("a", 0, ""), ("a", 5, ""), ("", 5, ""), ("", 0, "kb")])
            label = proto.record(draft.text(key), draft.text(text), number, draft.text(unit))
            sample.append((3, label))
        draft.fields.append((proto.SAMPLE, proto.encode(sample)))
    draft.save(path)


def result(go: str, command: List[str],
           path: str) -> Optional[Tuple[str, Dict[object, Dict[str, int]]]]:
    """The header, and each sample's values by their types; or nothing if it is refused."""
    if subprocess.run(command, capture_output=True).returncode != 0:
        return None
    header, samples = compare_merges.read(go, path)
    *rest, types = header.replace("[dflt]", "").split("\n")
    return "\n".join(rest), {key: dict(zip(types.split(), values))
                             for key, values in samples.items()}


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    go, plumbline, rounds = sys.argv[1:]
    merged = 0
    for seed in range(int(rounds)):
        rng = random.Random(seed)
        with tempfile.TemporaryDirectory() as folder:
            inputs = [f"{folder}/{i}" for i in range(rng.randint(2, 4))]
            for path in inputs:
                write_profile(rng, path, path == inputs[0])
            out = f"{folder}/out"
            pprof = [go, "tool", "pprof", "-proto", "-symbolize=none", f"-output={out}"]
            theirs = result(go, pprof + inputs, out)
            rng.shuffle(inputs)
            ours = result(go, [plumbline, "merge", *inputs, "-o", out], out)
        if ours != theirs:
            sys.exit(f"seed {seed}\nours:  {ours}\npprof: {theirs}")
        merged += ours is not None
    if not 0 < merged < int(rounds):
        sys.exit(f"{merged} of {rounds} were merged, so one outcome was not tried")
    print(f"{merged} sums equal pprof's, and both refuse {int(rounds) - merged}")


if __name__ == "__main__":
    main()
