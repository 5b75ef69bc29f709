"""Compares `plumbline symbolize` with llvm-symbolizer, at seeded addresses of each binary.

usage: compare_symbolizers.py PLUMBLINE BINARY...
"""

import json
import os
import random
import re
import subprocess
import sys


def output_of(command: list[str], text: str = "") -> str:
    return subprocess.run(command, input=text, text=True, check=True, stdout=subprocess.PIPE).stdout


def addresses_in(binary: str) -> str:
    text = re.search(r" \.text +\w+ +(\w+) \w+ (\w+)", output_of(["readelf", "-SW", binary]))
    assert text, f"{binary} has no .text"
    start, size = int(text[1], 16), int(text[2], 16)
    chosen = random.Random(15).sample(range(start, start + size), min(size, 20_000))
    return "".join(f"{address:#x}\n" for address in chosen)


def agrees(plumbline: str, binary: str) -> bool:
    addresses = addresses_in(binary)
    ours = json.loads(output_of([plumbline, "symbolize", binary, "--json"], addresses))["addresses"]
    theirs = output_of(["llvm-symbolizer", "--output-style=JSON", "--no-demangle",
                        f"--obj={binary}"], addresses).splitlines()
    compared = inlined = different = 0
    for our, line in zip(ours, theirs, strict=True):
        frames = json.loads(line)["Symbol"]
        # It gives a line even where DWARF has no function, as in padding.
        if not frames or not frames[-1]["StartLine"]:
            continue
        got = [(os.path.basename(frame["file"]), frame["line"]) for frame in our["frames"]]
        wanted = [(os.path.basename(frame["FileName"]), frame["Line"]) for frame in frames]
        # It takes the outermost name from the symbol table, which may have an alias.
        named = all(frame["linkage_name"] == other["FunctionName"] if "linkage_name" in frame
                    else frame["function"].endswith(other["FunctionName"])
                    for frame, other in zip(our["frames"][:-1], frames))
        compared += 1
        inlined += len(frames) > 1
        if got != wanted or not named:
            different += 1
            if different == 1:
                print(f"ours:   {our}\ntheirs: {frames}")
    print(f"{binary}: {different} of {compared} addresses differ; {inlined} have inlined frames")
    return different == 0 and inlined > 0


if __name__ == "__main__":
    verdicts = [agrees(sys.argv[1], binary) for binary in sys.argv[2:]]
    sys.exit(0 if verdicts and all(verdicts) else 1)
