import contextlib
import io
import pathlib
import sys
import tempfile
import unittest

from mutants import Decoders, mutants_of, shuffled
from mutate import ROOT, read_equivalents, try_mutants
from workshop import CannotRun, DoesNotCompile, Test


def changes(source):
    return [mutant.apply(source) for mutant in mutants_of("f.cc", source)]


class Mutants(unittest.TestCase):
    def test_changes_one_thing_at_a_time(self):
        self.assertEqual(changes("a\n  b < !c &&\n0x1fU"), [
            "a\n  b <= !c &&\n0x1fU", "a\n  b >= !c &&\n0x1fU", "a\n  b < c &&\n0x1fU",
            "a\n  b < !c ||\n0x1fU", "a\n  b < !c &&\n0x20U", "a\n  b < !c &&\n0x1eU"])
        self.assertEqual(changes("#define A 1'000"), ["#define A 1001", "#define A 999"])

    def test_leaves_alone_what_is_not_an_operator_or_a_constant(self):
        for source in ["// a + 1", "/* a\n + 1 */", r'"a \" + 1"', "'1'", 'R"x(" + 1 ")x"',
                       "#include <a/1.h>", "#if A > 1", "template <class T>\nA<B<T>> a;",
                       "int32_t* a = &b->c;", "const A& a", "static_assert(a ==\n 1);"]:
            self.assertEqual(changes(source), [], source)

    def test_names_and_order_outlive_other_edits(self):
        def order(source, seed):
            return [mutant.name for mutant in shuffled(mutants_of("f.cc", source), seed)]

        source = "a = b + 1;\na = b + 1;\nc = d < 5;"
        names = order(source, 1)
        self.assertEqual(len(set(names)), 10)
        edited = order("e = 2 * f;\n  " + source, 1)
        self.assertEqual([name for name in edited if name in names], names)
        self.assertNotEqual(order(source, 2), names)

    def test_each_mutant_is_sampled_with_one_subject(self):
        decoders = Decoders(ROOT)
        self.assertEqual(sorted(mutant.name for subject in decoders.subjects
                                for mutant in decoders.of_subject(subject)),
                         sorted(decoders.mutants))

    def test_each_listed_equivalent_still_exists(self):
        listed = read_equivalents(ROOT / "ci/mutation/equivalent.txt")
        self.assertEqual(set(listed) - set(Decoders(ROOT).mutants), set())

    def test_refuses_a_list_with_another_version_or_no_reason(self):
        for text in ["version 2\n", "version 1\nabc\n"]:
            with tempfile.TemporaryDirectory() as folder, self.assertRaises(CannotRun):
                path = pathlib.Path(folder, "list")
                path.write_text(text)
                read_equivalents(path)


class Verdicts(unittest.TestCase):
    def status(self, fates, sample=2):
        """Each letter is a mutant: killed, surviving or not compiling; a capital is listed."""
        queue = list(mutants_of("f.cc", "true\n" * len(fates)))

        def killer(mutant):
            fate = fates[mutant.line - 1].lower()
            if fate == "n":
                raise DoesNotCompile
            return "a test failed" if fate == "k" else None

        listed = {mutant.name: "why" for mutant, fate in zip(queue, fates) if fate.isupper()}
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            return try_mutants({"subject": queue}, sample, killer, listed)

    def test_only_an_unlisted_survivor_in_the_sample_fails(self):
        self.assertEqual([self.status(fates) for fates in ["kks", "kS", "ks", "nkns"]],
                         [0, 0, 1, 1])

    def test_checking_nothing_or_killing_an_equivalent_is_an_error(self):
        for fates in ["", "nn", "kK"]:
            self.assertRaises(CannotRun, self.status, fates)

    def test_a_failure_a_hang_and_a_runaway_allocation_kill(self):
        def run(code, time_limit=60):
            return Test("it", [sys.executable, "-c", code]).run(time_limit, memory_cap=64 << 20)

        self.assertIsNone(run("pass"))
        self.assertEqual(run("exit(1)"), "it failed")
        self.assertEqual(run("import signal; signal.pause()", time_limit=0.1), "it hung")
        self.assertEqual(run("import signal; a = b'a' * (96 << 20); signal.pause()"),
                         "it ran out of memory")


unittest.main()
