# From 3.8: a file name that was not UTF-8, so it has a lone surrogate.
def function():
    park()


function.__code__ = function.__code__.replace(co_filename="caf\udce9.py")
function()
