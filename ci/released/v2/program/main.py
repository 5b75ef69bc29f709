import sys, time



def fn_walonogi(x):
    block = bytearray(4096)
    for i in range(14000):
        x = (x * 439 + i) & 65535
    return x + len(block)

def fn_bidoridu(x):
    block = bytearray(4096)
    for i in range(14000):
        x = (x * 47 + i) & 65535
    return x + len(block)



def fn_natabora(x):
    x = (x + 617) & 65535
    x = fn_walonogi(x)
    x = x ^ 693
    x = fn_bidoridu(x)
    x = x + 141
    return x


def fn_sozipeze(x):
    x = (x + 657) & 65535
    x = fn_walonogi(x)
    x = x ^ 109
    x = fn_bidoridu(x)
    x = x + 425
    return x


def fn_borivevi(x):
    def fn_borivevi_inner(y):
        y = y ^ 845
        y = fn_sozipeze(y)
        try:
            yield y
        except ValueError:
            y = y ^ 877
            y = fn_natabora(y)
            y = y + 75
        return y
    def fn_borivevi_outer(y):
        y = y + 367
        y = yield from fn_borivevi_inner(y)
        y = y + 425
        return y
    if sys.version_info < (3, 10):  # Until then, throw() hid frames.
        return x
    steps = fn_borivevi_outer(x)
    x = next(steps)
    try:
        x = x ^ 783
        steps.throw(ValueError)
    except StopIteration as end:
        x = x + end.value
    return x

def fn_kinupevu(x):
    def fn_kinupevu_inner(y):
        y = y ^ 641
        y = fn_natabora(y)
        try:
            yield y
        except ValueError:
            y = y ^ 393
            y = fn_sozipeze(y)
            y = y + 949
        return y
    def fn_kinupevu_outer(y):
        y = y + 775
        y = yield from fn_kinupevu_inner(y)
        y = y + 545
        return y
    if sys.version_info < (3, 10):  # Until then, throw() hid frames.
        return x
    steps = fn_kinupevu_outer(x)
    x = next(steps)
    try:
        x = x ^ 355
        steps.throw(ValueError)
    except StopIteration as end:
        x = x + end.value
    return x

def fn_tototezu(x):
    x = (x + 949) & 65535
    x = fn_borivevi(x)
    x = x ^ 829
    x = fn_kinupevu(x)
    x = x + 721
    return x


def fn_vifusebi(x):
    x = (x + 659) & 65535
    x = fn_tototezu(x)
    x = x ^ 245
    return x

def main():
    x, end = 1, time.monotonic() + 3
    while time.monotonic() < end:
        x = fn_vifusebi(x)
main()
