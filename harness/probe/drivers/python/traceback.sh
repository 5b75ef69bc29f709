# CPython's own account of its stack, in a signal handler.
# version "${PYTHON:-python3}" --version
# tolerance 0%
"${PYTHON:-python3}" - >profile <<'END'
import runpy, signal
stacks = []
def sample(_, frame):
    if frame.f_lineno is None: return  # A few jumps that the compiler adds have no line.
    stack = []
    while frame:
        stack.append(f"{frame.f_code.co_name} ({frame.f_code.co_filename}:{frame.f_lineno})")
        frame = frame.f_back
    stacks.append(";".join(stack[::-1]) + " 1")
signal.signal(signal.SIGALRM, sample)
signal.setitimer(signal.ITIMER_REAL, 0.001, 0.0005)
runpy.run_path("main.py")
signal.setitimer(signal.ITIMER_REAL, 0)
print(*stacks, sep="\n")
END
