# -*- coding: utf-8 -*-
"""The programs that the conformance vectors are compiled from. None is run.

SOURCES maps a name to the oldest version that compiles it, and its text.
"""

ANY = (2, 7)

SOURCES = {
    # An entry's first instruction, and lines that step back.
    "calls": (ANY, """\
def argument_on_next_line(f, x):
    f(
        x
    )

def chain(x):
    return (x.first()
            .second(1,
                    2)
            .third)

def one_line(): return 1
"""),

    "statements": (ANY, """\
def straight(a):
    b = a
    c = b
    d = c; e = d

    f = e


    return f

def loops(items):
    for item in items:
        if item:
            continue
        while item:
            item -= 1
    else:
        pass
"""),

    # Clean-up code has no line, and must leave the running line alone.
    "errors": (ANY, """\
def after_except(f):
    try:
        f()
    except ValueError as error:
        f(error)
    f()
    return f

def cleanup(f, lock):
    with lock as held:
        try:
            return f(held)
        finally:
            f()
"""),

    "nesting": (ANY, """\
@outer
@inner(1,
       2)
class Shape(object):
    '''A docstring.'''

    def squares(self):
        return [x * x
                for x in self
                if x]

    def closure(self, n):
        yield lambda: n + (
            self.size)
        yield (x for x in self)
"""),

    "empty": (ANY, ""),

    # Line deltas at the edges of a signed byte, a byte, and each varint length.
    "gaps": (ANY, "".join(
        "def gap_%d(f):\n    f()%s    f()\n" % (gap, "\n" * gap)
        for gap in (31, 32, 127, 128, 200, 255, 256, 2048))),

    "back_gaps": (ANY, "".join(
        "def back_%d(f, x):\n    f(%s        x)\n    return x\n" % (gap, "\n" * gap)
        for gap in (127, 128, 129, 300))),

    # One line with over 127, and over 255, bytes of bytecode.
    "wide": (ANY, "".join(
        "def wide_%d(x):\n    x = [%s]\n    return x\n" % (count, "x.a, " * count)
        for count in (35, 70))),

    # Columns at the edges of the short form, the one-line form and a varint.
    "columns": (ANY, "def columns(a, a_name_of_sixteen):\n" + "".join(
        "    a =%sa + a_name_of_sixteen\n" % (" " * (column - 7))
        for column in (8, 63, 79, 80, 110, 127, 128, 4200))),

    # Columns count bytes, not characters.
    "unicode": ((3, 0), "def größe(π):\n    return '日本語' + π.é\n"),

    "coroutines": ((3, 6), """\
async def fetch(source):
    async with source as stream:
        async for item in stream:
            await item.done(
            )
    return [x async for x in source]

def delegate(inner):
    result = yield from inner
    return f"{result!r:>{inner}}"
"""),

    "match": ((3, 10), """\
def classify(value):
    match value:
        case [first, *rest]:
            return first
        case {"key": found} if found:
            return found
        case _:
            pass
"""),

    "groups": ((3, 11), """\
def split(f):
    try:
        f()
    except* ValueError as group:
        f(group)
    except* TypeError:
        raise
"""),

    "generics": ((3, 12), """\
type Pair[T] = tuple[T, T]

def first[T: int](pair: Pair[T]) -> T:
    return pair[0]
"""),

    # From 3.11, a table of over 4 KiB.
    "large": (ANY, "def large(a):\n" + "    a()\n" * 620),
}
