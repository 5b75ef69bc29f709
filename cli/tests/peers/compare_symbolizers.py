"""Compares `plumbline symbolize` with llvm-symbolizer, at seeded addresses of each binary.

usage: compare_symbolizers.py PLUMBLINE BINARY[=PLAIN]...

llvm-symbolizer mixes up functions that a linker dropped or folded. So it can be asked about PLAIN,
the same objects linked with all their code, at the same offset from the same symbol.
"""

import collections
import json
import os
import random
import re
import subprocess
import sys
from collections.abc import Iterable
from typing import Any

Frames = list[dict[str, Any]]


def output_of(command: list[str], addresses: Iterable[int] = ()) -> str:
    text = "".join(f"{each:#x}\n" for each in addresses)
    return subprocess.run(command, input=text, text=True, check=True, stdout=subprocess.PIPE).stdout


def functions_in(binary: str) -> list[tuple[int, int, str]]:
    rows = re.findall(r": (\w+) +(\w+) I?FUNC .* \d+ (\S+)", output_of(["readelf", "-sW", binary]))
    return sorted({(int(start, 16), int(size, 0), name) for start, size, name in rows})


def stem(symbol: str) -> str:
    """Without a version, a clone's suffix, or which of a constructor's variants it is."""
    return re.sub(r"(?<=[CDI])[0-5]|(\.[a-z_]+|\.\d+)*(@.*)?$", "", symbol)


def place(file: str, line: int) -> tuple[str, int]:
    if line == 0:  # For code with no DWARF, it prints the file that the symbol table names.
        return "", 0
    # It puts a relative build folder before a path that already starts with that.
    return os.path.normpath(file) if file.startswith("/") else os.path.basename(file), line


def same_name(ours: dict[str, Any], theirs: str) -> bool:
    if "linkage_name" in ours and theirs.startswith(("_Z", "_R")):
        return stem(ours["linkage_name"]) == stem(theirs)
    # Where DWARF has no linkage name it prints no scopes, and spells arguments as DWARF does.
    return re.split(r"[<\[ ]", theirs)[0] in ours["function"]


def agree(ours: Frames, theirs: Frames, symbols: list[str], is_folded: bool) -> bool:
    places = [place(each["FileName"], each["Line"]) for each in theirs]
    if [place(each["file"], each["line"]) for each in ours] != places:
        return False
    # It takes the outermost name from any symbol there, so `extern "C"` loses its namespace.
    outer = ours[-1].get("linkage_name", ours[-1]["function"].split("::")[-1])
    # With line tables only, folded code may have only DWARF's name, which has no scopes.
    is_bare = is_folded and "linkage_name" not in ours[-1] and not ours[-1]["start_line"]
    return (is_bare or stem(outer) in map(stem, symbols)) and all(
        same_name(frame, other["FunctionName"]) for frame, other in zip(ours[:-1], theirs))


def compare(plumbline: str, binary: str, plain: str = "") -> bool:
    names_at = collections.defaultdict(list)
    sizes = {}
    for start, size, name in functions_in(binary):
        names_at[start].append(name)
        sizes[start] = max(size, 1)
    starts_in_plain = collections.defaultdict(list)
    for start, _, name in functions_in(plain) if plain else []:
        starts_in_plain[name].append(start)

    # Half are drawn by size, and half by function, as the odd ones are small.
    draw = random.Random(15)
    twins = {}  # By our address: each that may answer for it, and the symbols there.
    for weights in list(sizes.values()), None:
        for start in draw.choices(list(sizes), weights, k=10_000):
            offset = draw.randrange(sizes[start])
            twins[start + offset] = [(start + offset, names_at[start])] if not plain else [
                (twin + offset, [name])
                for name in names_at[start] for twin in starts_in_plain[name]]
    asked = sorted({twin for each in twins.values() for twin, _ in each})
    replies = output_of(["llvm-symbolizer", "--output-style=JSON", "--no-demangle",
                         f"--obj={plain or binary}"], asked).splitlines()
    theirs = {twin: json.loads(line)["Symbol"] for twin, line in zip(asked, replies, strict=True)}
    ours = json.loads(output_of([plumbline, "symbolize", binary, "--json"], twins))["addresses"]

    inlined = different = folded = 0
    for answer, others in zip(ours, twins.values(), strict=True):
        inlined += len(answer["frames"]) > 1
        if any(agree(answer["frames"], theirs[twin], names, len(others) > 1)
               for twin, names in others):
            continue
        # With line tables only, nothing ties the rows of folded code to one of its names.
        if len(others) > 1 and not any(theirs[twin][-1]["StartLine"] for twin, _ in others) and (
                [frame["file"] for frame in answer["frames"]] == [""]):
            folded += 1
        else:
            different += 1
            if different == 1:
                print(f"ours:   {answer}\ntheirs: {[theirs[twin] for twin, _ in others]}")
    print(f"{binary}: {different} of {len(twins)} addresses differ; {inlined} have inlined frames; "
          f"{folded} are folded and have only a name")
    return different == 0 and inlined > 0


if __name__ == "__main__":
    verdicts = [compare(sys.argv[1], *binary.split("=")) for binary in sys.argv[2:]]
    sys.exit(0 if verdicts and all(verdicts) else 1)
