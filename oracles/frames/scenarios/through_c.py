# From 2.7: calls that leave the interpreter and come back through C.
class Lazy(object):
    def __getattr__(self, name):
        return list(map(park, [name]))


def key(item):
    return item.missing


sorted([Lazy()], key=key)
