"""Asks the CPython that runs this script what its line tables mean.

  ask_cpython.py stdlib [SECONDS]   the standard library, or a seeded sample
  ask_cpython.py tables             the tables on standard input, one a line:
                                    FIRST_LINE HEX_OR_DASH CODE_SIZE
  ask_cpython.py vectors            the conformance vectors of this version

The first two print one JSON object a line, shaped like a vector's case.
CPython reads out of bounds on malformed tables: give it only valid ones.
It runs on 2.7 and on every 3.x.
"""
import binascii
import json
import os
import platform
import random
import subprocess
import sys
import time
import types
import warnings

from sources import SOURCES

MYPY = False
if MYPY:
    from typing import Any, Dict, Iterator, List, Optional  # noqa: F401

CANNOT_ASK = 3
VECTOR_FORMAT_VERSION = 1

try:
    import ctypes
    ADDR2LINE = ctypes.pythonapi.PyCode_Addr2Line
except (ImportError, AttributeError) as cause:
    sys.stderr.write("it cannot call PyCode_Addr2Line: %s\n" % cause)
    sys.exit(CANNOT_ASK)

TABLE_ATTRIBUTE = "co_linetable" if sys.version_info >= (3, 10) else "co_lnotab"
CODE_UNIT = 2 if sys.version_info >= (3, 6) else 1


def ranges_of(code, size):
    # type: (Any, int) -> List[List[Optional[int]]]
    """Asks about every code unit, and joins neighbours with equal answers."""
    argument = ctypes.py_object(code)
    positions = code.co_positions() if hasattr(code, "co_positions") else None
    ranges = []  # type: List[List[Optional[int]]]
    previous = None
    for offset in range(0, size, CODE_UNIT):
        line = ADDR2LINE(argument, offset)
        answer = (None if line == -1 else line,)  # type: Any
        if positions is not None:
            position = next(positions, (None,))
            if position[0] != answer[0]:
                sys.exit("co_positions and PyCode_Addr2Line disagree at %d of %r" % (offset, code))
            if line != -1:
                answer = position
        if answer != previous:
            ranges.append([offset, None] + list(answer))
            previous = answer
        ranges[-1][1] = offset + CODE_UNIT
    return ranges


def describe(code, source, size):
    # type: (Any, str, int) -> Dict[str, Any]
    return {
        "source": source,
        "name": code.co_name,
        "first_line": code.co_firstlineno,
        "table": binascii.hexlify(getattr(code, TABLE_ATTRIBUTE)).decode("ascii"),
        "ranges": ranges_of(code, size),
    }


def describe_all(code, source):
    # type: (Any, str) -> Iterator[Dict[str, Any]]
    yield describe(code, source, len(code.co_code))
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            for case in describe_all(constant, source):
                yield case


def emit(record):
    # type: (Any) -> None
    sys.stdout.write(json.dumps(record, separators=(",", ":")) + "\n")


def stdlib_files():
    # type: () -> List[str]
    paths = []
    for folder, children, names in os.walk(os.path.dirname(os.path.abspath(os.__file__))):
        children[:] = [name for name in children if not name.endswith("-packages")]
        paths += [os.path.join(folder, name) for name in names if name.endswith(".py")]
    paths.sort()
    random.Random(231).shuffle(paths)
    return paths


def sweep_stdlib(seconds):
    # type: (float) -> None
    start = time.time()
    paths = stdlib_files()
    read = refused = 0
    for path in paths:
        if read > refused and time.time() - start > seconds:
            break
        read += 1
        try:
            with open(path, "rb") as source:
                code = compile(source.read(), path, "exec", 0, True)
        except (SyntaxError, ValueError, TypeError, EnvironmentError):
            refused += 1  # The test suite holds broken files on purpose.
            continue
        for case in describe_all(code, path):
            emit(case)
    emit({"files": len(paths), "read": read, "not_compiled": refused})


def with_table(first_line, table, size):
    # type: (int, bytes, int) -> Any
    """A code object that is never run, with this table and `size` bytes."""
    import opcode
    bytecode = bytes(bytearray([opcode.opmap["NOP"], 0] * (size // 2 + 1)))
    blank = compile("", "<table>", "exec")  # type: Any
    if hasattr(blank, "replace"):
        return blank.replace(
            co_code=bytecode, co_firstlineno=first_line, **{TABLE_ATTRIBUTE: table})
    counts = [0] * (4 if sys.version_info >= (3,) else 3)  # type: List[Any]
    rest = [0, bytecode, (), (), (), "<table>", "<table>", first_line, table]  # type: List[Any]
    return types.CodeType(*(counts + rest))


def answer_tables():
    # type: () -> None
    for request in sys.stdin:
        first_line, digits, size = request.split()
        table = binascii.unhexlify(digits.strip("-").encode("ascii"))
        emit(describe(with_table(int(first_line), table, int(size)), "<table>", int(size)))


def compile_sources(names):
    # type: (List[str]) -> List[Dict[str, Any]]
    return [case for name in names
            for case in describe_all(compile(SOURCES[name][1], name, "exec", 0, True), name)]


def print_vectors():
    # type: () -> None
    names = sorted(name for name in SOURCES if sys.version_info >= SOURCES[name][0])
    cases = compile_sources(names)
    if sys.version_info >= (3, 11):
        option = ["-X", "no_debug_ranges"]
        command = [sys.executable, "-B"] + option + [__file__, "compile", "calls", "gaps", "errors"]
        for case in json.loads(subprocess.check_output(command)):
            cases.append(dict(case, options=" ".join(option)))
    header = {
        "$schema": "../vectors.schema.json",
        "version": VECTOR_FORMAT_VERSION,
        "python": "%d.%d" % sys.version_info[:2],
        "provenance": {
            "interpreter": "CPython " + platform.python_version(),
            "truth": "PyCode_Addr2Line" + " and co_positions" * (sys.version_info >= (3, 11)),
            "generator": "oracles/linetable/ask_cpython.py",
        },
    }

    def dump(value):
        # type: (Any) -> str
        return json.dumps(value, sort_keys=True, separators=(",", ":"))

    sys.stdout.write('%s,\n"sources":{\n%s},\n"cases":[\n%s]}\n' % (
        dump(header)[:-1],
        ",\n".join(dump(name) + ":" + dump(SOURCES[name][1]) for name in names),
        ",\n".join(dump(case) for case in cases)))


def main(words):
    # type: (List[str]) -> None
    warnings.simplefilter("ignore")
    if words[:1] == ["stdlib"]:
        sweep_stdlib(float(words[1]) if words[1:] else float("inf"))
    elif words == ["tables"]:
        answer_tables()
    elif words == ["vectors"]:
        print_vectors()
    elif words[:1] == ["compile"]:
        emit(compile_sources(words[1:]))
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
