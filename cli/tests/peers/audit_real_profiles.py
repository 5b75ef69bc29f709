#!/usr/bin/env python3
"""Checks that `audit --binary` passes right profiles, and fails each with one frame altered.

usage: audit_real_profiles.py PLUMBLINE BINARY [PROFILE...]

With no PROFILE, llvm-symbolizer names the frames at the binary's return addresses, as a
profiler does with the raw addresses that perf gives.
"""
import json
import random
import re
import subprocess
import sys
import tempfile
from typing import Any, Dict, Iterator, List, Tuple

import profile_proto as proto

ALTERATIONS = 12


def output(*argv: str, stdin: str = "") -> str:
    return subprocess.run(argv, input=stdin, check=True, stdout=subprocess.PIPE, text=True).stdout


def symbolized(binary: str, path: str, option: str) -> str:
    code = output("objdump", "-d", "--no-show-raw-insn", "-j.text", binary)
    returns = [int(word, 16) for word in re.findall(r"\tcall.*\n +(\w+):", code)]
    returns = random.Random(16).sample(returns, min(len(returns), 3000))
    answers = output("llvm-symbolizer", f"--obj={binary}", "--output-style=JSON", option,
                     stdin="".join(f"{address - 1:#x}\n" for address in returns))
    draft = proto.Draft()
    draft.add(proto.TYPE, "samples", "count")
    functions: Dict[str, int] = {}
    for number, (address, answer) in enumerate(zip(returns, answers.splitlines()), 1):
        frames = json.loads(answer)["Symbol"]
        lines: List[proto.Field] = [
            (4, proto.record(functions.setdefault(frame["FunctionName"], len(functions) + 1),
                             frame["Line"]))
            for frame in frames if any(each["Line"] for each in frames)]
        location = proto.record(number, 0, address) + proto.encode(lines)
        draft.fields.append((proto.LOCATION, location))
        draft.fields.append((proto.SAMPLE, proto.encode([(1, number), (1, number), (2, 1)])))
    for name, number in functions.items():
        draft.add(proto.FUNCTION, number, name)
    draft.save(path)
    return path


def alterations(fields: List[proto.Field]) -> Iterator[Tuple[str, int, List[proto.Field]]]:
    """What was done, to which Location's id, and the profile then."""
    rng = random.Random(16)
    strings = [value for number, value in fields if number == proto.STRING]
    names = {dict(proto.decode(value))[1]: dict(proto.decode(value)).get(2, 0)
             for number, value in fields if number == proto.FUNCTION}
    places = [i for i, (number, value) in enumerate(fields) if number == proto.LOCATION
              and dict(proto.decode(value)).get(2, 0) in (0, 1) and 4 in dict(proto.decode(value))]
    for turn, place in enumerate(rng.choices(places, k=ALTERATIONS)):
        location = proto.decode(fields[place][1])
        at = rng.choice([i for i, (number, _) in enumerate(location) if number == 4])
        line = dict(proto.decode(location[at][1]))
        function, index = line[1], names[line[1]]
        assert isinstance(index, int) and isinstance(function, int)
        name = strings[index]
        assert isinstance(name, bytes)
        # The first scope that is not a return type's, if the name has one.
        wrong = re.sub(rb"^(\w+)(::[^ ]*)$", rb"other\2", name)
        if turn % 3 == 0 and line.get(2):
            wrong, line[2] = name, 999_999
        elif wrong == name:
            wrong = b"other"
        line[1] = 2**40
        location[at] = (4, proto.encode(list(line.items())))
        added: List[proto.Field] = [(proto.STRING, wrong),
                                    (proto.FUNCTION, proto.record(2**40, len(strings)))]
        number = dict(location)[1]
        assert isinstance(number, int)
        yield (f"{wrong!r} line {line.get(2)!r} for {name!r}", number,
               [*fields[:place], (proto.LOCATION, proto.encode(location)), *fields[place + 1:],
                *added])


def check(plumbline: str, binary: str, path: str, scratch: str) -> None:
    def audit(profile: str) -> Any:
        done = subprocess.run([plumbline, "audit", profile, "--binary", binary, "--json"],
                              stdout=subprocess.PIPE, text=True)
        if done.returncode not in (0, 1):
            sys.exit(f"{profile} could not be audited")
        return json.loads(done.stdout)

    def unchecked(report: Any) -> int:
        return sum(report["binary"][key] for key in ("without_dwarf", "folded", "unconfirmed"))

    right = audit(path)
    if not right["ok"] or unchecked(right) * 10 > right["binary"]["compared"]:
        subprocess.run([plumbline, "audit", path, "--binary", binary])
        sys.exit(f"{path} is right, but it fails or much of it is not checked")
    failed = 0
    for what, number, fields in alterations(proto.load(path)):
        proto.save(fields, scratch)
        report = audit(scratch)
        found = [each["id"] for finding in report["findings"] if finding["severity"] == "failure"
                 for each in finding["locations"]]
        failed += found == [number]
        if found == [number]:
            continue
        # It may be left unchecked, but not passed: then as many are compared without it.
        proto.save([(kind, proto.record(number))
                    if kind == proto.LOCATION and proto.decode(value)[0] == (1, number)
                    else (kind, value) for kind, value in fields], scratch)
        if found or audit(scratch)["binary"]["compared"] != report["binary"]["compared"]:
            sys.exit(f"{path}: with {what} in Location {number}, audit fails {found}")
    if failed * 3 < ALTERATIONS * 2:
        sys.exit(f"{path}: only {failed} of {ALTERATIONS} alterations fail")
    print(f"ok: {path.split('/')[-1]}: {right['binary']['compared']} Locations pass, "
          f"{unchecked(right)} are not checked; "
          f"{failed} of {ALTERATIONS} alterations fail, and none passes")


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    plumbline, binary, *profiles = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        for path in profiles or [symbolized(binary, f"{binary}{option}.pb.gz", option)
                                 for option in ("--demangle", "--no-demangle")]:
            check(plumbline, binary, path, f"{folder}/altered")


if __name__ == "__main__":
    main()
