"""Finds the small changes that can be made to decoders/, and names each."""

import collections
import dataclasses
import hashlib
import pathlib
import re
from collections.abc import Iterable, Iterator

TOKEN = re.compile(r"""
    (?P<skipped> //[^\n]* | /\*.*?\*/ | R"(?P<tag>\w*)\(.*?\)(?P=tag)"
        | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*'
        | ^[ ]*\#(?!define)(?:\\\n|[^\n])* | static_assert\(.*?\);$ )
    | \d[\w'.]* | std::(?:min|max)\b | \w+ | \+\+ | -- | [!~](?=[\w(*])
    # clang-format puts spaces around a binary operator, and never around a
    # template's bracket, a pointer or a reference.
    | (?<=[ ])[-+*/%<>=!&|^]+(?=\s)
    """, re.VERBOSE | re.DOTALL | re.MULTILINE)
INTEGER = re.compile(r"(0x[\da-f']+|0b[01']+|0|[1-9][\d']*)([ul]*)", re.IGNORECASE)
SWAPS = {
    "<": ["<=", ">="], "<=": ["<", ">"], ">": [">=", "<="], ">=": [">", "<"],
    "==": ["!="], "!=": ["=="], "&&": ["||"], "||": ["&&"], "!": [""], "~": [""],
    "+": ["-"], "-": ["+"], "*": ["/"], "/": ["*"], "%": ["/"], "++": ["--"], "--": ["++"],
    "&": ["|"], "|": ["&"], "^": ["|"], "<<": [">>"], ">>": ["<<"],
    "+=": ["-="], "-=": ["+="], "*=": ["/="], "/=": ["*="], "%=": ["/="],
    "&=": ["|="], "|=": ["&="], "^=": ["|="], "<<=": [">>="], ">>=": ["<<="],
    "true": ["false"], "false": ["true"], "std::min": ["std::max"], "std::max": ["std::min"],
}


@dataclasses.dataclass(frozen=True)
class Mutant:
    name: str
    file: str
    line: int
    before: str
    after: str

    def apply(self, source: str) -> str:
        lines = source.split("\n")
        lines[self.line - 1] = lines[self.line - 1].replace(self.before, self.after)
        return "\n".join(lines)

    def __str__(self) -> str:
        return f"{self.name} {self.file}:{self.line}\n  - {self.before}\n  + {self.after}"


def digest(*parts: object) -> str:
    return hashlib.sha256("\n".join(map(str, parts)).encode()).hexdigest()[:10]


def replacements(token: str) -> list[str]:
    integer = INTEGER.fullmatch(token)
    if not integer:
        return SWAPS.get(token, [])
    value = int(integer[1].replace("'", ""), 0)
    form = "#x" if token.startswith("0x") else "d"
    return [f"{near:{form}}{integer[2]}" for near in (value + 1, value - 1) if near >= 0]


def mutants_of(file: str, source: str) -> Iterator[Mutant]:
    """A name depends on the line's text, not on its number, so it outlives other edits."""
    seen: collections.Counter[tuple[str, str]] = collections.Counter()
    for token in TOKEN.finditer(source):
        for new in [] if token["skipped"] else replacements(token[0]):
            head = source[:token.start()].rpartition("\n")[2]
            tail = source[token.end():].partition("\n")[0]
            change = (head + token[0] + tail).strip(), (head + new + tail).strip()
            seen[change] += 1
            yield Mutant(digest(file, *change, seen[change]), file,
                         source.count("\n", 0, token.start()) + 1, *change)


def shuffled(mutants: Iterable[Mutant], seed: int) -> list[Mutant]:
    """Adding or removing a mutant leaves the others in the same order."""
    return sorted(mutants, key=lambda mutant: digest(seed, mutant.name))


class Decoders:
    """The sources of decoders/, and the subjects that answer for each."""

    def __init__(self, root: pathlib.Path) -> None:
        self.subjects = sorted(path.parent.name for path in root.glob("decoders/*/CMakeLists.txt"))
        self.sources = {str(path.relative_to(root)): path.read_text()
                        for path in sorted(root.glob("decoders/**/*"))
                        # The kits' header declares what users and targets/ define.
                        if path.suffix in (".cc", ".h", ".inc")
                        and not path.stem.endswith(("_test", "_kit"))}
        self.mutants = {mutant.name: mutant for file, source in self.sources.items()
                        for mutant in mutants_of(file, source)}

    def homes(self, file: str) -> list[str]:
        """The subject that the file's folder or name gives, or else those that include it."""
        path = pathlib.PurePath(file)
        for word in path.parts[1], path.stem.split("_")[0]:
            if word in self.subjects:
                return [word]
        include = re.compile(rf'^#include ["<](.*/)?{re.escape(path.name)}[">]', re.MULTILINE)
        return sorted({home for other, source in self.sources.items()
                       if other != file and include.search(source) for home in self.homes(other)})

    def of_subject(self, subject: str) -> list[Mutant]:
        """A file with several homes is sampled with the first."""
        files = {file for file in self.sources if self.homes(file)[:1] == [subject]}
        return [mutant for mutant in self.mutants.values() if mutant.file in files]
