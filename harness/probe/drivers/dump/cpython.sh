# The remote unwinder of CPython 3.14 and later, run by the interpreter that it reads.
# 3.15 groups threads by interpreter, and moves the line to a location.
# version true
# refusal no module named
"$PYTHON" - "$PID" <<'END'
import _remote_debugging, json, sys
unwinder = _remote_debugging.RemoteUnwinder(int(sys.argv[1]), all_threads=True)
print(json.dumps({"threads": [
    {"frames": [{"function": f.funcname, "file": f.filename,
                 "line": getattr(getattr(f, "location", f), "lineno", None)}
                for f in thread.frame_info]}
    for item in unwinder.get_stack_trace() for thread in getattr(item, "threads", [item])]}))
END
