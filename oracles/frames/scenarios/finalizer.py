# From 2.7: a finalizer that runs as its owner's frame is popped.
class Resource(object):
    def __del__(self):
        park()


def owner():
    resource = Resource()
    return id(resource)


owner()
