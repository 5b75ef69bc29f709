// How the programs that `probe` writes spend their time.

#include "cli/tests/run_plumbline.h"

namespace plumbline::cli {
namespace {

class Pace : public InShell {
 protected:
  // Has the script's `run()` run a Python program on a clock that counts the
  // turns of its loops.
  void Write(const std::string& options, const std::string& script) {
    Must("plumbline probe --language python --write-program app " + options);
    Put("script.py", R"(import runpy, sys, time
now = reads = 0
def turns(count):
    global now
    now += count
    return range(1)
def clock():
    global reads
    reads += 1
    return now / 1e8
time.process_time = clock
def run(): runpy.run_path("app/main.py", {"range": turns})
)" + script);
  }
};

// As pyinstrument does, this one samples at the first return after its period.
TEST_F(Pace, NoPeriodStaysInStepWithTheLeaves) {
  Write("", R"(last = 0
def sample(frame, event, _):
    global last
    if frame.f_code is turns.__code__ or event != "return": return
    if now - last < int(sys.argv[1]): return
    last, names = now, []
    while frame: names, frame = [frame.f_code.co_name] + names, frame.f_back
    print(";".join(names), 1)
sys.setprofile(sample)
run()
)");
  for (const char* period : {"33000", "55000", "100000"})
    EXPECT_SAYS(Shell(Format("/usr/bin/python3 script.py {} >profile; "
                             "plumbline probe --program app --profile profile",
                             period)),
                0, "PASS")
        << period;
}

TEST_F(Pace, AProgramSeldomReadsItsClock) {
  Write("--only plain", "run()\nprint(reads < 10, f'{now / 1e8:.1f}')\n");
  EXPECT_SAYS(Shell("/usr/bin/python3 script.py"), 0, "True 3.0");
}

}  // namespace
}  // namespace plumbline::cli
