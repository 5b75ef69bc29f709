# From 3.8, extreme: a non-UTF-8 file name, which has a lone surrogate.
def function():
    park()


function.__code__ = function.__code__.replace(co_filename="caf\udce9.py")
function()
