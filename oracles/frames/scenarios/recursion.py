# From 2.7, extreme: 10,000 frames, which before 3.11 need a large C stack.
import sys
import threading


def descend(depth):
    if depth == 0:
        park()
    descend(depth - 1)


sys.setrecursionlimit(20000)
usual_size = threading.stack_size(32 * 1024 * 1024)
start_thread(descend, (10000,))
threading.stack_size(usual_size)
park()
