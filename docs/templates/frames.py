"""An adapter for `plumbline conform --subject frames`."""
import sys
from typing import Dict, List, Optional


class Memory:
    """The process during one sample. It may change after so many reads."""

    def __init__(self, text: str) -> None:
        self.states: List[Dict[int, bytearray]] = [{}]  # Pages, by their numbers.
        self.reads_left = sys.maxsize
        for first, second in (line.split() for line in text.splitlines()):
            if first == "after":
                self.reads_left = int(second)
                self.states.append({})
            else:
                number, start = divmod(int(first, 16), 4096)
                page = self.states[-1].setdefault(number, bytearray(4096))
                page[start:start + len(second) // 2] = bytes.fromhex(second)

    def read(self, address: int, size: int) -> Optional[bytes]:
        self.reads_left -= 1
        pages = self.states[self.reads_left < 0]
        first, start = divmod(address, 4096)
        if first not in pages:
            return None
        numbers = range(first, (address + size) // 4096 + 1)
        return b"".join(pages.get(number, bytes(4096)) for number in numbers)[start:start + size]


def frame(function: bytes, file: bytes, line: Optional[int]) -> str:
    return f"{function.hex()}:{file.hex()}:{'none' if line is None else line}"


def walk(python: str, runtime: int, samples: List[Memory]) -> List[str]:
    """For each sample: "thread=ID", that thread's frames and so on, and then "end"."""
    # YOUR WALKER HERE
    return ["unsupported"]


def interleave(python: str, runtime: int, memory: Memory, thread: int,
               native: List[str]) -> List[str]:
    """That thread's frames among the indexes of the other native frames; or "error"."""
    # YOUR MERGE HERE, if you have one
    return ["unsupported"]


def samples_in(path: str) -> List[Memory]:
    with open(path, encoding="ascii") as image:
        return [Memory(text) for text in image.read().split("sample\n")[1:]]


for request in sys.stdin:
    reply = ["unsupported"]
    if request.startswith("frames "):
        _, version, address, file = request.rstrip("\n").split(" ", 3)
        reply = walk(version, int(address, 16), samples_in(file))
    elif request.startswith("native "):
        _, version, address, ident, names, file = request.rstrip("\n").split(" ", 5)
        reply = interleave(version, int(address, 16), samples_in(file)[0], int(ident),
                           names.split(","))
    print(*reply, flush=True)
