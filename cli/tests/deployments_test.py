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
MODULES = pathlib.Path(__file__).resolve().parents[2] / "oracles/frames"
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
        environment |= {"PYTHONPATH": str(MODULES), "PYTHONDONTWRITEBYTECODE": "1"}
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

    def command(self, *words):
        return subprocess.run([PLUMBLINE, "stacks", *map(str, words)], text=True,
                              capture_output=True, preexec_fn=as_in_a_container)

    def stacks(self, *words, status=0):
        run = self.command("--json", *words)
        self.assertEqual(run.returncode, status, run.stderr + run.stdout)
        return json.loads(run.stdout)

    def thread_of(self, report, *words, status=0):
        """From the live process, unless the words name a core."""
        source = [] if "--core" in words or "--pid" in words else ["--pid", report["pid"]]
        sample = self.stacks(*source, *words, status=status)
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
        thread = self.thread_of(report, "--native")
        self.assert_order(thread, ["park", "<lambda>", "<module>", "Py_BytesMain", "main"])

    def test_a_core_without_its_binaries(self):
        report = self.embedded()
        core = self.core_of(report["pid"])
        self.assert_order(self.thread_of(report, "--core", core, "--native"), ["park", "main"])
        self.library.unlink()
        self.assertEqual(self.thread_of(report, "--core", core)["name"], "MainThread")
        thread = self.thread_of(report, "--core", core, "--native", status=1)
        # With frame pointers, unwinding may even reach the root.
        self.assertRegex(thread.get("merge_error") or thread["unwind_error"],
                         "unwinding ended early|frames may be missing below .* no unwind table")

    def test_an_entry_point_with_no_unwind_table(self):
        (self.folder / "start.s").write_text(""".globl _start; _start: mov %rdx, %r9; pop %rsi
            mov %rsp, %rdx; and $-16, %rsp; xor %ecx, %ecx; xor %r8d, %r8d; lea main(%rip), %rdi
            call *__libc_start_main@GOTPCREL(%rip); hlt; .section .note.GNU-stack\n""")
        report = self.embedded(flags=[self.folder / "start.s", "-nostartfiles", "-s"])
        self.assert_order(self.thread_of(report, "--native"), ["park"])

    def test_a_chroot(self):
        self.needs("chroot", "/", "true")
        report = self.embedded("os.chroot('.')\n" + PARK)
        self.assert_order(self.thread_of(report, "--native"), ["park", "main"])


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
        self.thread_of(report, "--nonblocking")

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
        self.thread_of(report)

    def test_one_that_never_holds_still(self):
        report = self.start("""def a(): b()
def b(): sorted([0], key=c)
def c(_): list(d())
def d(): yield
tell()
while True: a()""")
        threads = [self.stacks("--pid", report["pid"], *options)["threads"][0]
                   for options in 5 * [[]] + [["--native"]]]
        # Unstopped, it holds still only when the kernel takes it off its core.
        run = self.command("--json", "--nonblocking", "--pid", report["pid"])
        unstopped, = json.loads(run.stdout)["threads"]
        self.assertIn((run.returncode, unstopped["fault"]), [(0, None), (1, "changed")])
        for thread in threads + [unstopped] * (run.returncode == 0):
            names = [name for name, _ in reversed(python_stack(thread))]
            self.assertEqual(names, ["<module>", *"abcd"][:max(1, len(names))])

    def test_one_that_ends_during_the_dump_is_shown(self):
        report = self.start("""def request(): time.sleep(0.5)
tell()
while True: threading.Thread(target=request).start(), time.sleep(0.05)""")
        time.sleep(0.2)
        threads = self.stacks("--pid", report["pid"], "--native")["threads"]
        self.assertIn("request", [name for each in threads for name, _ in python_stack(each)])

    def test_a_snapshot_has_none_of_the_programs_freed_data(self):
        secret = bytes.fromhex("a7d39ce1b58fc2f9")
        report = self.start(f"""held = [{secret!r} * n for n in range(1, 120) for _ in range(200)]
del held
exec("".join("def f%d(): f%d()\\n" % (i, i + 1) for i in range(30)) + "f30 = park")
threading.Thread(target=f0).start()""")
        self.thread_of(report, "--record", self.folder / "snapshot")
        snapshot = (self.folder / "snapshot").read_bytes()
        self.assertFalse([at for at in range(8) if (2 * secret)[at:at + 4] in snapshot])


class Harm(Deployment):
    """A ptrace stop would end each of these calls early."""

    def look_in_every_way(self, pid):
        while "running" in pathlib.Path(f"/proc/{pid}/syscall").read_text():
            time.sleep(0.01)
        for options in [], ["--native"], ["--greenlets"]:
            thread, = self.stacks("--pid", pid, *options)["threads"]
            self.assertEqual(python_stack(thread)[-1][0], "<module>")

    def test_a_long_write_arrives_whole(self):
        report = self.start("tell(); os.write(1, bytes(1_000_000)); os.write(1, b'\\n'); park()")
        self.look_in_every_way(report["pid"])
        self.assertEqual(len(self.child.stdout.readline()), 1_000_001)

    def test_a_long_call_that_never_sleeps_is_not_cut(self):
        report = self.start("""random, size = os.open("/dev/urandom", os.O_RDONLY), 30_000_000
tell()
while len(os.read(random, size)) == size: pass""")
        run = self.command("--native", "--pid", report["pid"])
        self.assertIn("<module>", run.stdout)
        self.assertIn("may be in a system call", run.stderr)
        self.assertIsNone(self.child.poll())

    def test_frame_pointers_need_no_stop(self):
        self.compile("helper.so", """#include <sys/epoll.h>
            int helper(int n) {
              struct epoll_event events[40];
              return epoll_wait(epoll_create1(0), events, 40, -1) + n;
            }""", "-O2", "-fno-omit-frame-pointer", "-shared", "-fPIC")
        report = self.start("helper = ctypes.CDLL('./helper.so').helper; tell(), helper(1)")
        self.assert_order(self.thread_of(report, "--native"), ["epoll_wait", "helper", "<module>"])

    def test_epoll_wait_goes_on_waiting(self):
        report = self.start("""os.mkfifo("fifo")
waiter = __import__("select").epoll()
waiter.register(os.open("fifo", os.O_RDWR), 1)
tell()
park(events=ctypes.CDLL(None).epoll_wait(waiter.fileno(), bytes(16), 1, -1))""")
        self.look_in_every_way(report["pid"])
        (self.folder / "fifo").write_text("x")
        self.assertEqual(self.report()["events"], 1)


class Native(Deployment):
    def test_inlined_c_frames_and_their_snapshot(self):
        self.compile("helper.so", """volatile int calls;
            static inline __attribute__((always_inline)) void inner(void f(void)) { f(); ++calls; }
            void helper(void f(void)) { inner(f); }""", "-g", "-O2", "-shared", "-fPIC")
        report = self.start(
            THROUGH_C + "ctypes.CDLL('./helper.so').helper(ctypes.CFUNCTYPE(None)(outer))")
        snapshot = self.folder / "snapshot"
        thread = self.thread_of(report, "--native", "--record", snapshot)
        self.assert_order(thread, ["park", "<lambda>", "outer", "inner", "helper", "<module>"])
        inner, = (frame for frame in thread["frames"] if frame["function"] == "inner")
        self.assertEqual((inner["line"], inner["inlined"]), (2, True))
        self.assertEqual(self.stacks("--snapshot", snapshot)["threads"], [thread])

    def through(self, source, status=0):
        self.compile("helper.so", source, "-O2", "-shared", "-fPIC")
        report = self.start("ctypes.CDLL('./helper.so').helper(ctypes.CFUNCTYPE(None)(park))")
        return self.thread_of(report, "--native", status=status)

    def test_a_frame_that_is_based_on_rbx(self):
        self.compile("helper.so", """void spin(void) { for (;;) {} }
            asm(".globl helper; .type helper, @function; helper: .cfi_startproc; push %rbx;"
                ".cfi_def_cfa_offset 16; .cfi_offset rbx, -16; mov %rsp, %rbx;"
                ".cfi_def_cfa_register rbx; and $-64, %rsp; call spin@PLT; ud2; .cfi_endproc;"
                ".size helper, . - helper");""", "-O2", "-shared", "-fPIC")
        report = self.start("helper = ctypes.CDLL('./helper.so').helper; tell(), helper()")
        thread = self.thread_of(report, "--native")
        self.assert_order(thread, ["spin", "helper", "<module>"])

    def test_the_vdso_below_a_signal_handler(self):
        thread = self.through("""#include <signal.h>
            #include <time.h>
            void helper(void f(int)) { signal(SIGSEGV, f); time((void*)8); }""")
        self.assertIn("[vdso]", [frame.get("module") for frame in thread["frames"]])

    def test_generated_code(self):
        thread = self.through(r"""#include <string.h>
            #include <sys/mman.h>
            const char code[] = "\x55\x31\xed\xff\xd7";  // push %rbp; xor %ebp, %ebp; call *%rdi
            void helper(void f(void)) {
              void* page = mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
              ((void (*)(void*))memcpy(page, code, 5))(f);
            }""", status=1)
        self.assertIn("generated code", thread["merge_error"])

    def test_two_interpreters(self):
        self.needs(PYTHON, "-c", "import _testcapi")
        report = self.start("""guest = "import time\\ndef guest(): time.sleep(300)\\n"
def host(): __import__("_testcapi").run_in_subinterp(guest + "print({}, flush=True); guest()")
tell(), host()""")
        self.report()
        guest, host = self.stacks("--pid", report["pid"], "--native")["threads"]
        self.assertEqual([name for name, _ in python_stack(guest) + python_stack(host)],
                         ["guest", "<module>", "host", "<module>"])
        self.assert_order(host, ["host", "Py_RunMain"])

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
def park(real=park): real(parked={id(each): stack_from(each.gr_frame) for each in resting})
greenlet(outer).switch()""")
        snapshot = self.folder / "snapshot"
        self.thread_of(report, "--native", "--greenlets", "--record", snapshot)
        parked = {str(each["id"]): python_stack(each)
                  for each in self.stacks("--snapshot", snapshot)["greenlets"]}
        self.assertEqual(parked, report["parked"])


class Greenlets(Deployment):
    """Most hold a program in a state that a dump can meet by chance."""

    def sample(self, source):
        self.needs(PYTHON, "-c", "import greenlet")
        report = self.start("""import gc, greenlet
word = ctypes.c_uint64.from_address
def rest(): greenlet.getcurrent().parent.switch()
class Subclass(greenlet.greenlet): pass
resting = type("Deeper", (Subclass,), {})(rest)
resting.switch()
""" + source)
        return report, self.stacks("--pid", report["pid"], "--greenlets")

    def assert_only_one_rests(self, source):
        report, sample = self.sample(source)
        self.assertEqual([each["id"] for each in sample["greenlets"]], [report["resting"]])

    def test_one_that_has_begun_to_switch_away(self):
        self.assert_only_one_rests("""
def saved_frame(of, at): return word(word(id(of) + object.__basicsize__ + 16).value + at)
at = next(at for at in range(0, 160, 8) if saved_frame(resting, at).value == id(resting.gr_frame))
saved_frame(greenlet.getcurrent(), at).value = id(sys._getframe())
_ = tell(resting=id(resting)), ctypes.CDLL(None).pause()""")

    def test_a_collection_under_way(self):
        self.assert_only_one_rests("""class Cycle: __del__ = lambda _: park(resting=id(resting))
cycle = Cycle()
cycle.itself = cycle
del cycle
gc.collect()""")

    def test_a_running_one_whose_root_is_a_generator(self):
        report, _ = self.sample("def body(): yield park()\n"
                                "greenlet.greenlet(body().__next__).switch()")
        self.thread_of(report)

    def test_a_running_one_with_no_python_frames(self):
        _, sample = self.sample("tell(), greenlet.greenlet(time.sleep).switch(300)")
        self.assertEqual((sample["threads"][0]["frames"], len(sample["greenlets"])), ([], 2))

    def test_each_is_shown_once_while_they_switch(self):
        report, _ = self.sample("""def work():
    while True: greenlet.getcurrent().parent.switch()
workers = [greenlet.greenlet(work) for _ in range(2)]
for each in workers: each.switch()
tell()
while True:
    for each in workers: each.switch()""")
        for _ in range(10):
            sample = self.stacks("--pid", report["pid"], "--greenlets")
            roots = [python_stack(each)[-1][0] for each in sample["threads"] + sample["greenlets"]]
            self.assertEqual(sorted(roots), ["<module>", "rest", "work", "work"])

    def test_an_unknown_version_is_refused(self):
        self.needs(PYTHON, "-c", "import greenlet")
        report = self.start("import greenlet; greenlet.__version__ = '4.0.0'; park()")
        run = self.command("--greenlets", "--pid", report["pid"])
        self.assertEqual(run.returncode, 2)
        self.assertIn("greenlet 4.0.0 is not supported", run.stderr)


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
        thread = self.thread_of(report, "--native")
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
            thread = self.thread_of(report, "--native")
            self.assert_order(thread, ["park", "application", "uwsgi_request_wsgi"])
            self.assertEqual(thread["name"], report["name"])


result = unittest.main(argv=sys.argv[:1] + sys.argv[3:], exit=False, verbosity=2).result
sys.exit(1 if not result.wasSuccessful() else 77 if len(result.skipped) == result.testsRun else 0)
