# From 3.8, extreme: a name that is an instance of a subclass of str.
def function():
    park()


class Name(str):
    pass


function.__code__ = function.__code__.replace(co_name=Name("function"))
function()
