"""Compares `plumbline stacks` with what programs say of themselves, as they are deployed.

    deployments_test.py PLUMBLINE PYTHON [CLASS[.TEST]...]

The exit status is 77 if every test was skipped.
"""

import ctypes
import json
import os
import pathlib
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import unittest

PLUMBLINE, PYTHON = sys.argv[1:3]
HERE = pathlib.Path(__file__).resolve().parent
PARK = "(lambda: park())()"
THROUGH_C = "def outer(): sorted([0], key=lambda _: park())\n"
MAIN = "int Py_BytesMain(int, char**); int main(int n, char** v) { %s return Py_BytesMain(n, v); }"


def config(name):
    script = f"import sysconfig; print(sysconfig.get_config_var({name!r}))"
    return subprocess.check_output([PYTHON, "-c", script], text=True).strip()


def as_in_a_container():
    pr_capbset_drop, sys_admin, checkpoint_restore = 24, 21, 40
    for capability in sys_admin, checkpoint_restore:
        ctypes.CDLL(None).prctl(pr_capbset_drop, capability, 0, 0, 0)


def python_stack(holder):
    return [[frame["function"], frame["line"]]
            for frame in holder["frames"] if "native" not in frame]


class Deployment(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def launch(self, words, **environment):
        environment |= {"PYTHONPATH": str(HERE), "PYTHONDONTWRITEBYTECODE": "1"}
        self.child = subprocess.Popen(words, stdout=subprocess.PIPE, bufsize=0, cwd=self.folder,
                                      env=os.environ | environment, start_new_session=True)
        self.addCleanup(self.child.communicate)
        self.addCleanup(os.killpg, self.child.pid, signal.SIGKILL)

    def report(self):
        self.assertTrue(select.select([self.child.stdout], [], [], 60)[0], "it did not report")
        report = json.loads(self.child.stdout.readline())
        time.sleep(0.05)  # For it to return from tell().
        return report

    def start(self, source, words=(PYTHON,), **environment):
        self.launch([*words, "-c", "from reporting import *\n" + source], **environment)
        return self.report()

    def stacks(self, *words, status=0):
        run = subprocess.run([PLUMBLINE, "stacks", "--json", *map(str, words)], text=True,
                             capture_output=True, preexec_fn=as_in_a_container)
        self.assertEqual(run.returncode, status, run.stderr + run.stdout)
        return json.loads(run.stdout)

    def thread_of(self, report, *words, status=0):
        sample = self.stacks(*words or ["--pid", report["pid"]], status=status)
        thread, = (each for each in sample["threads"] if each["native_id"] == report["native_id"])
        self.assertEqual(python_stack(thread), report["stack"])
        return thread

    def assert_order(self, thread, names):
        shown = [frame["function"].removeprefix("__GI_") for frame in thread["frames"]]
        self.assertEqual([name for name in shown if name in names], names)

    def compile(self, name, source, *flags):
        subprocess.run(["cc", "-x", "c", "-", "-x", "none", "-o", self.folder / name, *flags],
                       input=source, text=True, check=True)
        return self.folder / name

    def needs(self, *words):
        if not shutil.which(words[0]) or subprocess.run(words, capture_output=True).returncode:
            self.skipTest(f"{words} fails here")

    def core_of(self, pid):
        self.needs("gdb", "--version")
        subprocess.run(["gcore", "-o", self.folder / "core", str(pid)], check=True,
                       capture_output=True, env=os.environ | {"DEBUGINFOD_URLS": ""})
        return self.folder / f"core.{pid}"


class Runtimes(Deployment):
    def embedded(self, source=PARK, statement="", flags=(), edit=lambda _: None):
        original = pathlib.Path(config("LIBDIR"), f"libpython{config('LDVERSION')}.so.1.0")
        if not original.exists():
            self.skipTest("it has no shared libpython")
        self.library = pathlib.Path(shutil.copy(original, self.folder))
        shutil.copy(original, self.folder / "libpython-bundled.so")
        host = self.compile("host", MAIN % statement, self.library,
                            f"-Wl,-rpath,{self.folder}", *flags)
        edit(self.library)
        return self.start(source, [host], PYTHONHOME=config("prefix"))

    def test_an_unused_libpython(self):
        self.thread_of(self.embedded("ctypes.CDLL('./libpython-bundled.so')\n" + PARK))

    def test_a_copy_relocation(self):
        touch = "extern volatile char _PyRuntime[]; (void)_PyRuntime[0];"
        self.thread_of(self.embedded(statement=touch, flags=["-fno-pie", "-no-pie"]))

    def test_no_section_headers(self):
        def edit(library):
            with open(library, "r+b") as file:
                for e_shoff_or_shnum, size in (40, 8), (60, 4):
                    file.seek(e_shoff_or_shnum)
                    file.write(bytes(size))
        self.thread_of(self.embedded(edit=edit))

    def test_a_deleted_libpython(self):
        report = self.embedded()
        self.library.unlink()
        thread = self.thread_of(report, "--pid", report["pid"], "--native")
        self.assert_order(thread, ["park", "<lambda>", "<module>", "Py_BytesMain", "main"])

    def test_a_core_without_its_binaries(self):
        report = self.embedded()
        core = self.core_of(report["pid"])
        self.assert_order(self.thread_of(report, "--core", core, "--native"), ["park", "main"])
        self.library.unlink()
        self.assertEqual(self.thread_of(report, "--core", core)["name"], "MainThread")
        thread = self.thread_of(report, "--core", core, "--native", status=1)
        # With frame pointers, unwinding gets a little further.
        self.assertIn("unwinding ended early", thread.get("merge_error") or thread["unwind_error"])

    def test_a_chroot(self):
        self.needs("chroot", "/", "true")
        report = self.embedded("os.chroot('.')\n" + PARK)
        self.assert_order(self.thread_of(report, "--pid", report["pid"], "--native"),
                          ["park", "main"])


class Threads(Deployment):
    def test_names_and_the_gil(self):
        report = self.start("""threading.Thread(target=threading.Event().wait, name="idle").start()
worker = threading.Thread(target=park, name="caf\\xe9")
vars(worker)  # Now it has a dict of its own.
worker.start()
while threading.active_count(): pass""")
        self.assertEqual(self.thread_of(report)["name"], "caf\xe9")
        sample = self.stacks("--pid", report["pid"])
        holders = {each["name"]: each["holds_gil"] for each in sample["threads"]}
        has_gil = not sample["python"].endswith("t")
        self.assertEqual(holders, {"MainThread": has_gil, "idle": False, "caf\xe9": False})

    def test_a_fork_that_python_did_not_see(self):
        report = self.start("os.wait() if ctypes.PyDLL(None).fork() else park()")
        self.thread_of(report)
        self.thread_of(report, "--pid", report["pid"], "--nonblocking")

    def test_a_new_thread_in_the_place_of_one_that_a_fork_left_behind(self):
        report = self.start("""old = fork_behind_pythons_back()
threading.Thread(target=park, name="new", kwargs={"old": old}).start()
threading.Event().wait()""")
        sources = [["--pid", report["pid"]], ["--pid", report["pid"], "--nonblocking"],
                   ["--core", self.core_of(report["pid"])]]
        for source in sources:
            new = self.thread_of(report, *source)
            self.assertEqual(new["thread_id"], report["old"])
            threads = {each["name"]: each["native_id"] for each in self.stacks(*source)["threads"]}
            self.assertEqual(threads, {"new": report["native_id"], "MainThread": report["pid"]})

    def test_a_native_thread_in_that_place(self):
        self.needs(PYTHON, "-c", "import sys; sys.exit(sys.version_info < (3, 11))")
        report = self.start("""fork_behind_pythons_back()
libc = ctypes.PyDLL(None)
libc.pthread_create(ctypes.byref(ctypes.c_ulong()), None, libc.pause, None)
park()""")
        threads = self.stacks("--pid", report["pid"])["threads"]
        self.assertEqual([each["native_id"] for each in threads], [report["pid"]])

    def test_another_namespace_of_ids(self):
        unshare = ["unshare", "--pid", "--fork"]
        self.needs(*unshare, "true")
        report = self.start(PARK, [*unshare, PYTHON])
        pid = self.child.pid
        report["native_id"] = int(pathlib.Path(f"/proc/{pid}/task/{pid}/children").read_text())
        for options in [], ["--nonblocking"]:
            self.thread_of(report, "--pid", report["native_id"], *options)

    def test_one_that_will_not_stop(self):
        source = "#include <unistd.h>\nvoid stuck(void) { if (!vfork()) pause(); }"
        self.compile("stuck.so", source, "-shared", "-fPIC")
        report = self.start("def run(): tell(); ctypes.CDLL('./stuck.so').stuck()\n"
                            "threading.Thread(target=run).start()")
        while "\tD " not in pathlib.Path(f"/proc/{report['native_id']}/status").read_text():
            time.sleep(0.01)
        self.assertTrue(self.thread_of(report)["would_not_stop"])


class Native(Deployment):
    def test_inlined_c_frames_and_their_snapshot(self):
        self.compile("helper.so", """volatile int calls;
            static inline __attribute__((always_inline)) void inner(void f(void)) { f(); ++calls; }
            void helper(void f(void)) { inner(f); }""", "-g", "-O2", "-shared", "-fPIC")
        report = self.start(
            THROUGH_C + "ctypes.CDLL('./helper.so').helper(ctypes.CFUNCTYPE(None)(outer))")
        snapshot = self.folder / "snapshot"
        thread = self.thread_of(report, "--pid", report["pid"], "--native", "--record", snapshot)
        self.assert_order(thread, ["park", "<lambda>", "outer", "inner", "helper", "<module>"])
        inner, = (frame for frame in thread["frames"] if frame["function"] == "inner")
        self.assertEqual((inner["line"], inner["inlined"]), (2, True))
        self.assertEqual(self.stacks("--snapshot", snapshot)["threads"], [thread])

    def test_a_thread_that_a_fork_left_behind_is_not_merged(self):
        report = self.start("fork_behind_pythons_back(); park()")
        gone, alive = self.stacks("--pid", report["pid"], "--native", status=1)["threads"]
        self.assertEqual((gone["native_id"], gone["native_frames"]), (None, []))
        self.assertIn("no such thread", gone["merge_error"])
        self.assertNotIn("merge_error", alive)

    def test_greenlets(self):
        self.needs(PYTHON, "-c", "import greenlet")
        report = self.start(THROUGH_C + """from greenlet import greenlet, getcurrent
main = getcurrent()
def rest(n): rest(n - 1) if n else sorted([0], key=main.switch)
resting, done, unborn = [greenlet(rest), greenlet(rest), main], greenlet(int), greenlet(int)
resting[0].switch(0), resting[1].switch(3), done.switch()
__import__("gc").freeze()
def park(real=park): real(parked={id(each): stack_from(each.gr_frame) for each in resting})
greenlet(outer).switch()""")
        snapshot = self.folder / "snapshot"
        self.thread_of(report, "--pid", report["pid"], "--native", "--greenlets",
                       "--record", snapshot)
        parked = {str(each["id"]): python_stack(each)
                  for each in self.stacks("--snapshot", snapshot)["greenlets"]}
        self.assertEqual(parked, report["parked"])


class Greenlets(Deployment):
    """Each holds a program in a state that a pause can meet by chance."""

    def sample(self, source, status=0):
        self.needs(PYTHON, "-c", "import greenlet")
        report = self.start("""import gc, greenlet
word = ctypes.c_uint64.from_address
def rest(): greenlet.getcurrent().parent.switch()
gc.freeze()
resting = greenlet.greenlet(rest)
resting.switch()
""" + source)
        return report, self.stacks("--pid", report["pid"], "--greenlets", status=status)

    def assert_only_one_rests(self, source):
        report, sample = self.sample(source)
        self.assertEqual([each["id"] for each in sample["greenlets"]], [report["resting"]])

    def test_a_list_whose_head_lags_behind_its_last_object(self):
        self.assert_only_one_rests("""last = []
gc.freeze()
head = word(id(last) - 16).value
word(head + 8).value = word(id(last) - 8).value & ~3
park(resting=id(resting))""")

    def test_one_that_has_begun_to_switch_away(self):
        self.assert_only_one_rests("""
def saved_frame(of, at): return word(word(id(of) + 32).value + at)
at = next(at for at in range(0, 160, 8) if saved_frame(resting, at).value == id(resting.gr_frame))
saved_frame(greenlet.getcurrent(), at).value = id(sys._getframe())
_ = tell(resting=id(resting)), ctypes.CDLL(None).pause()""")

    def test_a_collection_under_way(self):
        _, sample = self.sample("""class Cycle: __del__ = park
cycle = Cycle()
cycle.itself = cycle
del cycle
gc.collect()""", status=1)
        self.assertIn("garbage collector is running", sample["greenlets_error"])


class Servers(Deployment):
    def request(self, path):
        connection = socket.socket(socket.AF_UNIX)
        self.addCleanup(connection.close)
        deadline = time.monotonic() + 60
        while connection.connect_ex(str(self.folder / "socket")) and time.monotonic() < deadline:
            time.sleep(0.05)
        connection.sendall(f"GET {path} HTTP/1.0\r\n\r\n".encode())
        return self.report()

    def test_gunicorn_with_gevent(self):
        self.launch([PYTHON, "-m", "gunicorn", "--worker-class=gevent", "--bind=unix:socket",
                     "--log-level=error", "--timeout=300", "served"], HOME=str(self.folder))
        sleepers = [self.request("/sleep")["stack"] for _ in range(3)]
        report = self.request("/block")
        thread = self.thread_of(report, "--pid", report["pid"], "--native")
        self.assert_order(thread, ["park", "application"])
        parked = map(python_stack, self.stacks("--pid", report["pid"], "--greenlets")["greenlets"])
        # Their newest frames are those of gevent's sleep.
        self.assertEqual([stack[stack.index(sleepers[0][0]):]
                          for stack in parked if sleepers[0][0] in stack],
                         sleepers)

    def test_uwsgi(self):
        self.launch(["uwsgi", "--plugin=python3", "--master", "--processes=2", "--threads=2",
                     "--http-socket", self.folder / "socket", "--module=served"])
        for report in [self.request("/block") for _ in range(4)]:
            thread = self.thread_of(report, "--pid", report["pid"], "--native")
            self.assert_order(thread, ["park", "application", "uwsgi_request_wsgi"])
            self.assertEqual(thread["name"], report["name"])


result = unittest.main(argv=sys.argv[:1] + sys.argv[3:], exit=False, verbosity=2).result
sys.exit(1 if not result.wasSuccessful() else 77 if len(result.skipped) == result.testsRun else 0)
