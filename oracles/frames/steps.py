"""A program to be single-stepped, which says what its stacks can be.

It counts in MARK between its calls and returns. A forked copy runs under
sys.settrace, and prints one line of JSON: MARK's address, each code object's
lines, and the stacks that it has at each count. So the truth needs no layout.
The program then runs cold and warm, each time after a line of input.

Its frames differ in size, so that a link that is left from an earlier call
leads somewhere else. Nothing in it is recursive.
"""

import ctypes
import gc
import json
import os
import sys
import threading
from types import CodeType
from typing import Any, Iterator

from reporting import allow_tracing

MARK = bytearray(1)
WARM_UP_RUNS = 100


def inner(*_: int) -> None:
    MARK[0] += 1
    MARK[0] += 1


def outer(first: int, second: int = 2) -> Any:
    MARK[0] += 1
    inner()
    MARK[0] += 1
    return lambda: first + second  # Cells are made before a frame starts.


def from_c(_: int) -> None:
    MARK[0] += 1
    inner(1)
    MARK[0] += 1


def generates() -> Iterator[int]:
    MARK[0] += 1
    yield 1
    MARK[0] += 1


class Pause:
    def __await__(self) -> Any:
        MARK[0] += 1
        try:
            yield
        except KeyError:
            MARK[0] += 1


async def waits() -> None:
    MARK[0] += 1
    await Pause()
    MARK[0] += 1


async def delegates() -> None:
    MARK[0] += 1
    await waits()
    MARK[0] += 1


def drives(coroutine: Any, resume: Any, value: Any) -> None:
    MARK[0] += 1
    coroutine.send(None)
    MARK[0] += 1
    try:
        resume(value)
    except StopIteration:
        MARK[0] += 1


def raises() -> None:
    MARK[0] += 1
    raise KeyError


def unwinds() -> None:
    MARK[0] += 1
    raises()


class Instance:
    def __init__(self) -> None:
        MARK[0] += 1


def scenario() -> None:
    MARK[0] += 1
    outer(1)
    MARK[0] += 1
    next(map(from_c, (1,)))
    MARK[0] += 1
    for _ in generates():
        MARK[0] += 1
    sent, thrown = delegates(), waits()
    MARK[0] += 1
    drives(sent, sent.send, None)
    MARK[0] += 1
    drives(thrown, thrown.throw, KeyError)
    MARK[0] += 1
    try:
        unwinds()
    except KeyError:
        MARK[0] += 1
    Instance()
    MARK[0] = 0


def run(times: int) -> None:
    for _ in range(times):
        scenario()


def described(code: CodeType) -> Iterator[dict[str, Any]]:
    yield {"address": id(code), "function": code.co_name, "file": code.co_filename,
           "qualified": getattr(code, "co_qualname", code.co_name),
           "lines": [line for start, end, line in code.co_lines() for _ in range(start, end, 2)]}
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from described(constant)


passes: list[list[Any]] = [[] for _ in range(256)]
last: list[Any] = []


def callers(frame: Any) -> list[Any]:
    return callers(frame.f_back) + [(frame.f_code, frame.f_lineno)] if frame else []


def trace(frame: Any, *_: Any) -> Any:
    """Notes this stack, the last one, and those on the way from that to this."""
    now = callers(frame)
    shared = sum(a[0] is b[0] for a, b in zip(last, now))
    if len(now) < len(last) and frame.f_code is waits.__code__:
        shared -= 1  # throw() unlinks it before it resumes it.
    for stack in last, now:
        for depth in range(max(shared, 1), len(stack) + 1):
            passes[MARK[0]].append([(id(code), line) for code, line in stack[:depth][::-1]])
    last[:] = now
    return trace


allow_tracing()
gc.disable()
is_copy = os.fork() == 0
if is_copy:
    sys.settrace(trace)
else:
    os.wait()
for times, stepped in (1, True), (WARM_UP_RUNS, False), (1, True):
    if stepped and not is_copy:
        os.write(1, b"ready\n")
        os.read(0, 1)
    run(times)
    if is_copy:
        sys.settrace(None)
        codes = [each for code, _ in callers(sys._getframe()) for each in described(code)]
        print(json.dumps({"mark": ctypes.addressof(ctypes.c_char.from_buffer(MARK)),
                          "thread_id": threading.get_ident(), "passes": passes,
                          "codes": codes}), flush=True)
        os._exit(0)
