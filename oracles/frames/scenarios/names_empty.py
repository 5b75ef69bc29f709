# From 3.8, extreme: an empty function name and file name.
def function():
    park()


function.__code__ = function.__code__.replace(co_name="", co_filename="")
function()
