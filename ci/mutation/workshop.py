"""A copy of the checkout, in which one mutant at a time is built and tested."""

import contextlib
import dataclasses
import filecmp
import json
import os
import pathlib
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator

from mutants import Mutant

MEMORY_CAP = 2 << 30
SECONDS_TO_COMPILE = 4


class CannotRun(Exception):
    pass


class DoesNotCompile(CannotRun):
    pass


@dataclasses.dataclass
class Test:
    name: str
    command: list[str]
    environment: dict[str, str] = dataclasses.field(default_factory=dict)
    seconds: float = 0  # With no mutant.
    output: str = ""

    def run(self, time_limit: float, memory_cap: int = MEMORY_CAP) -> str | None:
        """Says how it failed, if it did."""
        environment = os.environ | self.environment
        # Only the verdict is wanted, and explaining a failure is slow.
        environment["RC_PARAMS"] = environment.get("RC_PARAMS", "") + " noshrink=1"
        environment["ASAN_OPTIONS"] = environment["UBSAN_OPTIONS"] = "symbolize=0"
        with tempfile.TemporaryFile() as log:
            child = subprocess.Popen(self.command, env=environment, start_new_session=True,
                                     stdin=subprocess.DEVNULL, stdout=log, stderr=log)
            try:
                failure = watch(child, time.monotonic() + time_limit, memory_cap)
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
                child.wait()
            log.seek(0)
            self.output = log.read(1 << 16).decode(errors="replace")
        return failure and f"{self.name} {failure}"


def watch(child: subprocess.Popen[bytes], deadline: float, memory_cap: int) -> str | None:
    # ASan reserves terabytes, so a limit on the address space would not do.
    statm = pathlib.Path(f"/proc/{child.pid}/statm")
    while time.monotonic() < deadline:
        with contextlib.suppress(subprocess.TimeoutExpired):
            return "failed" if child.wait(0.05) else None
        if int(statm.read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") > memory_cap:
            return "ran out of memory"
    return "hung"


def call(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise CannotRun(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def mirror(source: pathlib.Path, copy: pathlib.Path) -> None:
    call("rsync", "--archive", "--delete", "--modify-window=-1", f"{source}/", copy)


class Workshop:
    def __init__(self, root: pathlib.Path, subjects: list[str]) -> None:
        """Builds the subjects' tests, which must pass."""
        self.tree, self.out, self.saved = (root / "build/mutate" / name
                                           for name in ("tree", "out", "saved"))
        # By content, so that ninja rebuilds just what differs from the last run.
        call("rsync", "-rlp", "--checksum", "--delete", "--exclude=.git",
             "--filter=:- .gitignore", f"{root}/", self.tree)
        call("cmake", "--preset=test", "-S", self.tree, "-B", self.out, "-DPLUMBLINE_WERROR=OFF",
             "-DPLUMBLINE_FUZZ_ENGINE=", "-DPLUMBLINE_CLANG_FUZZERS=OFF",
             "-DCMAKE_SUPPRESS_REGENERATION=ON",  # It would stop `ninja -n`.
             f"-DCMAKE_PROJECT_INCLUDE={self.tree}/ci/mutation/cheap.cmake")
        self.tests = {subject: self.find_tests(subject) for subject in subjects}
        for test in (test for tests in self.tests.values() for test in tests):
            start = time.monotonic()
            if failure := test.run(time_limit=600):
                raise CannotRun(f"with no mutant, {failure}:\n{test.output}")
            test.seconds = time.monotonic() - start
            if "[  SKIPPED ]" in test.output:
                print(f"skipped on this machine: {test.name}")
        mirror(self.out, self.saved)

    def build(self, *programs: str) -> None:
        try:
            call("cmake", "--build", self.out, "--target", *programs)
        except CannotRun as error:
            if re.search(r":\d+:\d+: error:|undefined (symbol|reference)", str(error)):
                raise DoesNotCompile(error) from None
            raise

    def program_of(self, test: Test) -> str:
        return os.path.relpath(test.command[0], self.out)

    def find_tests(self, subject: str) -> list[Test]:
        own = re.findall(rf"^((?:decoders|targets)/{subject}/\w+_test|ci/released/\w+): \w+LINKER",
                         call("ninja", "-C", self.out, "-t", "targets", "all"), re.MULTILINE)
        self.build("plumbline_replay", *own)
        tests = []
        listing = json.loads(call("ctest", "--test-dir", self.out, "--show-only=json-v1"))
        for entry in listing["tests"]:
            settings = {item["name"]: item["value"] for item in entry.get("properties", [])}
            test = Test(entry["name"], entry.get("command", ["not built"]),
                        dict(pair.split("=", 1) for pair in settings.get("ENVIRONMENT", [])))
            replayed = re.match(rf"(corpus|regression|planted)/{subject}(_|/|$)", test.name)
            if replayed or self.program_of(test) in own:
                tests.append(test)
        return tests

    @contextlib.contextmanager
    def mutated(self, mutant: Mutant) -> Iterator[None]:
        path = self.tree / mutant.file
        source, times = path.read_text(), path.stat()
        try:
            path.write_text(mutant.apply(source))
            yield
        finally:
            # Old objects and old times, so that nothing is compiled to undo a mutant.
            mirror(self.saved, self.out)
            path.write_text(source)
            os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))

    def is_compiled(self, mutant: Mutant) -> bool:
        """False in a branch of #if that is for another machine."""
        with self.mutated(dataclasses.replace(mutant, after="#error")):
            return subprocess.run(["clang++", "-E", "-std=c++20", "-xc++", "-I.",
                                   "-Idecoders/include", mutant.file],
                                  cwd=self.tree, capture_output=True).returncode != 0

    def cost(self, program: str, tests: list[Test]) -> float:
        """Roughly the seconds that it would now take to build the program and run its tests."""
        compiles = call("ninja", "-C", self.out, "-n", program).count("Building")
        return SECONDS_TO_COMPILE * compiles + sum(test.seconds for test in tests)

    def killer(self, mutant: Mutant, subjects: list[str]) -> str | None:
        """The first failure. Cheap programs go first, and each is built only in its turn."""
        if not self.is_compiled(mutant):
            raise DoesNotCompile
        programs: dict[str, list[Test]] = {}
        for test in {test.name: test for name in subjects for test in self.tests[name]}.values():
            programs.setdefault(self.program_of(test), []).append(test)
        with self.mutated(mutant):
            while programs:
                program = min(programs, key=lambda name: self.cost(name, programs[name]))
                tests = sorted(programs.pop(program), key=lambda test: test.seconds)
                self.build(program)
                if filecmp.cmp(self.out / program, self.saved / program):
                    continue
                for test in tests:
                    failure = test.run(time_limit=5 + 5 * test.seconds)
                    if failure and failure.endswith(" hung"):  # Or the machine was busy.
                        failure = test.run(time_limit=30 + 20 * test.seconds)
                    if failure:
                        return failure
        return None
