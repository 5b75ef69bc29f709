# From 2.7: the exit of a `with` block while an exception passes.
class Guard(object):
    def __enter__(self):
        return self

    def __exit__(self, *exception):
        park()


with Guard():
    raise KeyError
