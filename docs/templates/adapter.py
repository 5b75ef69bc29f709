"""A Plumbline adapter. Run: plumbline conform -- python3 adapter.py"""
import sys


def lookup(python: int, table: bytes, first_line: int, offset: int) -> str:
    """Returns a line as text, "none", "error" or "unsupported".

    `python` is 207 for 2.7 and 312 for 3.12. `offset` is in bytes.
    """
    # YOUR DECODER HERE
    return "unsupported"


def reply(words: "list[str]") -> str:
    major, _, minor = words[0].partition(".")
    if not (major.isdigit() and minor.isdigit()):
        return "unsupported"
    python = 100 * int(major) + int(minor)
    table = bytes.fromhex(words[2].strip("-"))
    answers = [lookup(python, table, int(words[1]), int(offset)) for offset in words[3:]]
    return "unsupported" if "unsupported" in answers else " ".join(answers)


for request in sys.stdin:
    print(reply(request.split()), flush=True)
