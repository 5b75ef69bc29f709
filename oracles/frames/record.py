#!/usr/bin/env python3
"""Records the shipped snapshots from real interpreters.

    record.py PLUMBLINE FRAMES_RECORD PYTHON...

For each interpreter this writes the whole pages that `conform` asks about, a
snapshot of the scenarios beside the interpreter's own report, and small
snapshots as fuzz seeds.
"""

import gzip
import json
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile
from typing import Any

HERE = pathlib.Path(__file__).resolve().parent
ROOT = HERE.parents[1]
START = "exec(compile(open('park.py').read(), 'park.py', 'exec'))"
TOO_LARGE = {"recursion.py"}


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
        with subprocess.Popen([python, "-E", "-S", "-c", START, *map(str, scenarios)], cwd=folder,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
            assert child.stdout
            report = json.loads(child.stdout.readline())
            take(plumbline, child.pid, snapshot)
    return report


def first_minor(scenario: pathlib.Path) -> int:
    major, minor = re.findall(r"\d+", scenario.read_text())[:2]
    return int(minor) if major == "3" else 0


def dump(value: Any) -> str:
    """Indented, with each frame on one line."""
    return re.sub(r'\{\s+"function"[^{}]*\}', lambda match: " ".join(match[0].split()),
                  json.dumps(value, indent=1)) + "\n"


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


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    for interpreter in sys.argv[3:]:
        record(sys.argv[1], sys.argv[2], interpreter)
