#!/usr/bin/env python3
"""Writes the walker's layouts from the headers of real interpreters.

    generate_layouts.py [--check] PYTHON...

Name one interpreter for each supported build. With --check, nothing is written
and the exit status says whether the committed files are up to date. To check
them for another processor, set CC, and EMULATOR to what runs its programs.
"""

import argparse
import os
import pathlib
import subprocess
import sys
import tempfile
import textwrap

HERE = pathlib.Path(__file__).resolve().parent
DECODER_FILE = HERE.parents[1] / "decoders/frames/layouts.inc"
ORACLE_FILE = HERE / "offsets.inc"
BANNER = "// Written by oracles/frames/generate_layouts.py. Do not edit.\n"

ONLY_MODELLED = ("code.qualified_name", "other.")
NOT_MODELLED = ("published", "gil", "modules", "frame_object", "dict", "instance")
READ_PUBLISHED = """import ctypes, sys
print(*(ctypes.c_uint64 * int(sys.argv[1])).in_dll(ctypes.pythonapi, "_PyRuntime"))"""

Facts = dict[str, int]


def measure(python: str) -> Facts:
    include = subprocess.check_output(
        [python, "-c", "import sysconfig as s; print(s.get_path('include'))"],
        text=True).strip()
    with tempfile.TemporaryDirectory() as folder:
        program = os.path.join(folder, "print_layout")
        subprocess.check_call([
            os.environ.get("CC", "cc"), "-O1", "-DNDEBUG", f"-I{include}",
            f"-I{include}/internal", f"-I{include}/internal/mimalloc",
            str(HERE / "print_layout.c"), "-o", program])
        emulator = os.environ.get("EMULATOR", "").split()
        lines = subprocess.check_output([*emulator, program], text=True).splitlines()
    facts = {name: int(value) for name, value in map(str.split, lines)}
    if count := facts.get("published.size", 0) // 8:
        words = subprocess.check_output([python, "-c", READ_PUBLISHED, str(count)]).split()
        facts.update({f"published {i}": int(word) for i, word in enumerate(words)})
        # The version, as that of the series' first release.
        facts["published 1"] = facts["published 1"] & ~0xffff | 0xf0
    return facts


def build_name(facts: Facts) -> str:
    major, minor = divmod(facts["python"], 100)
    return f"{major}.{minor}" + "t" * facts["free_threaded"]


def wrap(items: list[str], opening: str, closing: str) -> str:
    """Breaks lines between items only."""
    glued = ", ".join(item.replace(" ", "\0") for item in items)
    return textwrap.fill(
        glued + closing, 80, initial_indent=opening,
        subsequent_indent=" " * len(opening)).replace("\0", " ") + "\n"


def decoder_text(builds: list[Facts]) -> str:
    """One initializer of a Layout for each build."""
    text = BANNER
    for facts in builds:
        groups: dict[str, list[str]] = {}
        for name, value in facts.items():
            if "." in name and not name.startswith(ONLY_MODELLED):
                group, field = name.split(".")
                groups.setdefault(group, []).append(f".{field} = {value}")
        free_threaded = "true" if facts["free_threaded"] else "false"
        text += (f"\nLayout{{  // {build_name(facts)}\n"
                 f"  .python = {facts['python']},\n"
                 f"  .free_threaded = {free_threaded},\n")
        for group, fields in groups.items():
            text += wrap(fields, f"  .{group} = {{", "},")
        text += "},\n"
    return text


def oracle_text(builds: list[Facts]) -> str:
    """One row for each fact and one column for each build; -1 is absent."""
    text = BANNER + f"// Columns: {' '.join(map(build_name, builds))}\n\n"
    text += f"inline constexpr size_t kBuildCount = {len(builds)};\n"
    text += "using Row = std::array<int, kBuildCount>;\n\n"
    names = {name for facts in builds for name in facts}
    for name in sorted(names):
        if name.startswith(NOT_MODELLED):
            continue
        words = name.replace(".", " ").replace("_", " ").title().split()
        values = ", ".join(str(facts.get(name, -1)) for facts in builds)
        text += f"inline constexpr Row k{''.join(words)} = {{{values}}};\n"
    text += "\ninline constexpr std::initializer_list<uint64_t> kDebugOffsets[] = {\n"
    for facts in builds:
        words = [str(value) for name, value in facts.items() if name.startswith("published ")]
        text += wrap(words, "  {", "},")
    return text + "};\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("pythons", nargs="+", metavar="PYTHON")
    options = parser.parse_args()
    builds = sorted(
        map(measure, options.pythons),
        key=lambda facts: (facts["python"], facts["free_threaded"]))
    status = 0
    for path, text in ((DECODER_FILE, decoder_text(builds)),
                       (ORACLE_FILE, oracle_text(builds))):
        if not options.check:
            path.write_text(text)
        elif path.read_text() != text:
            print(f"{path} differs from what the headers say", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
