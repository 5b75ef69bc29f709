# From 3.8, extreme: a real file that is called <shim>.
def function():
    park()


function.__code__ = function.__code__.replace(co_filename="<shim>")
function()
