#!/usr/bin/env python3
"""Checks that `plumbline merge` and `go tool pprof -proto` give the same sum.

usage: compare_merges.py GO PLUMBLINE PROFILE...

pprof itself reads both results, so nothing here rests on our reader.
"""
import re
import subprocess
import sys
import tempfile
from typing import Dict, List, Tuple

Samples = Dict[Tuple[Tuple[str, ...], Tuple[str, ...]], List[int]]


def run(*argv: str) -> str:
    done = subprocess.run(argv, capture_output=True, encoding="latin-1")
    if done.returncode != 0:
        sys.exit(f"{' '.join(argv[:6])} failed:\n{done.stderr}")
    return done.stdout


def read_locations(locations: str, mappings: str) -> Dict[str, str]:
    """Describes each Location by its Lines and its place in its binary."""
    binaries = {"": (0, "")}
    for line in mappings.splitlines():
        number, bounds, file, build_id = (line.split(" ") + [""])[:4]
        start, _, offset = (int(word, 16) for word in bounds.split("/"))
        binaries[number[:-1]] = (start - offset, build_id or file)
    described = {}
    for record in re.split(r"\n(?= *\d+: 0x)", locations.strip("\n")):
        match = re.fullmatch(r" *(\d+): (0x\w+) (?:M=(\d+) )?(.*)", record, re.S)
        if match is None:
            sys.exit(f"cannot read this Location: {record}")
        start, binary = binaries[match[3] or ""]
        described[match[1]] = f"{binary}+{int(match[2], 16) - start:#x} {match[4]}"
    return described


def without_copies_of_leaf(stack: List[str]) -> List[str]:
    """In gperftools' stacks, pprof takes a return from recursion for a copy of the leaf."""
    addresses = [int(re.findall(r"\+(0x\w+) ", each)[0], 16) for each in stack]
    rest = 1
    while rest < len(stack) and addresses[rest] + 1 == addresses[0]:
        rest += 1
    return stack[:1] + stack[rest:]


def read(go: str, path: str, is_sum: bool = True, is_legacy: bool = False) -> Tuple[str, Samples]:
    """The header, main binary and types; and the values of each stack and set of labels."""
    raw = run(go, "tool", "pprof", "-raw", "-symbolize=none", path)
    header, body, locations, mappings = re.split(
        r"^(?:Samples:|Locations|Mappings)\n", raw, flags=re.M)
    described = read_locations(locations, mappings)
    types, *records = re.split(r"\n(?=[-\d ]+: )", body.strip("\n"))
    samples: Samples = {}
    for record in records:
        first, *labels = record.split("\n")
        values, stack = first.split(":")
        frames = [described[each] for each in stack.split()]
        key = (tuple(without_copies_of_leaf(frames) if is_legacy else frames), tuple(labels))
        if key in samples and is_sum and not is_legacy:
            sys.exit(f"{path} has one sample twice: {key}")
        added = [int(value) for value in values.split()]
        samples[key] = [a + b for a, b in zip(added, samples.get(key, [0] * len(added)))]
    main_binary = mappings.split(" ")[2]
    return f"{header}{main_binary}\n{types}", samples


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    go, plumbline, *profiles = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        run(plumbline, "merge", *profiles, "-o", f"{folder}/ours")
        run(go, "tool", "pprof", "-proto", "-symbolize=none",
            f"-output={folder}/theirs", *profiles)
        is_legacy = profiles[0].endswith(".prof")
        our_header, ours = read(go, f"{folder}/ours", True, is_legacy)
        # pprof leaves a lone profile as it is.
        their_header, theirs = read(go, f"{folder}/theirs", len(profiles) > 1, is_legacy)
    if our_header != their_header:
        sys.exit(f"ours:\n{our_header}\npprof:\n{their_header}")
    for key in sorted(ours.keys() | theirs.keys()):
        if ours.get(key) != theirs.get(key):
            sys.exit(f"{key}\nours: {ours.get(key)}\npprof: {theirs.get(key)}")
    if not ours:
        sys.exit("there is no sample to compare")
    print(f"{len(ours)} samples of {len(profiles)} profiles equal pprof's")


if __name__ == "__main__":
    main()
