"""For programs that say what their own stacks are."""

import ctypes
import json
import os
import sys
import threading
import time
from types import FrameType
from typing import Any, Optional


def allow_tracing() -> None:
    pr_set_ptracer, anyone = 0x59616d61, ctypes.c_ulong(-1)
    ctypes.CDLL(None).prctl(pr_set_ptracer, anyone, 0, 0, 0)


def stack_from(frame: Optional[FrameType]) -> list[Any]:
    stack = []
    while frame is not None:
        stack.append([frame.f_code.co_name, frame.f_lineno])
        frame = frame.f_back
    return stack


def tell(**more: Any) -> None:
    """Prints the caller's stack. It must wait on the line that calls this."""
    allow_tracing()
    report = {"pid": os.getpid(), "native_id": threading.get_native_id(),
              "name": threading.current_thread().name, "stack": stack_from(sys._getframe(1))}
    os.write(1, json.dumps(report | more).encode() + b"\n")


def park(*_: Any, **more: Any) -> None:
    pause = ctypes.CDLL(None).pause  # First, as finding it runs Python frames.
    _ = tell(**more), pause()  # type: ignore[func-returns-value]


def fork_behind_pythons_back() -> Optional[int]:
    """Returns in the child, with the id of an idle thread that it has lost."""
    idle = threading.Thread(target=threading.Event().wait)
    idle.start()
    # If that thread still wanted the GIL, the child would wait to hand it over.
    while sys._current_frames()[idle.ident or 0].f_code.co_name != "wait":
        time.sleep(0.01)
    time.sleep(0.1)
    if ctypes.PyDLL(None).fork():
        os.wait()
    return idle.ident
