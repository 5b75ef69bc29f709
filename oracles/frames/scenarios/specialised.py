# From 2.7: warm calls, which 3.11 and later inline; 3.13 adds a hidden frame.
class Warm(object):
    def __init__(self, turn):
        self.turn = turn
        self[0]

    def __getitem__(self, index):
        return self.value

    @property
    def value(self):
        for item in self.items():
            pass

    def items(self):
        yield self.turn == 999 and park()


for turn in range(1000):
    Warm(turn)
