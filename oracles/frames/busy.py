"""Runs a workload whose possible stacks can be told from impossible ones.

    busy.py calls|through_c|generators|churn

It prints a line when it is running, and ends with its input.

Every function of a workload is called step_N_G: N is its depth, and G the
generation of its code. A real stack has, from the root, step_0, step_1 and so
on, all of one generation, each in the file G.py, and each caller on the line
of its call, which is 4 * N + 3. Only `churn` makes new generations. It frees
each after one run, and shows the one that is running in the eight bytes whose
address it prints.
"""

import _thread
import ctypes
import os
import sys
import types
from typing import Any

DEPTH = 6

# Each takes three lines, the second of which makes the call.
BODIES = {
    "calls": "for _ in 0, 1:\n        next_step()\n    return",
    "through_c": "for _ in 0, 1:\n        any(iter(next_step, None))\n    return",
    "generators": "for _ in 0, 1:\n        yield from next_step()\n    yield",
    "churn": "for _ in 0,:\n        next_step()\n    return",
}

generation = ctypes.c_uint64(0)


def define(body: str, leaf: Any) -> dict[str, Any]:
    source = "".join(
        f"def step_{n}_0():\n    {body}\n".replace("next_step", f"step_{n + 1}_0")
        for n in range(DEPTH))
    names = {f"step_{DEPTH}_0": leaf}
    exec(compile(source, "0.py", "exec"), names)
    return names


def churn(names: dict[str, Any]) -> None:
    originals = [names[f"step_{n}_0"].__code__ for n in range(DEPTH)]
    while True:
        for n in range(DEPTH):
            del names[f"step_{n}_0"]
        generation.value += 1
        for n, code in enumerate(originals):
            names[f"step_{n}_0"] = types.FunctionType(code.replace(
                co_name=f"step_{n}_{generation.value}",
                co_filename=f"{generation.value}.py",
                co_linetable=bytes(bytearray(code.co_linetable))), names)
        for _ in range(20):
            names["step_0_0"]()


def announce() -> None:
    print(ctypes.addressof(generation), flush=True)
    os.read(0, 1)
    os._exit(0)


def main(workload: str) -> None:
    pr_set_ptracer, anyone = 0x59616d61, ctypes.c_ulong(-1)
    ctypes.CDLL(None).prctl(pr_set_ptracer, anyone, 0, 0, 0)
    body = BODIES[workload]
    names = define(body, tuple if workload == "generators" else type(None))
    _thread.start_new_thread(announce, ())
    if workload == "churn":
        churn(names)
    while True:
        for _ in names["step_0_0"]() or ():
            pass


main(sys.argv[1])
