"""Sleeps in each of 64 different stacks of 100 frames in turn, for ci/bench.

It prints a line when it is running, and ends with its input.
"""

import ctypes
import random
import select
import sys
from typing import Any

STACKS = 64
SECONDS_IN_EACH = 0.01
LEVELS = 97  # The module, main and rest are the other three.
FUNCTIONS_PER_LEVEL = 4


def rest(_path: list[Any]) -> None:
    if select.select([sys.stdin], [], [], SECONDS_IN_EACH)[0]:
        sys.exit()


def define(level: int, variant: int) -> Any:
    name = f"step_{level}_{variant}"
    padding = "    len(path)\n" * (3 * variant)
    source = f"def {name}(path):\n{padding}    path[{level + 1}](path)\n"
    names: dict[str, Any] = {}
    exec(compile(source, f"level_{level}.py", "exec"), names)
    return names[name]


def main() -> None:
    pr_set_ptracer, anyone = 0x59616d61, ctypes.c_ulong(-1)
    ctypes.CDLL(None).prctl(pr_set_ptracer, anyone, 0, 0, 0)
    levels = [[define(level, variant) for variant in range(FUNCTIONS_PER_LEVEL)]
              for level in range(LEVELS)]
    choose = random.Random(231).choice
    paths = [[choose(level) for level in levels] + [rest] for _ in range(STACKS)]
    print(flush=True)
    while True:
        for path in paths:
            path[0](path)


main()
