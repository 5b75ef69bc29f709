#!/usr/bin/env python3
"""Writes the walker's layouts from the headers of real interpreters.

    generate_layouts.py [--check] PYTHON...

Name one interpreter for each supported build. With --check, nothing is written
and the exit status says whether the committed files are up to date. To check
them for another processor, set CC, and EMULATOR to what runs its programs.
With no interpreter, it checks only that the two files agree with each other.
"""

import argparse
import pathlib
import re
import sys
import textwrap

from layout_facts import Facts, measure

HERE = pathlib.Path(__file__).resolve().parent
DECODER_FILE = HERE.parents[1] / "decoders/frames/layouts.inc"
ORACLE_FILE = HERE / "offsets.inc"
BANNER = "// Written by oracles/frames/generate_layouts.py. Do not edit.\n"

ONLY_MODELLED = ("code.qualified_name", "other.")
NOT_MODELLED = ("published", "gil", "modules", "frame_object", "dict", "instance")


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


def disagreements() -> set[str]:
    """A walk can miss an offset that is one byte out, where that byte is 0."""
    builds = []
    for layout in DECODER_FILE.read_text().split("Layout{")[1:]:
        facts = {"python": int(re.findall(r"python = (\d+)", layout)[0]),
                 "free_threaded": int("free_threaded = true" in layout)}
        for group, fields in re.findall(r"(\w+) = \{([^}]*)", layout):
            facts |= {f"{group}.{name}": int(value)
                      for name, value in re.findall(r"(\w+) = (-?\d+)", fields)}
        builds.append(facts)
    row = re.compile(r"Row k(?!Other|CodeQualifiedName).*")
    return set(row.findall(oracle_text(builds))) ^ set(row.findall(ORACLE_FILE.read_text()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("pythons", nargs="*", metavar="PYTHON")
    options = parser.parse_args()
    if not options.pythons:
        sys.exit("\n".join(sorted(disagreements())) or 0)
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
