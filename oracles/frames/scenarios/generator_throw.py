# From 3.11: throw() links a delegating generator in without running it.
def inner():
    try:
        yield
    except KeyError:
        park()


def outer():
    yield from inner()


items = outer()
next(items)
items.throw(KeyError())
