"""Turns a profiler's dump into the JSON of `plumbline stacks`: to_json.py PROFILER <DUMP"""

import json
import re
import sys
from typing import Callable, Dict, List

Threads = List[List[Dict[str, object]]]
LINE = r"(?:(?P<line>-?\d{1,9})|[^:,]*)"


def py_spy(text: str) -> Threads:
    return [[{"function": frame["name"], "file": frame["filename"], "line": frame["line"],
              "native": frame.get("module") is not None} for frame in thread["frames"]]
            for thread in json.loads(text)]


def tracebacks(text: str, heading: str, *frames: str) -> Threads:
    """Under each heading, a line for each frame, root first. One with no file is native."""
    threads: Threads = []
    for line in re.split("[\r\n]", re.sub("\x1b[^m]*m", "", text)):
        if re.match(heading, line):
            threads.append([])
        for found in filter(None, (re.fullmatch(frame, line) for frame in frames if threads)):
            parts = found.groupdict()
            threads[-1].append({**parts, "line": parts.get("line") and int(parts["line"]),
                                "native": "file" not in parts})
    return [thread[::-1] for thread in threads]


READERS: Dict[str, Callable[[str], Threads]] = {
    "py-spy": py_spy,
    "austin": lambda text: tracebacks(
        text, "(?!    ).* Thread ", rf"    (?P<function>.*?) \((?P<file>.*):{LINE}\)"),
    "pystack": lambda text: tracebacks(
        text, "Traceback for thread", r"    \(C\) .*, in (?P<function>.*)",
        rf'    \(Python\) File "(?P<file>.*?)", line {LINE}, in (?P<function>.*)'),
}
dump = sys.stdin.buffer.read().decode(errors="surrogateescape")
print(json.dumps({"threads": [{"frames": frames} for frames in READERS[sys.argv[1]](dump)]}))
