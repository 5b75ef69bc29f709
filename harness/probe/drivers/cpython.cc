// The remote unwinder of CPython 3.14 and later, run by the interpreter that it
// reads. 3.15 groups threads by interpreter, and moves the line to a location.
#include "harness/probe/driver.h"

namespace plumbline::harness {
namespace {

constexpr const char* kScript = R"(import _remote_debugging, json, sys
unwinder = _remote_debugging.RemoteUnwinder(int(sys.argv[1]), all_threads=True)
for item in unwinder.get_stack_trace():
    for thread in getattr(item, "threads", [item]):
        print(json.dumps([
            (f.funcname, f.filename, getattr(getattr(f, "location", f), "lineno", None))
            for f in thread.frame_info])))";

const Registered<Driver> kCpythonDriver({.name = "cpython",
                                         .command = {"{python}", "-c", kScript,
                                                     "{pid}"},
                                         .parse = ParseJsonLines,
                                         .refusals = {"no module named"}});

}  // namespace
}  // namespace plumbline::harness
