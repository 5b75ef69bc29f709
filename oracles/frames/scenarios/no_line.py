# From 3.10: an instruction that belongs to no line.
import sys


def function():
    park()


entry = b"\xff" if sys.version_info >= (3, 11) else b"\x10\x80"
function.__code__ = function.__code__.replace(co_linetable=entry * 8)
function()
