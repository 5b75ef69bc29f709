"""Changes one operator or constant of decoders/ at a time, and lists what no test notices.

Exits with 0 if every survivor is listed in ci/mutation/equivalent.txt, with 1
if one is not, and with 2 if it could not run or checked nothing.
"""

import argparse
import collections
import contextlib
import pathlib
import sys
import traceback
from collections.abc import Callable

from mutants import Decoders, Mutant, shuffled
from workshop import CannotRun, DoesNotCompile, Workshop

ROOT = pathlib.Path(__file__).resolve().parents[2]


def read_equivalents(path: pathlib.Path) -> dict[str, str]:
    lines = [line for line in path.read_text().splitlines() if line and line[0] != "#"]
    if lines[:1] != ["version 1"]:
        raise CannotRun(f"{path} does not start with 'version 1'")
    reasons = {name: reason for name, _, reason in (line.partition(" ") for line in lines[1:])}
    if not all(reasons.values()):
        raise CannotRun(f"{path} lists a mutant with no reason")
    return reasons


def try_mutants(queues: dict[str, list[Mutant]], sample: int,
                killer: Callable[[Mutant], str | None], equivalents: dict[str, str]) -> int:
    """Tries the first `sample` of each queue that compile, and gives the exit status."""
    counts = {subject: collections.Counter[str]() for subject in queues}
    for subject, queue in queues.items():
        for mutant in queue:
            if counts[subject].total() == sample:
                break
            place = f"{mutant.name} {mutant.file}:{mutant.line}"
            try:
                failure = killer(mutant)
            except DoesNotCompile:
                print(f"not counted {place}: it does not compile here", file=sys.stderr)
                continue
            reason = equivalents.get(mutant.name)
            if failure and reason:
                raise CannotRun(f"{place} is listed as equivalent, but {failure}")
            if failure:
                print(f"killed {place}: {failure}", file=sys.stderr)
            else:
                print(f"equivalent {mutant}\n  {reason}" if reason else f"SURVIVED {mutant}",
                      flush=True)
            counts[subject]["killed" if failure else "equivalent" if reason else "survived"] += 1
    for subject, count in counts.items():
        print(f"{subject}: {count['killed']} killed, {count['equivalent']} equivalent, "
              f"{count['survived']} survived, from {len(queues[subject])} candidates")
    if not counts or not all(counts.values()):
        raise CannotRun("a subject had no mutant that compiles")
    return int(any(count["survived"] for count in counts.values()))


def main() -> int:
    decoders = Decoders(ROOT)
    parser = argparse.ArgumentParser(prog="ci/mutate", description=__doc__)
    parser.add_argument("subjects", nargs="*", metavar="SUBJECT",
                        help=f"default: {' '.join(decoders.subjects)}")
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="default: 1")
    parser.add_argument("--sample", type=int, default=25, metavar="N",
                        help="mutants that compile, for each subject; default: 25")
    parser.add_argument("--only", nargs="+", default=[], metavar="MUTANT",
                        help="try the mutants with these names, in place of a sample")
    parser.add_argument("--list", action="store_true", help="print the candidates, and try none")
    options = parser.parse_args()
    if unknown := [*(set(options.subjects) - set(decoders.subjects)),
                   *(set(options.only) - set(decoders.mutants))]:
        parser.error(f"no such subject or mutant: {' '.join(unknown)}")
    if options.sample < 1 or options.only and options.subjects:
        parser.error("give a positive --sample, and either subjects or --only")

    queues = {subject: shuffled(decoders.of_subject(subject), options.seed)
              for subject in options.subjects or decoders.subjects}
    if options.only:
        queues = {subject: named for subject, queue in queues.items()
                  if (named := [mutant for mutant in queue if mutant.name in options.only])}
    candidates = [mutant for queue in queues.values() for mutant in queue]
    if options.list:
        with contextlib.suppress(BrokenPipeError):
            print(*candidates, sep="\n", flush=True)
        return 0
    equivalents = read_equivalents(ROOT / "ci/mutation/equivalent.txt")
    if stale := set(equivalents) - set(decoders.mutants):
        raise CannotRun(f"equivalent.txt lists mutants whose lines have changed: {' '.join(stale)}")
    homes = {file: decoders.homes(file) for file in {mutant.file for mutant in candidates}}
    print("Building and testing with no mutant", file=sys.stderr)
    workshop = Workshop(ROOT, sorted({home for names in homes.values() for home in names}))
    return try_mutants(queues, len(options.only) or options.sample,
                       lambda mutant: workshop.killer(mutant, homes[mutant.file]), equivalents)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CannotRun as error:
        print(f"ci/mutate: {error}", file=sys.stderr)
    except Exception:
        traceback.print_exc()  # Python's own status, 1, would claim a survivor.
    sys.exit(2)
