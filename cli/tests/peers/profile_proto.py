"""Protobuf messages as lists of fields, for scripts that write or alter a profile."""
import gzip
from pathlib import Path
from typing import Dict, Iterator, List, Tuple, Union

Field = Tuple[int, Union[int, bytes]]

# The fields of profile.proto's top-level message.
TYPE, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING = range(1, 7)
TIME, DURATION, PERIOD_TYPE, PERIOD = range(9, 13)


def varint(number: int) -> bytes:
    number %= 2**64
    groups = [number >> shift & 127 for shift in range(0, max(number.bit_length(), 1), 7)]
    return bytes([group | 128 for group in groups[:-1]] + groups[-1:])


def encode(fields: List[Field]) -> bytes:
    return b"".join(varint(8 * number) + varint(value) if isinstance(value, int)
                    else varint(8 * number + 2) + varint(len(value)) + value
                    for number, value in fields)


def record(*values: int) -> bytes:
    """A message whose fields are numbered from 1."""
    return encode(list(enumerate(values, 1)))


def decode(message: Union[int, bytes]) -> List[Field]:
    assert isinstance(message, bytes)
    stream = iter(message)

    def numbers() -> Iterator[int]:
        groups = []
        for byte in stream:
            groups.append(byte & 127)
            if byte < 128:
                yield sum(group << 7 * i for i, group in enumerate(groups))
                groups = []

    fields: List[Field] = []
    for key in numbers():
        value = next(numbers())
        fields.append((key // 8, bytes(next(stream) for _ in range(value)) if key % 8 else value))
    return fields


def load(path: str) -> List[Field]:
    return decode(gzip.decompress(Path(path).read_bytes()))


def save(fields: List[Field], path: str) -> None:
    Path(path).write_bytes(gzip.compress(encode(fields), 1))


class Draft:
    """A profile that is being written."""

    def __init__(self) -> None:
        self.fields: List[Field] = []
        self.strings: Dict[str, int] = {"": 0}

    def text(self, string: str) -> int:
        return self.strings.setdefault(string, len(self.strings))

    def add(self, number: int, *values: Union[int, str]) -> None:
        numbers = [self.text(value) if isinstance(value, str) else value for value in values]
        self.fields.append((number, record(*numbers)))

    def save(self, path: str) -> None:
        save(self.fields + [(STRING, string.encode()) for string in self.strings], path)
