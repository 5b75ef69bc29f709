"""Parks threads in known places, and reports the interpreter's own stacks.

    park.py SCENARIO...

Each scenario is a small program that calls park() somewhere. It runs in a
thread of its own, and can start more with start_thread(function, arguments).
When all are parked, this prints one line of JSON, in the shape of
`plumbline stacks --json`, and then waits for the end of its input.

It runs on 2.7 and 3.6 or later. No parked thread has a frame of the standard
library, whose path would end up in recorded snapshots.
"""

import json
import os
import sys
import time

if sys.version_info[0] >= 3:
    import _thread
else:
    import thread as _thread

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, List, Tuple  # noqa: F401

PATIENCE_SECONDS = 20

started = []  # type: List[int]
parked = []  # type: List[int]
other_reports = []  # type: List[Dict[str, Any]]
never = _thread.allocate_lock()
never.acquire()


def park(*_arguments):
    # type: (*Any) -> Any
    # One line, so the report holds before the thread blocks as well as after.
    return parked.append(1) or never.acquire()  # type: ignore


def parked_elsewhere(own_report):
    # type: (Dict[str, Any]) -> None
    """Accounts for a thread that is blocked in another interpreter."""
    other_reports.append(own_report)
    parked.append(1)


def start_thread(function, arguments):
    # type: (Callable[..., Any], Tuple[Any, ...]) -> None
    started.append(1)
    _thread.start_new_thread(function, arguments)


def allow_tracing():
    # type: () -> None
    """Lets a profiler that is not our parent attach, under Yama."""
    try:
        import ctypes
    except ImportError:
        return
    pr_set_ptracer, anyone = 0x59616d61, ctypes.c_ulong(-1)
    ctypes.CDLL(None).prctl(pr_set_ptracer, anyone, 0, 0, 0)


def run(path):
    # type: (str) -> None
    with open(path, "rb") as source:
        code = compile(source.read(), os.path.basename(path), "exec")
    start_thread(eval, (code, {
        "__name__": "scenario", "park": park, "start_thread": start_thread,
        "parked_elsewhere": parked_elsewhere}))
    deadline = time.time() + PATIENCE_SECONDS
    while len(parked) < len(started):
        if time.time() > deadline:
            sys.exit("%s did not reach park()" % path)
        time.sleep(0.0005)


def report():
    # type: () -> bytes
    threads = list(other_reports)
    for thread_id, leaf in sys._current_frames().items():
        frame = leaf  # type: Any
        if thread_id == _thread.get_ident():
            frame = frame.f_back
        frames = []
        subclassed = []  # type: List[str]
        while frame is not None:
            code = frame.f_code
            frames.append({"function": code.co_name, "file": code.co_filename,
                           "line": frame.f_lineno,
                           "qualified": getattr(code, "co_qualname", "")})
            subclassed += [name for name in (code.co_name, code.co_filename)
                           if type(name) is not str]
            frame = frame.f_back
        threads.append({"thread_id": thread_id, "frames": frames,
                        "subclassed": subclassed})
    return (json.dumps({"threads": threads}) + "\n").encode("ascii")


def main():
    # type: () -> None
    allow_tracing()
    _thread.stack_size(2 * 1024 * 1024)  # This keeps core files small.
    for path in sys.argv[1:]:
        run(path)
    # One line again. Parked threads would keep a normal exit waiting.
    _ = os.write(1, report()), os.read(0, 1), os._exit(0)


main()
