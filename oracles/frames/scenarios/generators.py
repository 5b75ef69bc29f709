# From 2.7: generators resumed by a loop and by next().
def inner():
    yield 1
    yield park()


def outer():
    for item in inner():
        yield item


items = outer()
next(items)
next(items)
