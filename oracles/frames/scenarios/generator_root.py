# From 2.7: a thread whose oldest frame is a generator's.
def root():
    yield park()


start_thread(next, (root(),))
park()
