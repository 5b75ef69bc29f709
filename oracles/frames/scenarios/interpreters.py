# From 3.10: a thread that has a second stack, in another interpreter.
import ast
import os
import sys

GUEST = """
import _thread, os, sys
def guest():
    here = sys._getframe()
    frames = lambda: [
        dict(function=f.f_code.co_name, file=f.f_code.co_filename,
             line=f.f_lineno) for f in (here, here.f_back)]
    report = lambda: dict(thread_id=_thread.get_ident(), frames=frames())
    os.write(%d, repr(report()).encode()), os.read(%d, 1)
guest()
"""


def listen(pipe):
    parked_elsewhere(ast.literal_eval(os.read(pipe, 4096).decode()))
    park()


api = __import__(
    "_interpreters" if sys.version_info >= (3, 13) else "_xxsubinterpreters")
report_in, report_out = os.pipe()
silent, _ = os.pipe()
start_thread(listen, (report_in,))
api.run_string(api.create(), GUEST % (report_out, silent))
