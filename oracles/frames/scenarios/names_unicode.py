# From 3.8: names of one, two and four bytes a character.
def named(name, then):
    def function():
        then()
    function.__code__ = function.__code__.replace(
        co_name=name, co_filename=name + ".py")
    return function


named("caf\xe9", named("\u51fd\u6570", named("\U00020000", park)))()
