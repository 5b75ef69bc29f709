#!/usr/bin/env python3
"""Records the shipped snapshots from real interpreters.

    record.py PLUMBLINE FRAMES_RECORD PYTHON...

For each interpreter this writes the whole pages that `conform` asks about, a
snapshot of the scenarios beside the interpreter's own report, and small
snapshots as fuzz seeds. With a 3.12 that has symbols, it also writes the
regression of a.py importing b.py.
"""

import gzip
import json
import pathlib
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from typing import Any

HERE = pathlib.Path(__file__).resolve().parent
ROOT = HERE.parents[1]
START = "exec(compile(open('park.py').read(), 'park.py', 'exec'))"
TOO_LARGE = {"recursion.py"}

# By this path, neither file's name says where it was recorded.
A_PY = "/proc/self/cwd/a.py"
A_SOURCE = "import sys\nsys.path[0] = '/proc/self/cwd'\nimport b\n"
B_SOURCE = """\
import os, sys
def report(frame):
    while frame:
        print("%s (%s:%d)" % (frame.f_code.co_name, frame.f_code.co_filename,
                              frame.f_lineno))
        frame = frame.f_back
    print(flush=True)
report(sys._getframe()), os.read(0, 1)
"""


def running(command: list[str], folder: str) -> Any:
    return subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE,
                            stdout=subprocess.PIPE, text=True)


def take(plumbline: str, pid: int, path: pathlib.Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run([plumbline, "stacks", "--pid", str(pid), "--record", path],
                   check=True, stdout=subprocess.DEVNULL)
    # Fields that CPython never wrote hold whatever was there before.
    for place in (ROOT, pathlib.Path.home(), pathlib.Path(tempfile.gettempdir())):
        for part in place.parts[1:]:
            if len(part) > 2 and f"/{part}".encode() in path.read_bytes():
                sys.exit(f"{path} holds a piece of {place}; record again")


def record_pages(recorder: str, python: str, build: str) -> None:
    """With fixed addresses, the scenarios share most of their pages."""
    paths = [ROOT, pathlib.Path(python).resolve().parents[2], f"{tempfile.gettempdir()}/"]
    corpus = ROOT / "corpus/frames"
    pages = subprocess.check_output(
        ["setarch", "--addr-no-randomize", recorder, python,
         f"{corpus}/seeds/frames_snapshot/stepped-{build}-", *map(str, paths)],
        env={"PATH": "/usr/bin"})
    (corpus / f"recordings/{build}.gz").write_bytes(gzip.compress(pages, mtime=0))


def park(plumbline: str, python: str, scenarios: list[pathlib.Path],
         snapshot: pathlib.Path) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(HERE / "park.py", folder)
        with running([python, "-E", "-S", "-c", START, *map(str, scenarios)],
                     folder) as child:
            report = json.loads(child.stdout.readline())
            take(plumbline, child.pid, snapshot)
    return report


def first_minor(scenario: pathlib.Path) -> int:
    major, minor = re.findall(r"\d+", scenario.read_text())[:2]
    return int(minor) if major == "3" else 0


def memory_of(snapshot: bytes, build: str) -> dict[str, Any]:
    """A snapshot file as a regression's "memory"."""
    runtime, count = struct.unpack_from("<QQ", snapshot, 16)
    reads = []
    at = 32
    for _ in range(count):
        address, size, readable = struct.unpack_from("<QIB", snapshot, at)
        data = snapshot[at + 13:at + 13 + size * readable]
        reads.append([hex(address), size, data.hex() or None])
        at += 13 + len(data)
    return {"python": build, "runtime": hex(runtime), "reads": reads}


def dump(value: Any) -> str:
    """Indented, with each read and each frame on one line."""
    text = json.dumps(value, indent=1)
    return re.sub(r'\[\s+"0x[^][]*\]|\{\s+"function"[^{}]*\}',
                  lambda match: " ".join(match[0].split()), text) + "\n"


def record_import(plumbline: str, python: str, release: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        (folder / "a.py").write_text(A_SOURCE)
        (folder / "b.py").write_text(B_SOURCE)
        with running([python, "-E", "-S", "-B", A_PY], name) as child:
            frames = [line.strip() for line in iter(child.stdout.readline, "\n")]
            take(plumbline, child.pid, folder / "snapshot")
            listing = subprocess.check_output(
                ["eu-stack", "-p", str(child.pid)], text=True)
        memory = memory_of((folder / "snapshot").read_bytes(), "3.12")
    native = re.findall(r"^#\d+ +\S+ ?(.*)$", listing, re.MULTILINE)
    # C calls b's body, _find_and_load and a's body. The rest is Python to Python.
    runs = [frames[:1], frames[1:-1], frames[-1:]]
    merged = []
    for function in native:
        merged += runs.pop(0) if "EvalFrameDefault" in function else [function]
    if runs:
        sys.exit("eu-stack did not show three evaluation frames")
    path = ROOT / "regressions/frames/import-merge-3.12.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text(dump({
        "version": 1, "subject": "frames",
        "origin": {
            "source": "benfred/py-spy#635",
            "truth": f"CPython {release}'s own frames, and eu-stack",
            "note": "a.py imports b.py, which blocks: 7 Python frames in 3 "
                    "evaluation frames, which py-spy 0.4.0 counts as 10."},
        "input": {"kind": "merge", "native": native, "memory": memory},
        "expected": {"merged": merged}}))


def record(plumbline: str, recorder: str, python: str) -> None:
    release, minor, flags = subprocess.check_output(
        [python, "-c", "import sys; print(sys.version.split()[0], "
         "sys.version_info[1], '-' + sys.abiflags)"], text=True).split()
    build = f"3.{minor}" + "t" * ("t" in flags)
    scenarios = [path for path in sorted((HERE / "scenarios").glob("*.py"))
                 if first_minor(path) <= int(minor) and path.name not in TOO_LARGE]
    record_pages(recorder, python, build)
    corpus = ROOT / "corpus/frames"
    report = park(plumbline, python, scenarios, corpus / f"snapshots/{build}.snapshot")
    (corpus / f"snapshots/{build}.json").write_text(
        dump({"version": 1, "python": release, **report}))
    park(plumbline, python, [HERE / "scenarios/generator_root.py"],
         corpus / f"seeds/frames_snapshot/recorded-{build}")
    if build == "3.12":
        record_import(plumbline, python, release)


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    for interpreter in sys.argv[3:]:
        record(sys.argv[1], sys.argv[2], interpreter)
