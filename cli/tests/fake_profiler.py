"""A profiler with one fault, for the tests of `plumbline probe`.

    fake_profiler.py FAULT PLUMBLINE PID

It prints collapsed stacks, with qualified names and longer paths.
"""

import json
import os
import subprocess
import sys
import time

fault, plumbline, pid = sys.argv[1:]
if fault == "unsupported":
    sys.exit("Unsupported version of Python")
if fault == "no_permission":
    sys.exit("Permission denied")
if fault == "always_crash":
    sys.exit(1)
if fault == "silent":
    sys.exit(0)
if fault == "hang":
    with open(os.environ["PID_FILE"], "a") as pids:
        print(pid, os.getpid(), file=pids)
    time.sleep(3600)

native = ["--native"] if fault.startswith("native") else []
dump = json.loads(subprocess.check_output([plumbline, "stacks", "--json", "-p", pid, *native]))
if fault == "two_threads" and len(dump["threads"]) > 1:
    sys.exit("Too many threads")
if '"greet"' in json.dumps(dump):
    if fault == "blames_permission":
        sys.exit("panic: permission denied")
    if fault == "nonsense":
        print("blah blah")
        sys.exit(0)
for thread in dump["threads"]:
    parts: list[str] = []
    for frame in reversed(thread["frames"]):
        name, line = frame["function"], frame["line"]
        if "native" in frame:
            if "lfind" not in name or fault != "native_lost":
                parts.insert(0 if fault == "native_last" else len(parts), f"{name} (a.c:1)")
            continue
        if fault in ("crash", "two_threads") and name == "greet":
            os._exit(139)
        if fault == "missing_frame" and name == "greet":
            continue
        if fault == "wrong_name" and name == "greet":
            name = "other"
        if fault == "extra_frame" and name == "greet":
            parts.append("trampoline (<shim>:1)")
        if fault == "wrong_line" and frame["file"] == "made.py" and line > 127:
            line -= 256
        if fault == "in_scenario_only" and frame["file"] == "calls.py":
            line += 1
        path = os.path.join("/opt", frame["file"])
        parts.append(f"Outer.{name} ({path}:{line})")
    print("thread (0x7F): Thread-1 (worker);" + ";".join(parts), 1)
if fault == "ghost":
    print("haunt (nowhere.py:1)", 1)
