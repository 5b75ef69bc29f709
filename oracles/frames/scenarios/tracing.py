# From 2.7: a trace function, called before its frame's first instruction.
import sys


def tracer(frame, event, argument):
    park()


def traced():
    pass


sys.settrace(tracer)
traced()
