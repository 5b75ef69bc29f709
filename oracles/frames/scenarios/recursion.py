# From 2.7: a stack of 10,000 frames.
import sys


def descend(depth):
    if depth == 0:
        park()
    descend(depth - 1)


sys.setrecursionlimit(20000)
descend(10000)
