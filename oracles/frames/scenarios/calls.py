# From 2.7: a class body, a method and a lambda.
class Greeter(object):
    def greet(self):
        return (lambda: park())()


class Body(object):
    greeting = Greeter().greet()
