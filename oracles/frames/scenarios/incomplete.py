# From 3.6: a collection that, on 3.11, starts before its frame's first line.
import gc


def has_cells():
    a = b = c = d = e = f = g = h = None
    return lambda: (a, b, c, d, e, f, g, h)


def on_collection(phase, info):
    park()


gc.collect()
gc.callbacks.append(on_collection)
gc.set_threshold(4)
has_cells()
gc.collect()
