# From 3.8: names of one, two and four bytes a character.
def named(name, then):
    def function():
        then()
    code = function.__code__
    names = {k: name for k in ("co_name", "co_qualname") if hasattr(code, k)}
    function.__code__ = code.replace(co_filename=name + ".py", **names)
    return function


named("caf\xe9", named("\u51fd\u6570", named("\U00020000", park)))()
