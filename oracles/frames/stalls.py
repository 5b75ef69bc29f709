"""Runs nine threads. For each line of input, prints the longest stall since the last."""

import select
import sys
import threading
import time

from reporting import allow_tracing


def descend(depth: int) -> None:
    descend(depth - 1) if depth else threading.Event().wait()


for _ in range(8):
    threading.Thread(target=descend, args=(100,), daemon=True).start()
allow_tracing()
longest, last = 0.0, time.perf_counter()
while True:
    asked = select.select([0], [], [], 0)[0]
    now = time.perf_counter()
    longest, last = max(longest, now - last), now
    if asked:
        if not sys.stdin.readline():
            break
        print(int(longest * 1e9), flush=True)
        longest, last = 0.0, time.perf_counter()
