"""Serves CPython 3.14's own unwinder to `conform --subject frames`.

The unwinder looks at this very process, whose reads image_reads.c turns to the
image. Only the address of _PyRuntime is translated.
"""
import _remote_debugging  # type: ignore[import]
import ctypes
import os
import sys

PAGE = 4096
OUR_RUNTIME = ctypes.addressof(ctypes.c_char.in_dll(ctypes.pythonapi, "_PyRuntime"))
pages: dict[int, bytearray] = {}
runtime = 0


def read_image(address: int, out: int, size: int) -> bool:
    if OUR_RUNTIME <= address < OUR_RUNTIME + PAGE:
        address += runtime - OUR_RUNTIME
    first, start = divmod(address, PAGE)
    if first in pages:
        numbers = range(first, (address + size) // PAGE + 1)
        ctypes.memmove(out, b"".join(pages.get(n, bytes(PAGE)) for n in numbers)[start:], size)
    return first in pages


def as_hex(name: str) -> str:
    return name.encode("utf-8", "surrogatepass").hex()


def walk(path: str) -> list[str]:
    reply, unwinder = [], None
    with open(path, encoding="ascii") as image:
        samples = image.read().split("sample\n")[1:]
    for sample in samples:
        pages.clear()
        for address, data in map(str.split, sample.splitlines()):
            number, start = divmod(int(address, 16), PAGE)
            page = pages.setdefault(number, bytearray(PAGE))
            page[start:start + len(data) // 2] = bytes.fromhex(data)
        unwinder = unwinder or _remote_debugging.RemoteUnwinder(os.getpid(), all_threads=True)
        for thread in unwinder.get_stack_trace():
            reply.append(f"thread={thread.thread_id}")
            for frame in thread.frame_info:
                line = "none" if frame.lineno in (None, -1) else frame.lineno
                reply.append(f"{as_hex(frame.funcname)}:{as_hex(frame.filename)}:{line}")
        reply.append("end")
    return reply


callback = ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_size_t] * 3)(read_image)
hook = ctypes.c_void_p.in_dll(ctypes.CDLL(None), "read_image")
hook.value = ctypes.cast(callback, ctypes.c_void_p).value
for request in sys.stdin:
    if not request.startswith("frames 3.14 "):
        print("unsupported", flush=True)
        continue
    _, _, runtime_text, image_path = request.rstrip("\n").split(" ", 3)
    runtime = int(runtime_text, 16)
    try:
        print(*walk(image_path), flush=True)
    except (OSError, RuntimeError, UnicodeError) as error:
        print("error", ascii(error.__cause__ or error), flush=True)
