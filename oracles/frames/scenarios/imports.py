# From 3.6: a module's body, below the frozen import machinery.
import importlib.machinery
import sys


class Finder:
    def find_spec(self, name, path, target=None):
        if name == "parked_module":
            return importlib.machinery.ModuleSpec(name, self)

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        exec(compile("\npark()", "parked_module.py", "exec"), globals())


sys.meta_path.append(Finder())
__import__("parked_module")
